//! Where Argo CD's web UI shows an object.

use url::Url;

use crate::{
    api::{Typed, argo::Application},
    model::{Read, Ref, Unread},
    world::{World, argo::Installation},
};

/// An app's own page; for a set, the list of apps.
pub fn web_url(object: &Ref, world: &World) -> Read<String> {
    if object.ty.group != Application::TYPE.group {
        return Err(Unread::Missing(format!("{object} has no page in Argo CD's web UI")));
    }
    let base = Installation::near(&object.namespace, &world.at(&object.context))?.setting("url")?;
    let base = base
        .ok_or_else(|| Unread::Missing("argocd-cm sets no `url`, so the web UI's address is not known".to_owned()))?;
    // The address comes from the cluster and goes to a browser, which would run other schemes.
    let not_web = || Unread::Failed(format!("the `url` in argocd-cm is not an HTTP address: {base}"));
    let mut url = Url::parse(&base).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(not_web)?;
    let page = if object.ty == Application::TYPE { &[&*object.namespace, &*object.name][..] } else { &[] };
    url.path_segments_mut().map_err(|()| not_web())?.pop_if_empty().push("applications").extend(page);
    Ok(url.into())
}

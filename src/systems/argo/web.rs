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
    let base = match &world.options().argocd_url {
        None => Installation::near(&object.namespace, &world.at(&object.context))?.setting("url")?,
        given => given.clone(),
    };
    let unknown = "the web UI's address is not known: argocd-cm sets no `url`, and the settings no `argocd_url`";
    let base = base.ok_or_else(|| Unread::Missing(unknown.to_owned()))?;
    // The address comes from the cluster and goes to a browser, which would run other schemes.
    let not_web = || Unread::Failed(format!("the web UI's address is not an HTTP one: {base}"));
    let mut url = Url::parse(&base).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(not_web)?;
    let page = if object.ty == Application::TYPE { &[&*object.namespace, &*object.name][..] } else { &[] };
    url.path_segments_mut().map_err(|()| not_web())?.pop_if_empty().push("applications").extend(page);
    Ok(url.into())
}

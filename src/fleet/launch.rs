//! Opens a fleet on a kubeconfig, on files or on the demo.

use std::{path::PathBuf, sync::Arc};

use chrono::Utc;
use itertools::Itertools;
use parking_lot::{Mutex, RwLock};

use super::{Fleet, Inner, related::Related, saved::Saved};
use crate::{
    cluster::{Access, Clusters, KubeconfigError},
    demo,
    model::{Ref, Str, Time},
    offline,
    world::Options,
};

const FILES_CONTEXT: &str = "files";

#[derive(Debug)]
pub struct Launch {
    pub origin: Origin,
    pub access: Access,
    /// Empty for all that the user may see.
    pub namespaces: Vec<String>,
    pub options: Options,
}

#[derive(Debug)]
pub enum Origin {
    /// These contexts, or with none the current one.
    Kubeconfig(Vec<String>),
    /// Files, folders or `-`, and for a recording the moment to open it at.
    Files(Vec<PathBuf>, Option<Time>),
    Demo,
}

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    #[error(transparent)]
    Kubeconfig(#[from] KubeconfigError),
    #[error("cannot read {}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error("--at needs a recording to open with --from")]
    NoRecording,
}

impl Fleet {
    /// Contacts no server.
    pub fn open(Launch { origin, access, namespaces, mut options }: Launch) -> Result<Self, LaunchError> {
        let (mut named, mut frozen_at, mut kept) = (Vec::new(), None, Vec::new());
        let clusters = match origin {
            Origin::Kubeconfig(contexts) => {
                named = contexts;
                Clusters::load(access)?
            }
            Origin::Demo => Clusters::in_process(
                offline::CONTEXT,
                demo::start(&mut options).client(),
                access.read_only_reason(offline::CONTEXT),
            ),
            Origin::Files(paths, at) => {
                let saved = Saved::read(&paths, at)?;
                frozen_at = Some(saved.recorded_until.or(saved.newest).unwrap_or_else(Utc::now));
                kept = saved.kept;
                Clusters::in_process(
                    FILES_CONTEXT,
                    saved.store.client(),
                    Some("the objects come from files".to_owned()),
                )
            }
        };
        Ok(Self(Arc::new(Inner {
            watched: RwLock::new(clusters.choose(&named)?),
            clusters,
            namespaces: namespaces.iter().map(Str::from).unique().collect(),
            frozen_at,
            options: RwLock::new(options.into()),
            options_changed: Default::default(),
            lists: Mutex::default(),
            watches: Default::default(),
            mirrors: Default::default(),
            related: Related::live(),
            feeds: Default::default(),
            in_sight: Mutex::default(),
            taps: RwLock::default(),
            kept: Mutex::new(
                kept.into_iter()
                    .map(|(about, value)| (Ref { context: FILES_CONTEXT.into(), ..about }, value))
                    .collect(),
            ),
            kept_changed: Default::default(),
        })))
    }
}

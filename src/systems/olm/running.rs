//! What a BundleDeployment has really installed, which after a failed upgrade is not what its status says.

use std::fmt;

use super::{conditions::when, deployment::is_at_rest, links::Bundles};
use crate::{
    api::{
        Live,
        olm::{BundleDeployment, Source},
    },
    model::State,
    world::World,
};

pub enum Running {
    Nothing,
    Known(Box<Source>),
    /// Something, but no object that can be read says what.
    Unknown,
}

impl Running {
    pub fn of(deployment: &Live<BundleDeployment>, world: &World) -> Self {
        if is_at_rest(deployment) {
            return Self::Known(deployment.spec.source().clone().into());
        }
        let status = &deployment.status;
        if status.active_bundle.is_empty() && when(&status.conditions, "Installed", State::Ok).is_none() {
            return Self::Nothing;
        }
        let active =
            Bundles::of(deployment, world).ok().and_then(|bundles| Some(bundles.active()?.spec.source.clone().into()));
        active.map_or(Self::Unknown, Self::Known)
    }

    /// For a list's column.
    pub fn version(&self) -> String {
        match self {
            Self::Nothing => String::new(),
            Self::Known(source) => source.version(),
            Self::Unknown => "?".to_owned(),
        }
    }

    /// Says that it has outlived a fault.
    pub fn evidence(&self) -> String {
        match self {
            Self::Nothing => String::new(),
            Self::Known(source) => format!("Installed is still {source}."),
            Self::Unknown => "An earlier version is still installed.".to_owned(),
        }
    }
}

impl fmt::Display for Running {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nothing => f.write_str("nothing"),
            Self::Known(source) => source.fmt(f),
            Self::Unknown => f.write_str("?"),
        }
    }
}

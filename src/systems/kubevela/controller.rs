//! The KubeVela controller itself: its pods, and which release it is.

use super::App;
use crate::{
    api::{
        Live, Selector, Typed,
        core::Pod,
        kubevela::{FIRST_CONTROLLER, Release},
        olm::image_version,
    },
    model::Read,
    world::{Query, World},
};

pub fn pods(world: &World) -> Read<Vec<Live<Pod>>> {
    world.select(Query::new(Pod::TYPE, "").labels(Selector::equal([("app.kubernetes.io/name", "vela-core")])))
}

/// What is known of the release that collects an app's garbage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    Exactly(Release),
    AtLeast(Release),
    Unknown,
}

impl Version {
    pub fn of(app: &App, world: &World) -> Self {
        let first = app.meta().annotation(FIRST_CONTROLLER).and_then(|text| text.parse().ok());
        let bound = first.map_or(Self::Unknown, Self::AtLeast);
        if bound.reaches(Release::ORPHAN_KEEPS) == Some(true) {
            return bound;
        }
        let tag = |pod: &Live<Pod>| image_version(&pod.spec.containers.first()?.image).parse().ok();
        pods(world).ok().and_then(|pods| pods.iter().find_map(tag)).map_or(bound, Self::Exactly)
    }

    /// Whether it is that release or a later one; `None` if it could be either.
    pub fn reaches(self, release: Release) -> Option<bool> {
        match self {
            Self::Exactly(known) => Some(known >= release),
            Self::AtLeast(known) => (known >= release).then_some(true),
            Self::Unknown => None,
        }
    }

    /// The release by which rules are explained. No fate rests on it.
    pub fn likely(self) -> Release {
        match self {
            Self::Exactly(known) | Self::AtLeast(known) => known,
            Self::Unknown => Release::ORPHAN_KEEPS,
        }
    }
}

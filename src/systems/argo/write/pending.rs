//! Stands in for functions of other folders until they exist.
#![allow(dead_code)]
use crate::{
    api::{Live, Object, argo::Application},
    model::*,
    world::World,
};
use std::sync::Arc;
pub mod set {
    use super::*;
    #[derive(Default)]
    pub struct Advice {
        pub warnings: Vec<String>,
        pub instead: Option<Offer>,
        pub is_rolling: bool,
    }
    pub enum Standing {
        Done,
        Moving,
        Stopped,
    }
    pub struct Progress {
        pub standing: Standing,
        pub line: String,
    }
    pub fn manual_sync_advice(_: &Live<Application>, _: &[String], _: &World) -> Read<Advice> {
        Ok(Advice::default())
    }
    pub fn step_apps(_: &Arc<Object>, _: usize, _: &World) -> Read<Vec<Ref>> {
        Err(Unread::failed("not written yet"))
    }
    pub fn progress(_: &Arc<Object>, _: &World) -> Read<Progress> {
        Err(Unread::failed("not written yet"))
    }
}
pub mod diff {
    use super::*;
    pub use crate::systems::argo::diff::preview;
    pub fn folded(_: &[Ref], _: &View, _: &World) -> Read<Page> {
        Err(Unread::failed("not written yet"))
    }
}
pub mod tracking {
    use super::*;
    pub fn parent(_: &Object, _: &World) -> Read<Option<Live<Application>>> {
        Ok(None)
    }
}
pub struct HookLine {
    pub app: Ref,
    pub hook: Str,
    pub text: String,
}
pub struct HookOutput;
impl HookOutput {
    pub fn start(_: &crate::fleet::Fleet, _: &[Ref]) -> Self {
        Self
    }
    pub async fn next(&mut self) -> Vec<HookLine> {
        std::future::pending().await
    }
    pub async fn finish(self) -> Vec<HookLine> {
        Vec::new()
    }
}

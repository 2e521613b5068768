//! An app's Overview, Hooks and Conditions tabs.

mod hooks;
mod hooks_json;
mod overview;

use std::sync::Arc;

use super::findings::condition_state;
use crate::{
    api::{Object, argo::Application},
    model::{Page, Read, View},
    systems::{Tab, shared::conditions_page},
    world::World,
};

pub const OVERVIEW: Tab = Tab::new("Overview", overview::show);
pub const HOOKS: Tab = Tab::new("Hooks", hooks::show).printed_by("hooks", hooks_json::json);
pub const CONDITIONS: Tab = Tab::new("Conditions", conditions);

fn conditions(object: &Arc<Object>, _: &View, world: &World) -> Read<Page> {
    Ok(conditions_page(&object.decode::<Application>()?.status.conditions, world, condition_state))
}

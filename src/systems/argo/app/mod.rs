use std::sync::Arc;
use crate::{api::Object, model::*, systems::Tab, world::World};
mod facts; pub use facts::*;
pub fn summarize(object: &Arc<Object>, _: &World) -> Read<Summary> { Ok(Summary { facts: Some(Box::new(AppFacts::read(object)?)), ..Summary::default() }) }
pub fn diagnose(_: &Arc<Object>, _: &World) -> Read<Vec<Finding>> { Err(Unread::failed("not written yet")) }
pub const OVERVIEW: Tab = Tab::new("Overview", |_, _, _| Err(Unread::failed("not written yet")));
pub const HOOKS: Tab = Tab::new("Hooks", |_, _, _| Err(Unread::failed("not written yet")));
pub const CONDITIONS: Tab = Tab::new("Conditions", |_, _, _| Err(Unread::failed("not written yet")));

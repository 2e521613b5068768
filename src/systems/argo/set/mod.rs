use std::sync::Arc;
use crate::{api::Object, model::*, systems::Tab, world::World};
pub const COLUMNS: &[Column] = &[];
pub fn summarize(_: &Arc<Object>, _: &World) -> Read<Summary> { Err(Unread::failed("not written yet")) }
pub fn diagnose(_: &Arc<Object>, _: &World) -> Read<Vec<Finding>> { Err(Unread::failed("not written yet")) }
pub fn offers(_: &Arc<Object>, _: &World) -> Read<Vec<Offer>> { Err(Unread::failed("not written yet")) }
pub fn remember(_: &Arc<Object>, _: &World) -> Read<Option<crate::world::Shared>> { Err(Unread::failed("not written yet")) }
pub fn plan(_: &Arc<Object>, _: &Action, _: &World) -> Read<Plan> { Err(Unread::failed("not written yet")) }
pub const OVERVIEW: Tab = Tab::new("Overview", |_, _, _| Err(Unread::failed("not written yet")));
pub const ROLLOUT: Tab = Tab::new("Rollout", |_, _, _| Err(Unread::failed("not written yet")));
pub const APPS: Tab = Tab::new("Apps", |_, _, _| Err(Unread::failed("not written yet")));
pub const CONDITIONS: Tab = Tab::new("Conditions", |_, _, _| Err(Unread::failed("not written yet")));

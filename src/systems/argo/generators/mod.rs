use std::sync::Arc;
use crate::{api::Object, model::*, systems::Tab, world::World};
pub const GENERATORS: Tab = Tab::new("Generators", |_, _, _| Err(Unread::failed("not written yet")));
/// `prune appset/NAME`.
pub fn prune_plan(_: &Arc<Object>, _: &Action, _: &World) -> Read<Plan> { Err(Unread::failed("not written yet")) }

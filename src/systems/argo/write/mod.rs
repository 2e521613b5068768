use std::sync::Arc;
use crate::{api::Object, model::*, systems::Tab, world::World};
pub fn offers(_: &Arc<Object>, _: &World) -> Read<Vec<Offer>> { Err(Unread::failed("not written yet")) }
pub fn plan(_: &Arc<Object>, _: &Action, _: &World) -> Read<Plan> { Err(Unread::failed("not written yet")) }
pub const HISTORY: Tab = Tab::new("History", |_, _, _| Err(Unread::failed("not written yet")));

use std::sync::Arc;
use crate::{api::Object, model::*, systems::Tab, world::World};
pub const DIFF: Tab = Tab::new("Diff", |_, _, _| Err(Unread::failed("not written yet")));
/// What a sync of the app would change, for the sync dialog.
pub fn preview(_: &Arc<Object>, _: &World) -> Read<Vec<Block>> { Err(Unread::failed("not written yet")) }

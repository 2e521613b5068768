use crate::{model::Unread, systems::Tab};
pub const RESOURCES: Tab = Tab::new("Resources", |_, _, _| Err(Unread::failed("not written yet")));

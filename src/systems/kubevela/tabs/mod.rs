//! An app's tabs.

mod garbage;
mod logs;
mod overview;
mod revisions;
mod workflow;

use super::{App, diagnosis};
use crate::systems::{Tab, shared::conditions_page};

pub const OVERVIEW: Tab = Tab::new("Overview", overview::show);
pub const GARBAGE: Tab = Tab::new("Garbage", garbage::show).printed_by("resources", garbage::json);
pub const WORKFLOW: Tab = Tab::new("Workflow", workflow::show).printed_by("rollout", workflow::json);
pub const REVISIONS: Tab = Tab::new("Revisions", revisions::show);
pub const CONDITIONS: Tab = Tab::new("Conditions", |object, _, world| {
    let app: App = object.typed()?;
    Ok(conditions_page(&app.status.conditions, world, |condition| diagnosis::condition_state(&app, condition)))
});

//! The Resources tab: an app's managed resources and what they own, live from its destination.
//!
//! `survey` reads the objects, `grow` links them into a tree, `verdict` judges each, and `page` draws them. Wherever a
//! live read is not to be had, the controller's cached tree stands in, and is labelled as that.

mod grow;
mod page;
mod survey;
mod verdict;

use crate::systems::Tab;

pub const RESOURCES: Tab = Tab::new("Resources", page::show).printed_by("resources", page::json);

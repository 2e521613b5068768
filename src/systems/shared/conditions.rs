//! The Conditions tab.

use super::age_cell;
use crate::{
    api::Condition,
    model::{Entry, Page, State},
    world::World,
};

/// `judge` says what each condition means, since True is not always good.
pub fn conditions_page(conditions: &[Condition], world: &World, judge: impl Fn(&Condition) -> State) -> Page {
    if conditions.is_empty() {
        return Page::note("The controller reports no conditions.");
    }
    let entry = |condition: &Condition| {
        Entry::new([
            judge(condition).mark(&condition.kind),
            condition.status.as_str().into(),
            condition.reason.as_str().into(),
            age_cell(condition.last_transition_time, world),
            condition.message.as_str().into(),
        ])
    };
    let mut page = Page::default();
    page.table(&["TYPE", "STATUS", "REASON", "AGE", "MESSAGE"], conditions.iter().map(entry));
    page
}

//! How long a state may last before it counts as a fault: controllers pass through most of them on a good day.

use chrono::TimeDelta;

use crate::{model::Time, world::World};

/// For the two controllers to answer each other after a sync ends.
pub const TO_SETTLE: TimeDelta = TimeDelta::seconds(10);
/// For a sync to end before what it waits for is worth telling.
pub const TO_TELL: TimeDelta = TimeDelta::seconds(20);
/// For a controller to act on what is plainly its to do.
pub const TO_ACT: TimeDelta = TimeDelta::seconds(90);

/// For a state that is a fault unless it is new. In files, which cannot be waited on, it is a fault.
pub fn is_over(since: Option<Time>, allowed: TimeDelta, world: &World) -> bool {
    since.is_none_or(|since| world.has_passed(since + allowed))
}

/// For a state whose only evidence of a fault is its age, so that in files too it must really be that old.
pub fn has_lasted(since: Option<Time>, allowed: TimeDelta, world: &World) -> bool {
    since.is_some_and(|since| world.has_passed(since + allowed) && since + allowed <= world.now())
}

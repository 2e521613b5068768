//! How long a state may last before it counts as a fault: controllers pass through most of them on a good day.

use chrono::TimeDelta;

/// For the two controllers to answer each other after a sync ends.
pub const TO_SETTLE: TimeDelta = TimeDelta::seconds(10);
/// For a sync to end before what it waits for is worth telling.
pub const TO_TELL: TimeDelta = TimeDelta::seconds(20);
/// For a controller to act on what is plainly its to do.
pub const TO_ACT: TimeDelta = TimeDelta::seconds(90);

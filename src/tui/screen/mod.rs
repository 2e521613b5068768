//! What the list leads to: a glance below it, and the screens that open over it, one on top of another.

mod details;
mod glance;
mod log;
mod offers;

pub use details::Details;
pub use glance::Glance;
pub use log::{FullLog, Listing, find_log};

use crate::systems::Tab;

pub enum Screen {
    Details(Box<Details>),
    Log(Box<FullLog>),
}

impl Screen {
    /// Its step in the trail of open screens.
    pub fn title(&self) -> &str {
        match self {
            Self::Details(details) => &details.title,
            Self::Log(log) => &log.title,
        }
    }

    pub fn pause(&mut self) {
        if let Self::Details(details) = self {
            details.pause();
        }
    }
}

/// Tabs with a key of their own are known by their command, which is the same in every system.
pub fn is_printed_by(tab: &Tab, command: &str) -> bool {
    tab.command.is_some_and(|(own, _)| own == command)
}

impl From<Details> for Screen {
    fn from(details: Details) -> Self {
        Self::Details(details.into())
    }
}

impl From<FullLog> for Screen {
    fn from(log: FullLog) -> Self {
        Self::Log(log.into())
    }
}

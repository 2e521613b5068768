//! How a command ends.

use std::{io, process::ExitCode};

use crate::{cluster::Fault, model::Unread};

pub type Outcome = Result<Exit, Failure>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Done = 0,
    /// The operation failed, or `diff` found a difference.
    Failed = 1,
    Usage = 2,
    Refused = 3,
    /// Unreachable, forbidden, or cannot be evaluated.
    Unknown = 4,
}

/// An exit with a sentence for standard error.
#[derive(Debug)]
pub struct Failure {
    pub exit: Exit,
    pub message: String,
}

impl Failure {
    pub fn new(exit: Exit, message: impl ToString) -> Self {
        Self { exit, message: message.to_string() }
    }

    pub fn usage(message: impl ToString) -> Self {
        Self::new(Exit::Usage, message)
    }

    /// For a read of something that the user named.
    pub fn missing_is_usage(unread: Unread) -> Self {
        match unread {
            Unread::Missing(why) => Self::usage(why),
            unread => unread.into(),
        }
    }
}

impl From<Unread> for Failure {
    fn from(unread: Unread) -> Self {
        let way_out = match &unread {
            Unread::Forbidden(_) => "; ask for that right, or choose another --context or -n",
            Unread::NotInstalled(_) => "; choose another --context, or see what is there with `syncdeck get all`",
            Unread::Failed(cause) if cause.starts_with("cannot reach") || cause.starts_with("no answer") => {
                "; check the network or VPN, or choose another --context"
            }
            _ => "",
        };
        Self::new(Exit::Unknown, format!("{unread}{way_out}"))
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::ReadOnly(why) => Self::new(Exit::Refused, why),
            other => Unread::from(other).into(),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::new(Exit::Failed, error)
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

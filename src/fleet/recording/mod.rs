//! Saves what syncdeck sees to a file, and opens such a file at any moment of it.

mod format;
mod redact;
mod replay;
mod sources;
mod writer;

use std::{
    fs::File,
    io,
    os::unix::fs::OpenOptionsExt,
    path::Path,
    sync::mpsc::{SyncSender, sync_channel},
};

pub use format::is_recording;
pub use replay::{Replay, open};
use tokio::{sync::oneshot, task::JoinHandle};

use self::writer::{Order, Writer};
use super::Fleet;

/// How many objects may wait for the disk before the watches do.
const BACKLOG: usize = 256;

/// A recording under way. Dropping it ends it too.
pub struct Recording {
    stop: oneshot::Sender<()>,
    writer: JoinHandle<io::Result<()>>,
}

/// Records the context in view into a new file that only its owner can read.
pub fn start(fleet: &Fleet, path: &Path) -> io::Result<Recording> {
    let refuse = |why: &str| io::Error::new(io::ErrorKind::InvalidInput, why);
    if fleet.is_snapshot() {
        return Err(refuse("objects from files do not change, so there is nothing to record"));
    }
    let [context] = &fleet.watched()[..] else { return Err(refuse("a recording holds one context; choose one")) };
    let cluster = fleet.cluster(context).map_err(io::Error::other)?;
    let writer = Writer::new(File::options().write(true).create_new(true).mode(0o600).open(path)?, context)?;
    let (orders, inbox): (SyncSender<Order>, _) = sync_channel(BACKLOG);
    let (stop, stopped) = oneshot::channel();
    tokio::spawn(sources::gather(fleet.clone(), cluster, orders, stopped));
    Ok(Recording { stop, writer: tokio::task::spawn_blocking(move || writer.run(inbox)) })
}

impl Recording {
    /// Whether writing has ended by itself, as on a full disk. [`Self::stop`] gives the cause.
    pub fn has_failed(&self) -> bool {
        self.writer.is_finished()
    }

    /// Writes what is pending and closes the file.
    pub async fn stop(self) -> io::Result<()> {
        drop(self.stop);
        self.writer.await?
    }
}

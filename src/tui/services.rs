//! What views need to start work of their own.

use std::sync::Arc;

use tokio::sync::Notify;

use super::logs::LogViewer;
use crate::{
    fleet::{Fleet, write::Writer},
    model::LogSource,
};

#[derive(Clone)]
pub struct Services {
    pub fleet: Fleet,
    pub writer: Writer,
    /// Tells the event loop that there is something to pick up and draw.
    pub wake: Arc<Notify>,
}

impl Services {
    pub fn new(fleet: Fleet) -> Self {
        Self { writer: Writer::new(fleet.clone()), fleet, wake: Arc::default() }
    }

    /// Points the viewer at this log, opening one if there is none.
    pub fn show_log(&self, viewer: &mut Option<LogViewer>, source: LogSource) {
        let wake = self.wake.clone();
        match viewer {
            Some(viewer) => viewer.set_source(source),
            None => *viewer = Some(LogViewer::open(source, &self.fleet, move || wake.notify_one())),
        }
    }
}

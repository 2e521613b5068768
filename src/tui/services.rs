//! What views need to start work of their own.

use std::sync::Arc;

use tokio::sync::Notify;

use crate::fleet::{Fleet, write::Writer};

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
}

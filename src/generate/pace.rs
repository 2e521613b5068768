//! How often a repository, a forge or a plugin is asked.

use std::time::Duration;

use crate::{cluster::Cluster, model::Read, world::Probe};

/// The lifetime of what cannot change.
pub(super) const LONG: Duration = Duration::from_secs(24 * 3600);
const SHORTEST: Duration = Duration::from_secs(10);
const TYPING_PAUSE: Duration = Duration::from_millis(1500);

/// How long an answer is kept: until the controller would ask again, within reason.
pub(super) fn lifetime(requeue: Option<Duration>) -> Duration {
    requeue.unwrap_or(LONG).clamp(SHORTEST, LONG)
}

/// Is loading until these texts have stayed the same for a moment.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct TypingPause(pub Vec<String>);

impl Probe for TypingPause {
    type Answer = ();

    fn lifetime(&self) -> Duration {
        LONG
    }

    async fn run(&self, _: &Cluster) -> Read<()> {
        tokio::time::sleep(TYPING_PAUSE).await;
        Ok(())
    }
}

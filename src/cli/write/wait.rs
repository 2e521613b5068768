//! `wait`: follows an object until it is at rest, or cannot get there by itself.

use std::time::Duration;

use serde_json::json;

use super::say;
use crate::{
    cli::{Exit, Failure, Outcome, Output, Session},
    model::{Read, Ref, State, Unread, state_of},
    systems::{
        Kind,
        argo::{APPLICATION_SET, set, set::Standing},
    },
    world::World,
};

pub async fn run(session: &Session, target: &Ref, timeout: Option<Duration>) -> Outcome {
    let mut last = String::new();
    let ended = tokio::time::timeout(timeout.unwrap_or(Duration::MAX), until_settled(session, target, &mut last)).await;
    let state = ended.unwrap_or(Ok(State::Progressing))?;
    if session.output != Output::Text {
        session.print_data(&json!({"state": state, "why": last}))?;
    }
    match state {
        State::Ok => Ok(Exit::Done),
        State::Failed | State::Attention => Ok(Exit::Failed),
        State::Unknown => Ok(Exit::Unknown),
        State::Progressing if session.fleet.is_snapshot() => {
            Err(Failure::new(Exit::Unknown, "the files end before it does"))
        }
        State::Progressing => {
            Err(Failure::new(Exit::Unknown, format!("{target} had not come to rest when the time ran out")))
        }
    }
}

async fn until_settled(session: &Session, target: &Ref, last: &mut String) -> Result<State, Failure> {
    let key = target.clone();
    let mut answers = session.fleet.live(&target.context, move |world| standing(&key, world));
    loop {
        let answer = answers.next().await;
        let (state, line) = match answer.value {
            _ if !answer.settled => continue,
            Ok(standing) => standing,
            Err(Unread::Missing(gone)) => (State::Failed, gone),
            Err(unread) => return Err(unread.into()),
        };
        if line != *last {
            say(session, state.mark(&line))?;
            *last = line;
        }
        if state != State::Progressing || session.fleet.is_snapshot() {
            return Ok(state);
        }
    }
}

fn standing(target: &Ref, world: &World) -> Read<(State, String)> {
    let object = world.existing(target)?;
    // A set can need attention, for an app in no step, and still roll out to its end.
    if target.ty == APPLICATION_SET {
        let progress = set::progress(&object, world)?;
        let state = match progress.standing {
            Standing::Done => State::Ok,
            Standing::Moving => State::Progressing,
            Standing::Stopped => State::Attention,
        };
        return Ok((state, progress.line));
    }
    let kind = Kind::of(&target.ty).ok_or_else(|| Unread::Failed(format!("{target} has no state to wait for")))?;
    let findings = (kind.diagnose)(&object, world)?;
    let state = state_of(&findings);
    let cause = findings.into_iter().find(|finding| finding.state == state);
    Ok((state, cause.map_or_else(|| format!("{} is at rest", target.name), |finding| finding.summary)))
}

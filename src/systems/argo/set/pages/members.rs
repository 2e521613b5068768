//! A set's apps as lines of a table: what the entry says beside what the live app says.

use crate::{
    api::argo::set::Turn,
    model::{Action, Block, Cell, Entry, Offer, State, Text, Tone},
    systems::{
        argo::set::{
            hold::Hold,
            member::Member,
            rollout::{Order, Rollout},
        },
        shared::age_cell,
    },
    world::World,
};

pub const STEP_HEADER: [&str; 6] = ["  APP", "TURN", "AGE", "SYNC", "HEALTH", "OPERATION"];

/// How the app bears on the rollout, which is not its own state: one that waits for its turn is meant to be behind.
pub fn bearing(member: &Member, rollout: &Rollout, world: &World) -> Option<State> {
    let own = member.state(world.now());
    match (member.hold, member.turn()) {
        (Some(Hold::Gate | Hold::SlotsTaken), _) => Some(State::Attention),
        (Some(_), _) => Some(own.min(State::Attention)),
        _ if member.step.is_none() => Some(own.min(State::Attention)),
        _ if member.row.is_none() || rollout.order != Order::Steps => Some(own),
        (None, Turn::Pending | Turn::Progressing) => Some(State::Progressing),
        (None, Turn::Healthy) => Some(own),
        (None, _) => None,
    }
}

pub fn step_cell(step: Option<usize>) -> Text {
    step.map_or(Tone::Warning.on("none"), |step| step.to_string().into())
}

pub fn turn_tone(turn: &Turn) -> Tone {
    match turn {
        Turn::Healthy => Tone::Good,
        Turn::Pending | Turn::Progressing => Tone::Busy,
        _ => Tone::Dim,
    }
}

/// A line under [`STEP_HEADER`]. Much shares the last cell, which a narrow screen moves to a line of its own.
pub fn step_entry(member: &Member, rollout: &Rollout, world: &World) -> Entry {
    let [sync, health, operation, revision] = live_cells(member);
    let padding = " ".repeat("Terminating".len().saturating_sub(operation.to_string().len()) + 1);
    let mut rest = operation + padding + revision + "  ";
    if let Some(entry) = &member.entry {
        rest = rest + Tone::Dim.on(gist(&entry.message)) + "  ";
    }
    if member.row.is_none() || member.hold.is_some_and(Hold::lies_in_app) {
        rest = rest + why(member, world);
    }
    let turn = turn_tone(member.turn()).on(member.turn().as_str());
    entry(member, [name(member, rollout, world), turn, age_cell(member.since(), world), sync, health, rest])
}

pub fn apps_table(rollout: &Rollout, world: &World) -> Block {
    let has_steps = rollout.order == Order::Steps;
    let line = |member: &Member| {
        let is_waiting = bearing(member, rollout, world).is_none();
        let why = if is_waiting { Tone::Dim.on("waits for its turn") } else { why(member, world) };
        let cells = [Some(name(member, rollout, world)), has_steps.then(|| step_cell(member.step))];
        entry(member, cells.into_iter().flatten().chain(live_cells(member)).chain([why]))
    };
    let header = ["  APP", "STEP", "SYNC", "HEALTH", "OPERATION", "REVISION", "WHY"];
    Block::Table {
        header: header.into_iter().filter(|&title| has_steps || title != "STEP").map(String::from).collect(),
        entries: rollout.members().map(line).collect(),
    }
}

fn entry(member: &Member, cells: impl IntoIterator<Item = Text>) -> Entry {
    let entry = Entry::new(cells).id(&member.name);
    let Some(app) = member.key() else { return entry };
    let offer = |verb: &str, action| Offer::new(format!("{verb} {}", member.name), app.clone(), action);
    entry.object(app.clone()).offer(offer("Sync", Action::sync())).offer(offer("Refresh", Action::REFRESH))
}

fn name(member: &Member, rollout: &Rollout, world: &World) -> Text {
    let mark = bearing(member, rollout, world).map_or(Tone::Dim.on("·"), |state| state.tone().on(state.symbol()));
    mark + format!(" {}", member.name)
}

fn why(member: &Member, world: &World) -> Text {
    if member.row.is_some() { member.why(world.now()).into() } else { Tone::Bad.on("never created") }
}

fn live_cells(member: &Member) -> [Text; 4] {
    let cell = |column| member.row.as_ref().map_or(Cell::Empty, |row| row.cell(column));
    let toned = |column| match cell(column) {
        Cell::Toned(text, tone) => tone.on(text),
        Cell::Marked(text, state) => state.tone().on(text),
        other => other.value().as_ref().into(),
    };
    [toned("sync"), toned("health"), toned("operation"), Tone::Dim.on(member.revision())]
}

/// An entry's message without the words that every one of them has.
pub fn gist(message: &str) -> &str {
    let message = message.trim_start_matches("Application resource ").trim_start_matches("Application ");
    let ends = [", updating status", ", setting status", ", defaulting status", ", watching for"];
    ends.iter().find_map(|end| message.split_once(end)).map_or(message, |(gist, _)| gist)
}

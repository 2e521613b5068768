//! A set's apps as lines of a table: what the entry says beside what the live app says.

use crate::{
    api::argo::set::Turn,
    model::{Action, Entry, Offer, Page, State, Text, Title, Tone},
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

/// The titles of [`live_cells`].
const LIVE_TITLES: [&str; 4] = ["SYNC", "HEALTH", "OPERATION", "REVISION"];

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

pub fn step_header() -> impl Iterator<Item = Title> {
    let optional = LIVE_TITLES.into_iter().chain(["MESSAGE"]).map(Title::optional);
    ["  APP", "TURN", "AGE"].map(Title::new).into_iter().chain(optional).chain([Title::new("WHY")])
}

/// A line under [`step_header`].
pub fn step_entry(member: &Member, rollout: &Rollout, world: &World) -> Entry {
    let turn = turn_tone(member.turn()).on(member.turn().as_str()).calm();
    let message = Tone::Dim.on(member.entry.as_ref().map_or("", |entry| gist(&entry.message)));
    let is_its_own = member.state(world.now()) == State::Failed || member.hold.is_some_and(Hold::lies_in_app);
    let is_busy = member.hold.is_none() && member.step.is_some() && bearing(member, rollout, world).is_some();
    let why = if is_its_own || is_busy { why(member, world) } else { Text::default() };
    let cells = [name(member, rollout, world), turn, age_cell(member.since(), world)];
    entry(member, cells.into_iter().chain(live_cells(member, world)).chain([message, why]))
}

pub fn apps_page(rollout: &Rollout, world: &World) -> Page {
    let has_steps = rollout.order == Order::Steps;
    let line = |member: &Member| {
        let is_waiting = bearing(member, rollout, world).is_none();
        let why = if is_waiting { Tone::Dim.on("waits for its turn") } else { why(member, world) };
        let cells = [name(member, rollout, world)].into_iter().chain(has_steps.then(|| step_cell(member.step)));
        entry(member, cells.chain(live_cells(member, world)).chain([why]))
    };
    let leading = ["  APP"].into_iter().chain(has_steps.then_some("STEP")).map(Title::new);
    let mut page = Page::default();
    page.table_under(
        leading.chain(LIVE_TITLES.map(Title::optional)).chain([Title::new("WHY")]),
        rollout.members().map(line),
    );
    page
}

fn entry(member: &Member, cells: impl IntoIterator<Item = Text>) -> Entry {
    let entry = Entry::new(cells).id(&member.name);
    let Some(app) = member.key() else { return entry };
    let offer = |verb: &str, action| Offer::new(format!("{verb} {}", member.name), app.clone(), action);
    entry.object(app.clone()).offer(offer("Sync", Action::sync())).offer(offer("Refresh", Action::REFRESH))
}

fn name(member: &Member, rollout: &Rollout, world: &World) -> Text {
    bearing(member, rollout, world).map_or(Text::bullet(member.name.as_str()), |state| state.mark(&member.name))
}

fn why(member: &Member, world: &World) -> Text {
    if member.row.is_some() { member.why(world.now()).into() } else { Tone::Bad.on("never created") }
}

fn live_cells(member: &Member, world: &World) -> [Text; 4] {
    let cell = |column| member.row.as_ref().map(|row| row.cell(column).text(world.now()).calm()).unwrap_or_default();
    [cell("sync"), cell("health"), cell("operation"), Tone::Dim.on(member.revision())]
}

/// An entry's message without the words that every one of them has.
pub fn gist(message: &str) -> &str {
    let message = message.trim_start_matches("Application resource ").trim_start_matches("Application ");
    let ends = [", updating status", ", setting status", ", defaulting status", ", watching for"];
    ends.iter().find_map(|end| message.split_once(end)).map_or(message, |(gist, _)| gist)
}

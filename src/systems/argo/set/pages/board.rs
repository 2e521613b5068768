//! The Rollout tab: each step's progress, its apps, and the transitions seen.

use std::sync::Arc;

use itertools::Itertools;

use super::{
    headline,
    members::{bearing, gist, step_cell, step_entry, step_header, turn_tone},
};
use crate::{
    api::Object,
    model::{Block, Entry, Finding, Link, LogSource, Page, Read, Severity, State, Text, Tone, View},
    systems::{
        argo::{
            app, diff,
            set::{
                findings::Diagnosis,
                hold::Hold,
                member::{Member, keys},
                plans::{blocker_offer, sync_offer},
                rollout::{Order, Rollout, Step},
            },
        },
        shared::{Depth, age_cell},
    },
    text,
    world::World,
};

const BAR_WIDTH: usize = 12;
/// Of each step, until it is opened.
const MOST_APPS: usize = 12;
const MOST_TRANSITIONS: usize = 30;

/// A part of the tab that is opened by itself. Step 0 stands for the apps in no step.
#[derive(Clone, Copy)]
enum Focus {
    Apps(usize),
    Diff(usize),
}

impl Focus {
    fn parse(focus: &str) -> Option<Self> {
        match focus.split_once(' ')? {
            ("step", number) => number.parse().ok().map(Self::Apps),
            ("diff", number) => number.parse().ok().map(Self::Diff),
            _ => None,
        }
    }

    fn link(self, rollout: &Rollout) -> Link {
        let focus = match self {
            Self::Apps(number) => format!("step {number}"),
            Self::Diff(number) => format!("diff {number}"),
        };
        Link::Tab { target: rollout.set.key().clone(), tab: Some("Rollout"), focus: Some(focus) }
    }
}

pub fn show(set: &Arc<Object>, view: &View, world: &World) -> Read<Page> {
    let rollout = &Rollout::read(set, Depth::Full, world)?;
    let mut page = Page::default();
    match view.focus.as_deref().and_then(Focus::parse) {
        Some(Focus::Diff(number)) => return diff::folded(&keys(members_of(rollout, number)), view, world),
        Some(Focus::Apps(number)) => page.table_under(step_header(), section(rollout, number, usize::MAX, world)),
        None => {
            summary(&mut page, rollout, world);
            // One table, so that the steps' columns line up.
            let numbers =
                (1..=rollout.steps.len()).chain([0]).filter(|&number| !members_of(rollout, number).is_empty());
            page.table_under(step_header(), numbers.flat_map(|number| section(rollout, number, MOST_APPS, world)));
            timeline(&mut page, rollout, world);
        }
    }
    Ok(page)
}

fn members_of(rollout: &Rollout, number: usize) -> &[Member] {
    match number.checked_sub(1) {
        None => &rollout.unmatched,
        Some(index) => rollout.steps.get(index).map_or(&[], |step| &step.members),
    }
}

/// The headline is an entry, selected on opening, so that Enter and `l` go straight to the root cause and its log.
fn summary(page: &mut Page, rollout: &Rollout, world: &World) {
    let diagnosis = Diagnosis::of(rollout, world);
    let lead = diagnosis.lead().cloned();
    let mut first = Entry::new([headline(&diagnosis, world)]).id("headline");
    if let Some(lead) = &lead {
        first = first.link(lead.link.clone()).log(lead.log.clone());
    }
    first.offers.extend(blocker_offer(rollout));
    page.table(&[], [first]);
    page.blank_line();
    page.blocks.push(steps_table(rollout, world));
    let others = diagnosis.into_findings().into_iter().filter(|finding| Some(finding) != lead.as_ref());
    let line = |(finding, rank): (Finding, usize)| {
        let state =
            if finding.severity == Severity::Warning { finding.state.min(State::Attention) } else { finding.state };
        Entry::new([state.mark(&finding.summary)]).id(format!("finding {rank}")).link(finding.link).log(finding.log)
    };
    let lines: Vec<_> = others.zip(1..).map(line).collect();
    if !lines.is_empty() {
        page.table(&[], lines);
    }
}

pub fn steps_table(rollout: &Rollout, world: &World) -> Block {
    let line = |step: &Step| {
        let name = match rollout.order {
            Order::Steps => format!("{} {}", step.number, text::clip(&step.rule.to_string(), 40)),
            _ => "all apps".to_owned(),
        };
        let tone = if rollout.current == Some(step.number) { Tone::Strong } else { Tone::Plain };
        let tally = format!("{}/{}", text::count(step.finished), text::count(step.members.len()));
        let mut entry = Entry::new([
            tone.on(name),
            bar(step, rollout, world),
            tally.into(),
            Tone::Dim.on(note(step, rollout, world)),
        ])
        .id(format!("step {}", step.number))
        .link(Focus::Apps(step.number).link(rollout));
        let unfinished = step.members.iter().filter(|member| !member.is_finished);
        entry.offers.extend(sync_offer(format!("Sync the unfinished apps of step {}", step.number), unfinished));
        entry
    };
    Block::Table { header: Vec::new(), entries: rollout.steps.iter().map(line).collect() }
}

/// Each kind has a shape of its own, and at least one cell if there is any of it.
fn bar(step: &Step, rollout: &Rollout, world: &World) -> Text {
    const PARTS: [(&str, Tone); 5] =
        [("■", Tone::Good), ("□", Tone::Busy), ("✗", Tone::Bad), ("!", Tone::Warning), ("·", Tone::Dim)];
    let mut counts = [0; PARTS.len()];
    for member in &step.members {
        counts[match bearing(member, rollout, world) {
            _ if member.is_finished => 0,
            Some(State::Progressing | State::Ok) => 1,
            Some(State::Failed) => 2,
            Some(State::Attention | State::Unknown) => 3,
            None => 4,
        }] += 1;
    }
    let parts = PARTS.into_iter().zip(widths(counts, BAR_WIDTH));
    parts.fold(Text::default(), |bar, ((shape, tone), width)| bar + tone.on(shape.repeat(width)))
}

fn widths<const N: usize>(counts: [usize; N], width: usize) -> [usize; N] {
    let total = counts.iter().sum::<usize>().max(1);
    let mut widths = counts.map(|count| (count * width / total).max(count.min(1)));
    let sum: usize = widths.iter().sum();
    if let Some(widest) = widths.iter_mut().max().filter(|widest| **widest > 0) {
        *widest = *widest + width - sum;
    }
    widths
}

fn note(step: &Step, rollout: &Rollout, world: &World) -> String {
    let limit = step.rule.max_update.as_ref().zip(step.limit).map(|(written, limit)| match written.to_string() {
        written if written == limit.to_string() => format!("maxUpdate {written}"),
        written => format!("maxUpdate {written} = {limit}"),
    });
    let opened = rollout.opened(step);
    let time = match rollout.current {
        _ if step.members.is_empty() => Some("no apps".to_owned()),
        Some(current) if current == step.number => {
            opened.map(|opened| format!("open {}", text::age(world.now() - opened)))
        }
        Some(current) if current < step.number => Some(format!("waits for step {current}")),
        _ => opened
            .zip(step.last_change())
            .filter(|(opened, ended)| opened <= ended)
            .map(|(opened, ended)| format!("took {}", text::age(ended - opened))),
    };
    time.into_iter().chain(limit).join(", ")
}

/// A step's title and its apps, those that hold it first.
fn section(rollout: &Rollout, number: usize, most: usize, world: &World) -> Vec<Entry> {
    let members = members_of(rollout, number);
    let title = match rollout.steps.iter().find(|step| step.number == number) {
        None => "In no step".to_owned(),
        Some(_) if rollout.order != Order::Steps => "All apps".to_owned(),
        Some(step) => format!("Step {number}: {}", step.rule),
    };
    let link = |label: String, focus: Focus| {
        Entry::new([Tone::Accent.on(label)]).id(format!("more {number}")).link(focus.link(rollout))
    };
    let is_opened = most > MOST_APPS;
    let rank = |member: &&Member| {
        let bearing = bearing(member, rollout, world).unwrap_or(State::Progressing);
        (member.hold.is_none(), bearing, !member.turn().takes_slot())
    };
    // An opened step can hold thousands of blockers, too many to diagnose.
    let line = |member| step_entry(member, rollout, world).log((!is_opened).then(|| hook_log(member, world)).flatten());
    let mut entries = vec![Entry::new([Tone::Heading.on(title)])];
    entries.extend(is_opened.then(|| link("→ What syncing these apps would change".to_owned(), Focus::Diff(number))));
    entries.extend(members.iter().sorted_by_cached_key(rank).take(most).map(line));
    if members.len() > most {
        entries.push(link(format!("  … and {} more", text::count(members.len() - most)), Focus::Apps(number)));
    }
    entries
}

fn hook_log(member: &Member, world: &World) -> Option<LogSource> {
    let app = member.key().filter(|_| member.hold.is_some_and(Hold::lies_in_app))?;
    app::diagnose(&world.existing(app).ok()?, world).ok()?.into_iter().find_map(|finding| finding.log)
}

fn timeline(page: &mut Page, rollout: &Rollout, world: &World) {
    let transitions = &rollout.timeline.transitions;
    if transitions.is_empty() {
        return;
    }
    page.heading("Transitions seen");
    let lines = transitions.iter().rev().take(MOST_TRANSITIONS).map(|entry| {
        Entry::new([
            age_cell(entry.last_transition_time, world),
            step_cell(entry.step_number()),
            entry.application.as_str().into(),
            turn_tone(&entry.status).on(entry.status.as_str()).calm(),
            Tone::Dim.on(gist(&entry.message)),
        ])
    });
    page.table(&["AGE", "STEP", "APP", "BECAME", "MESSAGE"], lines);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bar_fills_its_width_and_hides_no_kind() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..2000 {
            let counts: [usize; 5] = std::array::from_fn(|_| [0, 1, random.usize(..5000)][random.usize(..3)]);
            let widths = widths(counts, BAR_WIDTH);
            assert_eq!(widths.map(|width| width > 0), counts.map(|count| count > 0), "{counts:?}");
            assert!([0, BAR_WIDTH].contains(&widths.iter().sum()), "{counts:?}");
        }
    }
}

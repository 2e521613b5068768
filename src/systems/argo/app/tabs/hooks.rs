//! The Hooks tab: each attempt's hooks and resources in the order that they ran.

use std::sync::Arc;

use itertools::Itertools;

use crate::{
    api::{
        Object,
        argo::{Applied, Phase},
    },
    model::{Action, Block, Entry, Link, Offer, Page, Read, State, Text, Title, Tone, Unread, View},
    systems::{
        argo::app::{
            Case,
            findings::remaining_events,
            hooks::{Attempt, Course, Origin, Run, Scope, Step, attempts, log_of, log_text},
            phase_state,
        },
        shared::{Depth, unread_note},
    },
    text,
    world::World,
};

const PRINTED_LINES: usize = 200;
/// A longer one holds a warning from the server.
const LONGEST_ROUTINE_NOTE: usize = 70;

pub fn show(object: &Arc<Object>, view: &View, world: &World) -> Read<Page> {
    let case = Case::new(object, world, Depth::Full)?;
    let attempts = attempts(&case, if view.printed { Scope::LatestOperation } else { Scope::AllKept });
    let Some(last) = attempts.len().checked_sub(1) else {
        return Ok(Page::note(if case.app.operation.is_some() {
            "A sync is queued."
        } else {
            "No sync is on record. The next one's hooks and their logs will show here."
        }));
    };
    let mut page = Page::default();
    if view.printed {
        for at in 0..=last {
            add_attempt(&mut page, &case, &attempts, at);
            add_logs(&mut page, &case, &attempts[at]);
        }
        return Ok(page);
    }
    page.variant = view.variant.unwrap_or(last).min(last);
    page.variants = attempts.iter().map(|attempt| variant_name(attempt, &attempts)).collect();
    let at = page.variant;
    add_attempt(&mut page, &case, &attempts, at);
    let attempt = &attempts[at];
    let selected = attempt
        .failures()
        .chain(attempt.running())
        .chain(attempt.steps.iter().rev().filter(|step| step.run.is_some()))
        .next();
    page.selected = selected.map(entry_id);
    page.log_pane = attempt.steps.iter().any(|step| step.is_hook && step.id.runs_pods());
    Ok(page)
}

/// The attempts of earlier operations are told apart by when those began.
fn variant_name(attempt: &Attempt, all: &[Attempt]) -> String {
    let latest = all.iter().rfind(|each| each.course != Course::Deletion).and_then(|each| each.started);
    match attempt.started.filter(|_| attempt.started < latest) {
        Some(started) => format!("{} {}", started.format("%H:%M:%S"), attempt.name()),
        None => attempt.name(),
    }
}

fn add_attempt(page: &mut Page, case: &Case, attempts: &[Attempt], at: usize) {
    let attempt = &attempts[at];
    // Where there are several to step through, the dashboard names the one shown.
    let name = if page.variants.len() > 1 { String::new() } else { attempt.name() };
    page.blocks.push(Block::Heading(headline(case, attempt, name)));
    let seen = attempts[..=at].iter().filter(|each| each.started == attempt.started).count();
    let unseen = (attempt.number as usize).saturating_sub(seen);
    if unseen > 0 {
        page.paragraph(Tone::Dim.on(format!("Not kept: {} before this one.", text::plural(unseen, "attempt"))));
    }
    if attempt.steps.is_empty() || attempt.phase.is_failure() && attempt.failures().next().is_none() {
        page.paragraph(if attempt.message.is_empty() { "Nothing has run yet." } else { &attempt.message });
    }
    // A log opens with those of the same hook in the operation's other attempts beside it.
    let operation = attempts
        .chunk_by(|one, other| one.started == other.started)
        .find(|each| each[0].started == attempt.started)
        .unwrap_or_default();
    let phases = attempt.steps.chunk_by(|one, other| one.phase == other.phase);
    let entries = phases
        .flat_map(|steps| steps.iter().enumerate().map(|(at, step)| entry(case, attempt, step, at == 0, operation)));
    if !attempt.steps.is_empty() {
        let wave = Title { is_optional: attempt.steps.iter().map(|step| step.wave).all_equal(), ..Title::new("WAVE") };
        let [phase, name, result, note] = ["PHASE", "  NAME", "RESULT", "NOTE"].map(Title::new);
        let [log, detail] = ["LOG", "DETAIL"].map(Title::optional);
        page.table_under([phase, wave, name, result, log, detail, note], entries);
    }
    for step in &attempt.steps {
        for warning in step.own_run().iter().flat_map(|run| run.spec().misspellings()) {
            page.paragraph(State::Attention.mark(format!("{}: {warning}", step.id)));
        }
    }
    if let Some(unread) = attempt.steps.iter().find_map(|step| step.unread.as_ref()) {
        page.paragraph(unread_note("the live hooks", unread));
    }
    for step in attempt.failures().filter(|step| step.is_hook && step.run.is_none() && at + 1 == attempts.len()) {
        let events = remaining_events(case, step, attempt);
        if !events.is_empty() {
            page.heading(format!("What remains of {}", step.id));
            events.into_iter().for_each(|event| page.paragraph(Text::bullet(event)));
        }
    }
}

fn headline(case: &Case, attempt: &Attempt, name: String) -> Text {
    let by = (attempt.course != Course::Deletion).then(|| format!("by {}", attempt.initiator.name()));
    let ago = attempt.started.map(|started| format!("{} ago", text::age(case.world.now() - started)));
    let [outcome, name] = [phase_state(&attempt.phase).mark(&attempt.phase), Tone::Strong.on(name)];
    let [revision, start] = [attempt.revision(), by.into_iter().chain(ago).join(" ")].map(|part| Tone::Dim.on(part));
    Text::join([outcome, name, revision, start], " · ")
}

/// The same in every attempt, so that the selection stays on its hook. A delete hook can run many times in one.
fn entry_id(step: &Step) -> String {
    let run = step.run.as_ref().filter(|_| step.phase.is_deletion()).map_or("", |run| run.uid());
    format!("{}/{}/{}/{run}", step.phase, step.id.namespace, step.id)
}

fn entry(case: &Case, attempt: &Attempt, step: &Step, opens_phase: bool, operation: &[Attempt]) -> Entry {
    let name = match &step.result {
        Phase::Absent => Tone::Dim.on(format!("· {}", step.id)),
        _ if step.applied == Applied::PruneSkipped => State::Attention.mark(&step.id),
        result => phase_state(result).mark(&step.id),
    };
    let note = note(attempt, step);
    // The usual words about what went well are not worth a second line on a narrow screen.
    let is_routine = step.result == Phase::Succeeded
        && step.origin == Origin::Own
        && step.applied != Applied::PruneSkipped
        && attempt.course != Course::DryRun
        && note.len() <= LONGEST_ROUTINE_NOTE;
    let (detail, note) = if is_routine { (note, String::new()) } else { (String::new(), note) };
    let cells = [
        Tone::Strong.on(if opens_phase { step.phase.as_str() } else { "" }),
        Tone::Dim.on(step.wave.map_or("?".to_owned(), |wave| wave.to_string())),
        name,
        result(case, step).into(),
        Tone::Dim.on(if step.run.as_ref().is_some_and(|run| run.gone && run.has_kept_log()) { "kept" } else { "" }),
        Tone::Dim.on(detail),
        if step.applied == Applied::SyncFailed { Tone::Plain } else { Tone::Dim }.on(note),
    ];
    let log = log_of(step, operation);
    let mut entry = Entry::new(cells).id(entry_id(step)).link(log.clone().map(Link::Log)).log(log);
    let live = step.run.as_ref().filter(|run| !run.gone).map(|run| run.hook.key.clone());
    if let Some(hook) = &live {
        entry = entry.offer(Offer::new(
            format!("Delete {}", step.id),
            case.app.key().clone(),
            Action::DeleteResource(hook.clone()),
        ));
    }
    let resource = case
        .refer(&step.id)
        .ok()
        .filter(|_| !step.is_hook && step.result != Phase::Absent && step.applied == Applied::Synced);
    live.or(resource).into_iter().fold(entry, Entry::object)
}

fn result(case: &Case, step: &Step) -> String {
    match (&step.run, step.origin) {
        _ if !step.is_hook || step.result == Phase::Absent => step.applied.to_string(),
        (_, Origin::EarlierAttempt | Origin::EarlierOperation) => "did not run".to_owned(),
        _ if step.was_terminated() => "terminated".to_owned(),
        (Some(run), Origin::Own) if step.id.runs_pods() => run_result(case, step, run),
        _ => step.result.to_string(),
    }
}

fn run_result(case: &Case, step: &Step, run: &Run) -> String {
    let took = text::age(run.ended().unwrap_or(case.world.now()) - run.created());
    match run.exit_code() {
        _ if step.result == Phase::Running => {
            case.world.recheck_at(case.world.now() + chrono::TimeDelta::seconds(1));
            format!("Running for {took}")
        }
        Some(code) => format!("exit {code} after {took}"),
        None => format!("{} after {took}", step.result),
    }
}

fn note(attempt: &Attempt, step: &Step) -> String {
    let Some(run) = &step.run else {
        let is_gone = step.is_hook
            && step.unread.is_none()
            && step.result != Phase::Absent
            && step.applied != Applied::SyncFailed;
        return format!(
            "{}{}",
            if is_gone { "deleted · " } else { "" },
            text::clip(&text::mask_urls(&step.message), 600)
        );
    };
    let what = match (step.origin, run.missed_deadline(), run.trouble()) {
        (Origin::EarlierAttempt, ..) => Some("took over an earlier attempt's result".to_owned()),
        (Origin::EarlierOperation, ..) => Some("left over from an earlier sync".to_owned()),
        (_, Some(seconds), _) => Some(format!("deadline of {seconds}s exceeded")),
        (_, _, Some(trouble)) if step.result != Phase::Succeeded => {
            Some(trouble.ailment.to_string()).filter(|told| !told.starts_with("exited"))
        }
        _ => None,
    };
    let fate = match run.remover(&attempt.phase) {
        _ if !run.gone => run.spec().policies().iter().join(","),
        Some(remover) if !step.was_terminated() && attempt.course != Course::Deletion => {
            format!("deleted by {remover}")
        }
        _ => "deleted".to_owned(),
    };
    what.into_iter().chain([fate]).join(" · ")
}

/// A printed page cannot be opened, so it carries the logs of the hooks that did not succeed.
fn add_logs(page: &mut Page, case: &Case, attempt: &Attempt) {
    let unfinished = attempt.failures().chain(attempt.running()).filter(|step| step.origin != Origin::EarlierAttempt);
    for source in unfinished.filter_map(|step| log_of(step, &[])) {
        let label = source.streams.get(source.first).map_or("", |stream| &stream.label);
        page.heading(format!("Log of {} ({label})", source.title));
        match log_text(case, &source, PRINTED_LINES) {
            Ok(log) => page.blocks.push(Block::Verbatim(log.lines().map(Text::from).collect())),
            Err(Unread::Missing(why)) => page.paragraph(Tone::Dim.on(why)),
            Err(unread) => page.paragraph(unread_note("the log", &unread)),
        }
    }
}

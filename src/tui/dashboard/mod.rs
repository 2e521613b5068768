//! The dashboard's state. Input becomes a command; a command changes that state or starts a job; a frame shows it.

mod commands;
mod draw;
mod events;
mod mouse;
mod navigate;
mod outside;
mod prompt;

use std::time::{Duration, Instant};

use super::{
    canvas::Drawn,
    dialog::{Dialog, Write},
    editor::Handover,
    job::Job,
    keymap::{Keymap, Scope},
    list::{Lists, Standing, Urgency},
    screen::{Details, Glance, Screen},
    services::Services,
    theme::Themes,
};
use crate::{
    fleet::{Fleet, RowChange, recording::Recording},
    model::{Entry, Link, Ref, State, Text, Time},
    settings::{self, Settings},
    systems,
};

const NOTICE_TIME: Duration = Duration::from_secs(8);

pub struct Dashboard {
    pub services: Services,
    settings: Settings,
    keymap: Keymap,
    themes: Themes,
    lists: Lists,
    glance: Glance,
    /// What is open over the list.
    stack: Vec<Screen>,
    dialog: Option<Dialog>,
    prompt: Option<prompt::Prompt>,
    /// Writes that go on out of sight.
    background: Vec<Write>,
    /// A look-up that a key is waiting for.
    errand: Option<Job<Outcome>>,
    /// A line in place of the hints, until the next key or this time.
    notice: Option<(Text, Instant)>,
    /// With its file's name.
    recording: Option<(Recording, String)>,
    /// The end of a recording, and what to say about it.
    closing: Option<Job<Text>>,
    drawn: Drawn,
    /// Whether the last command was a refused attempt to leave.
    is_leaving: bool,
    pub effects: Vec<Effect>,
}

/// What only the event loop can do, since it holds the terminal.
pub enum Effect {
    Quit,
    Copy(String),
    Ring,
    CaptureMouse,
    /// Lend the terminal to a program, which may be editing the draft.
    Run(Box<std::process::Command>, Option<Handover>),
}

/// What an errand found: a change to make.
type Outcome = Box<dyn FnOnce(&mut Dashboard) + Send>;

impl Dashboard {
    pub fn new(fleet: Fleet, settings: Settings, open: Option<Link>) -> Result<Self, settings::Error> {
        let mut dashboard = Self {
            lists: Lists::new(&settings, fleet.now())?,
            keymap: Keymap::new(&settings)?,
            themes: Themes::load(&settings)?,
            services: Services::new(fleet),
            stack: Vec::new(),
            settings,
            glance: Glance::default(),
            dialog: None,
            prompt: None,
            background: Vec::new(),
            errand: None,
            notice: None,
            recording: None,
            closing: None,
            drawn: Drawn::default(),
            is_leaving: false,
            effects: Vec::new(),
        };
        if let Some(Link::Tab { target, tab, focus }) = open {
            systems::Kind::of(&target.ty).inspect(|kind| dashboard.lists.show(Some(kind)));
            dashboard.open_tab(target, tab, focus, Entry::default());
        }
        Ok(dashboard)
    }

    pub fn wants_mouse(&self) -> bool {
        self.settings.mouse
    }

    fn now(&self) -> Time {
        self.services.fleet.now()
    }

    fn scope(&self) -> Scope {
        match self.stack.last() {
            _ if self.dialog.is_some() => Scope::Dialog,
            None => Scope::List,
            Some(Screen::Details(details)) if details.is_editing => Scope::Editor,
            Some(Screen::Details(_)) => Scope::Details,
            Some(Screen::Log(_)) => Scope::Log,
        }
    }

    fn details(&mut self) -> Option<&mut Details> {
        match self.stack.last_mut()? {
            Screen::Details(details) => Some(details),
            Screen::Log(_) => None,
        }
    }

    fn say(&mut self, text: impl Into<Text>) {
        self.notice = Some((text.into(), Instant::now() + NOTICE_TIME));
    }

    fn complain(&mut self, why: impl std::fmt::Display) {
        self.say(State::Attention.mark(why));
    }

    /// Queues a batch from the feed. `more` gives those that are ready after it, so that no status runs ahead of its rows.
    pub fn receive(&mut self, batch: Vec<RowChange>, more: impl FnOnce() -> Option<Vec<RowChange>>) {
        let standings = systems::kinds().map(|kind| Standing(self.services.fleet.status(kind))).collect();
        self.lists.receive([batch].into_iter().chain(more()).collect(), standings);
    }

    pub fn is_behind(&self) -> bool {
        self.lists.is_behind()
    }

    pub fn catch_up(&mut self) -> Urgency {
        let now = self.now();
        let shown = |dashboard: &Self| {
            dashboard.subject().and_then(|target| dashboard.lists.row(target)).map(std::sync::Arc::as_ptr)
        };
        let (before, urgency) = (shown(self), self.lists.catch_up(now, self.stack.is_empty()));
        match std::mem::take(&mut self.lists.news).last().filter(|_| self.settings.bell) {
            Some(row) => {
                let (state, why) = (row.state(now), row.why(now));
                self.say(state.mark(format!(
                    "{}: {}",
                    row.key.name,
                    if why.is_empty() { state.into() } else { why.as_ref() }
                )));
                self.effects.push(Effect::Ring);
                Urgency::Rows
            }
            None if shown(self) != before => Urgency::Rows,
            None => urgency,
        }
    }

    /// The object whose details are in front.
    fn subject(&self) -> Option<&Ref> {
        match self.stack.last()? {
            Screen::Details(details) => details.target.as_ref(),
            Screen::Log(_) => None,
        }
    }

    /// Picks up what jobs have found and what time has changed. Runs before each frame.
    pub fn update(&mut self) {
        if self.lists.review_at().is_some_and(|at| at <= self.now()) {
            self.lists.review(self.now());
        }
        self.notice.take_if(|(_, until)| *until <= Instant::now());
        if let Some(outcome) = Job::finish(&mut self.errand) {
            self.notice = None;
            outcome(self);
        }
        if let Some(Screen::Log(log)) = self.stack.last_mut() {
            log.update(&self.services);
        }
        if self.recording.as_ref().is_some_and(|(recording, _)| recording.has_failed()) {
            self.flip_recording();
        }
        if let Some(ending) = Job::finish(&mut self.closing) {
            self.say(ending);
        }
        self.update_writes();
    }

    /// A write that went well only leaves a notice; one out of sight comes forward when it needs the user.
    fn update_writes(&mut self) {
        let mut successes = Vec::new();
        if let Some(Dialog::Write(write)) = &mut self.dialog {
            write.update(&self.services);
            successes.extend(write.success().filter(|_| !write.is_bulk()));
            self.dialog.take_if(|_| !successes.is_empty());
        }
        self.background.retain_mut(|write| {
            write.update(&self.services);
            write.success().map(|summary| successes.push(summary)).is_none()
        });
        successes.into_iter().for_each(|summary| self.say(summary));
        let is_free = self.prompt.is_none() && !matches!(self.scope(), Scope::Dialog | Scope::Editor);
        if let Some(place) = self.background.iter().position(Write::needs_user).filter(|_| is_free) {
            self.dialog = Some(Dialog::Write(self.background.remove(place).into()));
        }
    }

    /// How soon the screen changes by the clock alone.
    pub fn expires_in(&self) -> Option<Duration> {
        let review = self.lists.review_at().map(|at| (at - self.now()).to_std().unwrap_or_default());
        let notice = self.notice.as_ref().map(|(_, until)| until.saturating_duration_since(Instant::now()));
        [self.drawn.expires_in, notice, review.filter(|_| !self.services.fleet.is_snapshot())]
            .into_iter()
            .flatten()
            .min()
    }
}

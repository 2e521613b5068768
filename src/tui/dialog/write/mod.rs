//! An action from its preview to its result. The targets are fixed when it opens, and only consent to what is on
//! screen starts it.

mod draw;
mod keys;

use itertools::Itertools;

use super::gate::Gate;
use crate::{
    fleet::write::{Approval, Pace, Preview, Report, Run, Verdict},
    model::{Action, Block, Choices, Consent, Offer, Page, Preparation, Text, Tone},
    text,
    tui::{input::Input, job::Job, keymap::Command, page::LivePage, services::Services},
};

/// There is nothing to plan for it until the user has chosen, so its dialog opens by asking.
const BLANK_UPGRADE: Action = Action::Upgrade { version: None, channel: None };

pub struct Write {
    /// The frozen targets, and the action as it was asked for.
    offer: Offer,
    contexts: String,
    /// The action with the user's choices.
    action: Action,
    /// Whether a choice has changed since the plan on its way was asked for.
    is_revised: bool,
    is_redirected: bool,
    preview: Option<Preview>,
    stage: Stage,
    job: Option<Job<Step>>,
    outlook: Option<Job<Vec<Block>>>,
    body: LivePage,
    focus: Focus,
    gate: Gate,
    overridden: bool,
    at_once: Option<usize>,
}

enum Stage {
    Planning,
    /// Whether to refresh first.
    Asking(String),
    Refreshing,
    Ready,
    Running(Run, Text),
    Finished(Report),
}

/// Where keys go.
enum Focus {
    Choices,
    Name(Input),
    Field(Command, Input),
    Ticks(Command, Choices, Box<LivePage>),
}

enum Step {
    Prepared(Preview),
    Planned(Preview),
    Progress(Report),
}

impl Write {
    pub fn open(offer: Offer, services: &Services) -> Self {
        let (writer, Offer { targets, action, .. }) = (services.writer.clone(), offer.clone());
        Self {
            contexts: text::some_of(targets.iter().map(|target| &target.context).unique(), 3),
            body: LivePage::fixed(Page::note(format!("Reading {}…", text::some_of(&targets, 3)))),
            focus: if action == BLANK_UPGRADE {
                Focus::Field(Command::Version, Input::new(""))
            } else {
                Focus::Choices
            },
            action: action.clone(),
            job: Some(Job::once(
                &services.wake,
                async move { Step::Prepared(writer.prepare(&targets, &action).await) },
            )),
            offer,
            is_revised: false,
            is_redirected: false,
            preview: None,
            stage: Stage::Planning,
            outlook: None,
            gate: Gate::default(),
            overridden: false,
            at_once: None,
        }
    }

    pub fn is_running(&self) -> bool {
        matches!(self.stage, Stage::Running(..))
    }

    /// Whether it must be on screen to go on, or has bad news.
    pub fn needs_user(&self) -> bool {
        match &self.stage {
            Stage::Asking(_) | Stage::Ready => true,
            Stage::Finished(report) => !report.is_success(),
            Stage::Planning | Stage::Refreshing | Stage::Running(..) => false,
        }
    }

    /// One line, once all has gone well.
    pub fn success(&self) -> Option<Text> {
        match &self.stage {
            Stage::Finished(report) if report.is_success() => Some(report.summary()),
            _ => None,
        }
    }

    pub fn is_bulk(&self) -> bool {
        self.offer.targets.len() > 1
    }

    /// One line, for the footer while it is out of sight.
    pub fn progress(&self) -> Text {
        match &self.stage {
            Stage::Running(_, progress) => progress.clone(),
            Stage::Finished(report) => report.summary(),
            Stage::Refreshing => Tone::Busy.on("◐ Refreshing, to preview the newest revision…"),
            _ => Tone::Busy.on(format!("◐ Planning the {}…", self.action.verb())),
        }
    }

    /// Picks up what its jobs have found.
    pub fn update(&mut self, services: &Services) {
        match self.job.as_ref().and_then(Job::take) {
            Some(Step::Prepared(preview)) => self.prepared(preview, services),
            Some(Step::Planned(preview)) => self.planned(preview, services),
            Some(Step::Progress(report)) => self.progressed(report, services),
            None => {}
        }
        if let (Some(blocks), Some(preview)) = (self.outlook.as_ref().and_then(Job::take), &self.preview) {
            let mut page = self.page_of(preview);
            page.blocks.extend(blocks);
            self.body.replace(page);
        }
    }

    /// The refusal of a blank upgrade only says how things stand, and is no bad news.
    fn page_of(&self, preview: &Preview) -> Page {
        let standing = preview.plans().flat_map(|plan| &plan.refusals).join(" ");
        if self.action == BLANK_UPGRADE && !standing.is_empty() {
            vec![Block::Paragraph(standing.into())].into()
        } else {
            preview.page()
        }
    }

    fn show(&mut self, preview: Preview) {
        self.body.replace(self.page_of(&preview));
        (self.gate, self.overridden, self.outlook) = Default::default();
        if matches!(self.focus, Focus::Choices | Focus::Name(_)) {
            // What was typed for another plan is no consent to this one.
            let is_typed = matches!(preview.consent(), Consent::TypeName(_)) && preview.verdict() == Verdict::Allowed;
            self.focus = if is_typed { Focus::Name(Input::new("")) } else { Focus::Choices };
        }
        self.preview = Some(preview);
    }

    fn prepared(&mut self, preview: Preview, services: &Services) {
        // Asked to sync a set, say, the plan refuses and names the apps to sync. That is what was meant.
        let is_meant =
            |instead: &&Offer| instead.action.verb() == self.action.verb() && instead.targets != self.offer.targets;
        if let Some(instead) =
            preview.instead().filter(is_meant).filter(|_| preview.verdict() == Verdict::Refused && !self.is_redirected)
        {
            *self = Self { is_redirected: true, ..Self::open(instead.clone(), services) };
            return;
        }
        if !preview.has_choices() {
            (self.action, self.is_revised) = (self.offer.action.clone(), false);
        }
        match preview.preparation() {
            Preparation::None if preview.consent() == Consent::Implied && preview.verdict() == Verdict::Allowed => {
                self.preview = Some(preview);
                self.start(services);
            }
            Preparation::None => self.planned(preview, services),
            Preparation::Refresh => {
                self.show(preview);
                self.refresh(services);
            }
            Preparation::AskToRefresh(question) => {
                self.show(preview);
                (self.stage, self.focus) = (Stage::Asking(question), Focus::Choices);
            }
        }
    }

    fn refresh(&mut self, services: &Services) {
        let (writer, Some(preview)) = (services.writer.clone(), self.preview.clone()) else { return };
        self.job = Some(Job::once(&services.wake, async move { Step::Planned(writer.refresh(&preview).await) }));
        self.stage = Stage::Refreshing;
    }

    fn planned(&mut self, preview: Preview, services: &Services) {
        self.show(preview.clone());
        self.stage = Stage::Ready;
        if self.is_revised {
            return self.revise(services);
        }
        let writer = services.writer.clone();
        self.outlook = Some(Job::once(&services.wake, async move { writer.outlook(&preview).await }));
    }

    /// Plans again with the user's choices, as soon as the plan on its way is there.
    fn revise(&mut self, services: &Services) {
        let Some(preview) = self.preview.clone().filter(|_| matches!(self.stage, Stage::Ready)) else {
            self.is_revised = true;
            return;
        };
        let (writer, action) = (services.writer.clone(), self.action.clone());
        self.job =
            Some(Job::once(&services.wake, async move { Step::Planned(writer.revise(&preview, &action).await) }));
        (self.stage, self.is_revised, self.outlook) = (Stage::Planning, false, None);
    }

    fn start(&mut self, services: &Services) {
        let Some(preview) = &self.preview else { return };
        let approval =
            Approval { ignore_unknown: self.overridden, pace: self.at_once.map_or(Pace::Send, Pace::AtOnce) };
        let mut run = services.writer.run(preview, approval);
        self.stage = Stage::Running(run.clone(), Tone::Busy.on(format!("◐ {}…", preview.title())));
        (self.focus, self.outlook) = (Focus::Choices, None);
        self.job = Some(Job::reporting(&services.wake, |reporter| async move {
            let mut is_finished = false;
            while !is_finished {
                let report = run.changed().await;
                is_finished = report.is_finished();
                reporter.report(Step::Progress(report));
            }
        }));
    }

    fn progressed(&mut self, report: Report, services: &Services) {
        self.body.replace(report.page());
        match (&mut self.stage, report.is_finished()) {
            (Stage::Running(_, progress), false) => *progress = report.summary(),
            _ => match report.ask_again() {
                Some(changed) => self.planned(changed, services),
                None => self.stage = Stage::Finished(report),
            },
        }
    }
}

//! Draws the dialog of a write.

use itertools::Itertools;

use super::{BLANK_UPGRADE, Focus, Stage, Write};
use crate::{
    fleet::write::{Preview, Verdict},
    layout::wrap,
    model::{State, Text, Tone},
    tui::{
        canvas::{Canvas, Cut, Hint, hint, hint_as},
        dialog::{
            Frame,
            choices::{choices_of, labelled},
        },
        keymap::Command,
        services::Services,
    },
};

const WIDTH: u16 = 110;

impl Write {
    pub fn draw(&mut self, canvas: &mut Canvas, services: &Services) {
        if matches!(self.stage, Stage::Ready | Stage::Asking(_))
            && matches!(self.focus, Focus::Choices | Focus::Name(_))
        {
            self.gate.show(canvas);
        }
        let title = Tone::Heading.on(self.preview.as_ref().map_or_else(|| self.offer.label.clone(), Preview::title));
        let status = self.status().map(|status| wrap(&status, canvas.dialog_width(WIDTH).into())).unwrap_or_default();
        let has_input = matches!(self.focus, Focus::Name(_) | Focus::Field(..));
        let hints = &[self.choice_hints(), self.answer_hints()];
        let frame = Frame {
            title,
            context: &self.contexts,
            width: WIDTH,
            extra: status.len() as u16 + u16::from(has_input),
            hints,
        };
        let mut extra = match &mut self.focus {
            Focus::Ticks(.., list) => frame.draw(canvas, list, true, services),
            _ => frame.draw(canvas, &mut self.body, false, services),
        };
        if let Focus::Name(input) | Focus::Field(_, input) = &self.focus {
            input.draw(canvas, extra.cut_bottom(1), "› ");
        }
        for (line, place) in status.iter().zip(extra.rows()) {
            canvas.put(place, line);
        }
    }

    /// What it is doing, or asking.
    fn status(&self) -> Option<Text> {
        match (&self.focus, &self.stage, self.preview.as_ref().map(Preview::verdict)) {
            (Focus::Field(Command::Revision, _), ..) => {
                let tracked = self.preview.iter().filter_map(Preview::choices).flat_map(|choices| &choices.revisions);
                Some(
                    format!("A revision for each source, separated by commas; empty for {}", tracked.format(","))
                        .into(),
                )
            }
            (Focus::Field(command @ (Command::Version | Command::Channel), _), ..) => {
                Some(format!("{}; empty unpins it", command.about().help).into())
            }
            (Focus::Ticks(Command::Resources, ..), ..) => Some("With none marked, it is for all of them.".into()),
            (Focus::Field(command, _) | Focus::Ticks(command, ..), ..) => Some(command.about().help.into()),
            (_, Stage::Asking(question), _) => Some(Tone::Warning.on(question)),
            (Focus::Name(_), Stage::Ready, _) => {
                Some(Text::from("Type ") + Tone::Warning.on(self.name_to_type()?) + " to confirm:")
            }
            (_, Stage::Ready, _) if self.has_no_plan() => Some(State::Unknown.mark("There is no plan to confirm.")),
            (_, Stage::Ready, _) if self.action == BLANK_UPGRADE => None,
            (_, Stage::Ready, Some(Verdict::Refused)) => Some(State::Failed.mark("Refused.")),
            (_, Stage::Ready, _) if self.overridden => {
                Some(State::Attention.mark("Going on without the guards that could not be checked."))
            }
            (_, Stage::Ready, Some(Verdict::Unknown)) => Some(State::Unknown.mark("Not every guard could be checked.")),
            (_, Stage::Ready, _) => None,
            _ => Some(self.progress()),
        }
    }

    fn has_no_plan(&self) -> bool {
        self.preview.iter().flat_map(Preview::plans).next().is_none()
    }

    fn choice_hints(&mut self) -> Vec<Hint> {
        // A question, or a refusal that names the way on, needs the room more than the choices do.
        let has_way_on = self.action == self.offer.action
            && self.preview.iter().any(|preview| preview.verdict() == Verdict::Refused && preview.instead().is_some());
        let is_moot = has_way_on || self.has_no_plan() || matches!(self.stage, Stage::Asking(_));
        if !self.has_choices() || is_moot || !matches!(self.focus, Focus::Choices) {
            return Vec::new();
        }
        let (single, pace) = (
            !self.is_bulk(),
            self.can_pace().then(|| labelled(Command::AtOnce, self.at_once.map(|most| most.to_string()))),
        );
        choices_of(&mut self.action, single).iter().map(|(command, choice)| choice.hint(*command)).chain(pace).collect()
    }

    fn answer_hints(&self) -> Vec<Hint> {
        let lead = |command, label: &str| (command, Tone::Strong.on(label));

        let (cancel, is_open) = (Some(hint_as(Command::Back, "cancel")), self.gate.is_open());
        let instead = self.preview.as_ref().and_then(Preview::instead).map(|offer| lead(Command::Open, &offer.label));
        let hints = match (&self.focus, &self.stage) {
            (Focus::Ticks(..), _) => {
                vec![Some(hint(Command::Mark)), Some(hint(Command::MarkAll)), Some(lead(Command::Open, "done")), cancel]
            }
            (Focus::Field(..), _) => {
                let choices = (self.action == BLANK_UPGRADE).then(|| hint_as(Command::NextTab, "choices"));
                vec![Some(lead(Command::Open, "done")), choices, cancel]
            }
            (Focus::Name(typed), _) => {
                let confirm =
                    (is_open && self.can_start() && self.is_the_name(typed)).then(|| lead(Command::Open, "confirm"));
                let choices = self.has_choices().then(|| hint_as(Command::NextTab, "choices"));
                vec![cancel, choices, instead.filter(|_| typed.text().is_empty()).or(confirm)]
            }
            (_, Stage::Running(..)) => {
                vec![
                    Some(hint_as(Command::Back, "hide")),
                    self.is_bulk().then(|| hint_as(Command::Decline, "cancel the rest")),
                ]
            }
            (_, Stage::Finished(_)) => vec![Some(hint_as(Command::Back, "close"))],
            (_, Stage::Asking(_)) => {
                vec![
                    instead,
                    cancel,
                    Some(lead(Command::Decline, "go on as it is")),
                    is_open.then(|| lead(Command::Confirm, "refresh first")),
                ]
            }
            _ => {
                let confirm = if self.name_to_type().is_some() { "type the name" } else { "confirm" };
                let override_it = (is_open && self.can_override()).then(|| hint(Command::Override));
                vec![
                    instead,
                    cancel,
                    override_it,
                    (is_open && self.can_start()).then(|| lead(Command::Confirm, confirm)),
                ]
            }
        };
        hints.into_iter().flatten().collect()
    }
}

//! Asks whether credentials may go to a host.

use super::{Frame, Press, Reply, gate::Gate};
use crate::{
    model::{Block, Page, Str, Tone},
    tui::{
        canvas::{Canvas, hint},
        keymap::Command,
        page::LivePage,
        services::Services,
    },
};

pub struct Question {
    context: Str,
    host: String,
    body: LivePage,
    gate: Gate,
}

impl Question {
    pub fn allow_host(context: Str, host: String, question: String) -> Self {
        Self {
            context,
            host,
            body: LivePage::fixed(Page::from(vec![Block::Paragraph(question.into())])),
            gate: Gate::default(),
        }
    }

    pub fn press(&self, press: Press, services: &Services) -> Reply {
        match press.command {
            Some(Command::Confirm) if self.gate.admits(press) => services.fleet.allow_host(&self.host),
            Some(Command::Decline | Command::Back | Command::Quit) => {}
            _ => return Reply::Stay,
        }
        Reply::Close
    }

    pub fn draw(&mut self, canvas: &mut Canvas, services: &Services) {
        self.gate.show(canvas);
        let allow = self.gate.is_open().then(|| (Command::Confirm, Tone::Strong.on("allow")));
        let hints = &[[hint(Command::Decline)].into_iter().chain(allow).collect()];
        let title = Tone::Heading.on(format!("Allow {}?", self.host));
        Frame { title, context: &self.context, width: 76, extra: 0, hints }.draw(
            canvas,
            &mut self.body,
            false,
            services,
        );
    }
}

//! The commands that write, with `history` before them and `wait` after.

mod arguments;
mod confirm;
mod follow;
mod history;
mod plan_json;
mod selection;
mod wait;

pub use arguments::Command;

use self::{
    arguments::{Following, Writing},
    selection::Selection,
};
use super::{Exit, Failure, Outcome, Output, Session};
use crate::{
    fleet::write::{Item, Preview, Verdict, Writer},
    layout,
    model::{Action, Block, Page, Ref, Text, Tone},
};

pub async fn run(command: Command, session: &Session) -> Outcome {
    let plain = |selection: Selection, writing: Writing, action: Action| async move {
        Order { targets: selection.resolve(session).await?, action, writing, following: None }.carry_out(session).await
    };
    let fix = |app, writing, action| Order { targets: vec![app], action, writing, following: None }.carry_out(session);
    match command {
        Command::Refresh { selection, hard, apps, writing } => {
            plain(selection, writing, Action::Refresh { hard, apps }).await
        }
        Command::Terminate { selection, writing } => plain(selection, writing, Action::Terminate).await,
        Command::Approve { selection, writing } => plain(selection, writing, Action::Approve).await,
        Command::Suspend { selection, writing } => plain(selection, writing, Action::Suspend).await,
        Command::Resume { selection, writing } => plain(selection, writing, Action::Resume).await,
        Command::Upgrade { selection, version, channel, writing } => {
            plain(selection, writing, Action::Upgrade { version, channel }).await
        }
        Command::Delete { selection, resource, cascade, writing } => match selection.resource(session, resource).await?
        {
            Some((app, resource)) => fix(app, writing, Action::DeleteResource(resource)).await,
            None => plain(selection, writing, Action::Delete { cascade }).await,
        },
        Command::Restart { selection, resource, writing } => match selection.resource(session, resource).await? {
            Some((app, resource)) => fix(app, writing, Action::Restart(resource)).await,
            None => Err(Failure::usage("name the workload: restart app/NAME --resource Deployment/NAME")),
        },
        Command::RemoveFinalizer { words, resource, writing } => {
            let (selection, finalizer) = Selection::before_last(words);
            match selection.resource(session, resource).await? {
                Some((app, from)) => fix(app, writing, Action::RemoveFinalizer { from: Some(from), finalizer }).await,
                None => plain(selection, writing, Action::RemoveFinalizer { from: None, finalizer }).await,
            }
        }
        Command::Sync { selection, flags, following, writing } => {
            let targets = selection.resolve(session).await?;
            let action = Action::Sync(flags.choices(session, &targets).await?);
            Order { targets, action, writing, following: Some(following) }.carry_out(session).await
        }
        Command::Prune { selection, resources, following, writing } => {
            let (targets, action) = (selection.resolve(session).await?, Action::Prune { resources });
            Order { targets, action, writing, following: Some(following) }.carry_out(session).await
        }
        Command::Rollback { words, prune, dry_run, following, writing } => {
            let (selection, id) = Selection::before_last(words);
            let id = id
                .parse()
                .map_err(|_| Failure::usage(format!("{id} is not a history id: write rollback app/NAME ID")))?;
            let (targets, action) = (selection.resolve(session).await?, Action::Rollback { id, prune, dry_run });
            Order { targets, action, writing, following: Some(following) }.carry_out(session).await
        }
        Command::History(target) => history::run(session, session.resolve(&target).await?).await,
        Command::Wait { target, timeout } => wait::run(session, &session.resolve(&target).await?, timeout).await,
    }
}

/// A writing command, with its words resolved.
struct Order {
    targets: Vec<Ref>,
    action: Action,
    writing: Writing,
    /// For the commands that start an operation.
    following: Option<Following>,
}

impl Order {
    async fn carry_out(self, session: &Session) -> Outcome {
        let writer = Writer::new(session.fleet.clone());
        let mut preview = writer.prepare(&self.targets, &self.action).await;
        if let [Item { plan: Err(unread), .. }] = &*preview.items {
            return Err(unread.clone().into());
        }
        if self.writing.plan {
            preview.unrunnable = None;
            return self.print_plan(session, &preview);
        }
        let may_refresh = self.following.as_ref().is_some_and(|following| !following.no_refresh);
        if may_refresh && confirm::wants_refresh(&preview, &self.writing).await? {
            preview = writer.refresh(&preview).await;
        }
        loop {
            if preview.verdict() > self.writing.tolerated() {
                self.print_plan(session, &preview)?;
                return Err(refusal(&preview));
            }
            show(session, &titled(&preview))?;
            confirm::obtain(&preview, &self.writing).await?;
            let report = follow::run(session, &writer, &preview, &self).await?;
            match report.ask_again() {
                Some(again) if preview.items.len() == 1 && self.writing.asks() => preview = again,
                _ => return Ok(follow::exit(&report)),
            }
        }
    }

    fn print_plan(&self, session: &Session, preview: &Preview) -> Outcome {
        let is_allowed = |item: &Item| preview.unrunnable.is_none() && item.verdict() <= self.writing.tolerated();
        match session.output {
            Output::Text => session.print_page(&titled(preview))?,
            _ => session.print_data(&plan_json::of(preview, is_allowed))?,
        };
        Ok(if preview.items.iter().all(is_allowed) { Exit::Done } else { Exit::Refused })
    }
}

fn titled(preview: &Preview) -> Page {
    let mut page = preview.page();
    page.blocks.insert(0, Block::Heading(Tone::Heading.on(preview.title())));
    if let Some(offer) = preview.instead() {
        page.paragraph(Tone::Accent.on(format!("Instead: {} ({})", offer.label, arguments::command_line(offer))));
    }
    page
}

fn refusal(preview: &Preview) -> Failure {
    let first = preview.unrunnable.clone().or_else(|| preview.items.first()?.obstacles().into_iter().next());
    let way_out = if preview.verdict() == Verdict::Unknown { " --ignore-unknown overrides that." } else { "" };
    Failure::new(Exit::Refused, format!("refused. {}{way_out}", first.unwrap_or_default()))
}

/// Prints for a person to read. Where standard output is for data, it goes to standard error.
fn show(session: &Session, page: &Page) -> Outcome {
    if session.output == Output::Text {
        return session.print_page(page);
    }
    for line in layout::lay_out(page, usize::MAX).lines {
        session.warn(line.spans.iter().map(|span| span.text.as_str()).collect::<String>().trim_end());
    }
    Ok(Exit::Done)
}

fn say(session: &Session, line: impl Into<Text>) -> Outcome {
    show(session, &vec![Block::Paragraph(line.into())].into())
}

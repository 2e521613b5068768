//! A page that is made again whenever what it shows changes.

use std::sync::Arc;

use chrono::TimeDelta;

use super::{Content, Pager};
use crate::{
    model::{Page, Read, Ref, State, Str, Text, Tone, Unread, View},
    systems::Tab,
    tui::{
        canvas::{Hint, hint_as},
        job::Job,
        keymap::Command,
        services::Services,
    },
    world::World,
};

type Make = Arc<dyn Fn(&View, &World) -> Read<Page> + Send + Sync>;

pub struct LivePage {
    source: Source,
    pub view: View,
    pub pager: Pager,
    /// The view and width that the job is for.
    asked: Option<(View, u16)>,
    job: Option<Job<Read<Arc<Content>>>>,
    /// Runs on until its successor answers, so that the watches and fetches that both need are not restarted.
    retiring: Option<Job<Read<Arc<Content>>>>,
    /// Why the page is missing or old.
    trouble: Option<Unread>,
}

enum Source {
    Fixed(Page),
    Live { context: Str, make: Make },
}

impl LivePage {
    fn from_source(source: Source) -> Self {
        let (view, pager) = Default::default();
        Self { source, view, pager, asked: None, job: None, retiring: None, trouble: Some(Unread::Loading) }
    }

    pub fn fixed(page: Page) -> Self {
        Self::from_source(Source::Fixed(page))
    }

    pub fn new(context: &str, make: impl Fn(&View, &World) -> Read<Page> + Send + Sync + 'static) -> Self {
        Self::from_source(Source::Live { context: context.into(), make: Arc::new(make) })
    }

    pub fn of_tab(target: &Ref, tab: Tab) -> Self {
        let object = target.clone();
        Self::new(&target.context, move |view, world| (tab.show)(&world.existing(&object)?, view, world))
    }

    /// Puts another fixed page in its place, keeping the scroll.
    pub fn replace(&mut self, page: Page) {
        (self.source, self.asked) = (Source::Fixed(page), None);
    }

    /// Brings the pager up to date for an area of this width.
    pub fn update(&mut self, services: &Services, width: u16) {
        let width = width.saturating_sub(self.pager.margins());
        if self.asked.as_ref().is_none_or(|(view, asked)| (view, *asked) != (&self.view, width)) {
            self.asked = Some((self.view.clone(), width));
            match &self.source {
                Source::Fixed(page) => self.accept(Ok(Arc::new(Content::new(page, width)))),
                Source::Live { context, make } => {
                    let job = follow(services, context, make.clone(), self.view.clone(), width);
                    self.retiring = self.job.replace(job).or(self.retiring.take());
                }
            }
        }
        if let Some(answer) = self.job.as_ref().and_then(Job::take) {
            self.accept(answer);
        }
    }

    fn accept(&mut self, answer: Read<Arc<Content>>) {
        self.trouble = answer.map(|content| self.pager.set(content)).err();
        self.retiring.take_if(|_| self.trouble != Some(Unread::Loading));
    }

    /// Stops watching while it is out of sight.
    pub fn pause(&mut self) {
        if self.job.take().is_some() {
            (self.asked, self.retiring, self.trouble) = (None, None, Some(Unread::Loading));
        }
    }

    pub fn is_loading(&self) -> bool {
        self.trouble == Some(Unread::Loading)
    }

    /// Why the page could not be made, if so.
    pub fn warning(&self) -> Option<Text> {
        let shown = if self.pager.line_count() > 0 { " Below is how it was last seen." } else { "" };
        match self.trouble.as_ref()? {
            Unread::Loading if shown.is_empty() => Some(Tone::Dim.on("Loading…")),
            Unread::Loading => None,
            Unread::Missing(why) | Unread::NotInstalled(why) => Some(State::Attention.mark(format!("{why}.{shown}"))),
            unread => Some(State::Unknown.mark(format!("Could not read this: {unread}.{shown}"))),
        }
    }

    /// Goes to a neighbouring variant; false if there is none that way.
    pub fn step_variant(&mut self, by: isize) -> bool {
        let page = self.pager.page();
        let next = self.view.variant.unwrap_or(page.variant).checked_add_signed(by);
        // An earlier one is there even if the page is not yet.
        let next = next.filter(|&next| by < 0 || next < page.variants.len());
        if next.is_some() {
            self.view.variant = next;
            self.pager.start_over();
        }
        next.is_some()
    }

    /// The keys to the neighbouring variants, by their names.
    pub fn variant_hints(&self) -> impl Iterator<Item = Hint> {
        let page = self.pager.page();
        [(Command::Earlier, -1), (Command::Later, 1)].into_iter().filter_map(|(command, by)| {
            Some(hint_as(command, page.variants.get(page.variant.checked_add_signed(by)?)?))
        })
    }

    /// For a rule: the variants, with the one shown standing out.
    pub fn variants(&self) -> Text {
        let Page { variants, variant, .. } = self.pager.page();
        match variants.get(*variant) {
            Some(name) if variants.len() > 1 => {
                let arrow = |more: bool, arrow| Tone::Accent.on(if more { arrow } else { "" });
                arrow(*variant > 0, "‹ ") + Tone::Strong.on(name) + arrow(variant + 1 < variants.len(), " ›")
            }
            _ => Text::default(),
        }
    }
}

fn follow(services: &Services, context: &str, make: Make, view: View, width: u16) -> Job<Read<Arc<Content>>> {
    let mut answers = services.fleet.live(context, move |world| {
        let content = Content::new(&make(&view, world)?, width);
        if !world.is_snapshot() {
            // Its ages move though nothing changes. The longer the page, the less often that is worth making it again.
            world.recheck_at(world.now() + TimeDelta::seconds(1 + content.laid.lines.len() as i64 / 100));
        }
        Ok(Arc::new(content))
    });
    Job::reporting(&services.wake, |reporter| async move {
        let mut last = None;
        loop {
            let answer = answers.next().await.value;
            if last.as_ref() != Some(&answer) {
                reporter.report(answer.clone());
                last = Some(answer);
            }
        }
    })
}

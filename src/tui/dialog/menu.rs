//! The menu of every action that fits.

use futures::future::join_all;
use itertools::Itertools;

use super::{Frame, Press, Reply};
use crate::{
    model::{Entry, Link, Offer, Page, Read, Ref, State, Tone, Unread},
    systems::{Kind, shared::unread_note},
    text,
    tui::{
        canvas::{Canvas, hint, hint_as},
        job::Job,
        keymap::{Command, Key},
        motion::Motion,
        page::LivePage,
        services::Services,
    },
};

pub struct Menu {
    title: String,
    context: String,
    pub body: LivePage,
    job: Job<Page>,
}

impl Menu {
    /// Lists these offers, and then those of the object `about`, if it is of a listed kind.
    pub fn new(title: String, mut offers: Vec<Offer>, about: Option<Ref>, services: &Services) -> Self {
        let contexts =
            offers.iter().flat_map(|offer| &offer.targets).chain(&about).map(|target| &target.context).unique();
        let (context, Services { fleet, writer, .. }) = (text::some_of(contexts, 3), services.clone());
        let job = Job::reporting(&services.wake, |reporter| async move {
            let mut unread = None;
            if let Some((kind, target)) = about.and_then(|target| Some((Kind::of(&target.ty)?, target))) {
                let context = target.context.clone();
                let own: Read<_> =
                    fleet.ask(&context, move |world| (kind.offers)(&world.existing(&target)?, world)).await;
                own.map_or_else(|why| unread = Some(why), |own| offers.extend(own));
            }
            let is_same = |one: &Offer, other: &Offer| (&one.targets, &one.action) == (&other.targets, &other.action);
            let is_first = |&(place, offer): &(usize, &Offer)| !offers[..place].iter().any(|each| is_same(each, offer));
            let offers = offers.iter().enumerate().filter(is_first).map(|(_, offer)| offer.clone()).collect_vec();
            reporter.report(page(&offers, vec![None; offers.len()], unread.as_ref()));
            let barred = join_all(offers.iter().map(|offer| writer.barred(offer))).await;
            reporter.report(page(&offers, barred, unread.as_ref()));
        });
        Self { title, context, body: LivePage::fixed(Page::note("Loading…")), job }
    }

    pub fn press(&mut self, press: Press) -> Reply {
        let pager = &mut self.body.pager;
        let chosen = match (press.command, press.key.and_then(|key| Key::from(key).place())) {
            (Some(Command::Back | Command::Quit), _) => return Reply::Close,
            (Some(Command::Open), _) => pager.entry(),
            (None, Some(place)) => pager.items().get(place),
            (command, _) => {
                command.and_then(Motion::of).inspect(|&motion| pager.go(motion));
                None
            }
        };
        match chosen.and_then(|entry| entry.link.clone()) {
            Some(Link::Act(offer)) => Reply::Act(offer),
            _ => Reply::Stay,
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas, services: &Services) {
        if let Some(page) = self.job.take() {
            self.body.replace(page);
        }
        let hints = &[vec![hint_as(Command::Open, "preview"), hint(Command::Back)]];
        let frame = Frame { title: Tone::Heading.on(&self.title), context: &self.context, width: 76, extra: 0, hints };
        frame.draw(canvas, &mut self.body, true, services);
    }
}

/// An offer that is barred is grey and leads nowhere. Each reason is given once, below.
fn page(offers: &[Offer], barred: Vec<Option<String>>, unread: Option<&Unread>) -> Page {
    let entries = offers.iter().zip(&barred).enumerate().map(|(place, (offer, barred))| {
        let key = if place < 9 { (place + 1).to_string() } else { String::new() };
        let entry = match barred {
            Some(_) => Entry::new([Tone::Dim.on(key), Tone::Dim.on(format!("{} · not allowed", offer.label))]),
            None => Entry::new([Tone::Accent.on(key), offer.label.as_str().into()]).link(Link::Act(offer.clone())),
        };
        entry.id(place)
    });
    let mut page = Page::default();
    page.table(&[], entries);
    barred.iter().flatten().unique().for_each(|why| page.paragraph(State::Attention.mark(why)));
    match unread {
        Some(unread) => page.paragraph(unread_note("its actions", unread)),
        None if offers.is_empty() => page.paragraph(Tone::Dim.on("No action fits here.")),
        None => {}
    }
    page
}

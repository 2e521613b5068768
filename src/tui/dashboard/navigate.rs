//! Opens screens: links, tabs, logs, diffs, owners.

use super::{Dashboard, Outcome};
use crate::{
    model::{Entry, Link, LogSource, Page, Read, Ref, Tone, View},
    systems::{self, Kind, shared},
    text,
    tui::{
        dialog::{Dialog, Question},
        job::Job,
        page::LivePage,
        screen::{Details, FullLog, Listing, Screen, find_log, is_printed_by},
    },
    world::World,
};

impl Dashboard {
    pub(super) fn push(&mut self, screen: impl Into<Screen>) {
        self.stack.last_mut().into_iter().for_each(Screen::pause);
        self.stack.push(screen.into());
    }

    /// Opens a page of the dashboard's own, unless it is in front already.
    pub(super) fn open_once(&mut self, title: &str, page: LivePage) {
        self.stack.pop_if(|screen| screen.title() == title);
        self.push(Details::single(title, page));
    }

    /// The object that the cursor is on: a row, an entry's object, or the page's own.
    pub(super) fn selection(&self) -> Option<Ref> {
        match self.stack.last() {
            Some(Screen::Details(details)) => {
                details.pager().entry().and_then(|entry| entry.object.clone()).or(details.target.clone())
            }
            Some(Screen::Log(_)) => None,
            None => self.lists.current().selected().map(|row| row.key.clone()),
        }
    }

    /// Reads something off the drawing thread, and then acts on it.
    pub(super) fn look_up<T: Send + Sync + 'static>(
        &mut self,
        about: Ref,
        what: &'static str,
        read: impl Fn(&Ref, &World) -> Read<T> + Send + Sync + 'static,
        then: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        let (fleet, context) = (self.services.fleet.clone(), about.context.clone());
        self.say(Tone::Dim.on(format!("Looking for {what} of {}…", about.name)));
        self.errand = Some(Job::once(&self.services.wake, async move {
            let found = fleet.ask(&context, move |world| read(&about, world)).await;
            let outcome: Outcome = Box::new(move |dashboard| match found {
                Ok(found) => then(dashboard, found),
                Err(unread) => dashboard.say(shared::unread_note(what, &unread)),
            });
            outcome
        }));
    }

    pub(super) fn open_entry(&mut self) {
        let Some(entry) = self.details().and_then(|details| details.pager().entry().cloned()) else { return };
        match entry.link.clone() {
            Some(Link::Tab { target, tab, focus }) => self.open_tab(target, tab, focus, entry),
            Some(Link::Log(source)) if entry.log.as_ref() != Some(&source) => self.push_log("log".into(), source, None),
            Some(Link::Act(offer)) => self.act(offer),
            Some(Link::AllowHost { host, question }) => {
                let context = self.subject().map(|target| target.context.clone()).unwrap_or_default();
                self.dialog = Some(Dialog::Question(Question::allow_host(context, host, question).into()));
            }
            Some(Link::Log(_)) | None if entry.log.is_some() => self.open_log(),
            Some(Link::Log(_)) | None => {}
        }
    }

    pub(super) fn open_tab(&mut self, target: Ref, tab: Option<&str>, focus: Option<String>, origin: Entry) {
        let same = self.details().filter(|details| details.target.as_ref() == Some(&target));
        let view = match same {
            Some(details) if focus.is_none() => return details.show_named(tab.unwrap_or_default()),
            Some(details) if tab.is_none_or(|name| details.tab().is_some_and(|own| own.name == name)) => {
                details.focused(focus)
            }
            _ => View { focus, ..Default::default() },
        };
        let is_its_entry = origin.object.as_ref() == Some(&target) && Kind::of(&target.ty).is_none();
        let mut details = Details::of(target);
        details.show_named(tab.unwrap_or_default());
        details.page_mut().view = view;
        if is_its_entry {
            details.origin = Entry { link: None, ..origin };
        }
        self.push(details);
    }

    pub(super) fn open_tab_of_selection(&mut self, tab: &str) {
        let origin = self.details().and_then(|details| details.pager().entry().cloned()).unwrap_or_default();
        self.selection().into_iter().for_each(|target| self.open_tab(target, Some(tab), None, origin.clone()));
    }

    /// The selected entry's log, or else the one that shows what is wrong with the selected object.
    pub(super) fn open_log(&mut self) {
        let (log, listing) = self.details().map(|details| details.selected_log()).unwrap_or_default();
        match (log, self.selection().filter(|target| Kind::of(&target.ty).is_some())) {
            (Some(log), listed) if listing.is_some() || listed.is_none() => self.push_log("log".into(), log, listing),
            // Even a log that is known is looked up, to find its other attempts.
            (wanted, Some(target)) => {
                let name = target.name.clone();
                let title = if self.subject() == Some(&target) { "log".into() } else { format!("{name} › log") };
                let find = move |target: &Ref, world: &World| find_log(&world.existing(target)?, wanted.clone(), world);
                self.look_up(target, "the log", find, move |dashboard, found| match found {
                    Some((log, listing)) => dashboard.push_log(title, log, listing),
                    None => dashboard.say(format!("Neither a finding nor a hook of {name} has a log.")),
                });
            }
            (_, None) => self.say(Tone::Dim.on("There is no log here.")),
        }
    }

    fn push_log(&mut self, title: String, log: LogSource, listing: Option<Listing>) {
        self.push(FullLog::new(title, log, listing, &self.services));
    }

    /// For several objects, equal changes are folded together.
    pub(super) fn open_diff(&mut self) {
        let mut targets = match self.details() {
            Some(details) => details.pager().marked().iter().filter_map(|entry| entry.object.clone()).collect(),
            None => self.lists.current().targets(),
        };
        let diff_tab = |target: &Ref| systems::tabs(&target.ty).into_iter().find(|tab| is_printed_by(tab, "diff"));
        if targets.len() < 2 {
            let candidates = [targets.pop(), self.selection(), self.subject().cloned()];
            targets.extend(candidates.into_iter().flatten().find(|target| diff_tab(target).is_some()));
        }
        targets.retain(|target| diff_tab(target).is_some());
        let of_many = targets
            .first()
            .and_then(|first| Kind::of(&first.ty))
            .and_then(|kind| Some((kind.name, kind.diff_of_many?)));
        match (&targets[..], of_many) {
            ([], _) => self.say(Tone::Dim.on("There is no diff here.")),
            ([first, _, ..], Some((noun, diff))) => {
                let (title, context) =
                    (format!("diff of {}", text::plural(targets.len(), noun)), first.context.clone());
                self.push(Details::single(
                    title,
                    LivePage::new(&context, move |view, world| diff(&targets, view, world)),
                ));
            }
            ([one, ..], _) => self.open_tab(one.clone(), diff_tab(one).map(|tab| tab.name), None, Entry::default()),
        }
    }

    pub(super) fn open_journal(&mut self) {
        let (writer, context) =
            (self.services.writer.clone(), self.services.fleet.watched().into_iter().next().unwrap_or_default());
        self.open_once("Journal", LivePage::new(&context, move |_, _| Ok(writer.journal())));
    }

    pub(super) fn open_owners(&mut self, object: &str) {
        let Some((kind, name)) =
            object.split_once(['/', ' ']).map(|(kind, name)| (kind.to_owned(), name.trim().to_owned()))
        else {
            return self.complain("Write the object as KIND/NAME, such as deployment/checkout.");
        };
        let contexts = self.services.fleet.watched();
        let page = LivePage::new(&contexts.first().cloned().unwrap_or_default(), move |_, world| {
            let mut page = Page::default();
            contexts.iter().for_each(|context| list_owners(&mut page, &kind, &name, &world.at(context)));
            Ok(page)
        });
        self.push(Details::single(format!("owner of {object}"), page));
    }
}

fn list_owners(page: &mut Page, kind: &str, name: &str, world: &World) {
    page.heading(world.context());
    let entry = |owner: Ref| {
        let kind = Kind::of(&owner.ty).map_or(owner.ty.kind.as_str(), |kind| kind.name);
        Entry::new([Tone::Dim.on(kind), Tone::Dim.on(owner.namespace.as_str()), owner.name.as_str().into()])
            .object(owner)
    };
    match shared::owners(kind, name, world) {
        Ok(owners) if owners.is_empty() => {
            page.paragraph(format!("Nothing that is watched here manages {kind}/{name}."))
        }
        Ok(owners) => page.table(&[], owners.into_iter().map(entry)),
        Err(unread) => page.paragraph(shared::unread_note("its owners", &unread)),
    }
}

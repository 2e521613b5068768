//! Keeps the hooks of every running operation and deletion, because Argo CD deletes them as it reports the failure.
//!
//! An app names a hook up to two seconds after creating it, so hooks are found by watching the destination.

mod capture;
mod output;
mod shelf;
mod site;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use memchr::memmem;
pub use output::{HookLine, HookOutput};
use parking_lot::Mutex;
pub(super) use shelf::Shelf;
use tokio::{sync::mpsc, time::Instant};

use self::{
    capture::Captures,
    site::{Place, Site},
};
use super::{Change, Fleet, Reader};
use crate::{
    api::{
        Live, Object, Typed,
        argo::{Application, Phase},
    },
    model::{Ref, Str, Time},
    systems::argo::app::hooks::{EndedAttempt, Note},
    world::{Shared, argo},
};

/// All that is kept, of all apps.
const MOST_BYTES: usize = 64 << 20;
/// How long an app is followed after its operation, to see its hooks go.
const LINGER: Duration = Duration::from_secs(15);
/// A PostDelete hook often outlives its app.
const LINGER_WHILE_RUNNING: Duration = Duration::from_secs(3600);
/// How long a destination's context, once found, holds for other apps too.
const DESTINATIONS_HOLD: Duration = Duration::from_secs(60);
const TICK: Duration = Duration::from_secs(1);

/// Starts following hooks; called once by every command that stays running, before it lists anything.
pub fn start(fleet: &Fleet) {
    if !fleet.is_snapshot() {
        let (recorder, tap) = Recorder::new(fleet);
        fleet.tap(tap);
        tokio::spawn(recorder.run());
    }
}

enum Input {
    App(Change),
    /// The context that an app deploys to.
    Placed(Ref, Str),
    /// A change on a destination.
    Seen(Change),
    Noted(Ref, Note),
}

type Outbox = mpsc::UnboundedSender<Input>;

struct Recorder {
    fleet: Fleet,
    inbox: mpsc::UnboundedReceiver<Input>,
    outbox: Outbox,
    followed: HashMap<Ref, Followed>,
    sites: HashMap<Place, Site>,
    shelf: Shelf,
    captures: Captures,
    destinations: (Instant, Reader),
}

/// An app whose hooks are looked for.
struct Followed {
    app: Live<Application>,
    /// When its operation or deletion began.
    since: Time,
    destination: Option<Str>,
    idle_since: Option<Instant>,
}

impl Recorder {
    /// The recorder, and the function that shows it every version of every app.
    fn new(fleet: &Fleet) -> (Self, impl Fn(&Change) + Send + Sync + use<>) {
        let (outbox, inbox) = mpsc::unbounded_channel();
        let (sender, busy) = (outbox.clone(), Mutex::new(HashSet::new()));
        let tap = move |change: &Change| {
            let key = &change.object().key;
            let is_busy = matches!(change, Change::Applied(app) if key.ty == Application::TYPE && may_be_busy(app));
            let was_busy = if is_busy { !busy.lock().insert(key.clone()) } else { busy.lock().remove(key) };
            if is_busy || was_busy {
                let _ = sender.send(Input::App(change.clone()));
            }
        };
        let recorder = Self {
            fleet: fleet.clone(),
            inbox,
            captures: Captures::new(fleet, &outbox),
            outbox,
            followed: HashMap::new(),
            sites: HashMap::new(),
            shelf: Shelf::new(MOST_BYTES),
            destinations: (Instant::now(), fleet.reader()),
        };
        (recorder, tap)
    }

    async fn run(mut self) {
        let mut inputs = Vec::new();
        let mut next_tick = Instant::now();
        loop {
            // With nothing followed there is nothing to tidy, and it sleeps until there is.
            tokio::select! {
                _ = self.inbox.recv_many(&mut inputs, 256) => inputs.drain(..).for_each(|input| self.take(input)),
                () = tokio::time::sleep_until(next_tick), if !self.followed.is_empty() => {
                    self.tidy();
                    next_tick = Instant::now() + TICK;
                }
            }
            for (app, journal) in self.shelf.take_changes() {
                self.fleet.keep(&app, journal.map(|journal| journal as Shared));
            }
        }
    }

    fn take(&mut self, input: Input) {
        match input {
            Input::App(change) => self.see_app(&change),
            Input::Placed(app, context) => {
                self.followed
                    .get_mut(&app)
                    .into_iter()
                    .for_each(|followed| followed.destination = Some(context.clone()));
                self.look_for_hooks(&app);
            }
            Input::Seen(change) => {
                let place = Place::of(&change.object().key);
                let notes = self.sites.get_mut(&place).map(|site| site.see(&change, &self.followed));
                self.note(notes.unwrap_or_default());
            }
            Input::Noted(app, note) => self.shelf.add(&app, note),
        }
    }

    fn see_app(&mut self, change: &Change) {
        let key = &change.object().key;
        let Ok(app) = change.object().typed::<Application>() else { return };
        let state = app.status.operation_state.as_ref();
        // A sync that succeeded without hooks leaves nothing worth keeping.
        let ended =
            state.and_then(EndedAttempt::of).filter(|ended| !ended.succeeded() || self.shelf.journal(key).is_some());
        ended.into_iter().for_each(|ended| self.shelf.add(key, Note::Attempt(Arc::new(ended))));
        let is_busy = matches!(change, Change::Applied(_))
            && (app.operation.is_some() || app.meta().deletion_timestamp.is_some());
        if !is_busy {
            self.followed
                .get_mut(key)
                .into_iter()
                .for_each(|followed| followed.idle_since = followed.idle_since.or(Some(Instant::now())));
            return;
        }
        let began = state.filter(|state| !state.phase.is_final()).and_then(|state| state.started_at);
        let since = began.or(app.meta().deletion_timestamp).unwrap_or(self.fleet.now());
        let known = self.followed.remove(key).filter(|known| known.app.spec.destination == app.spec.destination);
        if known.as_ref().is_none_or(|known| known.destination.is_none()) {
            self.place(app.clone());
        }
        self.followed.insert(
            key.clone(),
            Followed { app, since, destination: known.and_then(|known| known.destination), idle_since: None },
        );
        self.look_for_hooks(key);
    }

    /// An app whose destination no context reaches is never placed: its findings say why.
    fn place(&mut self, app: Live<Application>) {
        if self.destinations.0.elapsed() > DESTINATIONS_HOLD {
            self.destinations = (Instant::now(), self.fleet.reader());
        }
        let (reader, outbox, key) = (self.destinations.1.clone(), self.outbox.clone(), app.key().clone());
        tokio::spawn(async move {
            let context =
                reader.ask(&key.context, move |world| Ok(Str::from(argo::destination(&app, world)?.context()))).await;
            if let Ok(context) = context {
                let _ = outbox.send(Input::Placed(key, context));
            }
        });
    }

    fn look_for_hooks(&mut self, app: &Ref) {
        let Some(followed) = self.followed.get(app) else { return };
        let mut notes = Vec::new();
        for place in followed.places() {
            let site = self.sites.entry(place).or_insert_with_key(|place| Site::open(&self.fleet, place, &self.outbox));
            notes.extend(site.serve(followed));
        }
        self.note(notes);
    }

    fn note(&mut self, notes: Vec<(Ref, Note)>) {
        for (app, note) in notes {
            if let Note::Pod { run, pod } = &note {
                self.captures.follow(&app, run, pod, self.shelf.journal(&app).and_then(|journal| journal.run(run)));
            }
            self.shelf.add(&app, note);
        }
    }

    fn tidy(&mut self) {
        let is_running = |app: &Ref| {
            self.shelf
                .journal(app)
                .is_some_and(|journal| journal.runs.iter().any(|run| !run.gone && run.phase() == Phase::Running))
        };
        self.followed.retain(|app, followed| match followed.idle_since.map(|since| since.elapsed()) {
            Some(idle) if idle > LINGER => idle < LINGER_WHILE_RUNNING && is_running(app),
            _ => self.fleet.is_watched(&app.context),
        });
        self.sites.retain(|_, site| site.keep_serving(&self.followed));
        self.captures.retain(|app| self.followed.contains_key(app));
        self.shelf.trim();
    }
}

impl Followed {
    /// The destination's namespace, and any other in which the app is known to have a hook.
    fn places(&self) -> HashSet<Place> {
        let Some(context) = &self.destination else { return HashSet::new() };
        let namespaces = self.app.hook_ids().filter(|id| id.runs_pods()).map(|id| &id.namespace).chain([&self
            .app
            .spec
            .destination
            .namespace]);
        namespaces
            .filter(|namespace| !namespace.is_empty())
            .map(|namespace| Place { context: context.clone(), namespace: namespace.clone() })
            .collect()
    }
}

/// Runs for every version of every app, so it searches rather than parses. An operation's state holds a copy of the
/// operation, so one more than that is the request itself. A false alarm costs only a parse.
fn may_be_busy(app: &Object) -> bool {
    let count = |key: &str| memmem::find_iter(app.json().as_bytes(), key).count();
    app.meta.deletion_timestamp.is_some()
        || count(r#""operation":{"#) > count(r#""operationState":{"#)
        || count(r#""phase":"Running""#) > 0
}

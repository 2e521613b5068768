//! Every app's journal, within a budget of memory.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use crate::{
    api::argo::Phase,
    model::{Ref, Time},
    systems::argo::app::hooks::{EndedAttempt, Journal, Note, Run},
};

pub struct Shelf {
    most_bytes: usize,
    journals: HashMap<Ref, Arc<Journal>>,
    changed: HashSet<Ref>,
}

/// What goes first sorts first: successes before all else, and the old before the new.
type Worth = (bool, Time);

impl Shelf {
    pub fn new(most_bytes: usize) -> Self {
        Self { most_bytes, journals: HashMap::new(), changed: HashSet::new() }
    }

    pub fn add(&mut self, app: &Ref, note: Note) {
        Arc::make_mut(self.journals.entry(app.clone()).or_default()).add(note);
        self.changed.insert(app.clone());
    }

    pub fn journal(&self, app: &Ref) -> Option<&Journal> {
        self.journals.get(app).map(Arc::as_ref)
    }

    /// The journals that changed since the last call; `None` for one that is no more.
    pub fn take_changes(&mut self) -> impl Iterator<Item = (Ref, Option<Arc<Journal>>)> {
        self.changed.drain().map(|app| {
            let journal = self.journals.get(&app).cloned();
            (app, journal)
        })
    }

    /// Evicts runs and attempts until the rest fit the budget.
    pub fn trim(&mut self) {
        let runs = self.journals.values().flat_map(|journal| &journal.runs).map(|run| (worth_of_run(run), run.bytes()));
        let attempts = self
            .journals
            .values()
            .flat_map(|journal| &journal.attempts)
            .map(|each| (worth_of_attempt(each), each.bytes()));
        let mut held: Vec<_> = runs.chain(attempts).collect();
        let mut excess = held.iter().map(|(_, bytes)| bytes).sum::<usize>().saturating_sub(self.most_bytes);
        if excess == 0 {
            return;
        }
        held.sort_unstable();
        let mut needed = excess;
        let Some(&(limit, _)) = held.iter().find(|(_, bytes)| {
            needed = needed.saturating_sub(*bytes);
            needed == 0
        }) else {
            return;
        };
        // Of those that are worth exactly the limit, only as many go as must.
        excess -= held.iter().take_while(|(worth, _)| *worth < limit).map(|(_, bytes)| bytes).sum::<usize>();
        let mut stays = |worth: Worth, bytes: usize| {
            let is_last_to_go = worth == limit && excess > 0;
            excess = excess.saturating_sub(if is_last_to_go { bytes } else { 0 });
            worth >= limit && !is_last_to_go
        };
        self.journals.retain(|app, journal| {
            let mut rest = Journal::clone(journal);
            rest.runs.retain(|run| stays(worth_of_run(run), run.bytes()));
            rest.attempts.retain(|attempt| stays(worth_of_attempt(attempt), attempt.bytes()));
            if (rest.runs.len(), rest.attempts.len()) != (journal.runs.len(), journal.attempts.len()) {
                *journal = Arc::new(rest);
                self.changed.insert(app.clone());
            }
            !journal.is_empty()
        });
    }
}

fn worth_of_run(run: &Run) -> Worth {
    (run.phase() != Phase::Succeeded, run.created())
}

fn worth_of_attempt(attempt: &EndedAttempt) -> Worth {
    (!attempt.succeeded(), attempt.ended())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{
        api::Object,
        model::KeptLog,
        systems::argo::app::hooks::{ContainerLog, ContainerRun},
    };

    #[test]
    fn successes_are_evicted_before_failures_and_the_old_before_the_new() {
        let mut shelf = Shelf::new(350_000);
        let runs = [
            ("old-failure", "Failed", 1),
            ("old-success", "Complete", 2),
            ("failure", "Failed", 3),
            ("twin", "Failed", 3),
        ];
        for (name, condition, minute) in runs.into_iter().chain([("new-success", "Complete", 4)]) {
            let metadata =
                json!({"name": name, "uid": name, "creationTimestamp": format!("2027-01-01T00:0{minute}:00Z")});
            let status = json!({"conditions": [{"type": condition, "status": "True"}]});
            let job = json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "status": status});
            let (app, log) = (Ref { name: name.into(), ..Ref::default() }, KeptLog::default());
            log.append(&[b'x'; 100_000]);
            shelf.add(&app, Note::Hook { hook: Object::from_value("", &job).unwrap().into(), gone: true });
            let of = ContainerRun { pod: name.into(), container: "main".into(), restart: 0 };
            shelf.add(&app, Note::Log { run: name.into(), log: ContainerLog { of, log: Ok(log) } });
        }
        let mut left_within = |most_bytes| {
            shelf.most_bytes = most_bytes;
            shelf.trim();
            let mut names: Vec<_> = shelf.journals.keys().map(|app| app.name.to_string()).collect();
            names.sort();
            names
        };
        assert_eq!(left_within(450_000), ["failure", "new-success", "old-failure", "twin"]);
        assert_eq!(left_within(350_000), ["failure", "old-failure", "twin"]);
        assert_eq!(left_within(250_000), ["failure", "twin"]);
        assert_eq!(left_within(150_000).len(), 1);
    }
}

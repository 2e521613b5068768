//! The transitions seen while a set is watched. Its status keeps only each app's latest.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    sync::Arc,
};

use super::rollout::Set;
use crate::{
    api::{
        Object,
        argo::set::{AppEntry, SET_REFRESH_ANNOTATION, Turn},
    },
    model::{Read, Str, Time},
    world::{Shared, World},
};

const MOST_TRANSITIONS: usize = 200;

#[derive(Clone, Default)]
pub struct Timeline {
    /// Oldest first, each as the entry that it led to.
    pub transitions: VecDeque<Arc<AppEntry>>,
    /// The start of the latest rollout that was seen under way.
    pub began: Option<Time>,
    /// When the pending refresh was first seen; its annotation has no time.
    pub refresh_seen: Option<Time>,
    entries: Vec<Arc<AppEntry>>,
    laps: HashMap<Str, u32>,
}

pub fn remember(set: &Arc<Object>, world: &World) -> Read<Option<Shared>> {
    let before = world.kept::<Timeline>(&set.key).unwrap_or_default();
    Ok(Some(Arc::new(before.after(&set.typed()?, world.now()))))
}

impl Timeline {
    /// How often the app has lost its turn and begun it again with nothing new to deploy.
    pub fn laps(&self, app: &str) -> u32 {
        self.laps.get(app).copied().unwrap_or(0)
    }

    fn after(&self, set: &Set, now: Time) -> Self {
        let entries = &set.status.entries;
        let mut next = Self {
            transitions: self.transitions.clone(),
            began: self.start(entries),
            refresh_seen: set.meta().annotation(SET_REFRESH_ANNOTATION).map(|_| self.refresh_seen.unwrap_or(now)),
            entries: entries.clone(),
            laps: self.laps.clone(),
        };
        let before: HashMap<&str, &AppEntry> = self.entries.iter().map(|it| (it.application.as_str(), &**it)).collect();
        for entry in entries {
            match before.get(entry.application.as_str()) {
                Some(old) if (&old.status, &old.target_revisions) != (&entry.status, &entry.target_revisions) => {
                    next.note(old, entry)
                }
                _ => {}
            }
        }
        next
    }

    /// A revision that no entry had before starts a rollout anew, even while the last is under way.
    fn start(&self, entries: &[Arc<AppEntry>]) -> Option<Time> {
        let known: HashSet<_> = self.entries.iter().map(|entry| &entry.target_revisions).collect();
        let fresh = entries.iter().filter(|entry| !known.is_empty() && !known.contains(&entry.target_revisions));
        let restarted = fresh.filter_map(|entry| entry.last_transition_time).min();
        let began = unfinished(entries).filter_map(|entry| entry.last_transition_time).min();
        let goes_on = unfinished(&self.entries).next().is_some();
        restarted.or(if goes_on { self.began.or(began) } else { began.or(self.began) })
    }

    fn note(&mut self, old: &AppEntry, new: &Arc<AppEntry>) {
        if new.status == Turn::Healthy || old.target_revisions != new.target_revisions {
            self.laps.remove(&new.application);
        } else if old.status == Turn::Progressing {
            *self.laps.entry(new.application.clone()).or_default() += 1;
        }
        if self.transitions.len() == MOST_TRANSITIONS {
            self.transitions.pop_front();
        }
        self.transitions.push_back(new.clone());
    }
}

fn unfinished(entries: &[Arc<AppEntry>]) -> impl Iterator<Item = &Arc<AppEntry>> {
    entries.iter().filter(|entry| entry.status != Turn::Healthy && entry.step_number().is_some())
}

#[cfg(test)]
mod tests {
    use chrono::DateTime;
    use serde_json::json;

    use super::*;

    fn at(second: i64) -> Time {
        DateTime::from_timestamp(second, 0).unwrap()
    }

    /// One app's entry as it reads each second: its status and target revision.
    fn watch(versions: &[(&str, &str)]) -> Timeline {
        versions.iter().zip(0..).fold(Timeline::default(), |timeline, ((status, revision), second)| {
            let entry = json!({
                "application": "dev", "step": "1", "status": status,
                "targetRevisions": [revision], "lastTransitionTime": at(second),
            });
            let set = json!({"metadata": {}, "status": {"applicationStatus": [entry]}});
            timeline.after(&Arc::new(Object::from_value("test", &set).unwrap()).typed().unwrap(), at(second))
        })
    }

    #[test]
    fn a_rollout_begins_when_it_leaves_rest_or_takes_a_new_revision() {
        let held = [("Healthy", "a"), ("Waiting", "a"), ("Progressing", "a")];
        assert_eq!(watch(&held[..1]).began, None);
        assert_eq!(watch(&held).began, Some(at(1)));
        let fixed = watch(&[&held[..], &[("Waiting", "b"), ("Healthy", "b")]].concat());
        assert_eq!((fixed.began, fixed.transitions.len()), (Some(at(3)), 4));
    }

    #[test]
    fn laps_are_counted_until_a_new_revision_and_transitions_are_capped() {
        let cycling = [("Progressing", "a"), ("Waiting", "a")].repeat(150);
        let timeline = watch(&cycling);
        assert_eq!((timeline.laps("dev"), timeline.transitions.len()), (150, MOST_TRANSITIONS));
        assert_eq!(watch(&[&cycling[..], &[("Waiting", "b")]].concat()).laps("dev"), 0);
    }
}

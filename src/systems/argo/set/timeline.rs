//! The transitions seen while a set is watched. Its status keeps only each app's latest.

use std::{
    collections::{HashMap, VecDeque},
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
        let began = unfinished(entries).filter_map(|entry| entry.last_transition_time).min();
        let goes_on = unfinished(&self.entries).next().is_some();
        let mut next = Self {
            transitions: self.transitions.clone(),
            began: if goes_on { self.began.or(began) } else { began.or(self.began) },
            refresh_seen: set.meta().annotation(SET_REFRESH_ANNOTATION).map(|_| self.refresh_seen.unwrap_or(now)),
            entries: entries.clone(),
            laps: self.laps.clone(),
        };
        let before: HashMap<&str, &AppEntry> = self.entries.iter().map(|it| (it.application.as_str(), &**it)).collect();
        for entry in entries {
            match before.get(entry.application.as_str()) {
                Some(old) if old.status != entry.status => next.note(old, entry),
                _ => {}
            }
        }
        next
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

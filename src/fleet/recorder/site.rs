//! One namespace of a destination: finds its hooks, their pods and Events, and the app that each belongs to.
//!
//! Each kind has its own watch, so a pod can arrive before its Job, and a Job before its app.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use chrono::TimeDelta;

use super::{Followed, Input, Outbox};
use crate::{
    api::{
        Object, Query, Typed,
        argo::{POD_RUNNERS, ResourceId},
        core::{Event, JOB, Pod},
    },
    fleet::{Change, Fleet, Subscription},
    model::{Ref, Str},
    systems::argo::app::{
        hooks::{HookSpec, Note, RunPod, warnings_in},
        tracking::{instance_name, instance_of},
    },
};

/// How far the destination's clock may lag behind the controller's and ours.
const SKEW: TimeDelta = TimeDelta::seconds(60);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Place {
    pub context: Str,
    pub namespace: Str,
}

type Uid = Str;
type Notes = Vec<(Ref, Note)>;

pub struct Site {
    _watches: Vec<Subscription>,
    apps: HashSet<Ref>,
    /// Hooks that no followed app has claimed.
    unclaimed: HashMap<Uid, Arc<Object>>,
    /// Pods and Events, under the uid of what they belong to, until that is claimed.
    waiting: HashMap<Uid, HashMap<Uid, Arc<Object>>>,
    /// Hooks and their pods.
    claimed: HashMap<Uid, Claim>,
}

#[derive(Clone)]
struct Claim {
    app: Ref,
    /// The hook's uid.
    run: Uid,
}

impl Place {
    pub fn of(object: &Ref) -> Self {
        Self { context: object.context.clone(), namespace: object.namespace.clone() }
    }
}

impl Site {
    pub fn open(fleet: &Fleet, Place { context, namespace }: &Place, outbox: &Outbox) -> Self {
        let events =
            [Query::new(Event::TYPE, namespace).field("involvedObject.kind", &JOB.kind), warnings_in(namespace)];
        let watch = |query| {
            let outbox = outbox.clone();
            fleet.subscribe(context, query, move |change| {
                let object = change.object();
                if is_hook(object) || object.key.ty == Event::TYPE || runner_of(object).is_some() {
                    let _ = outbox.send(Input::Seen(change.clone()));
                }
            })
        };
        Self {
            _watches: POD_RUNNERS.iter().map(|ty| Query::new(ty.clone(), namespace)).chain(events).map(watch).collect(),
            apps: HashSet::new(),
            unclaimed: HashMap::new(),
            waiting: HashMap::new(),
            claimed: HashMap::new(),
        }
    }

    /// Gives an app the hooks that were waiting for it.
    pub fn serve(&mut self, followed: &Followed) -> Notes {
        let app = followed.app.key();
        self.apps.insert(app.clone());
        let its: Vec<_> = self.unclaimed.extract_if(|_, hook| followed.claims(hook)).collect();
        its.into_iter()
            .flat_map(|(run, hook)| self.claim(&Claim { app: app.clone(), run }, &Change::Applied(hook)))
            .collect()
    }

    /// Whether any of its apps is still followed.
    pub fn keep_serving(&mut self, followed: &HashMap<Ref, Followed>) -> bool {
        self.apps.retain(|app| followed.contains_key(app));
        !self.apps.is_empty()
    }

    pub fn see(&mut self, change: &Change, followed: &HashMap<Ref, Followed>) -> Notes {
        let object = change.object();
        let uid = &object.meta.uid;
        let owner = subject_of(object).or_else(|| runner_of(object));
        let claim = self.claimed.get(uid).or_else(|| self.claimed.get(owner.as_ref()?)).cloned().or_else(|| {
            let claimant = self
                .apps
                .iter()
                .filter(|_| owner.is_none())
                .find(|app| followed.get(app).is_some_and(|each| each.claims(object)));
            Some(Claim { app: claimant?.clone(), run: uid.clone() })
        });
        if let Some(claim) = claim {
            self.unclaimed.remove(uid);
            return self.claim(&claim, change);
        }
        let held = match &owner {
            Some(owner) => self.waiting.entry(owner.clone()).or_default(),
            None => &mut self.unclaimed,
        };
        match change {
            Change::Applied(_) => held.insert(uid.clone(), object.clone()),
            Change::Deleted(_) => held.remove(uid),
        };
        if let Some(owner) = owner.filter(|_| held.is_empty()) {
            self.waiting.remove(&owner);
        }
        Vec::new()
    }

    /// Notes a change to an object of a claimed run, and whatever was waiting for that object.
    fn claim(&mut self, claim: &Claim, change: &Change) -> Notes {
        let (object, gone) = (change.object(), matches!(change, Change::Deleted(_)));
        let (uid, run) = (&object.meta.uid, claim.run.clone());
        if object.key.ty == Event::TYPE {
            return object
                .typed()
                .into_iter()
                .map(|event| (claim.app.clone(), Note::Event { run: run.clone(), event }))
                .collect();
        }
        let hook = (*uid == run).then(|| Note::Hook { hook: object.clone(), gone });
        let pod = (object.key.ty == Pod::TYPE)
            .then(|| object.typed().ok())
            .flatten()
            .map(|pod| Note::Pod { run, pod: RunPod { pod, gone } });
        let mut notes: Notes = hook.into_iter().chain(pod).map(|note| (claim.app.clone(), note)).collect();
        match gone {
            true => self.claimed.remove(uid),
            false => self.claimed.insert(uid.clone(), claim.clone()),
        };
        for waiting in self.waiting.remove(uid).unwrap_or_default().into_values() {
            notes.extend(self.claim(claim, &Change::Applied(waiting)));
        }
        notes
    }
}

impl Followed {
    /// A hook is the app's if it bears its mark and is new, or if the operation names it: then it may be a leftover.
    fn claims(&self, hook: &Object) -> bool {
        let is_new = hook.meta.creation_timestamp.is_some_and(|created| created >= self.since - SKEW);
        let is_marked = || instance_of(&hook.meta) == Some(&instance_name(&self.app));
        let is_named = || {
            let is_it = |id: &ResourceId| id.name == hook.meta.name && *id == ResourceId::from(&hook.key);
            let state = self.app.status.operation_state.iter().filter(|state| !state.phase.is_final());
            state.flat_map(|state| &state.sync_result.resources).any(|result| is_it(&result.id))
                || is_new && self.app.hook_ids().any(is_it)
        };
        is_new && is_marked() || is_named()
    }
}

/// A pod template can carry the hook annotation too, so what has a controller is no hook itself.
fn is_hook(object: &Object) -> bool {
    object.meta.controller().is_none() && HookSpec(&object.meta).is_hook()
}

/// The uid of the Job or Workflow that runs a pod.
fn runner_of(object: &Object) -> Option<Uid> {
    let owner = object.meta.controller().filter(|_| object.key.ty == Pod::TYPE)?;
    POD_RUNNERS.iter().any(|ty| ty.kind == owner.kind).then(|| owner.uid.clone())
}

/// The uid of what an Event is about.
fn subject_of(object: &Object) -> Option<Uid> {
    (object.key.ty == Event::TYPE).then(|| object.decode::<Event>().unwrap_or_default().involved_object.uid.clone())
}

//! One action, planned for each of its targets.

use std::{collections::HashMap, sync::Arc};

use crate::{
    api::{Typed, argo::Application},
    model::{Action, Choices, Consent, Offer, Plan, Preparation, Read, Ref},
    systems::Kind,
    text,
};

#[derive(Clone, Debug)]
pub struct Preview {
    pub action: Action,
    pub items: Arc<[Item]>,
    /// Why nothing can be run, although the plans are sound.
    pub unrunnable: Option<String>,
    /// Once a refresh has been tried, the targets for which it failed, with the cause.
    pub(super) unrefreshed: Option<HashMap<Ref, String>>,
    /// What changed since the user confirmed an earlier preview.
    pub(super) change: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub target: Ref,
    pub plan: Read<Plan>,
}

/// Sorts best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Allowed,
    /// It may run only if the user overrides the guards that could not be evaluated.
    Unknown,
    Refused,
}

impl Item {
    pub fn verdict(&self) -> Verdict {
        match &self.plan {
            Ok(plan) if plan.is_allowed() => Verdict::Allowed,
            Ok(plan) if plan.refusals.is_empty() => Verdict::Unknown,
            _ => Verdict::Refused,
        }
    }

    /// Everything that stands in the way, refusals first.
    pub fn obstacles(&self) -> Vec<String> {
        match &self.plan {
            Ok(plan) => [plan.refusals.as_slice(), &plan.unknowns].concat(),
            Err(unread) => vec![format!("Could not make a plan: {unread}.")],
        }
    }
}

impl Preview {
    pub(super) fn new(action: &Action, items: Vec<Item>) -> Self {
        Self { action: action.clone(), items: items.into(), unrunnable: None, unrefreshed: None, change: None }
    }

    /// Holds this preview to the objects of an earlier one, and carries over how their refresh went.
    pub(super) fn inherit(&mut self, earlier: &Self) {
        self.unrefreshed.clone_from(&earlier.unrefreshed);
        for (item, before) in Arc::make_mut(&mut self.items).iter_mut().zip(&*earlier.items) {
            let Ok(plan) = &mut item.plan else { continue };
            if let Ok(before) = &before.plan
                && before.uid != plan.uid
            {
                plan.uid.clone_from(&before.uid);
                plan.refusals.insert(0, format!("{} was deleted and created again since you chose it.", item.target));
            }
            if let Some(unrefreshed) = &earlier.unrefreshed {
                plan.preparation = Preparation::None;
                let failure = unrefreshed.get(&item.target);
                plan.unknowns.extend(failure.map(|why| format!("Could not check for a newer revision: {why}.")));
            }
        }
    }

    pub fn targets(&self) -> Vec<Ref> {
        self.items.iter().map(|item| item.target.clone()).collect()
    }

    pub fn plans(&self) -> impl Iterator<Item = &Plan> {
        self.items.iter().filter_map(|item| item.plan.as_ref().ok())
    }

    /// The plans that no guard refuses outright.
    pub fn viable(&self) -> impl Iterator<Item = &Plan> {
        self.plans().filter(|plan| plan.refusals.is_empty())
    }

    fn sole_plan(&self) -> Option<&Plan> {
        self.plans().next().filter(|_| self.items.len() == 1)
    }

    pub fn title(&self) -> String {
        let mut verb = self.action.verb().to_owned();
        verb[..1].make_ascii_uppercase();
        match (&*self.items, self.sole_plan()) {
            (_, Some(plan)) => plan.title.clone(),
            ([only], _) => format!("{verb} {}", only.target.name),
            (all, _) => format!("{verb} {}", text::plural(all.len(), self.noun())),
        }
    }

    pub(super) fn noun(&self) -> &'static str {
        self.items.first().and_then(|item| Kind::of(&item.target.ty)).map_or("object", |kind| kind.name)
    }

    /// That of the best target: the others are skipped.
    pub fn verdict(&self) -> Verdict {
        self.items.iter().map(Item::verdict).min().filter(|_| self.unrunnable.is_none()).unwrap_or(Verdict::Refused)
    }

    pub fn preparation(&self) -> Preparation {
        let wishes = self.plans().map(|plan| &plan.preparation).filter(|_| self.unrunnable.is_none());
        wishes.max().cloned().unwrap_or_default()
    }

    /// The strictest that any plan needs. In place of several names, their number is typed.
    pub fn consent(&self) -> Consent {
        match self.viable().map(|plan| &plan.consent).max().cloned().unwrap_or_default() {
            Consent::TypeName(_) if self.items.len() > 1 => Consent::TypeName(self.viable().count().to_string().into()),
            consent => consent,
        }
    }

    /// A better way, if it is the same for all the targets that name one.
    pub fn instead(&self) -> Option<&Offer> {
        let mut offers = self.plans().filter_map(|plan| plan.instead.as_ref());
        let first = offers.next()?;
        let is_about_one_of_many =
            self.items.len() > 1 && self.items.iter().any(|item| first.targets.contains(&item.target));
        (!is_about_one_of_many && offers.all(|offer| offer == first)).then_some(first)
    }

    pub fn choices(&self) -> Option<&Choices> {
        self.sole_plan().map(|plan| &plan.choices)
    }

    /// Whether the action's flags mean anything to these targets.
    pub fn has_choices(&self) -> bool {
        matches!(self.action, Action::Upgrade { .. })
            || self.items.iter().all(|item| item.target.ty == Application::TYPE)
    }
}

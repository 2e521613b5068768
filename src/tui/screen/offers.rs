//! What an action's key means in a page: the marked entries, the selected one, or the page's own object.

use itertools::Itertools;

use super::Details;
use crate::{
    model::{Action, Chosen, Entry, Link, Offer, SyncChoices},
    systems::Kind,
    text,
};

fn offers_of(entry: &Entry) -> impl Iterator<Item = &Offer> {
    let linked = match &entry.link {
        Some(Link::Act(offer)) => Some(offer),
        _ => None,
    };
    linked.into_iter().chain(&entry.offers)
}

impl Details {
    pub fn offer_for(&self, action: Action) -> Option<Offer> {
        let marked = self.pager().marked();
        if !marked.is_empty() {
            return Some(self.offer_for_marked(&marked, action));
        }
        let target = self.target.clone().or_else(|| self.pager().entry()?.object.clone())?;
        // An entry may stand for other objects, as a set's app does. A key never narrows its action to one resource.
        let elsewhere = self.pager().entry().into_iter().chain([&self.origin]).flat_map(offers_of);
        let mut elsewhere =
            elsewhere.filter(|offer| offer.action.verb() == action.verb() && !offer.targets.contains(&target));
        Some(match elsewhere.next() {
            Some(offer) if matches!(action, Action::Refresh { .. }) => Offer { action, ..offer.clone() },
            Some(offer) => offer.clone(),
            None => Offer::new(action.verb(), target, action),
        })
    }

    /// Marks on the object's own resources choose among them; marks on other listed objects make a bulk action.
    fn offer_for_marked(&self, marked: &[&Entry], action: Action) -> Offer {
        let objects = marked.iter().filter_map(|entry| entry.object.clone()).unique().collect_vec();
        let for_itself = |offer: &Offer| self.target.as_ref().is_some_and(|target| offer.targets.contains(target));
        let are_resources = objects.iter().any(|object| Kind::of(&object.ty).is_none())
            || marked.iter().any(|entry| entry.offers.iter().any(for_itself));
        let label = format!("{} {} marked", action.verb(), text::count(objects.len()));
        if !are_resources {
            return Offer { label, targets: objects, action };
        }
        let resources = objects.iter().map(Chosen::from).collect();
        let action = match action {
            Action::Sync(choices) => Action::Sync(SyncChoices { resources, ..choices }),
            Action::Prune { .. } => Action::Prune { resources },
            other => other,
        };
        Offer { label, targets: self.target.iter().cloned().collect(), action }
    }

    /// What the menu leads with, before the offers of the page's object.
    pub fn own_offers(&self) -> Vec<Offer> {
        let marked = self.pager().marked();
        if marked.is_empty() {
            self.pager().entry().into_iter().chain([&self.origin]).flat_map(offers_of).cloned().collect()
        } else {
            [Action::sync(), Action::PRUNE].map(|action| self.offer_for_marked(&marked, action)).into()
        }
    }
}

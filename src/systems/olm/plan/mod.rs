//! What each action does to an OLM or RukPak object.

mod prune;
mod refresh;
mod upgrade;

use std::sync::Arc;

use crate::{
    api::{
        Live, Object, Typed,
        olm::{Bundle, BundleDeployment, Catalog, Extension, Operator},
    },
    model::{Action, Offer, Plan, Read},
    systems::shared::{fitting, reconciler},
    world::World,
};

enum Target {
    Operator(Live<Operator>),
    Extension(Live<Extension>),
    Catalog,
    Bundle(Live<Bundle>),
    Deployment(Live<BundleDeployment>),
}

impl Target {
    fn of(object: &Arc<Object>) -> Read<Self> {
        Ok(match &object.key.ty {
            ty if *ty == Operator::TYPE => Self::Operator(object.typed()?),
            ty if *ty == Extension::TYPE => Self::Extension(object.typed()?),
            ty if *ty == Catalog::TYPE => Self::Catalog,
            ty if *ty == Bundle::TYPE => Self::Bundle(object.typed()?),
            _ => Self::Deployment(object.typed()?),
        })
    }
}

pub fn offers(object: &Arc<Object>, world: &World) -> Read<Vec<Offer>> {
    let target = Target::of(object)?;
    let offers = [
        (
            prune::leftovers(&target, world).is_ok_and(|found| !found.is_empty()),
            "Prune: delete leftover records",
            Action::PRUNE,
        ),
        (
            matches!(target, Target::Operator(_) | Target::Extension(_)),
            "Upgrade: set version or channel",
            Action::UPGRADE,
        ),
        (true, "Refresh: reconcile now", Action::REFRESH),
        (
            matches!(target, Target::Operator(_) | Target::Deployment(_)),
            "Sync: refresh the whole chain",
            Action::sync(),
        ),
    ];
    Ok(fitting(&object.key, offers))
}

pub fn plan(object: &Arc<Object>, action: &Action, world: &World) -> Read<Plan> {
    let begin =
        |title: &str| Plan::new(object.key.clone(), &object.meta.uid, action, format!("{title} {}", object.key));
    match action {
        Action::Refresh { .. } => refresh::one(begin("Refresh"), object, world),
        Action::Sync(choices) => refresh::chain(begin("Refresh the chain of"), object, choices, world),
        Action::Prune { resources } => prune::plan(begin("Prune"), &Target::of(object)?, resources, world),
        Action::Upgrade { version, channel } => upgrade::plan(
            begin("Upgrade"),
            object,
            &upgrade::Wish { version: version.as_deref(), channel: channel.as_deref() },
            world,
        ),
        Action::Delete { .. } => Ok(reconciler::unsupported(
            object,
            action,
            "Deleting can uninstall CRDs with their data, and no object lists what would go.",
        )),
        _ => Ok(reconciler::unsupported(
            object,
            action,
            "Its controller reconciles all the time; change its spec to change what it does.",
        )),
    }
}

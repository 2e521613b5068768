//! The guards that hold for every system: read-only contexts, Kubernetes permissions and stale data.

use itertools::Itertools;

use crate::{
    fleet::{Fleet, ListStatus, Reader},
    model::{Action, Consent, Location, Method, Plan, Preparation, Read, Ref, Request, Unread},
    systems::Kind,
    text,
    world::World,
};

/// The system's plan for the target as it is now, with these guards applied.
pub async fn plan(fleet: &Fleet, reader: &Reader, target: &Ref, action: &Action) -> Read<Plan> {
    let question = {
        let (fleet, target, action) = (fleet.clone(), target.clone(), action.clone());
        move |world: &World| {
            let mut plan = unguarded(&target, &action, world)?;
            let bar = bar(&fleet, &plan, world);
            if let Some(Some(bar)) = plan.checked("your Kubernetes permissions", bar) {
                plan.refusals.insert(0, bar);
                plan.preparation = Preparation::None;
                plan.instead = None;
            }
            Ok(plan)
        }
    };
    let answer = reader.ask(&target.context, question).await;
    // What many plans share stays in the reader. The target must be read anew each time.
    reader.forget(target);
    let mut plan = answer?;
    plan.unknowns.extend(staleness(fleet, target).filter(|_| plan.consent != Consent::Implied));
    Ok(plan)
}

pub fn unguarded(target: &Ref, action: &Action, world: &World) -> Read<Plan> {
    let kind = Kind::of(&target.ty).ok_or_else(|| Unread::Failed(format!("{target} has no actions of its own")))?;
    (kind.plan)(&world.existing(target)?, action, world)
}

pub async fn barred(fleet: &Fleet, target: &Ref, action: &Action) -> Option<String> {
    if let Some(why) = read_only(fleet, &target.context) {
        return Some(why);
    }
    let question = {
        let (fleet, target, action) = (fleet.clone(), target.clone(), action.clone());
        move |world: &World| bar(&fleet, &unguarded(&target, &action, world)?, world)
    };
    fleet.ask(&target.context, question).await.ok().flatten()
}

fn bar(fleet: &Fleet, plan: &Plan, world: &World) -> Read<Option<String>> {
    if world.is_snapshot() {
        return Ok(None);
    }
    let contexts = plan.requests.iter().map(|request| &request.location.context).chain([&plan.target.context]);
    if let Some(why) = contexts.unique().find_map(|context| read_only(fleet, context)) {
        return Ok(Some(why));
    }
    // A plan that is refused for now may ask for a refresh, which is a patch.
    let refresh = match plan.preparation {
        Preparation::None => None,
        _ => Some(Request::patch(world.locate(&plan.target)?, Default::default())),
    };
    let denials: Vec<_> = plan.requests.iter().chain(&refresh).map(|request| denial(request, world)).collect();
    Ok(denials.into_iter().collect::<Read<Vec<_>>>()?.into_iter().flatten().next())
}

fn read_only(fleet: &Fleet, context: &str) -> Option<String> {
    fleet.cluster(context).ok()?.read_only().map(|why| format!("Read-only: {why}."))
}

fn denial(request: &Request, world: &World) -> Read<Option<String>> {
    let verb = match request.method {
        Method::Patch => "patch",
        Method::Post => "create",
        Method::Delete => "delete",
    };
    let Location { plural, namespace, name, context, .. } = &request.location;
    // One answer for the whole namespace serves a thousand targets. Only a no needs the name.
    if world.may(verb, &Location { name: "".into(), ..request.location.clone() })?
        || world.may(verb, &request.location)?
    {
        return Ok(None);
    }
    let place = [context, namespace].into_iter().filter(|part| !part.is_empty()).join("/");
    Ok(Some(format!("Forbidden: Kubernetes does not let you {verb} {plural}/{name} in {place}.")))
}

/// The plan itself is from a fresh read, but the user chose its target from the list.
fn staleness(fleet: &Fleet, target: &Ref) -> Option<String> {
    fleet.status(Kind::of(&target.ty)?).into_iter().find_map(|(context, status)| match status {
        ListStatus::Stale { since, cause } if context == target.context => Some(format!(
            "The list that you chose from has been stale for {}: {cause}.",
            text::age(fleet.now() - since)
        )),
        _ => None,
    })
}

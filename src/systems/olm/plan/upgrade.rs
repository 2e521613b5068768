//! Upgrade sets a version or a channel. What is valid differs between releases, so the server is asked.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::Target;
use crate::{
    api::{
        Live, Object,
        olm::{Extension, Operator},
    },
    model::{Action, Offer, Plan, Read, Request, State, Unread},
    systems::olm::{conditions::when, deployment, links, resolution},
    world::World,
};

/// `None` leaves a field as it is, and an empty text unpins it.
pub struct Wish<'a> {
    pub version: Option<&'a str>,
    pub channel: Option<&'a str>,
}

/// The present version and channel, and where the spec keeps them.
struct Pin {
    version: String,
    channel: String,
    /// Under `source.catalog`, with a list of channels.
    is_nested: bool,
}

pub fn plan(mut plan: Plan, object: &Arc<Object>, wish: &Wish, world: &World) -> Read<Plan> {
    let pin = match Target::of(object)? {
        Target::Operator(operator) => of_operator(&mut plan, &operator, wish, world),
        Target::Extension(extension) => of_extension(&mut plan, &extension),
        Target::Deployment(deployment) => {
            let Some(operator) = links::operator_of(&deployment, world)? else {
                return Ok(plan.refused(
                    "A BundleDeployment has no version or channel. Edit its source, or its owner if it has one.",
                ));
            };
            plan.instead = Some(Offer::new(
                format!("Upgrade {}", operator.key()),
                operator.key().clone(),
                Action::clone(&plan.action),
            ));
            return Ok(plan.refused(format!("{} owns it, and would undo any edit.", operator.key())));
        }
        Target::Bundle(_) | Target::Catalog => {
            return Ok(plan.refused("Only an Operator or a ClusterExtension can be upgraded."));
        }
    };
    let fields = changes(&mut plan, &pin, wish);
    if fields.is_empty() {
        let (version, channel) = (or_unpinned(&pin.version), or_unpinned(&pin.channel));
        return Ok(plan.refused(format!(
            "Choose another version or channel. The version is {version}, and the channel is {channel}."
        )));
    }
    let spec = if pin.is_nested { json!({"source": {"catalog": fields}}) } else { json!(fields) };
    let location = world.locate(&object.key)?;
    // The trial has no resourceVersion, so that a change of status does not fail it.
    match world.dry_run(&Request::patch(location.clone(), json!({"spec": spec}))) {
        Err(Unread::Loading) => return Err(Unread::Loading),
        trial => {
            let verdict = plan.checked("that the server accepts it", trial).flatten();
            plan.refusals
                .extend(verdict.and_then(Result::err).map(|reason| format!("The server rejects it: {reason}")));
        }
    }
    plan.effects.push(
        "Whether a catalog has such a version shows only afterwards: catalogs cannot be listed from here.".to_owned(),
    );
    plan.basis = json!(object.meta.generation);
    let deed = format!("set {}", Value::Object(fields));
    plan.requests.push(Request::patch(
        location,
        json!({"metadata": {"resourceVersion": object.meta.resource_version}, "spec": spec}),
    ));
    Ok(plan.audited("ResourceUpdated", deed))
}

fn or_unpinned(value: &str) -> &str {
    if value.is_empty() { "unpinned" } else { value }
}

/// The fields that differ from the present ones, as a merge patch.
fn changes(plan: &mut Plan, pin: &Pin, wish: &Wish) -> Map<String, Value> {
    let mut fields = Map::new();
    for (field, present, wished) in [("version", &pin.version, wish.version), ("channel", &pin.channel, wish.channel)] {
        let Some(wished) = wished.filter(|wished| wished != present) else { continue };
        plan.effects.push(format!("The {field} goes from {} to {}.", or_unpinned(present), or_unpinned(wished)));
        let value = Some(wished).filter(|wished| !wished.is_empty());
        if field == "channel" && pin.is_nested {
            fields.insert(
                "channels".to_owned(),
                json!(value.map(|list| list.split(',').map(str::trim).collect::<Vec<_>>())),
            );
        } else {
            fields.insert(field.to_owned(), json!(value));
        }
    }
    if !fields.is_empty() && wish.version.unwrap_or(&pin.version).is_empty() {
        plan.warnings.push("With no version pinned, it upgrades to the newest that the catalog allows.".to_owned());
    }
    fields
}

fn of_operator(plan: &mut Plan, operator: &Live<Operator>, wish: &Wish, world: &World) -> Pin {
    let numbers = wish.version.and_then(|version| version.split(['-', '+']).next()).unwrap_or_default();
    if numbers
        .split('.')
        .any(|part| part.bytes().all(|byte| byte.is_ascii_digit()) && !part.is_empty() && part.parse::<u64>().is_err())
    {
        plan.refusals.push(
            "The server would store this version, but the controller cannot read a number beyond 64 bits.".to_owned(),
        );
    }
    if let Ok(Some(found)) = links::deployment_of(operator, world)
        && operator.spec.upgrade_constraint_policy != "Ignore"
    {
        let present = found.spec.source().version();
        plan.warnings.push(format!(
            "Only {present} or a version that directly replaces it resolves. Any other fails every Operator."
        ));
        if !deployment::is_at_rest(&found) {
            plan.warnings.push(format!(
                "{present} counts as installed though it does not run, so going back to an earlier version fails too."
            ));
        }
    }
    plan.warnings.extend(resolution::threat(operator, world).map(|threat| format!("Beware: {}.", threat.summary)));
    Pin { version: operator.spec.version.to_string(), channel: operator.spec.channel.to_string(), is_nested: false }
}

fn of_extension(plan: &mut Plan, extension: &Live<Extension>) -> Pin {
    let package = extension.package();
    if package.upgrade_constraint_policy == "SelfCertified" {
        plan.warnings
            .push("Its policy is SelfCertified: nothing checks that this upgrade is a supported one.".to_owned());
    }
    if when(&extension.status.conditions, "Progressing", State::Progressing).is_some() {
        plan.warnings.push("A rollout is under way, and the new version waits until it ends.".to_owned());
    }
    Pin {
        version: package.version.to_string(),
        channel: package.channels().to_string(),
        is_nested: extension.spec.source.is_some(),
    }
}

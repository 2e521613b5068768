//! Today's rules held against the trackers. The controller reports neither a useless rule nor one that came too late.

use itertools::Itertools;

use super::{Item, Ledger, Role};
use crate::{
    api::{
        Typed,
        kubevela::{Policy, Rule, Strategy},
    },
    model::{Finding, Severity, State},
    systems::shared,
    text,
    world::{Query, World},
};

impl Ledger {
    fn matches(&self, rule: &Rule, item: &Item) -> bool {
        let resource = item.resource();
        item.labels()
            .is_some_and(|labels| rule.selector.matches(&resource.kind, &resource.name, labels, self.version.likely()))
    }

    /// The first rule that matches wins.
    pub fn rule(&self, item: &Item) -> Option<&Rule> {
        self.policy.rules.iter().find(|rule| self.matches(rule, item))
    }

    /// The strategy that was in force when the object was dispatched.
    pub fn recorded_strategy(&self, item: &Item) -> Strategy {
        match self.holder(item).map(|held| held.role) {
            Some(Role::Root) if item.entry.skip_gc => Strategy::Never,
            Some(Role::Root) => Strategy::OnAppDelete,
            _ => Strategy::OnAppUpdate,
        }
    }

    /// What today's rules ask for, if that is not what was recorded.
    pub fn disagreement(&self, item: &Item) -> Option<Strategy> {
        item.labels().filter(|_| self.damage.is_none())?;
        let asked = match self.rule(item).map(|rule| &rule.strategy) {
            Some(protecting @ (Strategy::Never | Strategy::OnAppDelete)) => protecting.clone(),
            _ => Strategy::OnAppUpdate,
        };
        // A run that has not succeeded may still dispatch it again, under the new rule.
        let is_settled = self.app.has_succeeded() || self.is_dropped(item);
        (is_settled && asked != self.recorded_strategy(item)).then_some(asked)
    }
}

/// A rule needs a person where an object that it was written to protect can be deleted.
pub fn findings(ledger: &Ledger, world: &World) -> Vec<Finding> {
    [disagreements(ledger), useless(ledger), ignored_policies(ledger, world)].concat()
}

fn fault(code: &'static str, summary: String, leaves_unprotected: bool) -> Finding {
    Finding::new(code, if leaves_unprotected { State::Attention } else { State::Ok }, summary)
        .severity(Severity::Warning)
}

fn disagreements(ledger: &Ledger) -> Vec<Finding> {
    let cases =
        ledger.items.iter().filter(|item| !item.is_gone()).filter_map(|item| Some((item, ledger.disagreement(item)?)));
    let claim = |(item, asked): (&Item, Strategy)| {
        let rules = ledger
            .rule(item)
            .map_or("no rule protects it now".to_owned(), |rule| format!("{} says {asked}", rule.name));
        let recorded = ledger.recorded_strategy(item);
        let is_unprotected = asked == Strategy::Never || recorded == Strategy::OnAppUpdate;
        ((format!("recorded under {recorded}, but {rules}"), is_unprotected), item.resource().to_string())
    };
    let finding = |((claim, is_unprotected), names): ((String, bool), Vec<String>)| {
        fault("rule-disagrees-with-tracker", format!("{}: {claim}", text::some_of(&names, 4)), is_unprotected)
            .evidence("The tracker decides. A rule acts only when an object is dispatched, and root entries are never removed.")
            .next("Go by the Garbage tab, not by the policy.")
    };
    cases.map(claim).into_group_map().into_iter().sorted().map(finding).collect()
}

fn useless(ledger: &Ledger) -> Vec<Finding> {
    // A rule may be meant for an object that is yet to be dispatched, or that we cannot see.
    if !ledger.app.has_succeeded()
        || ledger.damage.is_some()
        || ledger.items.iter().any(|item| item.labels().is_none() && !item.entry.deleted)
    {
        return Vec::new();
    }
    let components = || ledger.app.spec.components.iter().map(|component| component.name.as_str());
    let finding = |rule: &Rule| {
        let strangers = rule.selector.component_names.iter().filter(|name| !components().contains(name.as_str()));
        let hints = strangers.filter_map(|name| {
            Some(format!("No component is named {name}; the closest is {}.", text::nearest(name, components())?))
        });
        // A rule for a kind that the app does not have is harmless. One for a component that it lacks is likely misspelt.
        let hints = hints.format(" ").to_string();
        fault("rule-matches-nothing", format!("{rule} matches nothing"), !hints.is_empty())
            .evidence(hints)
            .next("Correct its selector before an update drops what it was meant to protect.")
    };
    let is_idle = |rule: &&Rule| !ledger.items.iter().any(|item| ledger.matches(rule, item));
    let is_visible = |rule: &&Rule| rule.strategy != Strategy::Never || ledger.version.likely().tracks_never();
    ledger.policy.rules.iter().filter(is_visible).filter(is_idle).map(finding).collect()
}

/// Policy objects that steps name. Only inline policies take part in garbage collection.
fn ignored_policies(ledger: &Ledger, world: &World) -> Vec<Finding> {
    let app = &ledger.app;
    let steps = app
        .spec
        .workflow
        .iter()
        .flat_map(|workflow| &workflow.steps)
        .flat_map(|step| std::iter::once(step).chain(&step.sub_steps));
    let named = steps
        .filter_map(|step| step.properties["policies"].as_array())
        .flatten()
        .filter_map(|name| name.as_str())
        .unique();
    let external = named.filter(|name| !app.spec.policies.iter().any(|inline| inline.name == name));
    let policies = external.filter_map(|name| {
        let namespace = &app.meta().namespace;
        shared::named(&world.objects(Query::new(Policy::TYPE, namespace)).ok()?, namespace, name)?
            .typed::<Policy>()
            .ok()
    });
    let finding = |name: &str| {
        let summary = format!("the garbage-collect Policy {name} has no effect, because it is not inline");
        fault("policy-has-no-effect", summary, true).next("Move its rules into spec.policies.")
    };
    policies.filter(|policy| policy.collects_garbage()).map(|policy| finding(policy.name())).collect()
}

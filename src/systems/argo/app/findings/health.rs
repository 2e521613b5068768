//! Which resource is unhealthy, and what is wrong with its pods.

use chrono::TimeDelta;

use super::{
    AppFacts, Case, message,
    pods::{cannot_create_pods, state_of, trouble, with_pod},
};
use crate::{
    api::{
        Live,
        argo::{Health, HealthStatus, ResourceId, ResourceStatus, SyncState, is_custom_group},
        core::{JOB, Pod},
    },
    model::{Finding, Link, Read, Ref, Severity, State, Unread},
    systems::{
        argo::{app::hooks::Step, health::assess},
        shared::pods::Trouble,
    },
    text,
    world::World,
};

/// A rollout this young is not looked into.
const SETTLING: TimeDelta = TimeDelta::seconds(30);
const LONG_PROGRESSING: TimeDelta = TimeDelta::minutes(15);
const MOST_TOLD: usize = 5;
/// Kinds that are read one object at a time are looked at only so far.
const MOST_READ: usize = 30;

/// The kinds whose health can be worked out from the cluster alone, those with pods first.
const WORKLOADS: [&str; 8] =
    ["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job", "Pod", "Workflow", "Rollout"];
const OTHERS: [&str; 5] = ["PersistentVolumeClaim", "Ingress", "HorizontalPodAutoscaler", "Service", "APIService"];

/// What is known of one resource.
struct Examined {
    id: ResourceId,
    health: HealthStatus,
    pod: Option<(Live<Pod>, Trouble)>,
    /// Why it has too few pods.
    refused: Option<String>,
    unread: Option<Unread>,
}

/// For an app with no operation under way. Resources that `known` already blames are left out.
pub fn findings(case: &Case, facts: &AppFacts, known: &[Finding]) -> Vec<Finding> {
    let has_failed = known.iter().any(|finding| finding.state == State::Failed);
    if let Some(settling) = settling(facts, case.app.key(), &case.world) {
        return vec![settling];
    }
    match &facts.health {
        Health::Healthy | Health::Absent => Vec::new(),
        // A failed sync or comparison leaves resources missing and their health unknown.
        Health::Missing | Health::Unknown if has_failed => Vec::new(),
        Health::Missing => vec![missing(case)],
        health => {
            let is_slow =
                *health == Health::Progressing && case.world.has_lasted(facts.last_change(), LONG_PROGRESSING);
            let (ailing, unread) = ailing(case);
            let mut findings: Vec<_> =
                ailing.iter().map(|each| each.finding(case, each.state(case, health, is_slow), "")).collect();
            // A resource that is merely on its way does not explain a Degraded app.
            let unexplained = unexplained(case, health, is_slow, unread);
            if findings.iter().all(|finding| finding.state > unexplained.state) {
                findings.push(unexplained);
            }
            findings.retain(|finding| known.iter().all(|told| !told.summary.ends_with(&finding.summary)));
            findings.sort_by_key(|finding| finding.state);
            findings.truncate(MOST_TOLD);
            findings
        }
    }
}

/// For an app that has only just begun to progress.
pub fn settling(facts: &AppFacts, app: &Ref, world: &World) -> Option<Finding> {
    (facts.health == Health::Progressing && !world.is_past_grace(facts.last_change(), SETTLING)).then(|| {
        Finding::new("progressing", State::Progressing, "rolling out")
            .next("Wait.")
            .link(Link::tab(app.clone(), "Resources"))
    })
}

/// A resource that its wave waits for; `None` if it is well, or if nothing says that it is the one.
pub fn awaited(case: &Case, step: &Step, is_named: bool) -> Option<Finding> {
    if !is_named && !WORKLOADS.contains(&step.id.kind.as_str()) {
        return None;
    }
    let examined = examine(case, &step.id, None);
    if !is_named && !examined.is_ailing() {
        return None;
    }
    let state = examined.state(case, &Health::Progressing, false);
    let wave = step.wave.map_or("the sync".to_owned(), |wave| format!("wave {wave}"));
    let mut finding = Finding { code: "wave-waits", ..examined.finding(case, state, &format!("{wave} waits: ")) };
    if !examined.is_ailing() {
        finding.summary = format!("{wave} waits for {} to be healthy", step.id);
    }
    Some(match state {
        State::Progressing => finding,
        _ => finding.next("Mend the resource. If the fix is in Git, terminate and sync.").link(case.sync_again()),
    })
}

/// A resource that turned Degraded while its wave waited for it.
pub fn failed_wave(case: &Case, step: &Step) -> Finding {
    let reported = HealthStatus { status: Health::Degraded, message: step.message.clone(), ..HealthStatus::default() };
    let finding = examine(case, &step.id, Some(&reported)).finding(case, State::Failed, "the sync failed: ");
    Finding { code: "wave-degraded", ..finding }.next("Mend the resource, then sync: later waves were not applied.")
}

/// The unhealthy resources, and why any could not be read.
fn ailing(case: &Case) -> (Vec<Examined>, Option<Unread>) {
    let resources = || case.app.status.resources.iter().filter(|each| !each.hook && each.status != SyncState::Absent);
    if resources().any(|each| each.health.is_some()) {
        let is_unwell = |health: &HealthStatus| !matches!(health.status, Health::Healthy | Health::Missing);
        let unwell = resources().filter(|each| each.health.as_ref().is_some_and(is_unwell));
        return (unwell.take(MOST_READ).map(|each| examine(case, &each.id, each.health.as_ref())).collect(), None);
    }
    let mut unread = None;
    for (kinds, most) in [(&WORKLOADS[..], usize::MAX), (&OTHERS[..], MOST_READ)] {
        let candidates = resources().filter(|each| kinds.contains(&each.id.kind.as_str())).take(most);
        let examined: Vec<_> = candidates.map(|each| examine(case, &each.id, None)).collect();
        unread = unread.or_else(|| examined.iter().find_map(|each| each.unread.clone()));
        let ailing: Vec<_> = examined.into_iter().filter(Examined::is_ailing).collect();
        if !ailing.is_empty() || unread.is_some() {
            return (ailing, unread);
        }
    }
    (Vec::new(), unread)
}

/// Argo CD's own verdict, where there is one, stands.
fn examine(case: &Case, id: &ResourceId, reported: Option<&HealthStatus>) -> Examined {
    let mut examined = Examined {
        id: id.clone(),
        health: reported.cloned().unwrap_or_default(),
        pod: None,
        refused: None,
        unread: None,
    };
    examined.unread = examined.look(case, reported.is_none()).err();
    examined
}

impl Examined {
    fn look(&mut self, case: &Case, judge: bool) -> Read<()> {
        let Some(object) = case.find(&self.id)? else { return Ok(()) };
        if judge {
            self.health = assess(&object).unwrap_or_default();
        }
        if self.health.status == Health::Healthy {
            return Ok(());
        }
        let pods = case.pods_of(&object)?;
        let staying = pods.iter().rev().filter(|pod| pod.meta().deletion_timestamp.is_none());
        let troubled = staying.filter_map(|pod| Some((pod.clone(), trouble(case, pod)?)));

        self.pod = troubled.min_by_key(|(_, trouble)| trouble.ailment.says_little());
        if self.pod.is_none() && WORKLOADS.contains(&self.id.kind.as_str()) && (pods.is_empty() || object.key.ty != JOB)
        {
            self.refused = cannot_create_pods(case, &object);
        }
        Ok(())
    }

    fn is_ailing(&self) -> bool {
        self.pod.is_some() || !matches!(self.health.status, Health::Healthy | Health::Absent)
    }

    /// Never worse than Argo CD's verdict on the whole app allows.
    fn state(&self, case: &Case, app: &Health, is_slow: bool) -> State {
        match (&self.health.status, &self.pod) {
            (Health::Degraded | Health::Absent, _) if *app == Health::Degraded => State::Failed,
            (Health::Degraded | Health::Suspended, _) => State::Attention,
            (Health::Unknown, _) => State::Unknown,
            _ if is_slow || self.refused.is_some() => State::Attention,
            (_, Some((pod, trouble))) => state_of(case, pod, trouble),
            (_, None) => State::Progressing,
        }
    }

    fn finding(&self, case: &Case, state: State, lead: &str) -> Finding {
        let (id, health) = (&self.id, &self.health);
        let summary = match (&self.pod, &self.refused, message::cause(&health.message)) {
            (Some((_, trouble)), _, _) => format!("{id} {}", trouble.ailment),
            (None, Some(refused), _) => format!("{id} cannot create pods: {}", message::cause(refused)),
            (None, None, said) if said.is_empty() => format!("{id} is {}", health.status),
            (None, None, said) => format!("{id} is {}: {said}", health.status),
        };
        let (code, next) = match (&health.status, state) {
            (Health::Suspended, _) => ("suspended", "Resume it when it should go on."),
            (_, State::Progressing) => ("progressing", "Wait."),
            (_, State::Failed) => ("degraded", "Mend the resource, or roll back."),
            _ => ("stuck-progressing", "Mend the resource, or roll back."),
        };
        let mut finding = Finding::new(code, state, format!("{lead}{summary}"))
            .evidence(message::quoted(
                &format!("{id} is {}", health.status),
                if self.pod.is_some() { &health.message } else { "" },
            ))
            .evidence(
                self.unread.as_ref().map(|unread| format!("Could not look at its pods: {unread}")).unwrap_or_default(),
            )
            .next(next)
            .link(case.refer(id).map_or_else(|_| case.tab("Resources"), Link::open));
        if code == "suspended" {
            finding.severity = Severity::Info;
        }
        self.pod.iter().fold(finding, |finding, (pod, trouble)| with_pod(finding, case, pod, trouble))
    }
}

fn missing(case: &Case) -> Finding {
    let is_missing = |listed: &&ResourceStatus| match &listed.health {
        Some(health) => health.status == Health::Missing,
        None => listed.status == SyncState::OutOfSync && !listed.requires_pruning,
    };
    let mut missing: Vec<_> = case.app.status.resources.iter().filter(is_missing).map(|listed| &listed.id).collect();
    let was_synced = !case.app.status.history.is_empty();
    // Where the app holds no health, what is out of sync may merely differ.
    if was_synced && missing.len() > 1 && missing.len() <= MOST_READ {
        missing.retain(|id| id.kind == "Secret" || !matches!(case.find(id), Ok(Some(_))));
    }
    let names =
        Some(text::some_of(&missing, 2)).filter(|names| !names.is_empty()).unwrap_or_else(|| "a resource".to_owned());
    let summary = format!(
        "{}{names} {} missing",
        if was_synced { "" } else { "never synced: " },
        if missing.len() > 1 { "are" } else { "is" }
    );
    // Whether auto-sync will bring it back is for the finding about drift to say.
    let state = if case.app.spec.sync_policy.auto_sync().is_some() { State::Progressing } else { State::Attention };
    let severity = if was_synced { Severity::Warning } else { Severity::Info };
    Finding::new("missing", state, summary)
        .severity(severity)
        .next("Sync to create what is missing.")
        .link(case.sync_again())
}

fn unexplained(case: &Case, health: &Health, is_slow: bool, unread: Option<Unread>) -> Finding {
    let (code, state) = match health {
        Health::Degraded => ("degraded", State::Failed),
        Health::Suspended => ("suspended", State::Attention),
        Health::Progressing if is_slow => ("stuck-progressing", State::Attention),
        Health::Progressing => ("progressing", State::Progressing),
        _ => ("health-unknown", State::Unknown),
    };
    let is_scripted = |id: &&ResourceId| is_custom_group(&id.group) || id.kind == "CronJob";
    let scripted = text::some_of(
        case.app.status.resources.iter().filter(|each| !each.hook).map(|each| &each.id).filter(is_scripted),
        5,
    );
    let (summary, evidence) = match unread {
        Some(Unread::Loading) => (health.to_string(), String::new()),
        Some(unread) => (format!("{health}, and its resources cannot be read"), unread.to_string()),
        None if scripted.is_empty() => (format!("{health}, though no resource shows why"), String::new()),
        None => (
            format!("{health}, probably because of {scripted}"),
            "Argo CD judges these with Lua scripts, which syncdeck does not run.".to_owned(),
        ),
    };
    let finding = Finding::new(code, state, summary)
        .evidence(evidence)
        .next("Look through its resources.")
        .link(case.tab("Resources"));
    if code == "suspended" { finding.severity(Severity::Info) } else { finding }
}

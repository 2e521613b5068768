//! Sync windows: whether an app may sync now, and if not, when.

mod cron;
mod glob;

use std::fmt;

use chrono::TimeDelta;
use itertools::Itertools;

use self::cron::Schedule;
use crate::{
    api::{
        Live,
        argo::{
            Application, Destination,
            project::{AppProject, GlobalProject, SyncWindow, WindowKind},
        },
    },
    model::{Read, Time, Unread},
    text,
    world::{World, argo::Installation},
};

/// How many starts and ends of windows are tried in search of an opening.
const MOST_CHANGES: usize = 1000;

/// Why syncs are blocked. It displays as a clause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Closed {
    /// `None` if no opening is in sight.
    pub opens: Option<Time>,
    cause: String,
    now: Time,
}

impl fmt::Display for Closed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.opens {
            Some(opens) => {
                let (wait, time) = (text::age(opens - self.now), opens.format("%a %Y-%m-%d %H:%M UTC"));
                write!(f, "{}; it opens in {wait}, on {time}", self.cause)
            }
            None => write!(f, "{}; no opening is in sight", self.cause),
        }
    }
}

/// What keeps the app from syncing now, if anything. Fails with [`Unread::Missing`] if it has no project.
pub fn blocking(app: &Live<Application>, manual: bool, world: &World) -> Read<Option<Closed>> {
    let now = world.now();
    let projects = projects_of(app, world)?;
    let windows: Result<Vec<_>, _> = projects
        .iter()
        .flat_map(|project| project.spec.sync_windows.iter().map(move |rule| (rule, project.name())))
        .filter(|(rule, _)| applies(rule, app.name(), &app.spec.destination))
        .map(|(rule, project)| Window::read(rule, project))
        .collect();
    let windows = match windows {
        Ok(windows) => windows,
        Err(cause) => return Ok(Some(Closed { opens: None, cause, now })),
    };
    if let Some(change) = next_change(&windows, now) {
        world.recheck_at(change);
    }
    Ok(closed(&windows, manual, now))
}

/// The app's project, then the global projects that select it.
fn projects_of(app: &Live<Application>, world: &World) -> Read<Vec<Live<AppProject>>> {
    let argo = Installation::of_app(app, world)?;
    let (name, globals) = (app.spec.project(), argo.setting("globalProjects"));
    let own = world.get::<AppProject>(&argo.namespace, name)?;
    let own = own.ok_or_else(|| Unread::Missing(format!("project {name} does not exist in {}", argo.namespace)))?;
    let mut projects = vec![own.clone()];
    for global in global_projects(&globals?.unwrap_or_default())? {
        if global.project_name != name && global.label_selector.unwrap_or_default().matches(&own.meta().labels) {
            // Argo CD stops at the first one that is missing.
            let Some(project) = world.get(&argo.namespace, &global.project_name)? else { break };
            projects.push(project);
        }
    }
    Ok(projects)
}

fn global_projects(setting: &str) -> Read<Vec<GlobalProject>> {
    let malformed =
        |error: &dyn fmt::Display| Unread::Failed(format!("globalProjects in argocd-cm is malformed: {error}"));
    let value = text::yaml::read(setting).map_err(|error| malformed(&error))?;
    Ok(serde_json::from_value::<Option<_>>(value).map_err(|error| malformed(&error))?.unwrap_or_default())
}

fn applies(rule: &SyncWindow, app: &str, destination: &Destination) -> bool {
    let cluster = [destination.name.as_str(), &destination.server].into_iter().filter(|each| !each.is_empty());
    let lists = [
        (&rule.applications, vec![app]),
        (&rule.clusters, cluster.collect()),
        (&rule.namespaces, vec![destination.namespace.as_str()]),
    ];
    let hits: Vec<bool> = lists
        .iter()
        .filter(|(patterns, _)| !patterns.is_empty())
        .map(|(patterns, names)| patterns.iter().any(|pattern| names.iter().any(|name| glob::matches(pattern, name))))
        .collect();
    hits.contains(&true) && !(rule.and_operator && hits.contains(&false))
}

fn closed(windows: &[Window], manual: bool, now: Time) -> Option<Closed> {
    let blockers = blockers(windows, manual, now);
    let state = if blockers.first()?.rule.kind == WindowKind::Deny { "is active" } else { "is closed" };
    let cause = blockers.iter().map(|window| format!("{window} {state}")).join(", and ");
    let changes = std::iter::successors(next_change(windows, now), |&time| next_change(windows, time));
    let opens = changes.take(MOST_CHANGES).find(|&time| self::blockers(windows, manual, time).is_empty());
    Some(Closed { opens, cause, now })
}

/// Active deny windows decide if there are any, then active allow windows, then inactive ones.
fn blockers<'a>(windows: &'a [Window], manual: bool, time: Time) -> Vec<&'a Window<'a>> {
    let of = |kind: WindowKind| windows.iter().filter(move |window| window.rule.kind == kind);
    let mut deciding: Vec<_> = of(WindowKind::Deny).filter(|window| window.is_active(time)).collect();
    if deciding.is_empty() && !of(WindowKind::Allow).any(|window| window.is_active(time)) {
        deciding.extend(of(WindowKind::Allow));
    }
    if manual && deciding.iter().all(|window| window.rule.manual_sync) {
        deciding.clear();
    }
    deciding
}

fn next_change(windows: &[Window], time: Time) -> Option<Time> {
    windows.iter().filter_map(|window| window.next_change(time)).min()
}

struct Window<'a> {
    rule: &'a SyncWindow,
    project: &'a str,
    schedule: Schedule,
    duration: TimeDelta,
    zone: text::Zone,
}

impl<'a> Window<'a> {
    fn read(rule: &'a SyncWindow, project: &'a str) -> Result<Self, String> {
        let invalid =
            |why: String| format!("{} window {:?} of project {project} is invalid: {why}", rule.kind, rule.schedule);
        let schedule = rule.schedule.parse().map_err(invalid)?;
        let duration = text::go::parse_duration(&rule.duration);
        let duration = duration.ok_or_else(|| invalid(format!("{:?} is not a duration", rule.duration)))?;
        Ok(Self { rule, project, schedule, duration, zone: text::Zone::named(&rule.time_zone).unwrap_or_default() })
    }

    /// The first start later than `after`. Like Argo CD, it holds the zone's offset at `now` fixed.
    fn start_after(&self, after: Time, now: Time) -> Option<Time> {
        let offset = TimeDelta::seconds(self.zone.local(now).offset().local_minus_utc().into());
        Some(self.schedule.next_after(after + offset)? - offset)
    }

    /// Argo CD takes a window that never starts to be always active.
    fn is_active(&self, now: Time) -> bool {
        self.start_after(now - self.duration, now).is_none_or(|start| start < now)
    }

    /// A later time before which the window stays as it is.
    fn next_change(&self, now: Time) -> Option<Time> {
        let earliest = self.start_after(now - self.duration, now)?;
        if earliest >= now {
            return Some(earliest + TimeDelta::seconds(1));
        }
        // Where firings overlap, a recent one skips the ends that change nothing.
        let recent = self.start_after(now - self.duration / 8, now).filter(|&start| start < now);
        Some(recent.unwrap_or(earliest) + self.duration)
    }
}

impl fmt::Display for Window<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let SyncWindow { kind, schedule, duration, description, .. } = self.rule;
        let about = [self.zone.name(), description].into_iter().filter(|part| !part.is_empty()).join(", ");
        write!(f, "{kind} window {schedule:?} for {duration} ({about}) of project {}", self.project)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// `None` if open on that Monday morning; otherwise when it opens.
    fn opens(rules: Value, manual: bool) -> Option<String> {
        let rules: Vec<SyncWindow> = serde_json::from_value(rules).unwrap();
        let windows: Vec<_> = rules.iter().map(|rule| Window::read(rule, "shop").unwrap()).collect();
        let closed = closed(&windows, manual, "2027-01-04T10:05:00Z".parse().unwrap())?;
        Some(closed.opens.map_or("never".into(), |time| time.format("%a %H:%M").to_string()))
    }

    fn window(kind: &str, schedule: &str, duration: &str, manual: bool) -> Value {
        json!({"kind": kind, "schedule": schedule, "duration": duration, "manualSync": manual})
    }

    #[test]
    fn a_closed_window_says_when_it_opens() {
        let (morning, night) =
            (window("deny", "0 9 * * *", "1h30m", false), window("allow", "0 22 * * 3", "2h", false));
        assert_eq!(opens(json!([morning]), true).unwrap(), "Mon 10:30");
        assert_eq!(opens(json!([morning, night]), true).unwrap(), "Wed 22:00");
        assert_eq!(opens(json!([window("deny", "* 8-16 * * *", "1h", false)]), true).unwrap(), "Mon 17:59");
        assert_eq!(opens(json!([window("deny", "* * * * *", "1h", false)]), true).unwrap(), "never");
        assert_eq!(opens(json!([window("deny", "0 0 30 2 *", "1m", false)]), true).unwrap(), "never");
    }

    #[test]
    fn a_time_zone_shifts_the_window_and_an_unknown_one_is_utc() {
        let zoned =
            |zone: &str| json!([{"kind": "deny", "schedule": "0 11 * * *", "duration": "1h", "timeZone": zone}]);
        assert_eq!(opens(zoned("Europe/Berlin"), true).unwrap(), "Mon 11:00");
        assert_eq!(opens(zoned("Nowhere/Else"), true), None);
    }

    #[test]
    fn manual_sync_must_be_granted_by_every_deciding_window() {
        let deny = |manual| window("deny", "0 10 * * *", "1h", manual);
        let idle_allow = |manual| window("allow", "0 22 * * *", "1h", manual);
        assert_eq!(opens(json!([deny(true)]), true), None);
        assert!(opens(json!([deny(true)]), false).is_some());
        assert!(opens(json!([deny(true), deny(false)]), true).is_some());
        assert_eq!(opens(json!([deny(true), idle_allow(false)]), true), None);
        assert_eq!(opens(json!([idle_allow(true)]), true), None);
        assert!(opens(json!([idle_allow(true), idle_allow(false)]), true).is_some());
        assert_eq!(opens(json!([idle_allow(false), window("allow", "0 10 * * *", "1h", false)]), false), None);
    }

    #[test]
    fn any_list_matches_unless_the_window_asks_for_all() {
        let destination =
            Destination { server: "https://eu.example.com".into(), namespace: "shop".into(), ..Destination::default() };
        let hits = |rule: Value| applies(&serde_json::from_value(rule).unwrap(), "cart", &destination);
        assert!(hits(json!({"applications": ["other"], "clusters": ["https://eu.*"]})));
        assert!(!hits(json!({"applications": ["other"], "clusters": ["https://eu.*"], "andOperator": true})));
        assert!(hits(json!({"applications": ["c*"], "namespaces": ["shop"], "andOperator": true})));
        assert!(!hits(json!({"clusters": ["eu"]})));
        assert!(!hits(json!({"andOperator": true})));
    }
}

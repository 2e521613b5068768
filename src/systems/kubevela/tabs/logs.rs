//! Where a step's log is. Most steps have none of their own.

use crate::{
    api::{
        Live, Selector, Typed,
        core::{ConfigMap, Pod},
        kubevela::{LogConfig, LoggingPods, StepLog, is_local},
    },
    model::{LogOrigin, LogSource, LogStream, Read, Unread},
    systems::{
        kubevela::{App, controller, health::Running, progress::Stage},
        shared::pods,
    },
    world::{Query, World},
};

/// What the step declared as its log, or else the log of the component that it applies.
pub fn step_log(app: &App, stage: &Stage, world: &World) -> Option<LogSource> {
    let step = stage.record?;
    let streams = match declared(app, stage.name(), world) {
        Ok(Some(log)) => streams(&log, &step.id, world)?,
        Ok(None) => Vec::new(),
        Err(Unread::Loading) => return None,
        Err(unread) => vec![absent("step", format!("Could not read where the step keeps its log: {unread}"))],
    };
    let of_component = || {
        let service = app.status.services.iter().find(|service| stage.component() == Some(&service.name))?;
        Running::of(app, service, world).ok()??.log()
    };
    let has_live = streams.iter().any(|stream| matches!(stream.origin, LogOrigin::Live { .. }));
    let own = (!streams.is_empty()).then(|| LogSource { title: stage.name().to_owned(), streams, first: 0 });
    if has_live { own } else { of_component().or(own) }
}

/// Reads only `logConfig`: the ConfigMap's other keys hold the workflow's variables, which can be secret.
fn declared(app: &App, step: &str, world: &World) -> Read<Option<StepLog>> {
    let name = app.status.workflow.as_ref().map(|run| &run.context_backend.name).filter(|name| !name.is_empty());
    let context = name.map(|name| world.get::<ConfigMap>(&app.meta().namespace, name)).transpose()?.flatten();
    let Some(config) = context.as_ref().and_then(|context| context.data.get("logConfig")) else { return Ok(None) };
    Ok(serde_json::from_str::<LogConfig>(config).map_err(Unread::failed)?.remove(step))
}

/// `None` while the pods are loading: a log that is opened keeps the streams that it had then.
fn streams(log: &StepLog, id: &str, world: &World) -> Option<Vec<LogStream>> {
    let mut found: Vec<_> = log.source.resources.iter().map(|asked| of_pods(find(asked, world), "")).collect();
    if log.data {
        found.push(of_pods(controller::pods(world), &format!(", lines with stepSessionID=\"{id}\"")));
    }
    if !log.source.url.is_empty() {
        found.push(Some(vec![absent("url", format!("The log is outside the cluster, at {}", log.source.url))]));
    }
    Some(found.into_iter().collect::<Option<Vec<_>>>()?.concat())
}

fn find(asked: &LoggingPods, world: &World) -> Read<Vec<Live<Pod>>> {
    if !is_local(&asked.cluster) {
        return Err(Unread::Failed(format!("they are in cluster {}", asked.cluster)));
    }
    if !asked.label_selector.is_empty() {
        return world
            .select(Query::new(Pod::TYPE, &asked.namespace).labels(Selector::equal(asked.label_selector.clone())));
    }
    let namespace = if asked.namespace.is_empty() { "default" } else { &asked.namespace };
    Ok(Vec::from_iter(world.get(namespace, &asked.name)?))
}

fn of_pods(found: Read<Vec<Live<Pod>>>, hint: &str) -> Option<Vec<LogStream>> {
    let of_pod = |pod: &Live<Pod>| {
        let labelled =
            |stream: LogStream| LogStream { label: format!("{}/{}{hint}", pod.name(), stream.label), ..stream };
        pods::logs(pod).streams.into_iter().map(labelled).collect::<Vec<_>>()
    };
    Some(match found {
        Ok(found) if found.is_empty() => vec![absent("pods", "The pods that held the log do not exist.".to_owned())],
        Ok(found) => found.iter().flat_map(of_pod).collect(),
        Err(Unread::Loading) => return None,
        Err(unread) => vec![absent("pods", format!("Could not read the pods that hold the log: {unread}"))],
    })
}

fn absent(label: &str, why: String) -> LogStream {
    LogStream { label: label.to_owned(), origin: LogOrigin::Gone(why) }
}

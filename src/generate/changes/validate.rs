//! The checks that an Application must pass: the controller's, and then the API server's.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::Deserialize;
use serde_json::Value;

use super::Workloads;
use crate::{
    api::{
        Object, Typed,
        argo::{Destination, cascades, generators::names, project::AppProject},
    },
    generate::{App, Evaluation, clusters::Destinations, controller::confirm_namespace},
    model::{Read, Str, Unread},
    world::{Query, argo::Installation},
};

const MOST_ANNOTATION_BYTES: usize = 256 << 10;

pub(super) struct Validator<'a> {
    evaluation: &'a Evaluation,
    /// The first and the last row that give each name.
    rows_by_name: HashMap<&'a str, (usize, usize)>,
    projects: Read<HashSet<Str>>,
    destinations: Destinations,
    assumptions: BTreeSet<String>,
}

impl<'a> Validator<'a> {
    pub fn new(evaluation: &'a Evaluation, installation: &Installation) -> Read<Self> {
        let projects = projects(installation);
        let destinations = Destinations::read(installation)?;
        if projects.as_ref().err() == Some(&Unread::Loading) {
            return Err(Unread::Loading);
        }
        let mut rows_by_name = HashMap::new();
        for (row, app) in evaluation.rows.iter().enumerate().filter_map(|(at, row)| Some((at, row.app.as_ref()?))) {
            rows_by_name.entry(app.name.as_str()).or_insert((row, row)).1 = row;
        }
        Ok(Self { evaluation, rows_by_name, projects, destinations, assumptions: BTreeSet::new() })
    }

    /// Why the controller passes the Application over. It is then not deleted either.
    pub fn fault(&mut self, app: &App, row: usize) -> Option<String> {
        let (first, last) = self.rows_by_name.get(app.name.as_str()).copied().unwrap_or((row, row));
        // Before 3.2 the first copy was written.
        if row != first || (row != last && self.evaluation.controller.since(3, 2)) {
            return Some(format!("row {} has the same name", if row == first { last } else { first } + 1));
        }
        match &self.projects {
            Ok(projects) if !projects.contains(&app.project) => {
                return Some(format!("its project {:?} does not exist", app.project));
            }
            Ok(_) => {}
            Err(unread) => drop(self.assumptions.insert(format!("Assuming that each project exists, since {unread}."))),
        }
        self.destination_fault(&app.destination)
    }

    fn destination_fault(&mut self, destination: &Destination) -> Option<String> {
        self.destinations.fault(destination).unwrap_or_else(|unread| {
            self.assumptions.insert(format!("Assuming that each destination is a registered cluster, since {unread}."));
            None
        })
    }

    pub fn workloads(&mut self, app: &Object) -> Read<Workloads> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Spec {
            destination: Destination,
        }
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct WithSpec {
            spec: Spec,
        }

        if !cascades(&app.meta) {
            return Ok(Workloads::Stay);
        }
        let fault = self.destination_fault(&app.decode::<WithSpec>()?.spec.destination);
        Ok(if fault.is_some() { Workloads::Abandoned } else { Workloads::Deleted })
    }

    pub fn assumptions(self) -> Vec<String> {
        self.assumptions.into_iter().collect()
    }
}

/// The names of those that exist.
pub(super) fn projects(installation: &Installation) -> Read<HashSet<Str>> {
    let projects = installation.world.objects(Query::new(AppProject::TYPE, &installation.namespace))?;
    if projects.is_empty() {
        confirm_namespace(installation)?;
    }
    Ok(projects.iter().map(|project| project.meta.name.clone()).collect())
}

/// Why the API server would refuse an object with this metadata.
pub fn refusal(metadata: &Value) -> Option<String> {
    fn text(value: &Value) -> &str {
        value.as_str().unwrap_or_default()
    }

    let entries = |key: &str| metadata[key].as_object().into_iter().flatten();
    let check = || {
        names::object_name(text(&metadata["name"])).map_err(|rule| format!("the name is not valid: {rule}"))?;
        for (key, value) in entries("labels") {
            names::key(key).map_err(|rule| format!("the label key {key:?} is not valid: {rule}"))?;
            names::label_value(text(value)).map_err(|rule| format!("label {key} cannot be {value}: {rule}"))?;
        }
        for (key, _) in entries("annotations") {
            names::key(&key.to_lowercase())
                .map_err(|rule| format!("the annotation key {key:?} is not valid: {rule}"))?;
        }
        for finalizer in metadata["finalizers"].as_array().into_iter().flatten() {
            names::key(text(finalizer)).map_err(|rule| format!("the finalizer {finalizer} is not valid: {rule}"))?;
        }
        match entries("annotations").map(|(key, value)| key.len() + text(value).len()).sum::<usize>() {
            ..=MOST_ANNOTATION_BYTES => Ok(()),
            _ => Err(format!("its annotations come to more than {} KiB", MOST_ANNOTATION_BYTES >> 10)),
        }
    };
    check().err()
}

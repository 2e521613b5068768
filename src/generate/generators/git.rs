//! The git generator: a row for each matching directory, or for each map in a matching file.

use std::{collections::BTreeMap, time::Duration};

use itertools::Itertools;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

use super::{Inputs, LeftOut, Output, list, texts};
use crate::{
    api::{
        Typed,
        argo::{
            generators::{GitGenerator, PathPattern},
            project::AppProject,
        },
    },
    generate::{
        Cause, Problem,
        controller::confirm_namespace,
        git::{self, Dialect, Glob, Location, Tree},
        pace,
    },
    template::{self, Param, Params, normalize},
    text,
};

pub(super) fn generate(spec: &GitGenerator, requeue: Option<Duration>, inputs: &Inputs) -> Result<Output, Problem> {
    let world = &inputs.installation.world;
    let mut output = Output::default();
    if spec.directories.is_empty() && spec.files.is_empty() {
        return Err(Cause::fails("it needs directories or files").into());
    }
    let tree = Location::of(&spec.repo_url, world).and_then(|location| {
        if location.is_remote() {
            inputs.wait_for_typing([spec.repo_url.as_str(), &spec.revision])?;
        }
        // With no timer the controller waits for a webhook, which does not reach us.
        let lifetime = pace::lifetime(requeue.or(Some(inputs.controller.requeue_after)));
        git::tree(location, &spec.revision, lifetime, world)
    });
    check_project(inputs, &mut output)?;
    let tree = tree?;
    let source = if tree.location.is_remote() { String::new() } else { format!(" from {}", tree.location) };
    output.notes.push(format!("Read at {}{source}.", text::short_revision(&tree.commit)));
    if spec.directories.is_empty() {
        files(spec, &tree, inputs, &mut output)?;
    } else {
        directories(spec, &tree, inputs, &mut output)?;
    }
    Ok(output)
}

/// The controller reads the template's project, unless it is templated, for credentials and signing keys.
fn check_project(inputs: &Inputs, output: &mut Output) -> Result<(), Cause> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Project {
        spec: Signing,
    }
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Signing {
        signature_keys: Vec<IgnoredAny>,
        source_integrity: Option<IgnoredAny>,
    }

    let name = inputs.set.template["spec"]["project"].as_str().unwrap_or_default();
    if name.contains("{{") || !inputs.controller.since(2, 12) {
        return Ok(());
    }
    let world = &inputs.installation.world;
    let read = || {
        let key = world.refer(AppProject::TYPE, &inputs.installation.namespace, name);
        match if name.is_empty() { None } else { world.object(&key)? } {
            Some(project) => project.parse_as::<Project>().map(Some),
            None => confirm_namespace(inputs.installation).map(|()| None),
        }
    };
    match read().map_err(Cause::from) {
        Ok(None) => return Err(Cause::Fails(format!("the template's project {name:?} does not exist"))),
        Ok(Some(Project { spec })) if !spec.signature_keys.is_empty() || spec.source_integrity.is_some() => {
            output.warnings.push(format!("Project {name} can demand signed commits; signatures are not checked here."));
        }
        Err(cause) if cause.is_loading() => return Err(cause),
        // Validation says so if projects cannot be read.
        _ => {}
    }
    Ok(())
}

fn directories(spec: &GitGenerator, tree: &Tree, inputs: &Inputs, output: &mut Output) -> Result<(), Problem> {
    if !spec.files.is_empty() {
        output.warnings.push("Its files are ignored, since it has directories.".into());
    }
    let mut found = BTreeMap::new();
    for (at, pattern) in includes_first(&spec.directories) {
        let Ok(glob) = Glob::new(&pattern.path, Dialect::Directories) else {
            output.warnings.push(format!("The pattern {} is malformed, so it is skipped.", pattern.path));
            continue;
        };
        for path in tree.directories(&glob).map_err(|cause| cause.at(format!("directories[{at}]")))? {
            let segments = path.split('/').collect_vec();
            if pattern.exclude {
                output.left_out.extend(found.remove(&segments).map(|_| excluded("directory", path, pattern)));
            } else if inputs.controller.hidden_directories || !segments.iter().any(|segment| segment.starts_with('.')) {
                found.insert(segments, path);
            } else if path != ".git" {
                output.leave_out(format!("directory {path}"), "is hidden");
            }
        }
    }
    for path in found.into_values() {
        output.rows.push(row(Params::new(), path, None, spec, inputs)?.into());
    }
    Ok(())
}

fn files(spec: &GitGenerator, tree: &Tree, inputs: &Inputs, output: &mut Output) -> Result<(), Problem> {
    let dialect = if inputs.controller.new_file_globbing { Dialect::DoubleStar } else { Dialect::Pathspec };
    let mut found = BTreeMap::new();
    for (at, pattern) in includes_first(&spec.files) {
        let matches = Glob::new(&pattern.path, dialect).and_then(|glob| tree.files(&glob));
        for (path, blob) in matches.map_err(|cause| cause.at(format!("files[{at}]")))? {
            if pattern.exclude && inputs.controller.since(3, 1) {
                output.left_out.extend(found.remove(&path).map(|_| excluded("file", &path, pattern)));
            } else {
                found.insert(path, blob);
            }
        }
    }
    let documents = git::documents(tree, found.values().copied(), &inputs.installation.world)?;
    for (path, document) in found.keys().zip(documents.iter()) {
        let (directory, name) = path.rsplit_once('/').unwrap_or((".", path));
        let contents = contents(document, inputs).map_err(|cause| cause.at(format!("files ({path})")))?;
        if contents.is_empty() {
            output.leave_out(format!("file {path}"), "holds an empty list");
        }
        for content in contents {
            let content = if inputs.is_go() { content } else { template::flatten(&content) };
            output.rows.push(row(content, directory, Some(name), spec, inputs)?.into());
        }
    }
    Ok(())
}

fn contents(document: &Result<Value, Cause>, inputs: &Inputs) -> Result<Vec<Params>, Cause> {
    match document.as_ref().map_err(Clone::clone)? {
        Value::Array(items) if items.is_empty() && !inputs.controller.since(3, 2) => Ok(vec![Params::new()]),
        Value::Array(items) => items.iter().map(list::object).collect(),
        single => {
            Ok(vec![list::object(single).map_err(|_| Cause::fails("the file must hold a map or a list of maps"))?])
        }
    }
}

/// An exclusion wins wherever it stands.
fn includes_first(patterns: &[PathPattern]) -> impl Iterator<Item = (usize, &PathPattern)> {
    patterns.iter().enumerate().sorted_by_key(|(_, pattern)| pattern.exclude)
}

fn excluded(noun: &str, path: &str, pattern: &PathPattern) -> LeftOut {
    LeftOut { subject: format!("{noun} {path}"), reason: format!("is excluded by {}", pattern.path) }
}

/// Adds the path's parameters, and then the values.
fn row(
    mut row: Params,
    directory: &str,
    file: Option<&str>,
    spec: &GitGenerator,
    inputs: &Inputs,
) -> Result<Params, Problem> {
    let base = directory.rsplit('/').next().unwrap_or(directory);
    let mut path = texts([("basename", base), ("basenameNormalized", &normalize(base))]);
    path.extend(
        file.into_iter().flat_map(|file| texts([("filename", file), ("filenameNormalized", &normalize(file))])),
    );
    let prefix = spec.path_param_prefix.as_str();
    if inputs.is_go() {
        path.extend([("path".into(), directory.into()), ("segments".into(), Param::texts(directory.split('/')))]);
        let named = Params::from([("path".into(), path.into())]);
        row.extend(if prefix.is_empty() { named } else { Params::from([(prefix.into(), named.into())]) });
    } else {
        let name = if prefix.is_empty() { "path".to_owned() } else { format!("{prefix}.path") };
        row.extend(path.into_iter().map(|(key, value)| (format!("{name}.{key}").into(), value)));
        row.extend(
            directory.split('/').enumerate().map(|(at, segment)| (format!("{name}[{at}]").into(), segment.into())),
        );
        row.insert(name.into(), directory.into());
    }
    inputs.with_rendered_values(row, &spec.values)
}

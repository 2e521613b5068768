//! `syncdeck get`.

use std::sync::Arc;

use futures::future::join_all;
use itertools::Itertools;
use serde::{Serialize, ser::SerializeMap};

use super::{Exit, Failure, Outcome, Output, Session, Target};
use crate::{
    api::{Query, Selector},
    model::{Cell, Column, Entry, Fill, Page, Row, Shown, Text, Time, Tone, Unread},
    systems::{Kind, kinds},
    text,
};

/// Rows that share a cause are named up to this many.
const NAMED_IN_A_GROUP: usize = 3;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// app, appset, vela, operator, extension, catalog, bundle, bundledeployment or all; then, if wanted, a name
    #[arg(value_name = "KIND [NAME]", num_args = 1..=2, required = true)]
    words: Vec<String>,
    /// Only objects with these labels, such as team=shop,env!=dev
    #[arg(short = 'l', long)]
    selector: Option<Selector>,
    /// Only what has failed, needs a person or cannot be told, worst first
    #[arg(long)]
    problems: bool,
    /// Only what the server's own table holds, which is much faster
    #[arg(long, conflicts_with = "problems")]
    brief: bool,
}

pub async fn run(arguments: Arguments, session: &Session) -> Outcome {
    let target = Target { words: arguments.words.clone() };
    let is_all = target.split() == ("all", None);
    let wanted = match target.split() {
        _ if is_all => kinds().map(|kind| (kind, Query::new(kind.ty.clone(), ""))).collect(),
        (_, None) => vec![(target.kind()?, Query::new(target.kind()?.ty.clone(), ""))],
        (_, Some(_)) => vec![target.query()?],
    };
    let mut rows = read(&wanted, &arguments, session).await?;
    if let (_, Some(name)) = target.split()
        && rows.is_empty()
        && arguments.selector.is_none()
    {
        return Err(Failure::usage(format!("there is no {} named {name}", target.kind()?.name)));
    }
    let now = session.fleet.now();
    if arguments.problems {
        rows.retain(|row| row.state(now).is_problem());
        rows.sort_by_key(|row| row.state(now));
    }
    if session.output != Output::Text {
        return session.print_data(&rows.iter().map(|row| Printed { row, now }).collect_vec());
    }
    if rows.is_empty() {
        session.warn(if arguments.problems { "No problems." } else { "There are none." });
        return Ok(Exit::Done);
    }
    session.print_page(&if is_all && arguments.problems { by_cause(&rows, now) } else { by_kind(&rows, now, is_all) })
}

/// Where several lists are asked for, one that cannot be read is named and the others still print.
async fn read(
    wanted: &[(&'static Kind, Query)],
    arguments: &Arguments,
    session: &Session,
) -> Result<Vec<Arc<Row>>, Failure> {
    let (fleet, contexts) = (&session.fleet, session.fleet.watched());
    let reads = wanted.iter().cartesian_product(&contexts).map(|((kind, query), context)| async move {
        let query = query.clone().labels(arguments.selector.clone().unwrap_or_default());
        let rows = if arguments.brief {
            fleet.brief_rows(context, kind, &query).await
        } else {
            fleet.rows(context, kind, &query).await
        };
        rows.map_err(|unread| (format!("{} in {context}", kind.title), unread))
    });
    let (lists, mut unread): (Vec<_>, Vec<_>) = join_all(reads).await.into_iter().partition_result();
    let is_absent = |(_, unread): &(String, Unread)| matches!(unread, Unread::NotInstalled(_));
    if !lists.is_empty() || wanted.len() > 1 || fleet.is_snapshot() {
        unread.retain(|each| !is_absent(each));
    }
    if let Some((_, first)) = unread.first().filter(|_| lists.is_empty()) {
        return Err(first.clone().into());
    }
    unread.iter().for_each(|(what, unread)| session.warn(&format!("unknown: {what}: {unread}")));
    for (kind, _) in wanted {
        if let [only] = &fleet.namespaces(kind)[..]
            && session.output == Output::Text
            && lists.iter().all(Vec::is_empty)
        {
            session.warn(&format!("{} were looked for in the namespace {only} alone.", kind.title));
        }
    }
    Ok(lists.concat())
}

fn by_kind(rows: &[Arc<Row>], now: Time, with_headings: bool) -> Page {
    let mut page = Page::default();
    for kind in kinds() {
        let rows = rows.iter().filter(|row| row.key.ty == kind.ty).collect_vec();
        let Some(first) = rows.first() else { continue };
        let is_brief = first.fill == Fill::Brief;
        let is_shown =
            |column: &&Column| if is_brief { column.server_title.is_some() } else { column.shown == Shown::Always };
        let columns = kind.columns.iter().filter(is_shown).collect_vec();
        let contexts = !rows.iter().map(|row| &row.key.context).all_equal();
        let namespaces = !rows.iter().map(|row| &row.key.namespace).all_equal();
        let optional = |shown: bool, cell: Text| shown.then_some(cell);
        let entry = |row: &&Arc<Row>| {
            let name =
                if is_brief { row.key.name.as_str().into() } else { row.state(now).mark("") + row.key.name.as_str() };
            let place = [
                optional(contexts, row.key.context.as_str().into()),
                optional(namespaces, row.key.namespace.as_str().into()),
            ];
            let age = row.since().map_or(Cell::Empty, Cell::Time).text(now);
            let verdict = [optional(!is_brief, age), optional(!is_brief, row.why(now).into())];
            let cells = columns.iter().map(|column| row.cell(column.id).text(now));
            Entry::new(place.into_iter().flatten().chain([name]).chain(cells).chain(verdict.into_iter().flatten()))
        };
        let place = [
            contexts.then_some("CONTEXT"),
            namespaces.then_some("NAMESPACE"),
            Some(if is_brief { "NAME" } else { "  NAME" }),
        ];
        let verdict = if is_brief { &[][..] } else { &["AGE", "WHY"] };
        let header =
            place.into_iter().flatten().chain(columns.iter().map(|column| column.title)).chain(verdict.iter().copied());
        if with_headings {
            page.heading(kind.title);
        }
        page.table(&header.collect_vec(), rows.iter().map(entry));
    }
    page
}

/// Worst first, and within a state the cause that hits the most.
fn by_cause(rows: &[Arc<Row>], now: Time) -> Page {
    let groups = rows.iter().into_group_map_by(|row| (row.state(now), &row.key.ty, row.cause(now)));
    let ranked = groups
        .into_iter()
        .sorted_by_key(|((state, ty, cause), rows)| (*state, std::cmp::Reverse(rows.len()), *ty, *cause));
    let entry = |((state, ty, cause), rows): ((crate::model::State, _, &str), Vec<&Arc<Row>>)| {
        let noun = Kind::of(ty).map_or("object", |kind| kind.name);
        Entry::new(match &rows[..] {
            [row] => [state.mark(format!("{noun}/{}", row.key.name)), row.why(now).into()],
            rows => {
                let names = text::some_of(rows.iter().map(|row| &row.key.name), NAMED_IN_A_GROUP);
                [state.mark(text::plural(rows.len(), noun)), Text::from(cause) + Tone::Dim.on(format!(" ({names})"))]
            }
        })
    };
    let mut page = Page::default();
    page.table(&["  WHAT", "WHY"], ranked.map(entry));
    page
}

/// A row as `-o json` prints it.
struct Printed<'a> {
    row: &'a Row,
    now: Time,
}

impl Serialize for Printed<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { row, now } = *self;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("kind", &row.key.ty.kind)?;
        map.serialize_entry("group", &row.key.ty.group)?;
        map.serialize_entry("context", &row.key.context)?;
        map.serialize_entry("namespace", &row.key.namespace)?;
        map.serialize_entry("name", &row.key.name)?;
        let is_brief = row.fill == Fill::Brief;
        if !is_brief {
            map.serialize_entry("state", &row.state(now))?;
            map.serialize_entry("why", &row.why(now))?;
            map.serialize_entry("cause", row.cause(now))?;
        }
        let columns = Kind::of(&row.key.ty).into_iter().flat_map(|kind| kind.columns);
        for column in columns.filter(|column| !is_brief || column.server_title.is_some()) {
            map.serialize_entry(column.id, &Some(row.cell(column.id).value()).filter(|value| !value.is_empty()))?;
        }
        map.end()
    }
}

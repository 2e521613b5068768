//! The tab's first page, for the set as it is and for a draft of it.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Focus, Preview};
use crate::{
    api::{Typed, argo::Application},
    generate::{Cause, Node, Problem},
    model::{Entry, Finding, Link, Page, State, Text, Tone, Unread},
    systems::shared::unread_note,
    text,
    world::{Rows, World},
};

const MOST_FINDINGS: usize = 10;

impl Preview<'_> {
    /// With a world, it falls back to the apps that exist where the generated ones are unknown.
    pub(super) fn overview(self, world: Option<&World>) -> Page {
        let mut page = Page::default();
        page.paragraph(self.verdict());
        self.head(&mut page);
        self.problems(&mut page);
        self.tree(&mut page);
        self.left_out(&mut page, Some(&Focus::LeftOut));
        self.change_table(&mut page, Some(&Focus::Changes));
        self.clusters(&mut page);
        self.row_table(&mut page, Some(&Focus::Rows));
        if let Some(world) = world.filter(|_| self.evaluation.problems.iter().any(|problem| problem.cause.is_unknown()))
        {
            self.existing_apps(&mut page, world);
        }
        page
    }

    /// What the edit would do comes first.
    pub(super) fn what_if(self) -> Page {
        let mut page = Page::default();
        page.paragraph(Tone::Accent.on("What if: ") + self.verdict());
        self.change_table(&mut page, Some(&Focus::Changes));
        self.problems(&mut page);
        self.row_table(&mut page, Some(&Focus::Rows));
        self.left_out(&mut page, Some(&Focus::LeftOut));
        self.tree(&mut page);
        page
    }

    fn head(self, page: &mut Page) {
        let (spec, controller, policy) =
            (&self.evaluation.set.spec, &self.evaluation.controller, self.evaluation.policy());
        let mode = match &spec.go_template_options[..] {
            _ if !spec.go_template => "fasttemplate".to_owned(),
            [] => "Go".to_owned(),
            options => format!("Go, {}", options.join(", ")),
        };
        let origin = match spec.sync_policy.applications_sync {
            Some(own) if own == policy => "".into(),
            Some(own) => Tone::Warning.on(format!(" (the controller's, which overrides the set's {own})")),
            None => Tone::Dim.on(" (the controller's)"),
        };
        let (own, global) = (&spec.preserved_fields, &controller.preserved);
        let preserved =
            [("annotations", &own.annotations, &global.annotations), ("labels", &own.labels, &global.labels)]
                .into_iter()
                .filter(|(_, own, global)| !own.is_empty() || !global.is_empty())
                .map(|(group, own, global)| format!("{group} {}", own.iter().chain(global).unique().join(", ")))
                .join("; ");
        let preserves = spec.sync_policy.preserve_resources_on_deletion;
        let fields = [
            ("template", Text::from(mode) + Tone::Dim.on(format!(" (Argo CD {})", controller.version))),
            ("applicationsSync", Text::from(policy.to_string()) + origin),
            ("preserveResourcesOnDeletion", preserves.to_string().into()),
            ("preservedFields", if preserved.is_empty() { "none".into() } else { preserved.into() }),
        ];
        let fields = fields.into_iter().map(|(name, value)| Tone::Dim.on(format!("{name}: ")) + value);
        page.paragraph(fields.reduce(|all, field| all + Tone::Dim.on(" · ") + field).unwrap_or_default());
    }

    fn problems(self, page: &mut Page) {
        let evaluation = self.evaluation;
        let of_apps = self.changes.iter().flat_map(|changes| &changes.problems);
        let problems =
            evaluation.problems.iter().chain(of_apps).filter(|problem| !problem.cause.is_loading()).collect_vec();
        let most = if self.printed { usize::MAX } else { MOST_FINDINGS };
        page.findings(problems.iter().take(most).map(|problem| self.finding(problem)));
        if let Some(more @ 1..) = problems.len().checked_sub(most) {
            page.paragraph(
                Tone::Dim.on(format!("… and {} more; `syncdeck generate` prints them all.", text::count(more))),
            );
        }
        let unchecked = self.changes.iter().flat_map(|changes| &changes.assumptions);
        evaluation
            .controller
            .assumptions
            .iter()
            .chain(unchecked)
            .for_each(|each| page.paragraph(State::Unknown.mark(each)));
        evaluation.warnings.iter().for_each(|note| page.paragraph(State::Attention.mark(note)));
    }

    pub(super) fn finding(self, problem: &Problem) -> Finding {
        let row = problem.rows.first().filter(|_| !problem.is_of_generator).map(|row| self.link(&Focus::Row(*row)));
        let finding = match &problem.cause {
            Cause::Fails(message) => Finding::new("generation-fails", State::Failed, message).link(row),
            Cause::Unknown(unread) => {
                Finding::new("cannot-evaluate", State::Unknown, format!("Cannot be evaluated: {unread}")).link(row)
            }
            Cause::NeedsConsent { host, question } => Finding::new(
                "host-not-allowed",
                State::Unknown,
                format!("Evaluating it would send a credential to {host}"),
            )
            .next(format!("Allow the host, here or with --allow-host {host}."))
            .link(Link::AllowHost { host: host.clone(), question: question.clone() }),
        };
        finding.evidence(problem.place())
    }

    fn tree(self, page: &mut Page) {
        page.heading("Generators");
        let entries = self.evaluation.nodes.iter().map(|node| {
            let settings =
                node.settings.iter().map(|(key, value)| format!("{key}: {}", text::clip(value, 80))).join(" · ");
            let notes =
                node.notes.iter().take(3).fold(Text::default(), |all, note| all + Tone::Dim.on(format!(" · {note}")));
            let name = Tone::Strong.on(format!("{}{}", "  ".repeat(node.depth), node.kind.key()));
            self.opening(
                &Focus::Node(node.path.clone()),
                [name, row_count(node), requeue(node), Text::from(settings) + notes],
            )
        });
        page.table(&["GENERATOR", "ROWS", "REQUEUE", "SETTINGS"], entries);
    }

    pub(super) fn left_out(self, page: &mut Page, all: Option<&Focus>) {
        let nodes = &self.evaluation.nodes;
        let count = nodes.iter().map(|node| node.left_out.len()).sum();
        let entries = nodes.iter().flat_map(|node| {
            node.left_out.iter().map(move |each| {
                let cells = [Tone::Strong.on(&each.subject) + format!(" {}", each.reason)];
                self.opening(&Focus::Node(node.path.clone()), cells)
                    .id(format!("{} {} {}", node.path, each.subject, each.reason))
            })
        });
        if count > 0 {
            page.heading("Left out");
            page.table(&[], self.capped(entries, count, all));
        }
    }

    /// What rests on each cluster.
    fn clusters(self, page: &mut Page) {
        let mut apps: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (row, app) in self.evaluation.rows.iter().filter_map(|row| Some((row, row.app.as_ref()?))) {
            row.parameters
                .clusters
                .iter()
                .unique()
                .for_each(|cluster| apps.entry(cluster).or_default().push(&app.name));
        }
        if apps.is_empty() || !self.evaluation.problems.is_empty() {
            return;
        }
        let verb =
            if self.evaluation.policy().deletes() { Tone::Warning.on("deletes") } else { "keeps, by policy,".into() };
        page.heading("If a cluster is removed, or no longer matches");
        let entry = |(cluster, names): (&str, Vec<&str>)| {
            let listed = format!(" {}: {}", text::plural(names.len(), "app"), text::some_of(&names, 5));
            Entry::new([cluster.into(), verb.clone() + listed])
        };
        page.table(&[], apps.into_iter().map(entry));
    }

    fn existing_apps(self, page: &mut Page, world: &World) {
        let set = &self.evaluation.set.key;
        page.heading("Apps that exist now (not generator output)");
        match world
            .rows(&Application::TYPE, Rows::OwnedBy { namespace: set.namespace.clone(), owner: set.name.clone() })
        {
            Err(unread) => page.paragraph(unread_note("the set's apps", &unread)),
            Ok(rows) if rows.is_empty() => page.paragraph(Tone::Dim.on("The set owns no app.")),
            Ok(rows) => page.table(
                &["APP", "LABELS"],
                rows.iter().map(|row| {
                    let labels = row.labels.iter().map(|(key, value)| format!("{key}={value}")).join(" ");
                    Entry::new([row.summary.state.mark(&row.key.name), Tone::Dim.on(labels)]).object(row.key.clone())
                }),
            ),
        }
    }
}

/// Never a number for rows that are not known.
pub(super) fn row_count(node: &Node) -> Text {
    match node.problem.as_ref().map(|problem| &problem.cause) {
        Some(Cause::Unknown(Unread::Loading)) => State::Progressing.mark("loading"),
        Some(Cause::Fails(_)) => State::Failed.mark("fails"),
        Some(_) => State::Unknown.mark("unknown"),
        None if !node.complete => State::Unknown.mark("unknown"),
        None if node.runs == 0 => Tone::Dim.on("not run"),
        None if node.runs == 1 => text::count(node.rows.len()).into(),
        None => {
            Text::from(text::count(node.rows.len())) + Tone::Dim.on(format!(" in {}", text::plural(node.runs, "run")))
        }
    }
}

pub(super) fn requeue(node: &Node) -> Text {
    node.requeue.map_or_else(|| Tone::Dim.on("on change"), |time| format!("{}s", time.as_secs()).into())
}

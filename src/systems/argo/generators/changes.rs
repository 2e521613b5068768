//! The controller's next pass, in words.

use itertools::Itertools;
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use super::{Focus, Preview};
use crate::{
    generate::{Change, ChangeKind, Difference, Effect, Hold, Workloads},
    model::{Action, Offer, Page, State, Text, Tone},
    systems::shared::unread_note,
    text,
};

impl Preview<'_> {
    /// The one line that heads the tab.
    pub(super) fn verdict(self) -> Text {
        let causes = || self.evaluation.problems.iter().map(|problem| &problem.cause);
        if causes().any(|cause| !cause.is_unknown()) {
            return State::Failed.mark("The controller fails on this set, so it changes no app.");
        } else if causes().any(|cause| !cause.is_loading()) {
            return State::Unknown.mark("Part of this set cannot be evaluated, so its changes are unknown.");
        } else if causes().next().is_some() {
            return State::Progressing.mark("Reading the generators' inputs…");
        }
        let apps = Tone::Strong.on(format!("{} generated. ", text::plural(self.evaluation.rows.len(), "app")));
        let changes = match self.changes {
            Ok(changes) => changes,
            Err(unread) => return apps + unread_note("the changes", unread),
        };
        let counts = changes.list.iter().counts_by(Change::kind);
        let kinds = [ChangeKind::Delete, ChangeKind::Update, ChangeKind::Create, ChangeKind::Keep];
        let parts = kinds.into_iter().filter_map(|kind| {
            let count = text::count(*counts.get(&kind)?);
            Some(tone(kind).on(if kind == ChangeKind::Keep {
                format!("{count} kept")
            } else {
                format!("{count} to {kind}")
            }))
        });
        let rejected = (!changes.problems.is_empty())
            .then(|| Tone::Bad.on(format!("{} not written", text::count(changes.problems.len()))));
        apps + parts
            .chain(rejected)
            .reduce(|all, part| all + ", " + part)
            .map_or(State::Ok.mark("No change."), |all| all + ".")
    }

    pub(super) fn change_table(self, page: &mut Page, all: Option<&Focus>) {
        let changes = self.changes.iter().flat_map(|changes| &changes.list);
        let changes = changes.filter(|change| !matches!(change.effect, Effect::Nothing)).collect_vec();
        let entries = changes.iter().map(|change| {
            let entry = self.opening(
                &Focus::Change(change.name.to_string()),
                [action(change), change.name.as_str().into(), self.describe(change)],
            );
            let entry = match &change.live {
                Some(live) => entry.object(live.key.clone()),
                None => entry,
            };
            match (&change.effect, change.hold) {
                (Effect::Delete(_), Some(Hold::Policy)) => entry.offer(Offer::new(
                    "Prune the apps that policy keeps",
                    self.evaluation.set.key.clone(),
                    Action::PRUNE,
                )),
                _ => entry,
            }
        });
        if !changes.is_empty() {
            page.heading("Changes");
            page.table(&[], self.capped(entries, changes.len(), all));
        }
    }

    pub(super) fn describe(self, change: &Change) -> Text {
        let fields = || {
            let most = if self.printed { usize::MAX } else { 3 };
            let line =
                |each: &Difference| format!("{}: {} → {}", each.field, brief(&each.live), brief(&each.generated));
            text::some_of(change.differences().iter().map(line), most)
        };
        let policy = self.evaluation.policy();
        match (&change.effect, change.hold) {
            (Effect::Delete(_), Some(Hold::Policy)) => {
                format!("no longer generated, but {policy} deletes nothing; prune would").into()
            }
            (Effect::Delete(_), Some(Hold::FailedWrite)) => {
                "no longer generated; it is deleted once no write fails".into()
            }
            (Effect::Delete(_), None)
                if change.live.as_ref().is_some_and(|live| live.meta.deletion_timestamp.is_some()) =>
            {
                "is being deleted already".into()
            }
            (Effect::Delete(workloads), None) => fate(*workloads),
            (Effect::Update(_), Some(_)) => format!("{policy} updates nothing: {}", fields()).into(),
            (Effect::Update(_), None) => fields().into(),
            (Effect::Adopt(_), _) => Tone::Warning.on("it has no owner, so the set takes it over. ") + fields(),
            (Effect::Create | Effect::Nothing, _) => Text::default(),
        }
    }
}

pub(super) fn action(change: &Change) -> Text {
    let kind = change.kind();
    let sign = match kind {
        ChangeKind::Delete => '-',
        ChangeKind::Update => '~',
        ChangeKind::Create => '+',
        ChangeKind::Keep | ChangeKind::Unchanged => '=',
    };
    tone(kind).on(format!("{sign} {kind}"))
}

fn tone(kind: ChangeKind) -> Tone {
    match kind {
        ChangeKind::Delete => Tone::Removed,
        ChangeKind::Update => Tone::Busy,
        ChangeKind::Create => Tone::Added,
        ChangeKind::Keep => Tone::Warning,
        ChangeKind::Unchanged => Tone::Dim,
    }
}

pub(super) fn fate(workloads: Workloads) -> Text {
    match workloads {
        Workloads::Deleted => Tone::Bad.on("its workloads are deleted too"),
        Workloads::Stay => "its workloads stay".into(),
        Workloads::Abandoned => {
            Tone::Warning.on("its workloads are left behind, since their cluster is not registered")
        }
    }
}

fn brief(value: &Value) -> String {
    match value {
        Value::Null => "(none)".to_owned(),
        Value::String(text) => text::clip(text, 40).into_owned(),
        other => text::clip(&other.to_string(), 40).into_owned(),
    }
}

/// The field's name, and then its lines with `-` for the live ones and `+` for the generated.
pub(super) fn diff_lines(difference: &Difference) -> Vec<Text> {
    let [live, generated] = [&difference.live, &difference.generated].map(|side| match side {
        Value::Null => String::new(),
        Value::String(text) if text.contains('\n') => text.clone(),
        other => text::yaml::write(other),
    });
    let diff = TextDiff::from_lines(&live, &generated);
    let lines = diff.iter_all_changes().map(|line| {
        let (tone, sign) = match line.tag() {
            ChangeTag::Delete => (Tone::Removed, '-'),
            ChangeTag::Insert => (Tone::Added, '+'),
            ChangeTag::Equal => (Tone::Dim, ' '),
        };
        tone.on(format!("{sign} {}", line.value().trim_end_matches('\n')))
    });
    std::iter::once(Tone::Accent.on(&difference.field)).chain(lines).collect()
}

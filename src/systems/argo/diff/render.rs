//! Draws a change, unified or side by side, with the changed words marked and the rest folded.

use std::time::Duration;

use itertools::Itertools;
use serde_json::{Value, json};
use similar::{ChangeTag, DiffOp, InlineChange, TextDiff, udiff::UnifiedHunkHeader};

use super::changes::{Change, Effect, NOT_IN_GIT};
use crate::model::{Block, Page, Text, Tone, View};

const VARIANTS: [&str; 2] = ["unified", "side by side"];
const CONTEXT: usize = 3;
/// Past this the diff is still right, only not the shortest.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub struct Style {
    side_by_side: bool,
    /// Printed, the changed lines are those of `argocd app diff`; on screen the server's bookkeeping is left out.
    whole: bool,
}

impl Style {
    pub fn of(view: &View) -> Self {
        Self { side_by_side: view.variant == Some(1), whole: view.printed }
    }

    pub fn tidy(self) -> Self {
        Self { whole: false, ..self }
    }

    /// An empty page that can be switched to the other style.
    pub fn page(self) -> Page {
        let variants = if self.whole { Vec::new() } else { VARIANTS.map(String::from).into() };
        Page { variants, variant: self.side_by_side.into(), ..Page::default() }
    }

    pub fn blocks(self, change: &Change) -> Vec<Block> {
        let [live, desired] = if self.whole { &change.whole } else { &change.tidy };
        let diff = lines_diff(live, desired);
        let hunks = diff.grouped_ops(CONTEXT);
        let [old, new] = names(change).map(|name| Tone::Heading.on(name));
        let lines =
            |op: &DiffOp| diff.iter_inline_changes(op).map(|line| (line.tag(), draw(&line))).collect::<Vec<_>>();
        let fold = |hunk: &[DiffOp]| Tone::Accent.on(UnifiedHunkHeader::new(hunk).to_string());
        let body = if self.side_by_side {
            let rows = hunks.iter().flat_map(|hunk| {
                [(fold(hunk), Text::default())].into_iter().chain(hunk.iter().flat_map(|op| paired(lines(op))))
            });
            Block::SideBySide([(old, new)].into_iter().chain(rows).collect())
        } else {
            let rows = hunks
                .iter()
                .flat_map(|hunk| [fold(hunk)].into_iter().chain(hunk.iter().flat_map(lines).map(|(_, line)| line)));
            Block::Verbatim([old, new].into_iter().chain(rows).collect())
        };
        let unseen =
            hunks.is_empty().then(|| Tone::Dim.on("It differs only in masked values or in the server's records."));
        [body].into_iter().chain(unseen.map(Block::Paragraph)).collect()
    }
}

/// For a dialog: one line for the resource, one of context, and none for what a prune would take whole.
pub fn brief(change: &Change) -> Vec<Text> {
    let name = Tone::Heading.on(change.id.to_string());
    let [live, desired] = &change.tidy;
    let diff = lines_diff(live, desired);
    match change.effect {
        Effect::Prune => vec![name + Tone::Removed.on(format!("  {NOT_IN_GIT}"))],
        _ => {
            let ops = diff.grouped_ops(1).concat();
            [name]
                .into_iter()
                .chain(ops.iter().flat_map(|op| diff.iter_inline_changes(op)).map(|line| draw(&line)))
                .collect()
        }
    }
}

fn lines_diff<'a>(live: &'a str, desired: &'a str) -> TextDiff<'a, 'a, str> {
    TextDiff::configure().timeout(PATIENCE).diff_lines(live, desired)
}

fn names(change: &Change) -> [String; 2] {
    let id = &change.id;
    let path = [&id.group, &id.kind, &id.namespace, &id.name].iter().filter(|part| !part.is_empty()).join("/");
    let absent = |effect, note: &str| if change.effect == effect { format!(" ({note})") } else { String::new() };
    [
        format!("--- live/{path}{}", absent(Effect::Create, "does not exist")),
        format!("+++ desired/{path}{}", absent(Effect::Prune, NOT_IN_GIT)),
    ]
}

fn draw(line: &InlineChange<str>) -> Text {
    let (tone, word_tone) = match line.tag() {
        ChangeTag::Equal => (Tone::Dim, Tone::Dim),
        ChangeTag::Delete => (Tone::Removed, Tone::RemovedWord),
        ChangeTag::Insert => (Tone::Added, Tone::AddedWord),
    };
    line.iter_strings_lossy().fold(tone.on(line.tag().to_string()), |text, (is_changed, part)| {
        text + if is_changed { word_tone } else { tone }.on(part.trim_end_matches('\n'))
    })
}

fn paired(lines: Vec<(ChangeTag, Text)>) -> impl Iterator<Item = (Text, Text)> {
    let side = |other| lines.iter().filter(|(tag, _)| *tag != other).map(|(_, line)| line.clone()).collect::<Vec<_>>();
    side(ChangeTag::Insert).into_iter().zip_longest(side(ChangeTag::Delete)).map(|pair| pair.or_default())
}

pub fn json(change: &Change) -> Value {
    let mut value = json!(change.id);
    let [live, desired] = &change.whole;
    let diff = lines_diff(live, desired);
    value["change"] = <&str>::from(change.effect).into();
    value["diff"] = diff.unified_diff().context_radius(CONTEXT).to_string().into();
    value
}

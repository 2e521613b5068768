//! A preview as a page, for the dialog and the command line alike.

use itertools::Itertools;

use super::{Item, Preview, Verdict};
use crate::{
    model::{Deletion, Entry, Page, Plan, State, Text, Tone},
    text,
};

impl Preview {
    /// What stands in the way comes first. The title is left to the caller.
    pub fn page(&self) -> Page {
        let mut page = Page::default();
        let places = self.items.iter().map(|item| (&item.target.context, &item.target.namespace)).unique();
        let (contexts, namespaces): (Vec<_>, Vec<_>) = places.unzip();
        let namespaces = text::some_of(namespaces.into_iter().filter(|namespace| !namespace.is_empty()).unique(), 3);
        let context = Tone::Dim.on("Context ") + Tone::Strong.on(contexts.into_iter().unique().join(", "));
        page.paragraph(if namespaces.is_empty() {
            context
        } else {
            context + Tone::Dim.on("   Namespace ") + namespaces
        });
        let change = self
            .change
            .iter()
            .map(|change| State::Attention.mark(format!("Not sent, because {change}. Check it again.")));
        let notes: Vec<_> = change.chain(self.unrunnable.iter().map(|why| State::Attention.mark(why))).collect();
        match &*self.items {
            [only] => one(&mut page, notes, only),
            _ => many(&mut page, notes, self),
        }
        page
    }
}

fn one(page: &mut Page, mut lines: Vec<Text>, item: &Item) {
    let Ok(plan) = &item.plan else {
        lines.extend(item.obstacles().into_iter().map(|why| State::Unknown.mark(why)));
        return lines.into_iter().for_each(|line| page.paragraph(line));
    };
    lines.extend(plan.refusals.iter().map(|why| State::Failed.mark(why)));
    lines.extend(plan.unknowns.iter().map(|why| State::Unknown.mark(why)));
    lines.extend(plan.effects.iter().map(Text::bullet));
    lines.extend(own_warnings(plan).map(|warning| State::Attention.mark(warning)));
    lines.into_iter().for_each(|line| page.paragraph(line));
    deletions(page, plan.deletes.iter().map(|deletion| (None, deletion)));
    page.blocks.extend(plan.details.iter().cloned());
}

/// Those that the list of deletions does not already show.
fn own_warnings(plan: &Plan) -> impl Iterator<Item = &String> {
    let dangers: Vec<_> = plan.deletes.iter().filter_map(|deletion| deletion.danger.as_deref()).unique().collect();
    plan.warnings.iter().filter(move |warning| !dangers.iter().any(|danger| warning.contains(danger)))
}

fn many(page: &mut Page, mut lines: Vec<Text>, preview: &Preview) {
    let with = |verdict| preview.items.iter().filter(move |item| item.verdict() == verdict);
    let (allowed, all) =
        (text::count(with(Verdict::Allowed).count()), text::plural(preview.items.len(), preview.noun()));
    lines.push(Text::bullet(format!("{allowed} of {all} can go ahead.")));
    let warnings =
        preview.viable().flat_map(|plan| own_warnings(plan).map(|warning| (warning.clone(), &plan.target.name)));
    lines.extend(folded(warnings, State::Attention));
    lines.into_iter().for_each(|line| page.paragraph(line));
    for (verdict, heading, state) in
        [(Verdict::Refused, "Refused", State::Failed), (Verdict::Unknown, "Skipped unless overridden", State::Unknown)]
    {
        let reasons = with(verdict).filter_map(|item| Some((item.obstacles().into_iter().next()?, &item.target.name)));
        section(page, heading, with(verdict).count(), folded(reasons, state));
    }
    deletions(
        page,
        preview
            .viable()
            .flat_map(|plan| plan.deletes.iter().map(|deletion| (Some(plan.target.name.as_str()), deletion))),
    );
    let going = preview.plans().filter(|plan| plan.is_allowed()).map(|plan| (nameless_title(plan), &plan.target.name));
    section(page, "Going ahead", with(Verdict::Allowed).count(), folded(going, State::Ok));
}

/// "Sync each to 9f2c1ab", which many targets can share.
fn nameless_title(plan: &Plan) -> String {
    plan.title.split(' ').map(|word| if word == plan.target.name { "each" } else { word }).join(" ")
}

/// Each distinct sentence once, with everyone that it is said of.
fn folded<Name: std::fmt::Display>(
    said: impl Iterator<Item = (String, Name)>,
    state: State,
) -> impl Iterator<Item = Text> {
    let groups =
        said.into_group_map().into_iter().map(|(sentence, names)| (names.iter().join(", "), sentence)).sorted();
    groups.map(move |(names, sentence)| state.mark(sentence) + Tone::Dim.on(format!(" ({names})")))
}

fn deletions<'a>(page: &mut Page, deletes: impl Iterator<Item = (Option<&'a str>, &'a Deletion)>) {
    let entry = |(target, Deletion { object, danger }): (Option<&str>, &Deletion)| {
        let place = target.into_iter().chain([object.namespace.as_str()]).filter(|part| !part.is_empty()).join(" in ");
        let danger: Text = danger.as_ref().map(|danger| Tone::Bad.on(format!("! {danger}"))).unwrap_or_default();
        Entry::new([Tone::Removed.on(format!("- {object}")), Tone::Dim.on(place), danger])
    };
    let entries = deletes.sorted_by_key(|(_, deletion)| deletion.danger.is_none()).map(entry).collect_vec();
    if !entries.is_empty() {
        page.heading(format!("Deletes ({})", text::count(entries.len())));
        page.table(&[], entries);
    }
}

fn section(page: &mut Page, heading: &str, count: usize, lines: impl Iterator<Item = Text>) {
    if count > 0 {
        page.heading(format!("{heading} ({})", text::count(count)));
        lines.for_each(|line| page.paragraph(line));
    }
}

//! Lays out a table: every column as wide as its cells if there is room, and the last one wrapped.

use super::{
    Laid,
    wrap::{blank, fit, flatten, hang, width_of},
};
use crate::model::{Entry, Span, Text, Title, Tone};

const GAP: usize = 2;
/// Optional columns go until the last has this much room, or all that it needs.
const ROOMY: usize = 48;
/// With less room than this beside the others, a long last cell goes on lines of its own.
const READABLE: usize = 24;
/// So does one that would be squeezed into more lines than this.
const MOST_LINES_BESIDE: usize = 3;
const NARROWEST: usize = 4;

pub(super) fn lay_out(laid: &mut Laid, header: &[Title], entries: &[Entry], width: usize) {
    // A script that reads the output finds the same columns whatever they hold.
    let is_used = |column: usize| {
        let fills = |entry: &Entry| entry.cells.get(column).is_some_and(|cell| !cell.is_empty());
        width == usize::MAX || entries.is_empty() || entries.iter().any(fills)
    };
    let title = |(column, title): (usize, &Title)| Tone::Dim.on(if is_used(column) { &title.text } else { "" });
    let titles: Vec<_> = header.iter().enumerate().map(title).collect();
    let rows = entries.iter().map(|entry| &entry.cells[..]).chain([&titles[..]]);
    let widths = column_widths(rows, header, width);
    if titles.iter().any(|title| !title.is_empty()) {
        laid.push(lines_of(&titles, &widths, width).into_iter().take(1), None);
    }
    for entry in entries {
        let item = entry.id.is_some().then_some(laid.items.len());
        laid.items.extend(item.map(|_| entry.clone()));
        laid.push(lines_of(&entry.cells, &widths, width), item);
    }
}

/// The widths of all columns but the last, and 0 for those left out. A row's own last cell runs on, so it does not count.
fn column_widths<'a>(rows: impl Iterator<Item = &'a [Text]>, header: &[Title], width: usize) -> Vec<usize> {
    let (mut widths, mut last) = (Vec::new(), 0);
    for (end, leading) in rows.filter_map(<[Text]>::split_last).filter(|(_, leading)| !leading.is_empty()) {
        widths.resize(widths.len().max(leading.len()), 0);
        widths.iter_mut().zip(leading).for_each(|(widest, cell)| *widest = width_of(&flatten(cell)).max(*widest));
        last = width_of(&end.0).max(last);
    }
    let total = |widths: &[usize]| widths.iter().filter(|&&each| each > 0).map(|each| each + GAP).sum::<usize>();
    for (column, title) in header.iter().enumerate().take(widths.len()).rev() {
        if title.is_optional && total(&widths) + last.min(ROOMY) > width {
            widths[column] = 0;
        }
    }
    // A short last column keeps its place; a long one can move below.
    let room = width.saturating_sub(if last < READABLE { last } else { 0 });
    widths.iter_mut().for_each(|each| *each = room.min(*each));
    while total(&widths) > room {
        match widths.iter_mut().max() {
            Some(widest) if *widest > NARROWEST => *widest -= 1,
            _ => break,
        }
    }
    widths
}

fn lines_of(cells: &[Text], widths: &[usize], width: usize) -> Vec<Vec<Span>> {
    let Some((last, leading)) = cells.split_last() else { return vec![Vec::new()] };
    let shown = leading.iter().zip(widths).filter(|&(_, &width)| width > 0);
    let lead: Vec<Span> = shown.flat_map(|(cell, &width)| [fit(flatten(cell), width), blank(GAP)].concat()).collect();
    let (indent, needed) = (width_of(&lead), width_of(&last.0));
    let room = width.saturating_sub(indent);
    let is_squeezed = room < READABLE.min(needed) || (room < indent && needed > MOST_LINES_BESIDE * room);
    if indent <= width && (indent == 0 || !is_squeezed) {
        return hang(lead, last, width);
    }
    let below = (!last.is_empty()).then(|| hang(margin_below(&cells[0], width / 3), last, width));
    [fit(lead, indent.min(width))].into_iter().chain(below.into_iter().flatten()).collect()
}

/// An arrow under the row's name, past its symbol or its branches in a tree, which go on.
fn margin_below(first: &Text, most: usize) -> Vec<Span> {
    let first = first.to_string();
    let stem = first.chars().take_while(|c| !c.is_alphanumeric()).take(most);
    let stem: String = stem.map(|c| if matches!(c, '├' | '│') { '│' } else { ' ' }).collect();
    Tone::Dim.on(format!("{stem:2}↳ ")).0
}

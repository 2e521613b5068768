//! Lays out a table: every column as wide as its cells if there is room, and the last one wrapped.

use super::{
    Laid,
    wrap::{fit, flatten, width_of, wrap},
};
use crate::model::{Entry, Span, Text, Tone};

const GAP: usize = 2;
/// With less room than this beside the others, a long last cell goes on lines of its own.
const READABLE: usize = 24;
const NARROWEST: usize = 4;
const OWN_LINE_INDENT: usize = 4;

pub(super) fn lay_out(laid: &mut Laid, header: &[String], entries: &[Entry], width: usize) {
    let header = Entry::new(header.iter().map(|title| Tone::Dim.on(title)));
    let rows = || Some(&header).filter(|header| !header.cells.is_empty()).into_iter().chain(entries);
    let widths = column_widths(rows(), width);
    for entry in rows() {
        let item = entry.id.is_some().then_some(laid.items.len());
        laid.items.extend(item.map(|_| entry.clone()));
        laid.push(lines_of(&entry.cells, &widths, width), item);
    }
}

/// The widths of all columns but the last. A row's own last cell runs on, so it does not count.
fn column_widths<'a>(rows: impl Iterator<Item = &'a Entry>, width: usize) -> Vec<usize> {
    let (mut widths, mut last) = (Vec::new(), 0);
    for (end, leading) in rows.filter_map(|entry| entry.cells.split_last()) {
        widths.resize(widths.len().max(leading.len()), 0);
        widths.iter_mut().zip(leading).for_each(|(widest, cell)| *widest = width_of(&flatten(cell)).max(*widest));
        last = width_of(&end.0).max(last);
    }
    // A short last column keeps its place; a long one can move below.
    let room = width.saturating_sub(if last < READABLE { last } else { 0 });
    let total = |widths: &[usize]| widths.iter().filter(|&&each| each > 0).map(|each| each + GAP).sum::<usize>();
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
    let indent = width_of(&lead);
    let room = width.saturating_sub(indent);
    let below = |indent: usize| {
        wrap(last, width.saturating_sub(indent)).into_iter().map(move |line| [blank(indent), line].concat())
    };
    if indent > 0 && room < READABLE.min(width_of(&last.0)).max(usize::from(indent > width)) {
        let rest = (!last.is_empty()).then(|| below(OWN_LINE_INDENT)).into_iter().flatten();
        return [fit(lead, indent.min(width))].into_iter().chain(rest).collect();
    }
    let mut lines: Vec<_> = below(indent).collect();
    if let Some(first) = lines.first_mut() {
        first.splice(..1, lead);
    }
    lines
}

fn blank(width: usize) -> Vec<Span> {
    Text::from(" ".repeat(width)).0
}

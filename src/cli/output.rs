//! Prints pages and data. Nothing that a cluster wrote reaches the terminal as anything but text.

use std::io::{self, BufWriter, IsTerminal, Write};

use crossterm::style::{ContentStyle, Stylize};
use serde::Serialize;

use super::{Exit, Outcome};
use crate::{
    layout::{self, Line},
    model::{Page, Tone},
    text,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Output {
    Text,
    Json,
    Yaml,
}

/// A reader that has gone away, as `head` does, is no error.
pub fn print_with(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(Exit::Done),
    }
}

/// Writes a line to standard error, which may be closed too.
pub fn warn_line(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub fn print_page(page: &Page) -> Outcome {
    let is_terminal = io::stdout().is_terminal();
    let columns = is_terminal.then(crossterm::terminal::size).and_then(Result::ok).map(|(columns, _)| columns);
    let width = columns.filter(|&columns| columns > 0).map_or(usize::MAX, usize::from);
    let coloured = is_terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    print_with(|out| layout::lay_out(page, width).lines.iter().try_for_each(|line| write_line(out, line, coloured)))
}

pub fn print_data(data: &impl Serialize, output: Output) -> Outcome {
    let printed = match output {
        Output::Yaml => text::yaml::write(&serde_json::to_value(data).map_err(io::Error::from)?),
        Output::Json | Output::Text => serde_json::to_string_pretty(data).map_err(io::Error::from)? + "\n",
    };
    print_with(|out| {
        let mut rest = &*text::mask_urls(&printed);
        // JSON escapes only the oldest controls; the others can occur only inside its strings.
        while let Some((at, control)) = rest.char_indices().find(|&(_, c)| c != '\n' && text::is_control(c)) {
            write!(out, "{}\\u{:04x}", &rest[..at], u32::from(control))?;
            rest = &rest[at + control.len_utf8()..];
        }
        out.write_all(rest.as_bytes())
    })
}

fn write_line(out: &mut dyn Write, line: &Line, coloured: bool) -> io::Result<()> {
    let paint = |span: &crate::model::Span| {
        if coloured { style(span.tone).apply(&span.text).to_string() } else { span.text.clone() }
    };
    writeln!(out, "{}", line.spans.iter().map(paint).collect::<String>().trim_end_matches(' '))
}

fn style(tone: Tone) -> ContentStyle {
    let plain = ContentStyle::new();
    match tone {
        Tone::Plain => plain,
        Tone::Dim => plain.dim(),
        Tone::Strong | Tone::Heading => plain.bold(),
        Tone::Accent => plain.dark_cyan(),
        Tone::Literal | Tone::Unknown => plain.dark_magenta(),
        Tone::Good | Tone::Added => plain.dark_green(),
        Tone::Busy => plain.dark_blue(),
        Tone::Warning => plain.dark_yellow(),
        Tone::Bad | Tone::Removed => plain.dark_red(),
        Tone::AddedWord => plain.dark_green().reverse(),
        Tone::RemovedWord => plain.dark_red().reverse(),
    }
}

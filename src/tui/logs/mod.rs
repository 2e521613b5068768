//! The log viewer, as a pane or a whole screen.

mod clean;
mod draw;
mod lines;
mod reader;
mod save;
#[cfg(test)]
mod tests;
mod viewport;

use std::{
    io::{BufWriter, Write},
    sync::Arc,
};

use lines::Lines;
use ratatui::layout::Size;
use reader::{Progress, Reader};
use regex::RegexBuilder;
pub use save::{save_new, save_notice};
use tokio::sync::oneshot;
use viewport::{Layout, Look, Position, Viewport};

use crate::{
    fleet::Fleet,
    model::{LogOrigin, LogSource, Text, Tone},
    text,
};

/// Terminals refuse much longer OSC 52 sequences.
const COPY_BYTES: usize = 64 << 10;
const PAN_COLUMNS: isize = 8;

/// Asks for a redraw.
type Wake = Arc<dyn Fn() + Send + Sync>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogCommand {
    Scroll(isize),
    Page(isize),
    Pan(isize),
    Top,
    Bottom,
    Follow,
    Wrap,
    Timestamps,
    NextContainer,
    PreviousRun,
    NextMatch,
    PreviousMatch,
    Save,
}

pub struct LogViewer {
    source: LogSource,
    stream: usize,
    /// Show the run that the source did not ask for: usually the one before the last restart.
    other_run: bool,
    reader: Reader,
    look: Look,
    viewport: Viewport,
    /// The room for rows in the last frame.
    size: Size,
    /// The record that the search last found.
    hit: Option<usize>,
    searching: Option<oneshot::Receiver<Option<usize>>>,
    saving: Option<oneshot::Receiver<Text>>,
    /// The answer to the last command, shown until the next.
    notice: Option<Text>,
    fleet: Fleet,
    wake: Wake,
}

impl LogViewer {
    /// Starts reading, at the stream that failed and at its end.
    pub fn open(source: LogSource, fleet: &Fleet, wake: impl Fn() + Send + Sync + 'static) -> Self {
        let wake: Wake = Arc::new(wake);
        Self {
            reader: Reader::start(origin(&source, source.first, false), fleet, wake.clone()),
            stream: source.first,
            source,
            other_run: false,
            look: Look { wrap: true, timestamps: false, pattern: None },
            viewport: Viewport::default(),
            size: Size::default(),
            hit: None,
            searching: None,
            saving: None,
            notice: None,
            fleet: fleet.clone(),
            wake,
        }
    }

    pub fn source(&self) -> &LogSource {
        &self.source
    }

    /// Shows another log, or a newer version of this one, in which the user's stream and place are kept.
    pub fn set_source(&mut self, source: LogSource) {
        let is_same_log = origin(&source, source.first, false) == origin(&self.source, self.source.first, false);
        let shown = origin(&self.source, self.stream, false);
        let kept = source.streams.iter().position(|stream| is_same_log && stream.origin == shown);
        self.source = source;
        match kept {
            Some(stream) => self.stream = stream,
            None => self.read(self.source.first, false),
        }
    }

    pub fn run(&mut self, command: LogCommand) {
        self.notice = None;
        match command {
            LogCommand::Scroll(rows) => self.scroll(rows),
            LogCommand::Page(pages) => {
                self.scroll(pages.saturating_mul(self.size.height.saturating_sub(1).max(1) as isize))
            }
            LogCommand::Pan(_) if self.look.wrap => {}
            LogCommand::Pan(steps) => self.viewport.pan = self.viewport.pan.saturating_add_signed(steps * PAN_COLUMNS),
            LogCommand::Top => self.jump(Some(Position::default())),
            LogCommand::Bottom => self.jump(None),
            LogCommand::Follow => self.toggle_follow(),
            LogCommand::Wrap => (self.look.wrap, self.viewport.pan) = (!self.look.wrap, 0),
            LogCommand::Timestamps => self.look.timestamps = !self.look.timestamps,
            LogCommand::NextContainer => match self.source.streams.len() {
                ..2 => self.notice = Some(Tone::Warning.on("there is no other container")),
                streams => self.read((self.stream + 1) % streams, false),
            },
            LogCommand::PreviousRun => match self.origin() {
                LogOrigin::Live { .. } => self.read(self.stream, !self.other_run),
                _ => self.notice = Some(Tone::Warning.on("earlier runs that were kept are among the containers")),
            },
            LogCommand::NextMatch => self.find(true),
            LogCommand::PreviousMatch => self.find(false),
            LogCommand::Save => self.save(),
        }
    }

    /// Highlights the text and goes to it. Case matters only if the text has a capital; an empty text clears the search.
    pub fn search(&mut self, wanted: &str) {
        let pattern =
            RegexBuilder::new(&regex::escape(wanted)).case_insensitive(!wanted.contains(char::is_uppercase)).build();
        self.look.pattern = pattern.ok().filter(|_| !wanted.is_empty());
        (self.hit, self.searching, self.notice) = (None, None, None);
        self.find(true);
    }

    /// The end of the log, as plain text.
    pub fn copy(&self) -> String {
        let (lines, mut bytes) = (self.snapshot(), Vec::new());
        lines.write_plain(lines.recent(), self.look.timestamps, &mut bytes).expect("memory takes any write");
        let excess = bytes.len().saturating_sub(COPY_BYTES);
        let whole_line = memchr::memchr(b'\n', &bytes[excess..]).map(|at| excess + at + 1);
        let start = whole_line.filter(|&start| excess > 0 && start < bytes.len()).unwrap_or(excess);
        String::from_utf8_lossy(&bytes[start..]).into_owned()
    }

    fn origin(&self) -> LogOrigin {
        origin(&self.source, self.stream, self.other_run)
    }

    fn read(&mut self, stream: usize, other_run: bool) {
        (self.stream, self.other_run) = (stream, other_run);
        self.reader = Reader::start(self.origin(), &self.fleet, self.wake.clone());
        (self.viewport, self.hit, self.searching, self.notice) = Default::default();
    }

    /// Lets the reader go on while we lay out, search or save.
    fn snapshot(&self) -> Lines {
        self.reader.log().lines.clone()
    }

    fn top(&self) -> Position {
        Layout::new(&self.snapshot(), &self.look, self.size).top(&self.viewport)
    }

    fn scroll(&mut self, rows: isize) {
        Layout::new(&self.snapshot(), &self.look, self.size).scroll(&mut self.viewport, rows);
        self.hit = None;
    }

    fn jump(&mut self, top: Option<Position>) {
        (self.viewport.top, self.hit) = (top, None);
    }

    /// On a stream that broke, following again means reading again.
    fn toggle_follow(&mut self) {
        if matches!(self.reader.log().progress, Progress::Failed(_)) {
            return self.read(self.stream, self.other_run);
        }
        self.jump(self.viewport.top.is_none().then(|| self.top()));
    }

    fn find(&mut self, forward: bool) {
        let Some(pattern) = self.look.pattern.clone() else { return };
        let from = self.hit.map_or_else(|| self.top().record, |hit| hit + usize::from(forward));
        self.searching =
            Some(self.in_background(move |lines, is_wanted| lines.find(&pattern, from, forward, is_wanted)));
    }

    fn save(&mut self) {
        let (stem, timestamps) = (self.title(), self.look.timestamps);
        self.saving = Some(self.in_background(move |lines, _| {
            let held = lines.numbers();
            if held.is_empty() {
                return Tone::Warning.on("there is nothing to save");
            }
            save_notice(save_new(&stem, "log", |file| {
                let mut out = BufWriter::new(file);
                if held.start > 0 {
                    writeln!(out, "… {} left out …", text::plural(held.start, "earlier line"))?;
                }
                lines.write_plain(held.start, timestamps, &mut out)?;
                out.flush()
            }))
        }));
    }

    /// Runs a job over the whole log. The job can ask whether its answer is still awaited.
    fn in_background<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Lines, &dyn Fn() -> bool) -> T + Send + 'static,
    ) -> oneshot::Receiver<T> {
        let (lines, wake, (sender, receiver)) = (self.snapshot(), self.wake.clone(), oneshot::channel());
        tokio::task::spawn_blocking(move || {
            let answer = job(&lines, &|| !sender.is_closed());
            if sender.send(answer).is_ok() {
                wake();
            }
        });
        receiver
    }

    /// Takes in the answers of background jobs.
    fn collect(&mut self, lines: &Lines) {
        if let Some(hit) = answer(&mut self.searching) {
            self.hit = hit;
            match hit {
                Some(record) => Layout::new(lines, &self.look, self.size).reveal(&mut self.viewport, record),
                None => self.notice = Some(Tone::Warning.on("no match")),
            }
        }
        if let Some(outcome) = answer(&mut self.saving) {
            self.notice = Some(outcome);
        }
    }
}

fn answer<T>(job: &mut Option<oneshot::Receiver<T>>) -> Option<T> {
    let answer = job.as_mut()?.try_recv().ok()?;
    *job = None;
    Some(answer)
}

fn origin(source: &LogSource, stream: usize, other_run: bool) -> LogOrigin {
    match source.streams.get(stream).map(|stream| stream.origin.clone()) {
        Some(LogOrigin::Live { pod, container, previous }) => {
            LogOrigin::Live { pod, container, previous: previous ^ other_run }
        }
        Some(origin) => origin,
        None => LogOrigin::Gone("No container has run.".to_owned()),
    }
}

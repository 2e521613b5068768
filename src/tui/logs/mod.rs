//! The log viewer, as a pane or a whole screen.

mod clean;
mod draw;
mod lines;
mod reader;
pub mod save;

#[cfg(test)]
mod tests;
mod viewport;

use std::io::{BufWriter, Write};

use lines::Lines;
use ratatui::layout::Size;
use reader::{Progress, Reader};
use viewport::{Layout, Look, Position, Viewport};

use super::{input::search_pattern, job::Job, keymap::Command, motion::Motion, services::Services};
use crate::{
    model::{LogOrigin, LogSource, Text, Tone},
    text,
};

/// Terminals refuse much longer OSC 52 sequences.
const COPY_BYTES: usize = 64 << 10;
const PAN_COLUMNS: isize = 8;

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
    searching: Option<Job<Option<usize>>>,
    saving: Option<Job<Text>>,
    /// The answer to the last command, shown until the next.
    notice: Option<Text>,
    services: Services,
}

impl LogViewer {
    /// Starts reading, at the stream that failed and at its end.
    pub fn open(source: LogSource, services: &Services) -> Self {
        Self {
            reader: Reader::start(origin(&source, source.first, false), services),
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
            services: services.clone(),
        }
    }

    /// Points the viewer at this log, opening one if there is none.
    pub fn show(viewer: &mut Option<Self>, source: LogSource, services: &Services) {
        match viewer {
            Some(viewer) => viewer.set_source(source),
            None => *viewer = Some(Self::open(source, services)),
        }
    }

    pub fn source(&self) -> &LogSource {
        &self.source
    }

    /// Shows another log, or a newer version of this one, in which the user's stream and place are kept.
    fn set_source(&mut self, source: LogSource) {
        let is_same_log = origin(&source, source.first, false) == origin(&self.source, self.source.first, false);
        let shown = origin(&self.source, self.stream, false);
        let kept = source.streams.iter().position(|stream| is_same_log && stream.origin == shown);
        self.source = source;
        match kept {
            Some(stream) => self.stream = stream,
            None => self.read(self.source.first, false),
        }
    }

    pub fn run(&mut self, command: Command) {
        self.notice = None;
        match command {
            Command::Left | Command::Right if !self.look.wrap => {
                let columns = if command == Command::Left { -PAN_COLUMNS } else { PAN_COLUMNS };
                self.viewport.pan = self.viewport.pan.saturating_add_signed(columns);
            }
            Command::Follow => self.toggle_follow(),
            Command::Wrap => (self.look.wrap, self.viewport.pan) = (!self.look.wrap, 0),
            Command::Timestamps => self.look.timestamps ^= true,
            Command::Container => match self.source.streams.len() {
                ..2 => self.notice = Some(Tone::Warning.on("there is no other container")),
                streams => self.read((self.stream + 1) % streams, false),
            },
            Command::PreviousRun => match self.origin() {
                LogOrigin::Live { .. } => self.read(self.stream, !self.other_run),
                _ => self.notice = Some(Tone::Warning.on("earlier runs that were kept are among the containers")),
            },
            Command::NextMatch | Command::PreviousMatch => self.find(command == Command::NextMatch),
            Command::Save => self.save(),
            _ => Motion::of(command).into_iter().for_each(|motion| self.go(motion)),
        }
    }

    pub fn go(&mut self, motion: Motion) {
        match motion {
            Motion::Lines(rows) => self.scroll(rows),
            Motion::Pages(pages) => self.scroll(pages * Motion::page(self.size.height.into())),
            Motion::To(0) => self.jump(Some(Position::default())),
            Motion::To(_) => self.jump(None),
        }
    }

    /// Highlights the text and goes to it. An empty text clears the search.
    pub fn search(&mut self, wanted: &str) {
        self.look.pattern = search_pattern(wanted);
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
        self.reader = Reader::start(self.origin(), &self.services);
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
        let lines = self.snapshot();
        let find = move |is_wanted: &dyn Fn() -> bool| lines.find(&pattern, from, forward, is_wanted);
        self.searching = Some(Job::blocking(&self.services.wake, find));
    }

    fn save(&mut self) {
        let (lines, stem, timestamps) = (self.snapshot(), self.title(), self.look.timestamps);
        self.saving = Some(Job::blocking(&self.services.wake, move |_| {
            let held = lines.numbers();
            if held.is_empty() {
                return Tone::Warning.on("there is nothing to save");
            }
            save::to_new_file(&stem, "log", |file| {
                let mut out = BufWriter::new(file);
                if held.start > 0 {
                    writeln!(out, "… {} left out …", text::plural(held.start, "earlier line"))?;
                }
                lines.write_plain(held.start, timestamps, &mut out)?;
                out.flush()
            })
        }));
    }

    /// Takes in the answers of background jobs.
    fn collect(&mut self, lines: &Lines) {
        if let Some(hit) = Job::finish(&mut self.searching) {
            self.hit = hit;
            match hit {
                Some(record) => Layout::new(lines, &self.look, self.size).reveal(&mut self.viewport, record),
                None => self.notice = Some(Tone::Warning.on("no match")),
            }
        }
        if let Some(outcome) = Job::finish(&mut self.saving) {
            self.notice = Some(outcome);
        }
    }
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

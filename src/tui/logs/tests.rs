//! The viewer, from a source to the cells on screen.

use ratatui::{buffer::Buffer, layout::Rect, style::Modifier};

use super::*;
use crate::{
    fleet::{Fleet, Launch, Origin},
    model::{KeptLog, LogStream},
    settings::Settings,
    tui::{canvas::Canvas, keymap::Keymap, theme::Themes},
};

struct Screen {
    viewer: LogViewer,

    themes: Themes,
    buffer: Buffer,
}

impl Screen {
    fn of(origins: impl IntoIterator<Item = LogOrigin>) -> Self {
        let origin = Origin::Files(Vec::new(), None);
        let launch = Launch { origin, access: Default::default(), namespaces: Vec::new(), options: Default::default() };
        let viewer = LogViewer::open(source(origins), &Services::new(Fleet::open(launch).unwrap()));
        let themes = Themes::load(&Settings::default()).unwrap();
        Self { viewer, themes, buffer: Buffer::empty(Rect::new(0, 0, 52, 5)) }
    }

    /// The rule, then the rows.
    fn rows(&mut self) -> Vec<String> {
        self.buffer.reset();
        let (area, theme, keymap) = (self.buffer.area, self.themes.current(), &Keymap::default());
        let (now, drawn) = Default::default();
        self.viewer.draw(&mut Canvas { buffer: &mut self.buffer, theme, keymap, now, drawn }, area);
        let rows = self.buffer.content.chunks(self.buffer.area.width.max(1).into());
        rows.map(|row| row.iter().map(|cell| cell.symbol()).collect::<String>().trim().to_owned()).collect()
    }

    async fn shows(&mut self, text: &str) -> Vec<String> {
        while !self.rows().iter().any(|row| row.contains(text)) {
            let woken =
                tokio::time::timeout(std::time::Duration::from_secs(60), self.viewer.services.wake.notified()).await;
            assert!(woken.is_ok(), "no {text:?} in {:#?}", self.rows());
        }
        self.rows()
    }

    fn after(&mut self, command: Command) -> Vec<String> {
        self.viewer.run(command);
        self.rows()
    }
}

fn source(origins: impl IntoIterator<Item = LogOrigin>) -> LogSource {
    let streams =
        origins.into_iter().zip(["init", "main"]).map(|(origin, label)| LogStream { label: label.into(), origin });
    LogSource { title: "hook".into(), streams: streams.collect(), first: 0 }
}

fn kept(text: &str) -> KeptLog {
    let log = KeptLog::default();
    log.append(text.as_bytes());
    log
}

fn numbered(numbers: std::ops::Range<usize>) -> String {
    numbers.map(|number| format!("2027-01-04T10:00:00.123Z line {number}\n")).collect()
}

#[tokio::test]
async fn it_follows_the_end_until_the_user_scrolls_up() {
    let log = kept(&numbered(0..100));
    let mut screen = Screen::of([LogOrigin::Kept(log.clone())]);
    assert_eq!(screen.shows("following").await[1..], ["line 96", "line 97", "line 98", "line 99"]);
    screen.viewer.go(Motion::Lines(-2));
    log.append(numbered(100..110).as_bytes());
    assert_eq!(screen.shows("paused · line 98 of 110").await[4], "line 97");
    assert_eq!(screen.after(Command::Top)[1], "line 0");
    assert_eq!(screen.after(Command::PageDown)[1], "line 3");
    assert_eq!(screen.after(Command::Timestamps)[1], "2027-01-04T10:00:00 line 3");
    screen.viewer.go(Motion::Pages(99));
    assert!(screen.rows()[0].contains("following"));
    log.finish();
    screen.shows("kept · 110 lines").await;
    assert_eq!(screen.viewer.copy(), numbered(0..110));
}

#[tokio::test]
async fn a_search_finds_text_across_colours_and_deep_in_a_long_line() {
    let text =
        format!("Dead\x1b[31mlock\x1b[0m\n{}{} deadlock\n{}", numbered(0..20), "x".repeat(600), numbered(20..40));
    let mut screen = Screen::of([LogOrigin::Kept(kept(&text))]);
    screen.shows("line 39").await;
    screen.viewer.search("deadlock");
    screen.shows("Deadlock").await;
    let is_marked = |x| screen.buffer[(x, 1)].modifier.contains(Modifier::REVERSED);
    assert!((1..9).all(is_marked) && !is_marked(9));
    screen.after(Command::NextMatch);
    screen.shows("deadlock").await;
    screen.after(Command::Wrap);
    screen.viewer.search(" deadlock");
    screen.shows("x deadlock").await;
    screen.viewer.search("DEADLOCK");
    screen.shows("no match").await;
}

#[tokio::test]
async fn the_chosen_container_stays_while_the_source_is_renewed() {
    let origins = [LogOrigin::Gone("HookFailed removed it.".into()), LogOrigin::Kept(kept("second\n"))];
    let mut screen = Screen::of(origins.clone());
    assert_eq!(screen.rows()[1], "HookFailed removed it.");
    screen.after(Command::Container);
    screen.shows("second").await;
    screen.viewer.set_source(source(origins));
    assert!(screen.rows()[0].contains("hook › main"));
    screen.viewer.set_source(source([]));
    assert_eq!(screen.rows()[1], "No container has run.");
}

#[tokio::test]
async fn no_command_at_any_size_panics() {
    use Command::*;
    let text = format!("界🙂e\u{301}\t\x1b[38;5;200mpink\x1b[999m\n\n{}\n{}", "界".repeat(3000), numbered(0..9));
    let mut screen = Screen::of([LogOrigin::Kept(kept(&text))]);
    screen.shows("line 8").await;
    screen.viewer.search("🙂");
    let commands = [Up, Down, PageUp, PageDown, Right, Left, Top, Bottom, Follow, Wrap, Timestamps, NextMatch];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..200 {
        screen.buffer.resize(Rect::new(0, 0, random.u16(..30), random.u16(..6)));
        let rows = screen.after(random.choice(commands).unwrap());
        assert!(!rows.concat().contains(text::is_control));
    }
}

//! The viewer, from a source to the cells on screen.

use ratatui::{buffer::Buffer, layout::Rect, style::Modifier};
use tokio::sync::Notify;

use super::*;
use crate::{
    fleet::{Launch, Origin},
    model::{KeptLog, LogStream},
    settings::Settings,
    tui::theme::Themes,
};

struct Screen {
    viewer: LogViewer,
    woken: Arc<Notify>,
    themes: Themes,
    buffer: Buffer,
}

impl Screen {
    fn of(origins: impl IntoIterator<Item = LogOrigin>) -> Self {
        let origin = Origin::Files(Vec::new(), None);
        let launch = Launch { origin, access: Default::default(), namespaces: Vec::new(), options: Default::default() };
        let woken = Arc::new(Notify::new());
        let wake = woken.clone();
        let viewer = LogViewer::open(source(origins), &Fleet::open(launch).unwrap(), move || wake.notify_one());
        let themes = Themes::load(&Settings::default()).unwrap();
        Self { viewer, woken, themes, buffer: Buffer::empty(Rect::new(0, 0, 50, 5)) }
    }

    /// The rule, then the rows.
    fn rows(&mut self) -> Vec<String> {
        self.buffer.reset();
        self.viewer.draw(self.buffer.area, &mut self.buffer, self.themes.current());
        let rows = self.buffer.content.chunks(self.buffer.area.width.max(1).into());
        rows.map(|row| row.iter().map(|cell| cell.symbol()).collect::<String>().trim_end().to_owned()).collect()
    }

    async fn shows(&mut self, text: &str) -> Vec<String> {
        while !self.rows().iter().any(|row| row.contains(text)) {
            let woken = tokio::time::timeout(std::time::Duration::from_secs(60), self.woken.notified()).await;
            assert!(woken.is_ok(), "no {text:?} in {:#?}", self.rows());
        }
        self.rows()
    }

    fn after(&mut self, command: LogCommand) -> Vec<String> {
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
    screen.after(LogCommand::Scroll(-2));
    log.append(numbered(100..110).as_bytes());
    assert_eq!(screen.shows("paused · line 98 of 110").await[4], "line 97");
    assert_eq!(screen.after(LogCommand::Top)[1], "line 0");
    assert_eq!(screen.after(LogCommand::Page(1))[1], "line 3");
    assert_eq!(screen.after(LogCommand::Timestamps)[1], "2027-01-04T10:00:00 line 3");
    assert!(screen.after(LogCommand::Page(99))[0].contains("following"));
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
    assert!((0..8).all(is_marked) && !is_marked(8));
    screen.after(LogCommand::NextMatch);
    screen.shows(" deadlock").await;
    screen.after(LogCommand::Wrap);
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
    screen.after(LogCommand::NextContainer);
    screen.shows("second").await;
    screen.viewer.set_source(source(origins));
    assert!(screen.rows()[0].contains("hook › main · 2/2"));
    screen.viewer.set_source(source([]));
    assert_eq!(screen.rows()[1], "No container has run.");
}

#[tokio::test]
async fn no_command_at_any_size_panics() {
    use LogCommand::*;
    let text = format!("界🙂e\u{301}\t\x1b[38;5;200mpink\x1b[999m\n\n{}\n{}", "界".repeat(3000), numbered(0..9));
    let mut screen = Screen::of([LogOrigin::Kept(kept(&text))]);
    screen.shows("line 8").await;
    screen.viewer.search("🙂");
    let commands =
        [Scroll(-3), Scroll(2), Page(-1), Page(1), Pan(5), Pan(-1), Top, Bottom, Follow, Wrap, Timestamps, NextMatch];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..200 {
        screen.buffer.resize(Rect::new(0, 0, random.u16(..30), random.u16(..6)));
        let rows = screen.after(random.choice(commands).unwrap());
        assert!(!rows.concat().contains(text::is_control));
    }
}

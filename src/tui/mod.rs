//! The dashboard. It knows no system by name: it draws the rows, pages and plans that systems make.
//!
//! This file is its event loop, which sleeps until there is input, a change or an age to redraw. Nothing in that
//! loop waits for the network: whatever does is a [`job`].

mod canvas;
mod dashboard;
mod dialog;
mod editor;
mod input;
mod job;
mod keymap;
mod list;
mod logs;
mod motion;
mod page;
mod palette;
mod screen;
mod services;
mod terminal;
mod theme;

use std::{io, time::Duration};

use dashboard::{Dashboard, Effect};
use futures::FutureExt;
use list::Urgency;
use terminal::Terminal;
use tokio::{
    signal::unix::{Signal, SignalKind, signal},
    time::{Instant, sleep_until},
};

use crate::{
    fleet::{Feed, Fleet, RowChange},
    model::Link,
    settings::Settings,
};

/// A change is drawn at once after quiet, and otherwise this long after the last frame.
const FRAME: Duration = Duration::from_millis(16);
/// The same for counts, which in a large fleet never rest.
const COUNTS_FRAME: Duration = Duration::from_millis(250);
/// A batch costs a pass over the list however small it is, so in a burst changes are left to gather this long.
const FEED_GAP: Duration = Duration::from_millis(10);

/// Runs the dashboard until the user leaves, on the list or on the tab given.
pub async fn run(fleet: Fleet, settings: Settings, open: Option<Link>) -> io::Result<()> {
    let feed = fleet.feed();
    let mut dashboard = Dashboard::new(fleet, settings, open).map_err(io::Error::other)?;
    let (mut terminate, mut hang_up) = (signal(SignalKind::terminate())?, signal(SignalKind::hangup())?);
    let interrupt = signal(SignalKind::interrupt())?;
    terminal::restore_on_panic();
    let ended = tokio::select! {
        ended = event_loop(&mut dashboard, feed, interrupt) => ended,
        _ = terminate.recv() => Ok(()),
        _ = hang_up.recv() => Ok(()),
    };
    ended.and(dashboard.close().await)
}

async fn event_loop(dashboard: &mut Dashboard, mut feed: Feed, mut interrupt: Signal) -> io::Result<()> {
    let mut terminal = Terminal::take(dashboard.wants_mouse())?;
    let wake = dashboard.services.wake.clone();
    let mut pace = Pace { drawn_at: Instant::now(), due: Some(Instant::now()) };
    let mut fed_at = Instant::now() - FEED_GAP;
    loop {
        if pace.due.is_some_and(|due| due <= Instant::now()) {
            dashboard.update();
            terminal.draw(|buffer| dashboard.draw(buffer))?;
            pace = Pace { drawn_at: Instant::now(), due: dashboard.expires_in().map(|delay| Instant::now() + delay) };
        }
        for effect in std::mem::take(&mut dashboard.effects) {
            match effect {
                Effect::Quit => return Ok(()),
                Effect::Copy(text) => terminal.copy(&text)?,
                Effect::Ring => terminal.ring()?,
                Effect::CaptureMouse => terminal.capture_mouse(dashboard.wants_mouse())?,
                Effect::Run(program, handover) => {
                    let name = program.get_program().display().to_string();
                    let ended;
                    (terminal, ended) = terminal.lend(*program, dashboard.wants_mouse()).await?;
                    // A Ctrl-C meanwhile was meant for that program.
                    interrupt = signal(SignalKind::interrupt())?;
                    dashboard.come_back(&name, ended, handover);
                    pace.draw_within(Duration::ZERO);
                }
            }
        }
        tokio::select! {
            biased;
            _ = interrupt.recv() => return Ok(()),
            events = terminal.events() => if dashboard.handle(events?) {
                pace.draw_within(Duration::ZERO);
            },
            () = wake.notified() => pace.draw_within(FRAME),
            () = std::future::ready(()), if dashboard.is_behind() => pace.note(dashboard.catch_up()),
            batch = next_batch(&mut feed, fed_at) => {
                fed_at = Instant::now();
                dashboard.receive(batch, || feed.next().now_or_never());
                pace.note(dashboard.catch_up());
            }
            () = sleep_until(pace.due.unwrap_or(pace.drawn_at)), if pace.due.is_some() => {}
        }
    }
}

async fn next_batch(feed: &mut Feed, fed_at: Instant) -> Vec<RowChange> {
    if fed_at.elapsed() < FEED_GAP {
        sleep_until(fed_at + FEED_GAP).await;
    }
    feed.next().await
}

/// When to draw.
struct Pace {
    drawn_at: Instant,
    due: Option<Instant>,
}

impl Pace {
    /// Asks for a frame no later than this after the last one.
    fn draw_within(&mut self, gap: Duration) {
        self.due = self.due.into_iter().chain([self.drawn_at + gap]).min();
    }

    fn note(&mut self, change: Urgency) {
        match change {
            Urgency::Answer => self.draw_within(Duration::ZERO),
            Urgency::Rows => self.draw_within(FRAME),
            Urgency::Counts => self.draw_within(COUNTS_FRAME),
            Urgency::Unseen => {}
        }
    }
}

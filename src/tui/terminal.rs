//! The terminal: taken, lent to other programs, and given back however the dashboard ends.

use std::{
    io::{self, BufWriter, Stdout, Write},
    process::ExitStatus,
    task::Poll,
};

use crossterm::{
    clipboard::CopyToClipboard,
    cursor,
    event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture, Event, EventStream},
    execute,
    terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen},
};
use futures::StreamExt;
use ratatui::{backend::CrosstermBackend, buffer::Buffer};

pub struct Terminal {
    screen: ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    events: EventStream,
}

impl Terminal {
    pub fn take(mouse: bool) -> io::Result<Self> {
        let screen = ratatui::Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout())))?;
        terminal::enable_raw_mode()?;
        let mut taken = Self { screen, events: EventStream::new() };
        execute!(io::stdout(), EnterAlternateScreen, Clear(ClearType::All), EnableBracketedPaste)?;
        taken.capture_mouse(mouse)?;
        Ok(taken)
    }

    /// Gives the terminal to a program until that ends.
    pub async fn lend(self, program: std::process::Command, mouse: bool) -> io::Result<(Self, io::Result<ExitStatus>)> {
        drop(self);
        let status = tokio::process::Command::from(program).kill_on_drop(true).status().await;
        Ok((Self::take(mouse)?, status))
    }

    /// Waits for input, and returns all that has arrived.
    pub async fn events(&mut self) -> io::Result<Vec<Event>> {
        let first = self.events.next().await;
        let mut events = vec![first.ok_or(io::ErrorKind::UnexpectedEof)??];
        // Polling with this task's own waker: the stream keeps the first one that finds it empty.
        while let Poll::Ready(Some(event)) = futures::poll!(self.events.next()) {
            events.push(event?);
        }
        Ok(events)
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Buffer)) -> io::Result<()> {
        self.screen.draw(|frame| draw(frame.buffer_mut())).map(drop)
    }

    pub fn capture_mouse(&mut self, capture: bool) -> io::Result<()> {
        if capture { execute!(io::stdout(), EnableMouseCapture) } else { execute!(io::stdout(), DisableMouseCapture) }
    }

    /// By OSC 52, which also works over SSH.
    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text))
    }

    pub fn ring(&mut self) -> io::Result<()> {
        io::stdout().write_all(b"\x07").and_then(|()| io::stdout().flush())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // Left hidden, ratatui would try again as it drops, and panic at a terminal that has hung up.
        _ = self.screen.show_cursor();
        restore();
    }
}

/// A panic on any thread ends the program. This lets its message be read.
pub fn restore_on_panic() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        restore();
        report(panic);
    }));
}

/// Errors are ignored: after a hang-up there is no terminal left to restore.
fn restore() {
    _ = execute!(io::stdout(), DisableMouseCapture, DisableBracketedPaste, LeaveAlternateScreen, cursor::Show);
    _ = terminal::disable_raw_mode();
}

#[cfg(test)]
mod tests {
    use portable_pty::{CommandBuilder, PtySize, native_pty_system};

    use super::*;

    /// It runs itself again in a pty, where it plays the dashboard.
    #[tokio::test]
    async fn a_panic_is_reported_on_the_main_screen() {
        const IS_CHILD: &str = "SYNCDECK_TEST_PANICS";
        if std::env::var_os(IS_CHILD).is_some() {
            restore_on_panic();
            // The program exits from its panic hook, so nothing is dropped.
            std::mem::forget(Terminal::take(true).unwrap());
            panic!("the last words");
        }
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::new(std::env::current_exe().unwrap());
        command.args(["--nocapture", "a_panic_is_reported_on_the_main_screen"]);
        command.env(IS_CHILD, "1");
        command.env("RUST_BACKTRACE", "0");
        let mut child = pty.slave.spawn_command(command).unwrap();
        drop(pty.slave);
        let mut parser = vt100::Parser::default();
        io::copy(&mut pty.master.try_clone_reader().unwrap(), &mut parser).unwrap();
        let screen = parser.screen();
        assert!(!child.wait().unwrap().success());
        assert!(screen.contents().contains("the last words"), "{}", screen.contents());
        assert!(!screen.alternate_screen() && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None);
    }
}

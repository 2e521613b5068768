//! A program in a real pseudo-terminal, and the screen that it drew.

use std::{
    io::{Read, Write},
    num::NonZeroU16,
    process::Command,
    sync::{Arc, Condvar, Mutex},
    time::{Duration, Instant},
};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use tempfile::TempDir;

use super::{PATIENCE, eventually};

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    pty: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    drawn: Arc<(Mutex<Drawn>, Condvar)>,
    _home: Arc<TempDir>,
}

struct Drawn {
    parser: vt100::Parser,
    bytes: Vec<u8>,
    at: Instant,
    is_closed: bool,
}

fn size(columns: u16, rows: u16) -> (PtySize, NonZeroU16, NonZeroU16) {
    (PtySize { rows, cols: columns, ..PtySize::default() }, rows.try_into().unwrap(), columns.try_into().unwrap())
}

impl Terminal {
    pub(super) fn open(command: &Command, columns: u16, rows: u16, home: Arc<TempDir>) -> Self {
        let (size, rows, columns) = size(columns, rows);
        let pair = native_pty_system().openpty(size).unwrap();
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.cwd(home.path());
        builder.env_clear();
        command.get_envs().for_each(|(name, value)| builder.env(name, value.unwrap_or_default()));
        let blank = Drawn {
            parser: vt100::Parser::new(rows, columns, 0),
            bytes: Vec::new(),
            at: Instant::now(),
            is_closed: false,
        };
        let drawn = Arc::new((Mutex::new(blank), Condvar::new()));
        let (mut output, shared) = (pair.master.try_clone_reader().unwrap(), drawn.clone());
        std::thread::spawn(move || {
            let mut chunk = vec![0; 1 << 16];
            loop {
                let count = output.read(&mut chunk).unwrap_or(0);
                let (at, mut drawn) = (Instant::now(), shared.0.lock().unwrap());
                drawn.parser.process(&chunk[..count]);
                drawn.bytes.extend(&chunk[..count]);
                (drawn.at, drawn.is_closed) = (at, count == 0);
                shared.1.notify_all();
                if count == 0 {
                    return;
                }
            }
        });
        let child = pair.slave.spawn_command(builder).unwrap();
        Self { child, keyboard: pair.master.take_writer().unwrap(), pty: pair.master, drawn, _home: home }
    }

    /// Bytes as a keyboard sends them: `\r` for Enter, `\x1b` for Escape.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn screen(&self) -> String {
        text_of(&self.drawn.0.lock().unwrap())
    }

    /// Everything that the program has written, escape sequences included.
    pub fn output(&self) -> Vec<u8> {
        self.drawn.0.lock().unwrap().bytes.clone()
    }

    /// When the bytes arrived that made `shows` true of the screen.
    pub fn time_of(&self, patience: Duration, mut shows: impl FnMut(&str) -> bool) -> Option<Instant> {
        let waiting = |drawn: &mut Drawn| !shows(&text_of(drawn)) && !drawn.is_closed;
        let (drawn, _) = self.drawn.1.wait_timeout_while(self.drawn.0.lock().unwrap(), patience, waiting).unwrap();
        shows(&text_of(&drawn)).then_some(drawn.at)
    }

    #[track_caller]
    pub fn wait_until(&mut self, what: &str, shows: impl FnMut(&str) -> bool) -> &mut Self {
        assert!(self.time_of(PATIENCE, shows).is_some(), "never saw {what}:\n{}", self.screen());
        self
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(text, |screen| screen.contains(text))
    }

    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        let (size, rows, columns) = size(columns, rows);
        self.drawn.0.lock().unwrap().parser.screen_mut().set_size(rows, columns);
        self.pty.resize(size).unwrap();
        self
    }

    pub fn pid(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    /// Waits for the program to end and for all that it wrote, and returns its exit code.
    pub fn exit_code(&mut self) -> u32 {
        let status = eventually("the program to end", || self.child.try_wait().unwrap());
        self.time_of(PATIENCE, |_| false);
        status.exit_code()
    }

    /// Whether it is as a shell expects: the main screen, a cursor, no mouse reports, and lines that echo.
    pub fn is_restored(&self) -> bool {
        let drawn = self.drawn.0.lock().unwrap();
        let screen = drawn.parser.screen();
        let modes = self.pty.get_termios().map(|termios| format!("{:?}", termios.local_flags));
        !screen.alternate_screen()
            && !screen.hide_cursor()
            && !screen.bracketed_paste()
            && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
            && modes.is_some_and(|modes| modes.contains("ICANON"))
    }
}

fn text_of(drawn: &Drawn) -> String {
    let screen = drawn.parser.screen();
    screen.rows(0, screen.size().1.get()).map(|row| row.trim_end().to_owned() + "\n").collect()
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

//! The what-if editor. Its text is previewed and can be saved, but is never applied.

use std::{
    env, fs,
    io::{self, Write},
    process,
};

use crossterm::event::KeyEvent;
use ratatui::{layout::Rect, style::Style, widgets::Widget};
use ratatui_textarea::{CursorMove, TextArea};
use tempfile::NamedTempFile;

use super::{
    canvas::{Canvas, Cut},
    keymap::Command,
    logs::save,
    theme::Part,
};
use crate::model::{Text, Tone};

const UNDO_STEPS: usize = 1000;

pub struct Editor {
    area: TextArea<'static>,
    name: String,
    notice: Option<Text>,
}

/// The text in a private file, while the user's own editor has it.
pub struct Handover {
    file: NamedTempFile,
    program: String,
    arguments: Vec<String>,
}

impl Handover {
    pub fn command(&self) -> process::Command {
        let mut command = process::Command::new(&self.program);
        command.args(&self.arguments).arg(self.file.path());
        command
    }
}

impl Editor {
    pub fn new(text: &str, name: &str) -> Self {
        let mut area = TextArea::from(text.lines());
        area.set_tab_length(2);
        area.set_max_histories(UNDO_STEPS);
        Self { area, name: name.to_owned(), notice: None }
    }

    pub fn text(&self) -> String {
        self.area.lines().join("\n") + "\n"
    }

    /// Returns whether the text changed.
    pub fn input(&mut self, key: KeyEvent) -> bool {
        self.notice = None;
        self.area.input(key)
    }

    pub fn paste(&mut self, text: &str) {
        // Terminals send a pasted line break as a carriage return.
        self.area.insert_str(text.replace("\r\n", "\n").replace('\r', "\n"));
    }

    pub fn scroll(&mut self, rows: isize) {
        self.area.scroll((rows.clamp(i16::MIN.into(), i16::MAX.into()) as i16, 0));
    }

    /// Returns whether the text changed.
    pub fn run(&mut self, command: Command) -> bool {
        self.notice = (command == Command::SaveDraft)
            .then(|| save::to_new_file(&self.name, "yaml", |file| file.write_all(self.text().as_bytes())));
        match command {
            Command::Undo => self.area.undo(),
            Command::Redo => self.area.redo(),
            _ => false,
        }
    }

    /// Prepares to run `$VISUAL`, `$EDITOR` or `vi` on the text.
    pub fn hand_over(&self) -> io::Result<Handover> {
        let named = ["VISUAL", "EDITOR"]
            .into_iter()
            .filter_map(|name| env::var(name).ok())
            .find(|value| !value.trim().is_empty());
        let mut words = shell_words::split(&named.unwrap_or_default()).map_err(io::Error::other)?.into_iter();
        let mut file = tempfile::Builder::new().prefix("syncdeck-").suffix(".yaml").tempfile()?;
        file.write_all(self.text().as_bytes())?;
        Ok(Handover { file, program: words.next().unwrap_or_else(|| "vi".to_owned()), arguments: words.collect() })
    }

    /// Takes in what the user's editor left, as an edit that can be undone.
    pub fn take_back(&mut self, handover: Handover) -> io::Result<()> {
        let text = fs::read_to_string(handover.file.path())?;
        let row = self.area.cursor().0;
        self.area.select_all();
        self.paste(text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']));
        self.area.move_cursor(CursorMove::Jump(u16::try_from(row).unwrap_or(u16::MAX), 0));
        Ok(())
    }

    /// Without `focused`, the cursor is not shown.
    pub fn draw(&mut self, canvas: &mut Canvas, mut area: Rect, focused: bool) {
        let status = self.notice.clone().unwrap_or_else(|| Tone::Dim.on("nothing is applied"));
        canvas.rule(area.cut_top(1), Tone::Strong.on(format!("What if: {}", self.name)), status);
        self.area.set_line_number_style(canvas.theme.tone(Tone::Dim));
        self.area.set_cursor_line_style(canvas.theme.tone(if focused { Tone::Strong } else { Tone::Plain }));
        self.area.set_cursor_style(if focused { Style::new().reversed() } else { Style::new() });
        self.area.set_selection_style(canvas.theme.part(Part::Selected));
        area.cut_right(1);
        if !area.is_empty() {
            self.area.render(area, canvas.buffer);
        }
    }
}

#[cfg(test)]
mod tests {
    use crossterm::event::KeyCode;

    use super::*;

    #[test]
    fn edits_from_keys_pastes_and_another_editor_all_reach_the_draft() {
        let mut editor = Editor::new("a: 1\r\nb: 2\r\n", "shop");
        assert!(!editor.input(KeyCode::End.into()));
        assert!(editor.input(KeyCode::Char('0').into()));
        editor.paste("\rc: 3");
        assert_eq!(editor.text(), "a: 10\nc: 3\nb: 2\n");

        let handover = editor.hand_over().unwrap();
        let path = handover.file.path().to_owned();
        assert_eq!(fs::read_to_string(&path).unwrap(), editor.text());
        fs::write(&path, "\u{feff}d: 4\r\n").unwrap();
        editor.take_back(handover).unwrap();
        assert_eq!(editor.text(), "d: 4\n");
        assert!(!path.exists());
    }
}

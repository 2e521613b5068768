//! Keeps type-ahead and pasted text from answering a question.

use std::time::{Duration, Instant};

use super::Press;
use crate::tui::canvas::Canvas;

/// Nobody reads faster, so a key that comes sooner was meant for something else.
const READING_TIME: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Gate {
    shown_at: Option<Instant>,
}

impl Gate {
    /// Notes that the question is on screen.
    pub fn show(&mut self, canvas: &mut Canvas) {
        if let Some(left) = READING_TIME.checked_sub(self.shown_at.get_or_insert_with(Instant::now).elapsed()) {
            canvas.redraw_in(left);
        }
    }

    pub fn is_open(&self) -> bool {
        self.shown_at.is_some_and(|at| at.elapsed() > READING_TIME)
    }

    pub fn admits(&self, press: Press) -> bool {
        self.is_open() && press.alone
    }
}

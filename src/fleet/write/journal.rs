//! What this run of the program has written, or tried to.

use parking_lot::Mutex;

use super::Outcome;
use crate::model::{Entry, Page, Plan, Ref, Time, Tone};

#[derive(Default)]
pub struct Journal(Mutex<Vec<Record>>);

struct Record {
    time: Time,
    target: Ref,
    title: String,
    outcome: Outcome,
}

impl Journal {
    pub fn record(&self, time: Time, plan: &Plan, outcome: &Outcome) {
        if plan.requests.is_empty() {
            return;
        }
        self.0.lock().push(Record {
            time,
            target: plan.target.clone(),
            title: plan.title.clone(),
            outcome: outcome.clone(),
        });
    }

    pub fn page(&self) -> Page {
        let records = self.0.lock();
        if records.is_empty() {
            return Page::note("Nothing has been written in this run.");
        }
        let entry = |(index, record): (usize, &Record)| {
            let [result, detail] = record.outcome.cells();
            let time = Tone::Dim.on(record.time.format("%H:%M:%S").to_string());
            let write = Tone::Plain.on(&record.title) + Tone::Dim.on(format!(": {detail}"));
            Entry::new([time, record.target.context.as_str().into(), result, write])
                .id(index)
                .object(record.target.clone())
        };
        let mut page = Page::default();
        page.table(&["UTC", "CONTEXT", "RESULT", "WRITE"], records.iter().enumerate().rev().map(entry));
        page
    }
}

//! A log's records in compressed blocks: any line is one block away, and memory is bounded.

use std::{
    collections::VecDeque,
    io::{self, Read, Write},
    ops::Range,
    sync::{Arc, LazyLock},
};

use flate2::{Compression, read::DeflateDecoder, write::DeflateEncoder};
use parking_lot::Mutex;
use regex::Regex;

use super::clean::Record;

const BLOCK_BYTES: usize = 64 << 10;
/// Beyond this many compressed bytes the oldest blocks go.
const HELD_BYTES: usize = 48 << 20;

/// Records keep their numbers when earlier ones go. A clone is a cheap snapshot.
#[derive(Clone, Debug, Default)]
pub struct Lines {
    sealed: VecDeque<Arc<Block>>,
    held: usize,
    /// The newest records, not yet compressed, and their numbers.
    open: String,
    open_numbers: Range<usize>,
}

#[derive(Debug)]
struct Block {
    numbers: Range<usize>,
    deflated: Box<[u8]>,
}

/// One block, ready to read.
#[derive(Debug, Default)]
pub struct Window {
    first: usize,
    text: String,
    ends: Vec<usize>,
}

impl Lines {
    /// The numbers of the records that are held.
    pub fn numbers(&self) -> Range<usize> {
        self.sealed.front().map_or(self.open_numbers.start, |block| block.numbers.start)..self.open_numbers.end
    }

    pub fn append(&mut self, records: &str) {
        for record in records.split_inclusive('\n') {
            self.open.push_str(record);
            self.open_numbers.end += 1;
            if self.open.len() >= BLOCK_BYTES {
                self.seal();
                self.trim_to(HELD_BYTES);
            }
        }
    }

    fn seal(&mut self) {
        let deflated = deflate(&self.open).expect("memory takes any write");
        self.held += deflated.len();
        self.sealed.push_back(Arc::new(Block { numbers: self.open_numbers.clone(), deflated }));
        self.open.clear();
        self.open_numbers.start = self.open_numbers.end;
    }

    fn trim_to(&mut self, most: usize) {
        while self.held > most
            && let Some(oldest) = self.sealed.pop_front()
        {
            self.held -= oldest.deflated.len();
        }
    }

    /// The block that holds this record.
    pub fn window(&self, number: usize) -> Window {
        self.block(self.block_of(number))
    }

    fn block_of(&self, number: usize) -> usize {
        self.sealed.partition_point(|block| block.numbers.end <= number)
    }

    /// The open block counts as the last.
    fn block(&self, index: usize) -> Window {
        let (first, text) = match self.sealed.get(index) {
            Some(block) => {
                let mut text = String::with_capacity(BLOCK_BYTES * 9 / 8);
                DeflateDecoder::new(&*block.deflated).read_to_string(&mut text).expect("we compressed it");
                (block.numbers.start, text)
            }
            None => (self.open_numbers.start, self.open.clone()),
        };
        Window { first, ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect(), text }
    }

    /// The first match at or after `from`, or the last before it, going round the ends. Gives up once `is_wanted` is false.
    pub fn find(&self, pattern: &Regex, from: usize, forward: bool, is_wanted: impl Fn() -> bool) -> Option<usize> {
        let (blocks, start) = (self.sealed.len() + 1, self.block_of(from));
        (0..=blocks).take_while(|_| is_wanted()).find_map(|step| {
            let window = self.block(if forward { start + step } else { start + blocks - step } % blocks);
            // One pass over the block rules most of them out, unless a colour code could be splitting a match.
            if !window.text.contains('\x1b') && !pattern.is_match(&window.text) {
                return None;
            }
            let mut hits = window.numbers().filter(|&number| {
                (step > 0 || forward == (number >= from))
                    && window.get(number).is_some_and(|record| pattern.is_match(&record.plain()))
            });
            if forward { hits.next() } else { hits.next_back() }
        })
    }

    /// Writes whole lines without colours, from the block that holds this record on.
    pub fn write_plain(&self, from: usize, timestamps: bool, out: &mut impl Write) -> io::Result<()> {
        let mut separator = "";
        for window in (self.block_of(from)..=self.sealed.len()).map(|index| self.block(index)) {
            for record in window.numbers().filter(|&number| number >= from).filter_map(|number| window.get(number)) {
                if !record.is_continuation() {
                    out.write_all(separator.as_bytes())?;
                }
                if let Some(time) = record.time().filter(|_| timestamps) {
                    write!(out, "{time} ")?;
                }
                out.write_all(record.plain().as_bytes())?;
                separator = "\n";
            }
        }
        out.write_all(separator.as_bytes())
    }

    /// The first record of the newest full block: from there on is enough to copy.
    pub fn recent(&self) -> usize {
        self.sealed.back().map_or(self.open_numbers.start, |block| block.numbers.start)
    }
}

fn deflate(text: &str) -> io::Result<Box<[u8]>> {
    // A new encoder for each block would leave holes of its size between the blocks.
    static ENCODER: LazyLock<Mutex<DeflateEncoder<Vec<u8>>>> =
        LazyLock::new(|| Mutex::new(DeflateEncoder::new(Vec::new(), Compression::fast())));
    let mut encoder = ENCODER.lock();
    encoder.write_all(text.as_bytes())?;
    Ok(encoder.reset(Vec::new())?.as_slice().into())
}

impl Window {
    pub fn numbers(&self) -> Range<usize> {
        self.first..self.first + self.ends.len()
    }

    pub fn get(&self, number: usize) -> Option<Record<'_>> {
        let index = number.checked_sub(self.first)?;
        let end = *self.ends.get(index)?;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before] + 1);
        Some(Record::parse(&self.text[start..end]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbered(count: usize) -> Lines {
        let mut lines = Lines::default();
        (0..count)
            .for_each(|number| lines.append(&format!("\tline {number} of a log that is long enough to fill blocks\n")));
        lines
    }

    #[test]
    fn search_goes_both_ways_and_round_the_ends() {
        let (lines, pattern) = (numbered(5000), Regex::new("line (7|20|4999) ").unwrap());
        let find = |from, forward| lines.find(&pattern, from, forward, || true);
        assert_eq!([find(7, true), find(8, true), find(21, true), find(5000, true)], [7, 20, 4999, 7].map(Some));
        assert_eq!([find(4999, false), find(20, false), find(7, false)], [20, 7, 4999].map(Some));
        assert_eq!(lines.find(&Regex::new("absent").unwrap(), 9, true, || true), None);
    }

    #[test]
    fn past_the_limit_the_oldest_go_and_numbers_stay() {
        let mut lines = numbered(5000);
        lines.trim_to(lines.held / 2);
        let held = lines.numbers();
        assert!(held.start > 0 && held.end == 5000);
        for number in [held.start, 4999] {
            assert!(lines.window(number).get(number).unwrap().plain().starts_with(&format!("line {number} ")));
        }
        assert!(lines.window(0).get(0).is_none());
    }
}

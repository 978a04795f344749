//! Splits JSON into values without parsing it, so that a table of any size is read an item at a time.

use std::io::{self, BufRead};

use crate::limits::TABLE_ITEM_BYTES;

pub struct Scanner<R> {
    stream: R,
    /// The number of the line that the next unread byte is on.
    pub line: u64,
    /// The text of the value that was taken last.
    pub value: Vec<u8>,
}

/// The state of a scan through one value.
#[derive(Default)]
struct Nesting {
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
}

impl Nesting {
    /// Returns how many of these bytes belong to the value, if it ends among them.
    fn end_in(&mut self, bytes: &[u8]) -> Option<usize> {
        for (index, &byte) in bytes.iter().enumerate() {
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'\\' if self.is_in_string => self.is_escaped = true,
                b'"' => self.is_in_string = !self.is_in_string,
                // No valid string holds a line break, so the value ends here and its parser will report it.
                b'\n' if self.is_in_string => return Some(index + 1),
                _ if self.is_in_string => {}
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' | b',' | b'\n' if self.depth == 0 => return Some(index),
                b'}' | b']' => self.depth -= 1,
                _ => {}
            }
            if self.depth == 0 && !self.is_in_string && b"\"}]".contains(&byte) {
                return Some(index + 1);
            }
        }
        None
    }
}

impl<R: BufRead> Scanner<R> {
    pub fn new(stream: R) -> Self {
        Self { stream, line: 1, value: Vec::new() }
    }

    /// Skips white space, commas, record separators and zero bytes. Returns the next byte without consuming it, or
    /// `None` at the end.
    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        loop {
            let next = self.stream.fill_buf()?.first().copied();
            if !next.is_some_and(|byte| byte.is_ascii_whitespace() || b",\x1e\0".contains(&byte)) {
                return Ok(next);
            }
            self.line += u64::from(next == Some(b'\n'));
            self.stream.consume(1);
        }
    }

    /// Consumes a byte if it comes next, and returns whether it did.
    pub fn skip(&mut self, expected: u8) -> io::Result<bool> {
        let is_next = self.peek()? == Some(expected);
        self.stream.consume(is_next.into());
        Ok(is_next)
    }

    /// Reads the next value into `value`, and returns whether it was whole.
    pub fn take_value(&mut self) -> io::Result<bool> {
        self.peek()?;
        self.value.clear();
        let mut nesting = Nesting::default();
        loop {
            let bytes = self.stream.fill_buf()?;
            let end = nesting.end_in(bytes);
            let taken = &bytes[..end.unwrap_or(bytes.len())];
            let count = taken.len();
            self.line += taken.iter().filter(|&&byte| byte == b'\n').count() as u64;
            self.value.extend_from_slice(taken);
            self.stream.consume(count);
            if self.value.len() > TABLE_ITEM_BYTES {
                return Err(io::Error::other(format!("an item may have {} MiB at most", TABLE_ITEM_BYTES >> 20)));
            }
            if end.is_some() || count == 0 {
                return Ok(end.is_some());
            }
        }
    }

    /// Reads an object's next key and its colon. Returns `None` if no key comes next.
    pub fn take_key(&mut self) -> io::Result<Option<String>> {
        let has_key = self.peek()? == Some(b'"') && self.take_value()? && self.skip(b':')?;
        Ok(if has_key { serde_json::from_slice(&self.value).ok() } else { None })
    }
}

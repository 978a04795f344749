//! The JSON reader for feeds, input files and tables.
//!
//! It differs from `serde_json` in three ways. It reads `NaN` and `Infinity`, which JSON lacks but which Python and
//! other languages write. Its errors carry the keys that lead to the fault. And it can skip a value without parsing it,
//! and come back to that value later.

mod deserializer;
mod numbers;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use memchr::{memchr2, memchr3};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::{Error, ErrorKind, Result};

/// The choices in which the readers of different files differ.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// Whether `NaN`, `Infinity` and `inf` are numbers, in any letter case. If not, each is an error that names it.
    pub accepts_not_finite: bool,
    /// The cause of the error for a text that ends in the middle of a value.
    pub cut_off_message: &'static str,
}

/// Reads a text that holds exactly one value.
pub fn parse<'a, T: Deserialize<'a>>(text: &'a str, dialect: Dialect) -> Result<T> {
    let mut reader = Reader::new(text, 0, dialect);
    let value = reader.read()?;
    reader.end()?;
    Ok(value)
}

/// A position in a JSON text, which moves forward as tokens are read.
pub struct Reader<'a> {
    text: &'a str,
    /// The index of the next unread byte. It is always at a character boundary.
    offset: usize,
    /// The number of lists and objects that `read` is inside.
    depth: u32,
    dialect: Dialect,
}

impl<'a> Reader<'a> {
    /// Starts to read at `offset`, which is 0 or comes from [`offset`](Self::offset).
    pub fn new(text: &'a str, offset: usize, dialect: Dialect) -> Self {
        Self { text, offset, depth: 0, dialect }
    }

    pub fn offset(&self) -> usize {
        self.offset
    }

    /// Parses the next value.
    pub fn read<T: Deserialize<'a>>(&mut self) -> Result<T> {
        T::deserialize(self).map_err(|fault| fault.0)
    }

    /// Fails if anything but white space is left.
    pub fn end(&mut self) -> Result<()> {
        match self.peek() {
            Some(_) => Err(self.syntax_error("trailing characters")),
            None => Ok(()),
        }
    }

    /// Consumes a punctuation mark if it comes next, and returns whether it did.
    #[inline]
    pub fn take(&mut self, mark: u8) -> bool {
        let is_next = self.peek() == Some(mark);
        self.offset += usize::from(is_next);
        is_next
    }

    /// Consumes `null` if it comes next, and returns whether it did.
    #[inline]
    pub fn take_null(&mut self) -> bool {
        let is_next = self.peek() == Some(b'n') && self.rest().starts_with(b"null");
        if is_next {
            self.offset += "null".len();
        }
        is_next
    }

    /// Moves to the next member of a list or an object, of which `count` members have been read. At the end it consumes
    /// the `closing` bracket and returns false.
    #[inline]
    pub fn next_member(&mut self, closing: u8, count: usize) -> Result<bool> {
        if self.take(closing) {
            return Ok(false);
        }
        if count > 0 && !self.take(b',') {
            return Err(self.syntax_error(if closing == b']' { "expected `,` or `]`" } else { "expected `,` or `}`" }));
        }
        match self.peek() {
            Some(next) if next == closing => Err(self.syntax_error("trailing comma")),
            Some(_) => Ok(true),
            None => Err(self.cut_off_error()),
        }
    }

    /// Reads the key of an object's member, and the colon after it.
    #[inline]
    pub fn key(&mut self) -> Result<Cow<'a, str>> {
        if self.peek() != Some(b'"') {
            return Err(self.syntax_error("key must be a string"));
        }
        let key = self.string()?;
        if self.take(b':') { Ok(key) } else { Err(self.syntax_error("expected `:`")) }
    }

    /// Moves past the next value. It only matches the brackets of a list or an object, so a fault inside one may show
    /// only when that value is parsed.
    pub fn skip_value(&mut self) -> Result<()> {
        let end = match self.peek() {
            Some(b'{') => self.end_of_brackets(b'{', b'}'),
            Some(b'[') => self.end_of_brackets(b'[', b']'),
            _ => None,
        };
        match end {
            Some(end) => self.offset = end,
            // A scalar is simply parsed. So is a value whose brackets do not match, since parsing tells exactly what is
            // wrong.
            None => _ = self.read::<IgnoredAny>()?,
        }
        Ok(())
    }

    /// Returns the offset just past the bracket that closes the one which comes next.
    fn end_of_brackets(&self, opening: u8, closing: u8) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let mut offset = self.offset + 1;
        let mut depth = 1_usize;
        while depth > 0 {
            offset += memchr3(opening, closing, b'"', &bytes[offset..])?;
            if bytes[offset] == b'"' {
                offset = self.scan_string(offset)?.end;
                continue;
            }
            depth = if bytes[offset] == opening { depth + 1 } else { depth - 1 };
            offset += 1;
        }
        Some(offset)
    }

    /// Finds the end of the string whose opening quote is at `start`.
    #[inline]
    fn scan_string(&self, start: usize) -> Option<ScannedString> {
        let bytes = self.text.as_bytes();
        let mut offset = start + 1;
        let mut has_escapes = false;
        loop {
            offset += memchr2(b'"', b'\\', bytes.get(offset..)?)?;
            if bytes[offset] == b'"' {
                return Some(ScannedString { end: offset + 1, has_escapes });
            }
            has_escapes = true;
            offset += 2;
        }
    }

    /// Reads the string whose opening quote comes next.
    fn string(&mut self) -> Result<Cow<'a, str>> {
        let scanned = self.scan_string(self.offset).ok_or_else(|| self.cut_off_error())?;
        let quoted = &self.text[self.offset..scanned.end];
        // A fold has no early exit, so the compiler tests many bytes at once.
        let has_controls = quoted.bytes().fold(false, |any, byte| any | (byte < b' '));
        let string = if scanned.has_escapes || has_controls {
            let decoded = serde_json::from_str(quoted);
            Cow::Owned(decoded.map_err(|_| self.syntax_error("a bad escape or a control character in a string"))?)
        } else {
            Cow::Borrowed(&quoted[1..quoted.len() - 1])
        };
        self.offset = scanned.end;
        Ok(string)
    }

    /// Returns the ASCII letters that come next, without consuming them.
    fn word(&self) -> &'a str {
        let length = self.rest().iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        &self.text[self.offset..][..length]
    }

    /// Moves past white space, and returns the next byte without consuming it.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        loop {
            let byte = *self.text.as_bytes().get(self.offset)?;
            if !matches!(byte, b' ' | b'\t' | b'\n' | b'\r') {
                return Some(byte);
            }
            self.offset += 1;
        }
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.offset..]
    }

    /// Returns an error that quotes the text from the next unread byte.
    #[cold]
    fn syntax_error(&self, cause: &str) -> Error {
        match &self.text[self.offset..] {
            "" => self.cut_off_error(),
            rest => Error::new(ErrorKind::File, format!("not JSON: {cause}, at `{rest:.20}`")),
        }
    }

    #[cold]
    fn cut_off_error(&self) -> Error {
        Error::new(ErrorKind::File, self.dialect.cut_off_message)
    }
}

struct ScannedString {
    /// The offset just past the closing quote.
    end: usize,
    has_escapes: bool,
}

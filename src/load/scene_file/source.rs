//! Parses a scene file's text a piece at a time, and locates errors in it.
//!
//! A parsed TOML tree takes about thirty times the memory of its text, which is too much for a million nodes. So
//! `[[node]]` tables are parsed in batches, and everything else as one piece, the head.

use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;

use rayon::prelude::*;
use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};
use toml_parser::lexer::TokenKind;

use crate::keys::{AssetKind, Node, in_plain_words};
use crate::load::excerpt::point_at;
use crate::{Error, ErrorKind, Result, limits};

const NODES_IN_A_BATCH: usize = 256;
const BATCHES_AT_ONCE: usize = 16;

/// A scene file's text, split into the head and batches of nodes.
#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    text: String,
    head: Piece,
    batches: Vec<Piece>,
    /// The span of each distinct file name under one of `Node::MEASURED_KEYS`. These files' sizes are checked against
    /// the memory limit before any of them is decoded.
    measured: Vec<(AssetKind, Range<usize>)>,
}

/// Byte ranges of the text that together form a TOML document.
#[derive(Debug, Default)]
struct Piece {
    ranges: Vec<Range<usize>>,
    tokens: usize,
}

impl Piece {
    fn extend(&mut self, range: Range<usize>) {
        match self.ranges.last_mut() {
            Some(last) if last.end == range.start => last.end = range.end,
            _ => self.ranges.push(range),
        }
    }

    fn text(&self, whole: &str) -> String {
        self.ranges.iter().map(|range| &whole[range.clone()]).collect()
    }

    /// Converts a span of the piece's own text to a span of the whole file.
    fn in_whole(&self, span: Range<usize>) -> Range<usize> {
        let mut offset = span.start;
        for range in &self.ranges {
            if offset < range.len() {
                return range.start + offset..range.start + offset + span.len();
            }
            offset -= range.len();
        }
        let end = self.ranges.last().map_or(0, |range| range.end);
        end..end
    }
}

impl Source {
    pub fn new(path: PathBuf, text: String) -> Result<Self> {
        let mut source = Self { path, text, head: Piece::default(), batches: Vec::new(), measured: Vec::new() };
        match source.split() {
            Ok(()) => Ok(source),
            Err((cause, offset)) => Err(source.point(Error::new(ErrorKind::Limit, cause), offset..offset)),
        }
    }

    /// Assigns each statement to the head or to a batch. If a limit is passed, returns the message and the byte offset.
    fn split(&mut self) -> Result<(), (String, usize)> {
        let mut nodes = 0;
        let mut in_node = false;
        let mut seen = HashSet::new();
        for statement in statements(&self.text) {
            let start = statement.span.start;
            let is_new = |(_, span): &(_, Range<usize>)| seen.insert(&self.text[span.clone()]);
            self.measured.extend(statement.measured.into_iter().filter(is_new));
            match statement.header {
                Some(Header::NewNode) => {
                    if nodes % NODES_IN_A_BATCH == 0 {
                        self.batches.push(Piece::default());
                    }
                    nodes += 1;
                    in_node = true;
                }
                Some(header) => in_node = header == Header::InsideNode,
                None => {}
            }
            let piece = match self.batches.last_mut() {
                Some(batch) if in_node => batch,
                _ => &mut self.head,
            };
            piece.extend(statement.span);
            piece.tokens += statement.tokens;
            if nodes > limits::NODES {
                return Err((format!("a scene may have {} nodes at most", limits::NODES), start));
            }
            if piece.tokens > limits::SCENE_TOKENS {
                let cause = "too much to read at once; close every bracket, and write many nodes as `[[node]]` tables";
                return Err((cause.to_owned(), start));
            }
        }
        Ok(())
    }

    /// Returns the files that are named under `Node::MEASURED_KEYS`, without parsing any node.
    pub fn measured_files(&self) -> impl Iterator<Item = (AssetKind, PathBuf)> {
        self.measured.iter().filter_map(|(kind, span)| {
            let value = self.text[span.clone()].parse::<toml::Value>().ok()?;
            Some((*kind, value.try_into().ok()?))
        })
    }

    /// Parses everything except the `[[node]]` tables.
    pub fn head<T: DeserializeOwned>(&self) -> Result<T> {
        self.parse(&self.head)
    }

    pub fn has_batches(&self) -> bool {
        !self.batches.is_empty()
    }

    /// Parses the `[[node]]` tables, as one document for each batch.
    pub fn batches<T: DeserializeOwned + Send>(&self) -> impl Iterator<Item = Result<T>> {
        self.batches.chunks(BATCHES_AT_ONCE).flat_map(|batches| match batches {
            // A small scene starts no threads.
            [batch] => vec![self.parse(batch)],
            _ => batches.par_iter().map(|batch| self.parse(batch)).collect(),
        })
    }

    fn parse<T: DeserializeOwned>(&self, piece: &Piece) -> Result<T> {
        toml::from_str(&piece.text(&self.text)).map_err(|error| {
            let span = piece.in_whole(error.span().unwrap_or_default());
            self.point(Error::new(ErrorKind::File, in_plain_words(error.message())).with_source(error), span)
        })
    }

    /// Adds to an error the line and column of its key, or of as much of its key's path as the file has.
    pub fn locate(&self, error: Error) -> Error {
        let mut key = error.key().to_vec();
        let mut piece = &self.head;
        if let [list, index, ..] = &mut key[..]
            && list == "node"
            && let Ok(number) = index.parse::<usize>()
            && let Some(batch) = self.batches.get(number / NODES_IN_A_BATCH)
        {
            piece = batch;
            *index = (number % NODES_IN_A_BATCH).to_string();
        }
        match span_of(&piece.text(&self.text), &key) {
            Some(span) => self.point(error, piece.in_whole(span)),
            None => error.flattened().at(self.path.display()),
        }
    }

    fn point(&self, error: Error, span: Range<usize>) -> Error {
        point_at(error, &self.path, &self.text, span)
    }
}

/// Returns the span of the deepest value that a document has along a key's path.
fn span_of(document: &str, key: &[String]) -> Option<Range<usize>> {
    let root = DeValue::Table(DeTable::parse(document).ok()?.into_inner());
    let mut value = &root;
    let mut span = None;
    for part in key {
        let Some(inner) = value.get(part).or_else(|| value.get(part.parse::<usize>().ok()?)) else { break };
        value = inner.get_ref();
        span = Some(inner.span());
    }
    span
}

/// A line of TOML, or several lines if a bracket or a string runs on.
struct Statement {
    span: Range<usize>,
    header: Option<Header>,
    tokens: usize,
    /// The spans of the values of any `Node::MEASURED_KEYS` in the statement.
    measured: Vec<(AssetKind, Range<usize>)>,
}

/// The kind of table header that a statement is.
#[derive(Clone, Copy, PartialEq)]
enum Header {
    /// `[[node]]`, which starts a node.
    NewNode,
    /// A header such as `[node.light]`, which adds to the last node wherever it stands.
    InsideNode,
    Other,
}

/// Splits TOML into statements with the lexer alone.
fn statements(text: &str) -> impl Iterator<Item = Statement> {
    use TokenKind::*;
    let mut lexer = toml_parser::Source::new(text).lex();
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end;
        let mut depth = 0_usize;
        let mut tokens = 0;
        let mut opening = [""; 4];
        let mut measured = Vec::new();
        let mut last_two = [""; 2];
        for token in lexer.by_ref() {
            end = token.span().end();
            match token.kind() {
                Whitespace => continue,
                Newline if depth == 0 => break,
                LeftSquareBracket | LeftCurlyBracket => depth += 1,
                RightSquareBracket | RightCurlyBracket => depth = depth.saturating_sub(1),
                _ => {}
            }
            let word = &text[token.span().start()..end];
            let is_quoted = matches!(token.kind(), BasicString | LiteralString);
            let word = if is_quoted { word.trim_matches(['"', '\'']) } else { word };
            if let Some(slot) = opening.get_mut(tokens) {
                *slot = word;
            }
            if let Some(&(_, kind)) = Node::MEASURED_KEYS.iter().find(|(key, _)| last_two == [*key, "="]) {
                measured.push((kind, token.span().start()..end));
            }
            last_two = [last_two[1], word];
            tokens += 1;
        }
        let header = match opening {
            ["[", "[", "node", "]"] => Some(Header::NewNode),
            ["[", "[", "node", _] | ["[", "node", ..] => Some(Header::InsideNode),
            ["[", ..] => Some(Header::Other),
            _ => None,
        };
        (end > start).then_some(Statement { span: start..end, header, tokens: tokens + 1, measured })
    })
}

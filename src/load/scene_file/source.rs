//! A scene file's text: parsed a piece at a time, and pointed into by errors.
//!
//! A parsed TOML tree takes about thirty times the room of its text, too much for a million nodes.
//! So `[[node]]` tables are parsed in batches, and everything else as one piece, the head.

use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;

use rayon::prelude::*;
use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};
use toml_parser::lexer::TokenKind;

use crate::keys::in_plain_words;
use crate::load::excerpt::point_at;
use crate::{Error, ErrorKind, Result, limits};

const NODES_IN_A_BATCH: usize = 256;
const BATCHES_AT_ONCE: usize = 16;

#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    text: String,
    head: Piece,
    batches: Vec<Piece>,
    /// Where each different value of a `model` key stands.
    models: Vec<Range<usize>>,
}

/// Stretches of the text that together are a TOML document.
#[derive(Debug, Default)]
struct Piece {
    stretches: Vec<Range<usize>>,
    tokens: usize,
}

impl Piece {
    fn extend(&mut self, stretch: Range<usize>) {
        match self.stretches.last_mut() {
            Some(last) if last.end == stretch.start => last.end = stretch.end,
            _ => self.stretches.push(stretch),
        }
    }

    fn text(&self, whole: &str) -> String {
        self.stretches.iter().map(|stretch| &whole[stretch.clone()]).collect()
    }

    /// Where a span of the piece's own text lies in the whole.
    fn in_whole(&self, span: Range<usize>) -> Range<usize> {
        let mut offset = span.start;
        for stretch in &self.stretches {
            if offset < stretch.len() {
                return stretch.start + offset..stretch.start + offset + span.len();
            }
            offset -= stretch.len();
        }
        let end = self.stretches.last().map_or(0, |stretch| stretch.end);
        end..end
    }
}

impl Source {
    pub fn new(path: PathBuf, text: String) -> Result<Self> {
        let mut source = Self { path, text, head: Piece::default(), batches: Vec::new(), models: Vec::new() };
        match source.split() {
            Ok(()) => Ok(source),
            Err((cause, offset)) => Err(source.point(Error::new(ErrorKind::Limit, cause), offset..offset)),
        }
    }

    /// Deals the lines out to the head and the batches, or says what passes a limit and where.
    fn split(&mut self) -> Result<(), (String, usize)> {
        let (mut nodes, mut in_node, mut seen) = (0, false, HashSet::new());
        for statement in statements(&self.text) {
            let start = statement.span.start;
            self.models.extend(statement.models.into_iter().filter(|span| seen.insert(&self.text[span.clone()])));
            match statement.header {
                Some(Header::NewNode) => {
                    if nodes % NODES_IN_A_BATCH == 0 {
                        self.batches.push(Piece::default());
                    }
                    (nodes, in_node) = (nodes + 1, true);
                }
                Some(header) => in_node = header == Header::InsideNode,
                None => {}
            }
            let piece = self.batches.last_mut().filter(|_| in_node).unwrap_or(&mut self.head);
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

    /// The paths of the models that nodes name, found with no node parsed.
    pub fn models(&self) -> impl Iterator<Item = PathBuf> {
        self.models.iter().filter_map(|span| self.text[span.clone()].parse::<toml::Value>().ok()?.try_into().ok())
    }

    /// Everything but the `[[node]]` tables.
    pub fn head<T: DeserializeOwned>(&self) -> Result<T> {
        self.parse(&self.head)
    }

    pub fn has_batches(&self) -> bool {
        !self.batches.is_empty()
    }

    /// The `[[node]]` tables, as several documents.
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

    /// Gives an error the place of its key, or of as much of its key as the file has.
    pub fn locate(&self, error: Error) -> Error {
        let mut key = error.key().to_vec();
        let mut piece = &self.head;
        if let [list, index, ..] = &mut key[..]
            && list == "node"
            && let Ok(number) = index.parse::<usize>()
            && let Some(batch) = self.batches.get(number / NODES_IN_A_BATCH)
        {
            (piece, *index) = (batch, (number % NODES_IN_A_BATCH).to_string());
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

fn span_of(document: &str, key: &[String]) -> Option<Range<usize>> {
    let root = DeValue::Table(DeTable::parse(document).ok()?.into_inner());
    let (mut value, mut span) = (&root, None);
    for part in key {
        let Some(inner) = value.get(part).or_else(|| value.get(part.parse::<usize>().ok()?)) else { break };
        (value, span) = (inner.get_ref(), Some(inner.span()));
    }
    span
}

/// A line, or several where a bracket or a string runs on.
struct Statement {
    span: Range<usize>,
    header: Option<Header>,
    tokens: usize,
    models: Vec<Range<usize>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Header {
    /// `[[node]]`
    NewNode,
    /// Such as `[node.light]`, which adds to the last node wherever it stands.
    InsideNode,
    Other,
}

fn statements(text: &str) -> impl Iterator<Item = Statement> {
    use TokenKind::*;
    let mut lexer = toml_parser::Source::new(text).lex();
    let mut end = 0;
    std::iter::from_fn(move || {
        let (start, mut depth, mut tokens, mut opening) = (end, 0_usize, 0, [""; 4]);
        let (mut models, mut last_two) = (Vec::new(), [""; 2]);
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
            if let Some(place) = opening.get_mut(tokens) {
                *place = word;
            }
            models.extend((last_two == ["model", "="]).then_some(token.span().start()..end));
            last_two = [last_two[1], word];
            tokens += 1;
        }
        let header = match opening {
            ["[", "[", "node", "]"] => Some(Header::NewNode),
            ["[", "[", "node", _] | ["[", "node", ..] => Some(Header::InsideNode),
            ["[", ..] => Some(Header::Other),
            _ => None,
        };
        (end > start).then_some(Statement { span: start..end, header, tokens: tokens + 1, models })
    })
}

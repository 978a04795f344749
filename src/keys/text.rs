//! The text of a label, a HUD box or a caption, which may be made of coloured spans.

use std::fmt;
use std::sync::Arc;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use super::{Form, Value, key_set};
use crate::color::{Color, PackedColor};
use crate::weight::{weigh_fields, weigh_inline};
use crate::{Error, Result, limits};

/// Plain text, never markup. Make one from a `&str` or a `String`, and add spans to it.
///
/// ```
/// use inbetween::{Color, Panel, Text};
/// let line = Text::default().span("Keeper: ", Color::hex(0xffd060)).span("Welcome.", None);
/// let chat = Panel::new().text(line);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    pub(crate) letters: Arc<str>,
    /// The spans that have a colour of their own, in order.
    colored: Vec<ColoredSpan>,
}

/// A range of a text's bytes, and their colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct ColoredSpan {
    start: usize,
    end: usize,
    color: PackedColor,
}

weigh_inline!(ColoredSpan);
weigh_fields!(Text { heap: [letters, colored] });

impl Text {
    /// Adds text at the end. With `None` for its colour, it has the `color` of its box.
    #[must_use]
    pub fn span(self, text: &str, color: impl Into<Option<Color>>) -> Self {
        let mut builder = Builder { letters: self.letters.to_string(), colored: self.colored };
        builder.push(text, color.into());
        builder.finish()
    }

    /// Returns the colour at a byte offset of the text, or `None` if the span there has no colour of its own.
    pub(crate) fn color_at(&self, byte: usize) -> Option<PackedColor> {
        let span = self.colored.get(self.colored.partition_point(|span| span.end <= byte))?;
        (span.start <= byte).then_some(span.color)
    }
}

/// A text that is being put together from spans.
#[derive(Default)]
struct Builder {
    letters: String,
    colored: Vec<ColoredSpan>,
}

impl Builder {
    fn push(&mut self, text: &str, color: Option<Color>) {
        let start = self.letters.len();
        self.letters.push_str(text);
        if let Some(color) = color.filter(|_| !text.is_empty()) {
            self.colored.push(ColoredSpan { start, end: self.letters.len(), color: color.packed() });
        }
    }

    fn finish(self) -> Text {
        Text { letters: self.letters.into(), colored: self.colored }
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self { letters: text.into(), colored: Vec::new() }
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

/// Formats a number for a label. It is rounded to twelve figures, so that 24 × 1.1 shows as 26.4.
pub fn numeral(number: f64) -> Text {
    format!("{number:.11e}").parse().unwrap_or(number).to_string().into()
}

impl Value for Text {
    fn form() -> Form {
        SpanText::form().or(Span::form().list())
    }

    fn check(&self) -> Result<()> {
        Error::check_count(self.letters.len(), limits::TEXT_BYTES, "bytes")
    }
}

/// A text may be written as a number, so that a script can show a score without converting it.
impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TextReader { takes_spans: true })
    }
}

key_set! {
    /// A part of a text. A string by itself is short for a span with that `text`.
    struct Span {
        /// Plain text.
        text: SpanText,
        /// The span's colour. By default it is the `color` of its box.
        color: Color,
    }
    shorthand text;
    numeral text;
}

/// The text of one span, which cannot have spans of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct SpanText(Text);

impl<T: Into<Text>> From<T> for SpanText {
    fn from(text: T) -> Self {
        Self(text.into())
    }
}

impl Value for SpanText {
    fn form() -> Form {
        Form::Text.or(Form::Number)
    }
}

impl<'de> Deserialize<'de> for SpanText {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TextReader { takes_spans: false }).map(Self)
    }
}

struct TextReader {
    takes_spans: bool,
}

impl<'de> Visitor<'de> for TextReader {
    type Value = Text;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.takes_spans { "a text, or a list of spans" } else { "a text" })
    }

    fn visit_str<E>(self, text: &str) -> Result<Text, E> {
        Ok(text.into())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Text, E> {
        Ok(numeral(number))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Text, E> {
        Ok(number.to_string().into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Text, E> {
        Ok(number.to_string().into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut spans: A) -> Result<Text, A::Error> {
        if !self.takes_spans {
            return Err(de::Error::invalid_type(de::Unexpected::Seq, &self));
        }
        let mut builder = Builder::default();
        while let Some(span) = spans.next_element::<Span>()? {
            span.check().map_err(de::Error::custom)?;
            builder.push(span.text.get().map_or("", |text| &text.0.letters), span.color.get().copied());
            // The length is checked as it grows, since a script's list can repeat one long text many times.
            Error::check_count(builder.letters.len(), limits::TEXT_BYTES, "bytes").map_err(de::Error::custom)?;
        }
        Ok(builder.finish())
    }

    /// Luau cannot tell an empty list from an empty table, so a script's list of no spans arrives here.
    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Text, A::Error> {
        match table.next_key::<de::IgnoredAny>()? {
            None => Ok(Text::default()),
            Some(_) => Err(de::Error::invalid_type(de::Unexpected::Map, &self)),
        }
    }
}

//! Reads time zones and durations, which Parquet's own types cannot express, from the Arrow schema that pandas and
//! Polars store in a file.
//!
//! That schema is a FlatBuffer. The field numbers here are those of Arrow's `Message.fbs` and `Schema.fbs`.

use std::collections::HashMap;

/// The values of Arrow's `Type` union for a timestamp and for a duration.
const TIMESTAMP: u8 = 10;
const DURATION: u8 = 18;
/// The most fields that are visited, since the fields of a damaged schema may form a cycle.
const MOST_FIELDS: usize = 4 * crate::limits::TABLE_COLUMNS;

/// What the Arrow schema adds to a column's Parquet type.
pub enum ArrowType {
    /// The column's timestamps are in this time zone.
    Zone(String),
    /// The column's integers are a duration in this unit.
    Duration(&'static str),
}

/// Returns the zones and durations by each column's dotted name. For a damaged schema it returns whatever could be
/// read.
pub fn arrow_types(base64: &str) -> HashMap<String, ArrowType> {
    let bytes = base64_simd::STANDARD.decode_to_vec(base64).unwrap_or_default();
    // The message follows a continuation marker and its own length, of four bytes each.
    let message = FlatTable { bytes: bytes.get(8..).unwrap_or_default(), start: 0 }.follow(0);
    let fields = message.and_then(|message| message.table(2)).map(|schema| schema.tables(1)).unwrap_or_default();
    let mut unvisited = Vec::from_iter(fields.into_iter().map(|field| (String::new(), field)));
    let mut arrow_types = HashMap::new();
    for _ in 0..MOST_FIELDS {
        let Some((prefix, field)) = unvisited.pop() else { break };
        let name = format!("{prefix:.1000}{:.1000}", field.text(0).unwrap_or_default());
        let children = field.tables(5).into_iter().take(MOST_FIELDS.saturating_sub(unvisited.len()));
        unvisited.extend(children.map(|child| (format!("{name}."), child)));
        arrow_types.extend(arrow_type_of(field).map(|arrow_type| (name, arrow_type)));
    }
    arrow_types
}

fn arrow_type_of(field: FlatTable<'_>) -> Option<ArrowType> {
    let details = field.table(3)?;
    match field.byte(2)? {
        TIMESTAMP => Some(ArrowType::Zone(details.text(1)?.to_owned())),
        DURATION => {
            ["s", "ms", "us", "ns"].get(usize::from(details.byte(0).unwrap_or(1))).copied().map(ArrowType::Duration)
        }
        _ => None,
    }
}

/// A position in a FlatBuffer, which is usually the start of a FlatBuffers table.
#[derive(Clone, Copy)]
struct FlatTable<'a> {
    bytes: &'a [u8],
    start: usize,
}

impl<'a> FlatTable<'a> {
    fn array<const N: usize>(self, at: usize) -> Option<[u8; N]> {
        self.bytes.get(at..)?.first_chunk().copied()
    }

    /// Follows the offset that is stored at a byte position.
    fn follow(self, at: usize) -> Option<Self> {
        Some(Self { start: at.checked_add(u32::from_le_bytes(self.array(at)?) as usize)?, ..self })
    }

    /// Returns the byte position of a field, or `None` if the field has its default.
    fn field(self, number: usize) -> Option<usize> {
        let vtable = self.start.checked_add_signed(-(i32::from_le_bytes(self.array(self.start)?) as isize))?;
        let entry = |offset: usize| self.array(vtable + offset).map(|entry| usize::from(u16::from_le_bytes(entry)));
        let offset = entry(4 + 2 * number).filter(|&offset| offset > 0 && entry(0) > Some(4 + 2 * number))?;
        Some(self.start + offset)
    }

    fn byte(self, number: usize) -> Option<u8> {
        self.bytes.get(self.field(number)?).copied()
    }

    fn table(self, number: usize) -> Option<Self> {
        self.follow(self.field(number)?)
    }

    /// Returns the byte position of the first item in a vector field, and the number of items.
    fn vector(self, number: usize) -> Option<(usize, usize)> {
        let start = self.table(number)?.start;
        Some((start + 4, u32::from_le_bytes(self.array(start)?) as usize))
    }

    fn text(self, number: usize) -> Option<&'a str> {
        let (start, length) = self.vector(number)?;
        str::from_utf8(self.bytes.get(start..)?.get(..length.min(1000))?).ok()
    }

    fn tables(self, number: usize) -> Vec<Self> {
        let (start, count) = self.vector(number).unwrap_or_default();
        (0..count.min(MOST_FIELDS)).map_while(|index| self.follow(start + 4 * index)).collect()
    }
}

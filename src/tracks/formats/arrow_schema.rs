//! What Parquet's own types cannot say, from the Arrow schema that pandas and Polars store beside them.
//!
//! That schema is a FlatBuffer. The field numbers here are those of Arrow's `Message.fbs` and `Schema.fbs`.

use std::collections::HashMap;

const TIMESTAMP: u8 = 10;
const DURATION: u8 = 18;
/// Fields may point back at themselves, so only this many are visited.
const MOST_FIELDS: usize = 4 * crate::limits::TABLE_COLUMNS;

pub enum Extra {
    Zone(String),
    /// The column's integers are a length of time in this unit.
    Duration(&'static str),
}

/// Gives the zones and durations by each column's dotted name. A damaged schema gives what could be read of it.
pub fn extras(base64: &str) -> HashMap<String, Extra> {
    let bytes = base64_simd::STANDARD.decode_to_vec(base64).unwrap_or_default();
    // The message comes after a marker and its length.
    let message = Table { bytes: bytes.get(8..).unwrap_or_default(), start: 0 }.follow(0);
    let fields = message.and_then(|message| message.table(2)).map(|schema| schema.tables(1)).unwrap_or_default();
    let mut unvisited = Vec::from_iter(fields.into_iter().map(|field| (String::new(), field)));
    let mut extras = HashMap::new();
    for _ in 0..MOST_FIELDS {
        let Some((prefix, field)) = unvisited.pop() else { break };
        let name = format!("{prefix:.1000}{:.1000}", field.text(0).unwrap_or_default());
        let children = field.tables(5).into_iter().take(MOST_FIELDS.saturating_sub(unvisited.len()));
        unvisited.extend(children.map(|child| (format!("{name}."), child)));
        extras.extend(extra_of(field).map(|extra| (name, extra)));
    }
    extras
}

fn extra_of(field: Table<'_>) -> Option<Extra> {
    let details = field.table(3)?;
    match field.byte(2)? {
        TIMESTAMP => Some(Extra::Zone(details.text(1)?.to_owned())),
        DURATION => {
            ["s", "ms", "us", "ns"].get(usize::from(details.byte(0).unwrap_or(1))).copied().map(Extra::Duration)
        }
        _ => None,
    }
}

/// A place in a FlatBuffer, which is mostly that of a table.
#[derive(Clone, Copy)]
struct Table<'a> {
    bytes: &'a [u8],
    start: usize,
}

impl<'a> Table<'a> {
    fn array<const N: usize>(self, at: usize) -> Option<[u8; N]> {
        self.bytes.get(at..)?.first_chunk().copied()
    }

    /// What the offset at a place points to.
    fn follow(self, at: usize) -> Option<Self> {
        Some(Self { start: at.checked_add(u32::from_le_bytes(self.array(at)?) as usize)?, ..self })
    }

    /// The place of a field, unless it has its default.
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

    /// Gives the byte offset of the first item in a vector field, and the number of items.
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

//! A font, which shapes text and caches its shaping plans and glyph outlines.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fmt;
use std::sync::{Arc, LazyLock, Mutex};

use glam::Vec2;
use harfrust::font::Blob;
use harfrust::{Buffer, Direction, Script, ShapeOptions, ShapePlan, ShaperFont};
use skrifa::ScalerFont;
use unicode_bidi::Level;

use super::Glyph;
use crate::id::AssetId;
use crate::lock::lock;
use crate::weight::{Weigh, Weigher};
use crate::{Error, ErrorKind, Result};

pub struct Font {
    pub id: AssetId,
    file_bytes: usize,
    /// The distance from the top of a line to its baseline.
    pub ascent: f32,
    pub line_height: f32,
    scaler: ScalerFont,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    plans: HashMap<(Direction, Option<Script>), ShapePlan>,
    glyphs: HashMap<u32, Option<Arc<Glyph>>>,
}

/// One glyph of a shaped run.
pub struct Shaped {
    /// The outline, or `None` for a blank such as a space.
    pub glyph: Option<Arc<Glyph>>,
    /// Whether this is the font's `.notdef` glyph, which stands in for a letter that the font lacks.
    is_missing: bool,
    /// The byte of the paragraph at which the glyph's characters start.
    pub cluster: usize,
    /// The bidirectional embedding level (UAX #9), which is odd in right-to-left text.
    pub level: Level,
    pub advance: f32,
    pub offset: Vec2,
}

impl Font {
    /// Parses a font file. `index` chooses one font of a collection, and is 0 for a file that holds one.
    pub fn new(file: impl Into<Blob>, index: u32) -> Result<Self> {
        let file: Blob = file.into();
        let file_bytes = file.len();
        let font = skrifa::Font::new(file, index).filter(|font| font.units_per_em() > 0 && font.num_glyphs() > 0);
        let scaler = font.map(|font| ScalerFont::unhinted(font, None)).filter(|font| font.outline_source().is_some());
        let scaler = scaler.ok_or_else(|| Error::new(ErrorKind::File, "not a TTF or OTF font with outlines"))?;
        let em = f32::from(scaler.font().units_per_em());
        let line = scaler.font().metrics().h_line().map(|line| [line.ascender, line.descender, line.line_gap]);
        let line =
            line.map(|line| line.map(|units| units.to_f64() as f32 / em)).filter(|[top, bottom, _]| top > bottom);
        let [top, bottom, gap] = line.unwrap_or([0.9, -0.3, 0.0]);
        let ascent = top + gap.max(0.0) / 2.0;
        let line_height = top - bottom + gap.max(0.0);
        Ok(Self { id: AssetId::unique(), file_bytes, ascent, line_height, scaler, cache: Mutex::default() })
    }

    /// Returns the built-in font, which is DejaVu Sans.
    pub fn built_in() -> Result<Arc<Self>> {
        static FONT: LazyLock<Result<Arc<Font>>> =
            LazyLock::new(|| Font::new(dejavu::sans::regular(), 0).map(Arc::new));
        FONT.clone()
    }

    /// Returns whether the font can show a letter without `.notdef`. Shaping synthesises some unmapped ones, such as
    /// spaces.
    pub fn has(&self, letter: char) -> bool {
        let is_mapped = self.scaler.font().charmap().map_unicode(letter).is_some_and(|glyph| glyph.to_u32() != 0);
        is_mapped || self.shape_alone(letter).is_ok_and(|shaped| shaped.iter().all(|glyph| !glyph.is_missing))
    }

    /// Returns whether the font has an outline for a letter. A font of colour bitmaps has none.
    pub fn draws(&self, letter: char) -> bool {
        let is_drawn = |shaped: Vec<Shaped>| shaped.iter().any(|glyph| glyph.glyph.is_some());
        self.has(letter) && self.shape_alone(letter).is_ok_and(is_drawn)
    }

    fn shape_alone(&self, letter: char) -> Result<Vec<Shaped>> {
        self.shape(letter.encode_utf8(&mut [0; 4]), 0, Level::ltr())
    }

    /// Shapes a run of one direction and one script, which starts at byte `start` of its paragraph. The glyphs are
    /// returned in reading order.
    pub(super) fn shape(&self, text: &str, start: usize, level: Level) -> Result<Vec<Shaped>> {
        let font = self.scaler.font();
        let mut buffer = Buffer::new();
        buffer.push_str(text);
        buffer.set_direction(if level.is_rtl() { Direction::RightToLeft } else { Direction::LeftToRight });
        buffer.guess_segment_properties();
        let direction = buffer.direction();
        let script = buffer.script();
        let Cache { plans, glyphs } = &mut *lock(&self.cache);
        let plan =
            plans.entry((direction, script)).or_insert_with(|| ShapePlan::new(font, direction, script, None, &[]));
        harfrust::shape(&ShaperFont::new(font), &mut buffer, ShapeOptions::new().plan(Some(plan)))
            .map_err(|error| Error::caused_by(ErrorKind::File, error))?;
        if level.is_rtl() {
            buffer.reverse();
        }
        let em = f32::from(font.units_per_em());
        let shaped = buffer.glyph_infos().iter().zip(buffer.glyph_positions()).map(|(info, position)| {
            let glyph = match glyphs.entry(info.glyph_id) {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(new) => new.insert(Glyph::read(&self.scaler, info.glyph_id)?.map(Arc::new)).clone(),
            };
            let offset = Vec2::new(position.x_offset as f32, -(position.y_offset as f32)) / em;
            Ok(Shaped {
                glyph,
                is_missing: info.glyph_id == 0,
                cluster: start + info.cluster as usize,
                level,
                advance: position.x_advance as f32 / em,
                offset,
            })
        });
        shaped.collect()
    }
}

/// A font's cache is not weighed. The glyphs that a text uses are weighed with that text.
impl Weigh for Font {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        weigher.add(self.file_bytes);
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Font").field("id", &self.id).finish_non_exhaustive()
    }
}

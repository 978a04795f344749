//! Breaks a text into lines, and aligns them.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec2;
use unicode_bidi::ParagraphBidiInfo;

use super::font::Shaped;
use super::{Font, Fonts, Glyph, runs};
use crate::Result;
use crate::color::PackedColor;
use crate::keys::{Align, Text};
use crate::weight::weigh_fields;

/// A text that has been shaped, wrapped and aligned.
#[derive(Debug)]
pub struct TextLayout {
    pub font: Arc<Font>,
    pub glyphs: Vec<PlacedGlyph>,
    /// The longest line's width, and the height of all lines.
    pub size: Vec2,
    /// The fraction of any spare width that goes on the left.
    pub alignment: f32,
    text: Text,
    most_width: f32,
}

weigh_fields!(TextLayout { heap: [font, glyphs, text], inline: [size, alignment, most_width] });

/// One glyph of a text.
#[derive(Debug)]
pub struct PlacedGlyph {
    pub glyph: Arc<Glyph>,
    /// The position of the glyph's origin from the text's top left.
    pub origin: Vec2,
    /// The colour of the glyph's span, if that has one of its own.
    pub color: Option<PackedColor>,
}

weigh_fields!(PlacedGlyph { heap: [glyph], inline: [origin, color] });

impl TextLayout {
    pub fn new(fonts: Fonts<'_>, text: &Text, most_width: f32, align: Align) -> Result<Self> {
        Self::with_alignment(fonts, text, most_width, alignment(align))
    }

    /// Lays out another text with this one's font, width and alignment.
    pub fn with_text(&self, text: &str, fallback: &dyn Fn(char) -> Option<Arc<Font>>) -> Result<Self> {
        Self::with_alignment(Fonts { own: &self.font, fallback }, &text.into(), self.most_width, self.alignment)
    }

    fn with_alignment(fonts: Fonts<'_>, text: &Text, most_width: f32, alignment: f32) -> Result<Self> {
        let font = fonts.own;
        let mut glyphs = Vec::new();
        let mut size = Vec2::ZERO;
        let mut start = 0;
        for written in text.letters.split_inclusive('\n') {
            let (paragraph, colors) = printed(written, |byte| text.color_at(start + byte));
            start += written.len();
            let mut shaped = Vec::new();
            for run in runs::split(&paragraph, fonts) {
                shaped.extend(run.font.shape(&paragraph[run.bytes.clone()], run.bytes.start, run.level)?);
            }
            for line in wrap(&paragraph, &shaped, most_width) {
                let line = &shaped[line];
                let from_left =
                    ParagraphBidiInfo::reorder_visual(&Vec::from_iter(line.iter().map(|glyph| glyph.level)));
                let width: f32 = line.iter().map(|shaped| shaped.advance).sum();
                let mut pen = Vec2::new(-alignment * width, size.y + font.ascent);
                for Shaped { glyph, advance, offset, cluster, .. } in from_left.into_iter().map(|index| &line[index]) {
                    let color = colors.get(*cluster).copied().flatten();
                    glyphs.extend(glyph.clone().map(|glyph| PlacedGlyph { glyph, origin: pen + *offset, color }));
                    pen.x += *advance;
                }
                size = Vec2::new(size.x.max(width), size.y + font.line_height);
            }
        }
        for glyph in &mut glyphs {
            glyph.origin.x += alignment * size.x;
        }
        Ok(Self { font: Arc::clone(font), glyphs, size, alignment, text: text.clone(), most_width })
    }

    /// Returns whether this layout was made from the same font, text, width and alignment.
    pub fn is_of(&self, font: &Font, text: &Text, most_width: f32, align: Align) -> bool {
        self.font.id == font.id
            && self.text == *text
            && self.most_width == most_width
            && self.alignment == alignment(align)
    }

    /// Returns the text that was laid out.
    pub fn text(&self) -> &str {
        &self.text.letters
    }
}

/// Returns a paragraph with spaces for its tabs and no other control characters, and the colour of each of its bytes.
fn printed(written: &str, color_at: impl Fn(usize) -> Option<PackedColor>) -> (String, Vec<Option<PackedColor>>) {
    let mut paragraph = String::new();
    let mut colors = Vec::new();
    for (byte, letter) in written.char_indices() {
        match letter {
            '\t' => paragraph.push_str("    "),
            _ if letter.is_control() => {}
            _ => paragraph.push(letter),
        }
        colors.resize(paragraph.len(), color_at(byte));
    }
    (paragraph, colors)
}

fn alignment(align: Align) -> f32 {
    f32::from(align as u8) / 2.0
}

/// Returns the range of glyphs on each line. Lines break where Unicode allows (UAX #14), or inside a word that fits no
/// line.
fn wrap(text: &str, glyphs: &[Shaped], most_width: f32) -> Vec<Range<usize>> {
    let breaks: Vec<_> = unicode_linebreak::linebreaks(text).map(|(byte, _)| byte).collect();
    let is_space = |glyph: &Shaped| text.get(glyph.cluster..).is_some_and(|rest| rest.starts_with(' '));
    let mut lines = Vec::new();
    let mut start = 0;
    let mut last_break = 0;
    let mut width = 0.0;
    for (index, glyph) in glyphs.iter().enumerate() {
        let starts_cluster = index > start && glyph.cluster != glyphs[index - 1].cluster;
        if starts_cluster && breaks.binary_search(&glyph.cluster).is_ok() {
            last_break = index;
        }
        width += glyph.advance;
        if width > most_width && starts_cluster && !is_space(glyph) {
            let end = if last_break > start { last_break } else { index };
            let spaces = glyphs[start..end].iter().rev().take_while(|glyph| is_space(glyph)).count();
            lines.push(start..end - spaces);
            start = end;
            width = glyphs[start..=index].iter().map(|glyph| glyph.advance).sum();
        }
    }
    lines.push(start..glyphs.len());
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    // These metrics come from DejaVu Sans's `hmtx` and `hhea` tables, which have 2,048 units to the em.
    const DIGIT: f32 = 1303.0 / 2048.0;
    const SPACE: f32 = 651.0 / 2048.0;
    const LINE: f32 = (1901.0 + 483.0) / 2048.0;

    fn lay_out(text: &str, width: f32, align: Align) -> TextLayout {
        TextLayout::new(Fonts { own: &Font::built_in().unwrap(), fallback: &|_| None }, &text.into(), width, align)
            .unwrap()
    }

    #[test]
    fn text_wraps_at_spaces_at_new_lines_and_inside_a_word_that_fits_no_line() {
        for (text, width, due) in [
            ("11 11 11", f32::INFINITY, [6.0 * DIGIT + 2.0 * SPACE, LINE]),
            ("11 11 11", 5.0 * DIGIT, [4.0 * DIGIT + SPACE, 2.0 * LINE]),
            ("1\r\n\r\n11", 9.0, [2.0 * DIGIT, 3.0 * LINE]),
            ("1111111", 3.5 * DIGIT, [3.0 * DIGIT, 3.0 * LINE]),
            ("11", 0.0, [DIGIT, 2.0 * LINE]),
        ] {
            let size = lay_out(text, width, Align::Left).size;
            assert!(size.abs_diff_eq(due.into(), 1e-4), "{text:?} takes {size}");
        }
    }

    #[test]
    fn each_glyph_has_the_colour_of_its_span_across_tabs_and_lines() {
        let [red, blue] = [0xff0000, 0x0000ff].map(crate::Color::hex);
        let text = Text::from("\ta").span("é\r\nb", red).span("c", None).span("d", blue);
        let fonts = Fonts { own: &Font::built_in().unwrap(), fallback: &|_| None };
        let layout = TextLayout::new(fonts, &text, 99.0, Align::Left).unwrap();
        let due = [None, Some(red), Some(red), None, Some(blue)].map(|color| color.map(crate::Color::packed));
        assert_eq!(Vec::from_iter(layout.glyphs.iter().map(|placed| placed.color)), due);
    }

    #[test]
    fn a_short_line_keeps_to_its_side() {
        for (align, due) in [(Align::Left, 0.0), (Align::Center, DIGIT), (Align::Right, 2.0 * DIGIT)] {
            assert!((lay_out("1\n111", 9.0, align).glyphs[0].origin.x - due).abs() < 1e-5, "{align:?}");
        }
    }

    #[test]
    fn hebrew_runs_from_the_right_and_the_digits_in_it_from_the_left() {
        let glyph = |letter: char| Arc::as_ptr(&lay_out(&letter.to_string(), 9.0, Align::Left).glyphs[0].glyph);
        let shown = lay_out("a אב 12 ג", 9.0, Align::Left).glyphs;
        assert!(shown.iter().map(|PlacedGlyph { glyph, .. }| Arc::as_ptr(glyph)).eq("aג12בא".chars().map(glyph)));
    }

    #[test]
    fn arabic_joins_after_hebrew() {
        let glyphs = |text: &str| {
            Vec::from_iter(
                lay_out(text, 9.0, Align::Left).glyphs.iter().map(|PlacedGlyph { glyph, .. }| Arc::as_ptr(glyph)),
            )
        };
        // From the left, these are the final, medial and initial forms of beh, and then alef.
        assert_eq!(glyphs("א ببب"), ["\u{fe90}", "\u{fe92}", "\u{fe91}", "א"].map(glyphs).concat());
    }

    #[test]
    fn the_built_in_font_has_latin_greek_and_cyrillic_and_markup_is_text() {
        let text = "Aßőşệ<b>{0}ΩάЖїђ";
        let layout = lay_out(text, f32::INFINITY, Align::Left);
        assert_eq!(layout.glyphs.len(), text.chars().count());
        let missing = &lay_out("\u{10fffd}", 9.0, Align::Left).glyphs[0].glyph;
        assert!(layout.glyphs.iter().all(|PlacedGlyph { glyph, .. }| !Arc::ptr_eq(glyph, missing)));
    }
}

//! Finds a font for the characters that a text's own font lacks: first the built-in one, and then the system's.

use std::sync::{Arc, LazyLock, Once, OnceLock};

use fontdb::{Database, FaceInfo, Stretch, Style, Weight};
use skrifa::{FontRef, MetadataProvider};

use crate::scene::Font;

/// The system's fonts, which are listed only once a character needs them.
static SYSTEM: LazyLock<SystemFonts> = LazyLock::new(SystemFonts::list);

struct SystemFonts {
    database: Database,
    /// The installed faces. Those that look most like the built-in font come first.
    faces: Vec<Face>,
}

/// An installed font face, which is read only when it is needed.
struct Face {
    id: fontdb::ID,
    /// The code points that the face maps, sorted.
    letters: OnceLock<Vec<u32>>,
    font: OnceLock<Option<Arc<Font>>>,
}

/// Returns a font that draws a character, or `None` if no font does. The first such failure logs a warning.
pub fn find(letter: char) -> Option<Arc<Font>> {
    static WARNING: Once = Once::new();
    let font = Font::built_in().ok().filter(|font| font.draws(letter)).or_else(|| SYSTEM.find(letter));
    if font.is_none() {
        WARNING.call_once(|| {
            let advice = "install a font that has them, or give one as `font`";
            log::warn!("no font has {letter:?} (U+{:04X}), so such letters show as boxes; {advice}", letter as u32);
        });
    }
    font
}

impl SystemFonts {
    fn list() -> Self {
        let mut database = Database::new();
        database.load_system_fonts();
        // The LastResort font claims every letter but draws only placeholder boxes, so it is left out.
        let mut faces = Vec::from_iter(database.faces().filter(|face| !face.post_script_name.contains("LastResort")));
        faces.sort_by_key(|face| rank(face));
        let faces =
            faces.iter().map(|face| Face { id: face.id, letters: OnceLock::new(), font: OnceLock::new() }).collect();
        Self { database, faces }
    }

    fn find(&self, letter: char) -> Option<Arc<Font>> {
        let mapping = self.faces.iter().filter(|face| self.letters(face).binary_search(&letter.into()).is_ok());
        mapping.filter_map(|face| self.font(face)).find(|font| font.draws(letter))
    }

    fn letters<'a>(&self, face: &'a Face) -> &'a [u32] {
        let read = |file: &[u8], index: u32| {
            let charmap = FontRef::from_index(file, index).ok()?.charmap();
            let mut letters = Vec::from_iter(charmap.mappings().map(|(letter, _)| letter));
            letters.sort_unstable();
            Some(letters)
        };
        face.letters.get_or_init(|| self.database.with_face_data(face.id, read).flatten().unwrap_or_default())
    }

    fn font(&self, face: &Face) -> Option<Arc<Font>> {
        let read = |file: &[u8], index: u32| Font::new(file.to_vec(), index).ok().map(Arc::new);
        face.font.get_or_init(|| self.database.with_face_data(face.id, read).flatten()).clone()
    }
}

/// Returns a sort key that puts regular sans-serif faces first. The name breaks ties, so that the order of a folder's
/// files changes no picture.
fn rank(face: &FaceInfo) -> impl Ord + use<> {
    let is_unusual = face.style != Style::Normal || face.stretch != Stretch::Normal || face.monospaced;
    let from_regular = face.weight.0.abs_diff(Weight::NORMAL.0);
    (is_unusual, from_regular, !face.post_script_name.contains("Sans"), face.post_script_name.clone())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::keys::Align;
    use crate::scene::{Fonts, TextLayout};

    fn glyphs(text: &str, own: &Arc<Font>) -> Vec<*const crate::scene::Glyph> {
        let layout = TextLayout::new(Fonts { own, fallback: &find }, &text.into(), 99.0, Align::Left).unwrap();
        layout.glyphs.iter().map(|placed| Arc::as_ptr(&placed.glyph)).collect()
    }

    #[test]
    #[ignore = "needs a system font with Devanagari"]
    fn devanagari_after_latin_comes_from_a_system_font_and_is_shaped_as_it_is_alone() {
        let system_font = find('क').expect("no font has Devanagari");
        for own in [Font::built_in().unwrap(), system_font] {
            let ka = glyphs("क", &own)[0];
            assert_ne!(ka, glyphs("\u{10fffd}", &own)[0]);
            // The vowel sign is typed after its consonant, and drawn before it.
            assert!(matches!(glyphs("a कि", &own)[..], [_, _, last] if last == ka));
        }
    }
}

//! Splits a paragraph into runs that can each be shaped whole: one direction, one script and one font.

use std::ops::Range;
use std::sync::Arc;

use harfrust::Script;
use unicode_bidi::{Level, ParagraphBidiInfo};

use super::Font;

/// The font that a text asks for, and where the letters that it lacks come from.
#[derive(Clone, Copy)]
pub struct Fonts<'a> {
    pub own: &'a Arc<Font>,
    pub fallback: &'a dyn Fn(char) -> Option<Arc<Font>>,
}

/// A range of a paragraph that has one direction, one script and one font.
pub struct Run {
    pub bytes: Range<usize>,
    pub level: Level,
    pub font: Arc<Font>,
    /// The run's script. It is `None` while the run has only characters that all scripts share, such as spaces and
    /// digits.
    script: Option<Script>,
}

pub fn split(paragraph: &str, fonts: Fonts<'_>) -> Vec<Run> {
    let levels = ParagraphBidiInfo::new(paragraph, None).levels;
    let mut runs: Vec<Run> = Vec::new();
    for (start, letter) in paragraph.char_indices() {
        let bytes = start..start + letter.len_utf8();
        let level = levels[start];
        let script = harfrust::unicode::script(letter.into());
        let font = fonts.choose(letter, script, runs.last().map(|run| &run.font));
        let script =
            Some(script).filter(|script| ![Script::COMMON, Script::INHERITED, Script::UNKNOWN].contains(script));
        let shares_script = |run: &Run| run.script.zip(script).is_none_or(|(earlier, later)| earlier == later);
        match runs.last_mut() {
            Some(run) if run.level == level && run.font.id == font.id && shares_script(run) => {
                run.bytes.end = bytes.end;
                run.script = run.script.or(script);
            }
            _ => runs.push(Run { bytes, level, font, script }),
        }
    }
    runs
}

impl Fonts<'_> {
    /// Chooses a letter's font: the text's own, or else the `previous` letter's, or else a fallback. A combining mark
    /// or a joiner tries the `previous` font first, so that it is shaped with its base letter.
    fn choose(self, letter: char, script: Script, previous: Option<&Arc<Font>>) -> Arc<Font> {
        let preferred =
            if script == Script::INHERITED { [previous, Some(self.own)] } else { [Some(self.own), previous] };
        let at_hand = preferred.into_iter().flatten().find(|font| font.has(letter)).cloned();
        at_hand.or_else(|| (self.fallback)(letter)).unwrap_or_else(|| Arc::clone(self.own))
    }
}

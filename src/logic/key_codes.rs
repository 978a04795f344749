//! Lists the names of the keyboard's keys, so that a misspelt one is an error and not a key that is never down.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::{Error, Result};

/// The names of the mouse's buttons, and the `code` values of W3C UI Events other than the lettered and numbered series
/// that `CODES` generates.
const NAMED: &str = "
    Backquote Backslash BracketLeft BracketRight Comma Equal IntlBackslash IntlRo IntlYen Minus Period Quote Semicolon
    Slash AltLeft AltRight Backspace CapsLock ContextMenu ControlLeft ControlRight Enter MetaLeft MetaRight ShiftLeft
    ShiftRight Space Tab Convert KanaMode NonConvert Delete End Help Home Insert PageDown PageUp ArrowDown ArrowLeft
    ArrowRight ArrowUp NumLock NumpadAdd NumpadBackspace NumpadClear NumpadClearEntry NumpadComma NumpadDecimal
    NumpadDivide NumpadEnter NumpadEqual NumpadHash NumpadMemoryAdd NumpadMemoryClear NumpadMemoryRecall
    NumpadMemoryStore NumpadMemorySubtract NumpadMultiply NumpadParenLeft NumpadParenRight NumpadStar NumpadSubtract
    Escape Fn FnLock PrintScreen ScrollLock Pause BrowserBack BrowserFavorites BrowserForward BrowserHome BrowserRefresh
    BrowserSearch BrowserStop Eject LaunchApp1 LaunchApp2 LaunchMail MediaPlayPause MediaSelect MediaStop MediaTrackNext
    MediaTrackPrevious Power Sleep AudioVolumeDown AudioVolumeMute AudioVolumeUp WakeUp Hyper Super Turbo Abort Resume
    Suspend Again Copy Cut Find Open Paste Props Select Undo Hiragana Katakana
    MouseLeft MouseRight MouseMiddle";

static CODES: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
    let letters = ('A'..='Z').map(|letter| format!("Key{letter}"));
    let rows = [("Digit", 0..=9), ("Numpad", 0..=9), ("F", 1..=35), ("Lang", 1..=5)];
    let numbered = rows.into_iter().flat_map(|(row, numbers)| numbers.map(move |number| format!("{row}{number}")));
    NAMED.split_whitespace().map(String::from).chain(letters).chain(numbered).collect()
});

pub fn all() -> impl Iterator<Item = &'static str> {
    CODES.iter().map(String::as_str)
}

/// Returns `key` if it is a key code, and otherwise an error that suggests one.
pub fn known(key: &str) -> Result<&str> {
    if CODES.contains(key) {
        return Ok(key);
    }
    // What is printed on the key is the likeliest mistake: `w` for `KeyW`, `Left` for `ArrowLeft`.
    let mut guesses = ["Key", "Digit", "Arrow"]
        .map(|row| format!("{row}{key:.20}"))
        .into_iter()
        .chain(key.eq_ignore_ascii_case("Return").then(|| "Enter".to_owned()));
    match guesses.find_map(|guess| CODES.iter().find(|code| code.eq_ignore_ascii_case(&guess))) {
        Some(code) => Err(Error::bad_value(format!("unknown key code `{key}`; did you mean `{code}`?"))),
        None => Err(Error::unknown("key code", key, all())),
    }
}

//! The viewer's own keys, and the names that logic knows the rest by.

use winit::keyboard::KeyCode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortcut {
    Inspector,
    Interpolation,
    Show,
    ResetView,
    Pause,
    Step,
    StepBack,
    Start,
    End,
    Slower,
    Faster,
    Restart,
    AddShot,
    Fullscreen,
    Screenshot,
    Quit,
}

impl Shortcut {
    /// Returns whether a packed game has this shortcut. The keys of the others go to its logic.
    pub fn is_for_players(self) -> bool {
        matches!(self, Self::Fullscreen | Self::Screenshot | Self::Quit)
    }
}

pub const SHORTCUTS: [(KeyCode, Shortcut, &str); 13] = [
    (KeyCode::F1, Shortcut::Inspector, "inspector"),
    (KeyCode::F2, Shortcut::Interpolation, "interpolation: on, off, compare"),
    (KeyCode::F3, Shortcut::Show, "next stage view"),
    (KeyCode::F4, Shortcut::ResetView, "reset the view"),
    (KeyCode::F5, Shortcut::Pause, "pause or resume"),
    (KeyCode::F6, Shortcut::Step, "step one tick"),
    (KeyCode::F7, Shortcut::Slower, "half the speed"),
    (KeyCode::F8, Shortcut::Faster, "twice the speed"),
    (KeyCode::F9, Shortcut::Restart, "restart the scene"),
    (KeyCode::F10, Shortcut::AddShot, "add the view as a shot"),
    (KeyCode::F11, Shortcut::Fullscreen, "full screen"),
    (KeyCode::F12, Shortcut::Screenshot, "save a screenshot"),
    (KeyCode::Escape, Shortcut::Quit, "quit"),
];

/// These shortcuts apply only if nothing in the run reads input, and no field of the inspector has the cursor.
pub const TIMELINE_SHORTCUTS: [(KeyCode, Shortcut, &str); 7] = [
    (KeyCode::Space, Shortcut::Pause, "pause or resume"),
    (KeyCode::ArrowLeft, Shortcut::StepBack, "step back"),
    (KeyCode::ArrowRight, Shortcut::Step, "step on"),
    (KeyCode::ArrowDown, Shortcut::Slower, "half the speed"),
    (KeyCode::ArrowUp, Shortcut::Faster, "twice the speed"),
    (KeyCode::Home, Shortcut::Start, "go to the start"),
    (KeyCode::End, Shortcut::End, "go to the end"),
];

pub fn all(has_timeline_keys: bool) -> impl Iterator<Item = &'static (KeyCode, Shortcut, &'static str)> {
    SHORTCUTS.iter().chain(TIMELINE_SHORTCUTS.iter().filter(move |_| has_timeline_keys))
}

pub fn shortcut(code: KeyCode, has_timeline_keys: bool) -> Option<Shortcut> {
    all(has_timeline_keys).find(|(key, ..)| *key == code).map(|(_, shortcut, _)| *shortcut)
}

/// Returns the key's W3C code name. winit uses the same names, except that it swaps "Meta" and "Super".
pub fn name(code: KeyCode) -> String {
    match code {
        KeyCode::SuperLeft => "MetaLeft".into(),
        KeyCode::SuperRight => "MetaRight".into(),
        KeyCode::Meta => "Super".into(),
        code => format!("{code:?}"),
    }
}

//! What the world's logic may still do, and what it wants from the window.

use std::time::Duration;

/// The state of a run's logic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LogicState {
    /// Whether there is a feed or a script, which may move things beyond the first picture.
    pub has_feed_or_script: bool,
    /// Whether any node has had a `hover`, so that a window must pick under the pointer.
    pub has_hovers: bool,
    /// Whether any node has had a `sound`, so that a window needs a sound device.
    pub has_sounds: bool,
    /// Whether any `hud` has had the key `typing`, by which logic says when it wants text.
    pub has_typing_boxes: bool,
    /// Whether logic read the typed text in its last tick or its last answer.
    pub reads_text: bool,
    /// Whether logic answers input between ticks.
    pub responds: bool,
    /// Whether logic has paused the world.
    pub is_paused: bool,
    /// The time of the first call of `respond` that an input file has yet to make. No picture at or after it is complete.
    pub next_call: Option<Duration>,
    /// Whether logic has made this tick the last.
    pub has_quit: bool,
    /// Whether nothing but time will change the picture, so that no later tick is made or needed.
    pub is_final: bool,
}

//! What the world's logic may still do, and what it wants from the window.

/// The state of a run's logic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LogicState {
    /// Whether there is a feed or a script, which may move things beyond the first picture.
    pub has_feed_or_script: bool,
    /// Whether any node has had a `hover`, so that a window must pick under the pointer.
    pub has_hovers: bool,
    /// Whether logic has made this tick the last.
    pub has_quit: bool,
    /// Whether nothing but time will change the picture, so that no later tick is made or needed.
    pub is_final: bool,
}

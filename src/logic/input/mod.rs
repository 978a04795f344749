//! Gathers what the keyboard and the mouse do between ticks, and reads and writes it as files of input.

mod camera;
mod line;
mod mouse;
mod out;
mod replay;
#[cfg(test)]
mod tests;
mod writer;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Once};

pub use self::camera::TickCamera;
pub use self::line::{InputKeys, KeyCode};
pub use self::mouse::{Button, Click, Drag};
pub use self::out::InputOut;
pub use self::replay::{Replay, is_input_file};
pub use self::writer::InputWriter;
use super::key_codes;
use crate::scene::{Pointer, View};
use crate::world::World;

/// What the user did since the last tick. Each press and click reaches exactly one tick.
///
/// Keys have their W3C code names, such as `"KeyW"`, `"Space"` and `"ArrowLeft"`, which stand for a place on the
/// keyboard whatever its layout. The mouse's buttons are `"MouseLeft"`, `"MouseRight"` and `"MouseMiddle"`. A window
/// never reports any other name, and the first unknown name that logic asks about is logged as a warning.
///
/// A test, or a program with a window of its own, builds one from events:
///
/// ```
/// let mut events = inbetween::Input::new();
/// events.press("KeyW");
/// let first = events.take();
/// let second = events.take();
/// assert!(first.pressed("KeyW") && !second.pressed("KeyW") && second.down("KeyW"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// The keys that are down now.
    held: BTreeSet<String>,
    /// The keys that went down since the last tick, even if they have come up again.
    pressed: BTreeSet<String>,
    clicks: Vec<Click>,
    pointer: Option<Pointer>,
    drags: Vec<Drag>,
    wheel: f32,
    text: String,
    /// Whether logic has read `text`, from this value or from a copy of it.
    is_text_read: Arc<AtomicBool>,
    view: Option<View>,
}

impl Input {
    /// Makes an input in which no key is down and nothing has happened.
    pub fn new() -> Self {
        Self::default()
    }

    /// Returns whether the key is held, or was tapped since the last tick.
    pub fn down(&self, key: &str) -> bool {
        self.held.contains(key) || self.pressed(key)
    }

    /// Returns whether the key went down since the last tick.
    pub fn pressed(&self, key: &str) -> bool {
        static WARNED: Once = Once::new();
        if !WARNED.is_completed()
            && let Err(error) = key_codes::known(key)
        {
            WARNED.call_once(|| log::warn!("{error}"));
        }
        self.pressed.contains(key)
    }

    /// Returns the clicks since the last tick, oldest first. A drag is not a click.
    pub fn clicks(&self) -> &[Click] {
        &self.clicks
    }

    /// Returns where the pointer was last displayed, unless it is outside the window.
    pub fn pointer(&self) -> Option<Pointer> {
        self.pointer
    }

    /// Returns the drags that ended since the last tick and that the camera did not use, oldest first.
    pub fn drags(&self) -> &[Drag] {
        &self.drags
    }

    /// Returns the notches that the wheel was turned since the last tick. Away from the user is positive.
    pub fn wheel(&self) -> f32 {
        self.wheel
    }

    /// Returns what was typed since the last tick, in order. Backspace is `'\u{8}'`, and Enter is `'\n'`.
    ///
    /// Input methods are on while a `hud` with `typing` shows. If no box has that key, they are on while logic calls this.
    pub fn text(&self) -> &str {
        self.is_text_read.store(true, Ordering::Relaxed);
        &self.text
    }

    /// Returns the camera as last displayed. Logic always has a view: if none was given, it gets the scene's camera at
    /// the tick before. Comparing two inputs ignores their views.
    pub fn view(&self) -> Option<View> {
        self.view
    }

    /// Puts a key down. A key that is down already is auto-repeating, and that is not a new press.
    pub fn press(&mut self, key: &str) {
        if self.held.insert(key.to_owned()) {
            self.pressed.insert(key.to_owned());
        }
    }

    /// Releases a key.
    pub fn release(&mut self, key: &str) {
        self.held.remove(key);
    }

    /// Releases every key. A window must do this when it loses the focus, because it then gets no key events.
    pub fn release_all(&mut self) {
        self.held.clear();
    }

    /// Adds a click.
    pub fn click(&mut self, click: Click) {
        self.clicks.push(click);
    }

    /// Moves the pointer, or takes it out of the window.
    pub fn point(&mut self, pointer: Option<Pointer>) {
        self.pointer = pointer;
    }

    /// Adds a drag that has ended.
    pub fn drag(&mut self, drag: Drag) {
        self.drags.push(drag);
    }

    /// Adds notches of the wheel.
    pub fn turn_wheel(&mut self, notches: f32) {
        self.wheel += notches;
    }

    /// Adds typed text.
    pub fn type_text(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Sets the camera that is displayed.
    pub fn look(&mut self, view: View) {
        self.view = Some(view);
    }

    /// Takes the input for one tick. The keys that are held, the pointer and the view stay for the next.
    #[must_use]
    pub fn take(&mut self) -> Self {
        let held = self.held.clone();
        std::mem::replace(self, Self { held, pointer: self.pointer, view: self.view, ..Self::default() })
    }

    /// Adds all that happened in a later input, and takes its keys, pointer and view.
    pub(crate) fn extend(&mut self, later: Self) {
        let Self { held, pressed, clicks, pointer, drags, wheel, text, is_text_read: _, view } = later;
        self.held = held;
        self.pressed.extend(pressed);
        self.clicks.extend(clicks);
        self.pointer = pointer;
        self.drags.extend(drags);
        self.wheel += wheel;
        self.text += &text;
        self.view = view;
    }

    /// Returns whether the user has done anything since `earlier` was taken. The scene's moving under a pointer that
    /// stays on one node does not count.
    pub(crate) fn has_news_since(&self, earlier: &Self) -> bool {
        let aim = |input: &Self| input.pointer.map(|pointer| (pointer.screen, pointer.node));
        let has_no_events = self.pressed.is_empty() && self.clicks.is_empty() && self.drags.is_empty();
        !(has_no_events
            && self.wheel == 0.0
            && self.text.is_empty()
            && self.held == earlier.held
            && aim(self) == aim(earlier))
    }

    /// Starts to note whether logic reads the text, apart from any earlier copies of this input.
    pub(super) fn watch_text(&mut self) {
        self.is_text_read = Arc::default();
    }

    pub(super) fn is_text_read(&self) -> bool {
        self.is_text_read.load(Ordering::Relaxed)
    }

    /// Returns a copy without the nodes that are no longer in the world. The picture lags the world, so a click can
    /// land on a node that logic has despawned.
    pub(crate) fn within(&self, world: &World) -> Self {
        let mut input = self.clone();
        let clicked = input.clicks.iter_mut().map(|click| &mut click.node);
        for node in clicked.chain(input.pointer.as_mut().map(|pointer| &mut pointer.node)) {
            node.take_if(|node| !world.contains(*node));
        }
        input.drags.iter_mut().for_each(|drag| drag.nodes.retain(|&node| world.contains(node)));
        input
    }
}

/// Equality ignores the view. Logic is always given one, so a view alone is nothing that the user did.
impl PartialEq for Input {
    fn eq(&self, other: &Self) -> bool {
        let Self { held, pressed, clicks, pointer, drags, wheel, text, is_text_read: _, view: _ } = self;
        *held == other.held
            && *pressed == other.pressed
            && *clicks == other.clicks
            && *pointer == other.pointer
            && *drags == other.drags
            && *wheel == other.wheel
            && *text == other.text
    }
}

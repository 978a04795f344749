//! Keys and clicks, gathered between ticks and handed to one.

use std::collections::BTreeSet;
use std::sync::Once;

use glam::Vec3;

use super::key_codes;
use crate::scene::{NodeId, World};

/// What the user did since the last tick. Each press and click reaches exactly one tick.
///
/// Keys have their W3C code names, such as `"KeyW"`, `"Space"` and `"ArrowLeft"`, which stand for a
/// place on the keyboard whatever its layout. Any other name is never down, and the first is logged as a warning.
///
/// A test, or a program with a window of its own, builds one from events:
///
/// ```
/// let mut events = inbetween::Input::new();
/// events.press("KeyW");
/// let (first, second) = (events.take(), events.take());
/// assert!(first.pressed("KeyW") && !second.pressed("KeyW") && second.down("KeyW"));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    held: BTreeSet<String>,
    pressed: BTreeSet<String>,
    clicks: Vec<Click>,
}

impl Input {
    /// No key is down, and nothing has happened.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether the key is held, or was tapped since the last tick.
    pub fn down(&self, key: &str) -> bool {
        self.held.contains(key) || self.pressed(key)
    }

    /// Whether the key went down since the last tick.
    pub fn pressed(&self, key: &str) -> bool {
        static WARNED: Once = Once::new();
        if !WARNED.is_completed()
            && let Err(error) = key_codes::known(key)
        {
            WARNED.call_once(|| log::warn!("{error}"));
        }
        self.pressed.contains(key)
    }

    /// The clicks since the last tick, oldest first. A drag is not a click.
    pub fn clicks(&self) -> &[Click] {
        &self.clicks
    }

    /// Puts a key down. One that is down already is repeating, which is no new press.
    pub fn press(&mut self, key: &str) {
        if self.held.insert(key.to_owned()) {
            self.pressed.insert(key.to_owned());
        }
    }

    /// Lets a key go.
    pub fn release(&mut self, key: &str) {
        self.held.remove(key);
    }

    /// Lets every key go, as a window must when it loses the focus and so will not hear of releases.
    pub fn release_all(&mut self) {
        self.held.clear();
    }

    /// Adds a click.
    pub fn click(&mut self, click: Click) {
        self.clicks.push(click);
    }

    /// Takes the input for one tick. The keys that are held stay down for the next.
    #[must_use]
    pub fn take(&mut self) -> Self {
        let held = self.held.clone();
        std::mem::replace(self, Self { held, ..Self::default() })
    }

    /// The picture lags the world, so a click can land on a node that logic has despawned.
    pub(crate) fn within(&self, world: &World) -> Self {
        let mut input = self.clone();
        for click in &mut input.clicks {
            click.node = click.node.filter(|&node| world.contains(node));
        }
        input
    }
}

/// A click on the picture as it was displayed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Click {
    /// Which button was clicked.
    pub button: Button,
    /// The nearest visible node hit, or its model's root. `None` on a miss, or once it is despawned.
    pub node: Option<NodeId>,
    /// The point hit, in the world. `None` on a miss.
    pub position: Option<Vec3>,
}

impl Click {
    /// A click on this node at this point in the world. A miss has neither.
    pub fn new(button: Button, node: Option<NodeId>, position: Option<Vec3>) -> Self {
        Self { button, node, position }
    }
}

/// A mouse button.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Button {
    /// The primary button.
    Left,
    /// The secondary button.
    Right,
    /// The wheel.
    Middle,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn state(input: &Input) -> (bool, bool) {
        (input.pressed("KeyW"), input.down("KeyW"))
    }

    #[test]
    fn a_tap_from_120_to_140_ms_is_seen_once() {
        let mut queue = Input::default();
        let mut seen = Vec::new();
        for millisecond in 1..=400 {
            match millisecond {
                120 => queue.press("KeyW"),
                140 => queue.release("KeyW"),
                100 | 200 | 300 | 400 => seen.push(state(&queue.take())),
                _ => {}
            }
        }
        assert_eq!(seen, [(false, false), (true, true), (false, false), (false, false)]);
    }

    #[test]
    fn a_held_key_is_pressed_once_and_let_go_with_the_focus() {
        let mut queue = Input::default();
        queue.press("KeyW");
        assert_eq!(state(&queue.take()), (true, true));
        queue.press("KeyW");
        assert_eq!(state(&queue.take()), (false, true));
        queue.release_all();
        assert_eq!(state(&queue.take()), (false, false));
    }

    #[test]
    fn clicks_reach_only_the_first_tick_of_a_catch_up() {
        let mut queue = Input::default();
        let clicks = [Button::Left, Button::Right].map(|button| Click { button, node: None, position: None });
        clicks.into_iter().for_each(|click| queue.click(click));
        assert_eq!(queue.take().clicks(), clicks);
        assert_eq!(queue.take().clicks(), []);
    }
}

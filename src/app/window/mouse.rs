//! Tells clicks from drags.

use std::time::{Duration, Instant};

use glam::Vec2;

use crate::logic::{Button, Click};

/// The pointer may move this many logical pixels during a click of any length.
const SLOP: f32 = 8.0;
/// A press no longer than this is short. Players click while moving the mouse, so it may move further.
const SHORT_PRESS: Duration = Duration::from_millis(250);
const SHORT_SLOP: f32 = 24.0;

#[derive(Debug, Default)]
pub struct Mouse {
    /// The pointer's position, in physical pixels.
    pub position: Vec2,
    pub is_inside: bool,
    /// The length of the last frame. Events are timed as they are read, which may be this long after they happen.
    pub frame_length: Duration,
    presses: Vec<Press>,
}

/// What a drag does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    Orbit,
    Pan,
    /// The drag draws a selection box, and is given to logic.
    Select,
    /// The drag is given to logic, and neither moves the camera nor draws a box.
    Plain,
}

/// A button that is held down.
#[derive(Clone, Copy, Debug)]
pub struct Press {
    /// What was under the pointer as the button went down, since that is the picture that the user aimed at.
    pub click: Click,
    pub gesture: Gesture,
    pub start: Vec2,
    since: Instant,
    pub is_drag: bool,
}

impl Mouse {
    pub fn press(&mut self, click: Click, gesture: Gesture, now: Instant) {
        self.release(click.button);
        self.presses.push(Press { click, gesture, start: self.position, since: now, is_drag: false });
    }

    /// Moves the pointer. During a drag it returns the gesture, and the position that this step of it began at.
    pub fn move_to(&mut self, position: Vec2, scale: f32, now: Instant) -> Option<(Gesture, Vec2)> {
        let last = std::mem::replace(&mut self.position, position);
        let mut drag = None;
        self.is_inside = true;
        for press in &mut self.presses {
            let from = if press.is_drag { last } else { press.start };
            let slop = if now - press.since <= SHORT_PRESS + self.frame_length { SHORT_SLOP } else { SLOP };
            press.is_drag |= press.start.distance(position) > slop * scale;
            if press.is_drag {
                drag = Some((press.gesture, from));
            }
        }
        drag
    }

    pub fn release(&mut self, button: Button) -> Option<Press> {
        let index = self.presses.iter().position(|press| press.click.button == button)?;
        Some(self.presses.remove(index))
    }

    pub fn cancel(&mut self) {
        self.presses.clear();
    }

    /// Returns two opposite corners of the box that is being dragged out.
    pub fn selection(&self) -> Option<[Vec2; 2]> {
        let press = self.presses.iter().find(|press| press.is_drag && press.gesture == Gesture::Select)?;
        Some([press.start, self.position])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Presses at zero, and moves right to each of these pixels at its milliseconds. Returns whether that makes a drag.
    fn is_drag(scale: f32, moves: &[(f32, u64)]) -> bool {
        let mut mouse = Mouse::default();
        let start = Instant::now();
        mouse.press(Click::new(Button::Left, None, None), Gesture::Orbit, start);
        for &(x, milliseconds) in moves {
            mouse.move_to(Vec2::new(x, 0.0), scale, start + Duration::from_millis(milliseconds));
        }
        let press = mouse.release(Button::Left).unwrap();
        assert!(mouse.release(Button::Left).is_none(), "a click counts once");
        press.is_drag
    }

    #[test]
    fn a_click_may_move_8_pixels_or_24_if_it_is_short() {
        assert!(!is_drag(1.0, &[(8.0, 5000)]));
        assert!(is_drag(1.0, &[(9.0, 251)]));
        assert!(!is_drag(1.0, &[(24.0, 250)]));
        assert!(is_drag(1.0, &[(25.0, 10)]));
        assert!(is_drag(1.0, &[(20.0, 10), (20.0, 400)]));
        assert!(!is_drag(2.0, &[(16.0, 5000)]));
    }

    #[test]
    fn a_drag_starts_from_the_press_and_is_no_click_even_if_it_comes_back() {
        let mut mouse = Mouse::default();
        let now = Instant::now();
        mouse.press(Click::new(Button::Left, None, None), Gesture::Orbit, now);
        assert_eq!(mouse.move_to(Vec2::new(3.0, 0.0), 1.0, now), None);
        assert_eq!(mouse.move_to(Vec2::new(30.0, 0.0), 1.0, now), Some((Gesture::Orbit, Vec2::ZERO)));
        assert_eq!(mouse.move_to(Vec2::ZERO, 1.0, now), Some((Gesture::Orbit, Vec2::new(30.0, 0.0))));
        assert!(mouse.release(Button::Left).unwrap().is_drag);
    }
}

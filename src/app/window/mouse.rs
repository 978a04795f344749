//! Tells clicks from drags.

use glam::Vec2;

use crate::logic::{Button, Click};

/// The pointer may move this many logical pixels during a click before that becomes a drag.
const SLOP: f32 = 4.0;

#[derive(Debug, Default)]
pub struct Mouse {
    /// The pointer's position, in physical pixels.
    pub position: Vec2,
    pub is_inside: bool,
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
    pub is_drag: bool,
}

impl Mouse {
    pub fn press(&mut self, click: Click, gesture: Gesture) {
        self.release(click.button);
        self.presses.push(Press { click, gesture, start: self.position, is_drag: false });
    }

    /// Moves the pointer. During a drag it returns the gesture, and the position that this step of it began at.
    pub fn move_to(&mut self, position: Vec2, scale: f32) -> Option<(Gesture, Vec2)> {
        let last = std::mem::replace(&mut self.position, position);
        let mut drag = None;
        self.is_inside = true;
        for press in &mut self.presses {
            let from = if press.is_drag { last } else { press.start };
            press.is_drag |= press.start.distance(position) > SLOP * scale;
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

    fn pressed() -> Mouse {
        let mut mouse = Mouse::default();
        mouse.press(Click::new(Button::Left, None, None), Gesture::Orbit);
        mouse
    }

    #[test]
    fn a_shaky_click_counts_once() {
        let mut mouse = pressed();
        assert_eq!(mouse.move_to(Vec2::new(6.0, 0.0), 2.0), None);
        assert_eq!([(); 2].map(|()| mouse.release(Button::Left).map(|press| press.is_drag)), [Some(false), None]);
    }

    #[test]
    fn a_drag_is_no_click_even_if_it_comes_back() {
        let mut mouse = pressed();
        assert_eq!(mouse.move_to(Vec2::new(3.0, 0.0), 1.0), None);
        assert_eq!(mouse.move_to(Vec2::new(6.0, 0.0), 1.0), Some((Gesture::Orbit, Vec2::ZERO)));
        assert_eq!(mouse.move_to(Vec2::ZERO, 1.0), Some((Gesture::Orbit, Vec2::new(6.0, 0.0))));
        assert!(mouse.release(Button::Left).unwrap().is_drag);
    }
}

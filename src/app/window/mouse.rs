//! Tells clicks from drags.

use glam::Vec2;

use crate::logic::{Button, Click};

/// Logical pixels that a hand may shake during a click.
const SLOP: f32 = 4.0;

#[derive(Debug, Default)]
pub struct Mouse {
    /// In physical pixels.
    pub position: Vec2,
    pub is_inside: bool,
    presses: Vec<Press>,
}

/// What a drag does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    Orbit,
    Pan,
    /// It draws a box, and goes to logic.
    Select,
    /// It goes to logic.
    Plain,
}

#[derive(Clone, Copy, Debug)]
pub struct Press {
    /// Picked as the button went down, since that is the picture that the user aimed at.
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

    /// If the move is part of a drag, gives what that does and where this part of it began.
    pub fn move_to(&mut self, position: Vec2, scale: f32) -> Option<(Gesture, Vec2)> {
        let (last, mut drag) = (std::mem::replace(&mut self.position, position), None);
        self.is_inside = true;
        for press in &mut self.presses {
            let from = if press.is_drag { last } else { press.start };
            press.is_drag |= press.start.distance(position) > SLOP * scale;
            drag = press.is_drag.then_some((press.gesture, from)).or(drag);
        }
        drag
    }

    pub fn release(&mut self, button: Button) -> Option<Press> {
        Some(self.presses.remove(self.presses.iter().position(|press| press.click.button == button)?))
    }

    pub fn cancel(&mut self) {
        self.presses.clear();
    }

    /// Two corners of the box that is being dragged out.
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

//! Tells clicks from drags.

use glam::Vec2;

use crate::logic::{Button, Click};

/// Logical pixels that a hand may shake during a click.
const SLOP: f32 = 4.0;

#[derive(Debug, Default)]
pub struct Pointer {
    /// In physical pixels.
    pub position: Vec2,
    presses: Vec<Press>,
}

#[derive(Debug)]
struct Press {
    /// Picked as the button went down, since that is the picture that the user aimed at.
    click: Click,
    /// The part of the way that has been accounted for.
    anchor: Vec2,
    dragged: bool,
}

impl Pointer {
    pub fn press(&mut self, click: Click) {
        self.release(click.button);
        self.presses.push(Press { click, anchor: self.position, dragged: false });
    }

    /// Gives the drag that the move makes, if any, in physical pixels.
    pub fn move_to(&mut self, position: Vec2, scale: f32) -> Option<(Button, Vec2)> {
        self.position = position;
        let mut drag = None;
        for press in &mut self.presses {
            press.dragged |= press.anchor.distance(position) > SLOP * scale;
            if press.dragged {
                drag = Some((press.click.button, position - std::mem::replace(&mut press.anchor, position)));
            }
        }
        drag
    }

    pub fn release(&mut self, button: Button) -> Option<Click> {
        let press = self.presses.remove(self.presses.iter().position(|press| press.click.button == button)?);
        (!press.dragged).then_some(press.click)
    }

    pub fn cancel(&mut self) {
        self.presses.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLICK: Click = Click { button: Button::Left, node: None, position: None };

    #[test]
    fn a_shaky_click_counts_once() {
        let mut pointer = Pointer::default();
        pointer.press(CLICK);
        assert_eq!(pointer.move_to(Vec2::new(6.0, 0.0), 2.0), None);
        assert_eq!([pointer.release(Button::Left), pointer.release(Button::Left)], [Some(CLICK), None]);
    }

    #[test]
    fn a_drag_is_no_click_even_if_it_comes_back() {
        let mut pointer = Pointer::default();
        pointer.press(CLICK);
        assert_eq!(pointer.move_to(Vec2::new(6.0, 0.0), 1.0), Some((Button::Left, Vec2::new(6.0, 0.0))));
        assert_eq!(pointer.move_to(Vec2::ZERO, 1.0), Some((Button::Left, Vec2::new(-6.0, 0.0))));
        assert_eq!(pointer.release(Button::Left), None);
    }
}

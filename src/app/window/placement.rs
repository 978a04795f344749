//! Puts a packed game's window where it was, and follows where it goes.

use glam::{IVec2, UVec2};
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::monitor::MonitorHandle;
use winit::window::{Window, WindowAttributes};

use crate::app::Placement;
use crate::limits::TEXTURE_SIDE;

/// A window's corner may lie this many pixels off a screen, since a window at an edge has its border beyond it.
const BORDER: i32 = 32;

/// A screen's top left corner and its size, in pixels.
type Screen = (IVec2, UVec2);

impl Placement {
    /// Adds the placement to a new window's attributes.
    pub(super) fn restore(
        self,
        attributes: WindowAttributes,
        monitors: impl Iterator<Item = MonitorHandle>,
    ) -> WindowAttributes {
        let screen = |monitor: MonitorHandle| -> Screen {
            (IVec2::from_array(monitor.position().into()), UVec2::from_array(monitor.size().into()))
        };
        let Self { size, position, maximized } = self.fitted(&Vec::from_iter(monitors.map(screen)));
        let mut attributes = attributes.with_inner_size(PhysicalSize::<u32>::from(size)).with_maximized(maximized);
        attributes.position = position.map(|corner| PhysicalPosition::<i32>::from(corner).into());
        attributes
    }

    /// Returns the placement for today's screens. The one that the window was on may have gone, or be smaller.
    fn fitted(self, screens: &[Screen]) -> Self {
        let holds_corner = |(corner, size): &&Screen| {
            self.position.map(|position| IVec2::from(position).saturating_add(IVec2::splat(BORDER))).is_some_and(
                |inside| inside.cmpge(*corner).all() && inside.cmplt(corner.saturating_add_unsigned(*size)).all(),
            )
        };
        let own = screens.iter().find(holds_corner);
        let room = own.or(screens.first()).map_or(UVec2::MAX, |(_, size)| size.max(UVec2::ONE));
        Self { size: UVec2::from(self.size).min(room).into(), position: own.and(self.position), ..self }
    }

    /// Returns the placement of a window that has just opened, moved or changed size. `before` is its earlier one.
    pub(super) fn of(window: &Window, before: Option<Self>) -> Option<Self> {
        let size: [u32; 2] = window.inner_size().into();
        if window.fullscreen().is_some() || window.is_minimized() == Some(true) || size.contains(&0) {
            return before;
        }
        if window.is_maximized() {
            return before.map(|before| Self { maximized: true, ..before });
        }
        let position = window.outer_position().ok().map(Into::into);
        Some(Self { size: size.map(|side| side.min(TEXTURE_SIDE)), position, maximized: false })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_comes_back_from_a_screen_that_has_gone() {
        let laptop = (IVec2::ZERO, UVec2::new(1366, 768));
        let monitor = (IVec2::new(1366, 0), UVec2::new(2560, 1440));
        let placement = Placement { size: [1920, 1080], position: Some([1358, -8]), maximized: false };
        assert_eq!(placement.fitted(&[laptop, monitor]), placement);
        assert_eq!(placement.fitted(&[laptop]), Placement { size: [1366, 768], position: None, maximized: false });
    }
}

//! The public methods of [`Playback`] that look through the scene's own camera.

use glam::Vec2;

use super::CameraControl;
use crate::playback::{Playback, in_points};
use crate::scene::{Hit, Pointer, View, Viewpoint, aspect_of};

impl Playback {
    /// Returns the node that is displayed at a pixel, counted from the top left, in a picture of this size.
    pub fn pick(&self, pixel: impl Into<Vec2>, size: [u32; 2]) -> Option<Hit> {
        let viewpoint = own_viewpoint(self, size);
        let ray = viewpoint.ray(in_points(pixel.into(), size), aspect_of(size));
        self.cast(&ray, &viewpoint)
    }

    /// Puts the pointer on a pixel of a picture of this size, or outside it. The node there shows its `hover` until
    /// the next call. Give the result to [`Input::point`](crate::Input::point).
    pub fn point(&mut self, pixel: Option<Vec2>, size: [u32; 2]) -> Option<Pointer> {
        let viewpoint = own_viewpoint(self, size);
        let pointer =
            pixel.map(|pixel| self.pointer_at(self.moment(), &viewpoint, in_points(pixel, size), aspect_of(size)));
        self.hover(pointer.and_then(|pointer| pointer.node));
        pointer
    }

    /// Returns the camera that a picture of this size is drawn with, for [`Input::look`](crate::Input::look).
    pub fn view(&self, size: [u32; 2]) -> View {
        View::new(&own_viewpoint(self, size), aspect_of(size), None, self.summary.origin)
    }
}

/// Returns the viewpoint at the displayed moment, with no flags and no mouse.
pub(super) fn own_viewpoint(playback: &Playback, size: [u32; 2]) -> Viewpoint {
    CameraControl::default().viewpoint(playback, playback.moment(), size, Default::default())
}

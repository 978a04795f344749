//! What the pointer is on in the displayed picture, for hover and for logic.

use glam::Vec2;

use super::session::Session;
use crate::logic::{Button, Drag};
use crate::playback::in_points;
use crate::render::{Frame, Shot};
use crate::scene::{Pointer, Rect, aspect_of, nodes_within};

impl Session {
    /// Picking needs an index of the scene, which is not kept up for one that has no use for it.
    pub fn follows_pointer(&self) -> bool {
        self.sources.input.is_none() && (self.run.reads_input || self.run.playback.summary.logic.has_hovers)
    }

    /// Shows hover in a frame that is about to be drawn, and tells logic what that frame has.
    pub fn point(&mut self, pixel: Option<Vec2>, frame: &Frame) -> Option<Pointer> {
        if !self.follows_pointer() {
            return None;
        }
        let pointer = pixel.map(|pixel| self.pick_in(frame, pixel));
        let view = self.director.camera.view(&frame.shot.viewpoint, aspect_of(frame.size));
        self.run.playback.hover(pointer.and_then(|pointer| pointer.node));
        self.run.ticker.input(|input| {
            input.point(pointer);
            input.look(view);
        });
        pointer
    }

    pub fn pick(&mut self, pixel: Vec2, size: [u32; 2]) -> Pointer {
        let frame = self.frame(size);
        self.pick_in(&frame, pixel)
    }

    /// From one pixel to another.
    pub fn drag(&mut self, button: Button, pixels: [Vec2; 2], size: [u32; 2]) -> Drag {
        let (Shot { moment, viewpoint }, [from, to]) =
            (self.frame(size).shot, pixels.map(|pixel| in_points(pixel, size)));
        let scene = self.run.playback.at(moment, Some(&viewpoint));
        Drag::new(button, from, to, nodes_within(&scene, &viewpoint, Rect::between(from, to), aspect_of(size)))
    }

    fn pick_in(&self, frame: &Frame, pixel: Vec2) -> Pointer {
        let shot = frame.left.filter(|_| pixel.x < frame.size[0] as f32 / 2.0).unwrap_or(frame.shot);
        self.run.playback.pointer_at(shot.moment, &shot.viewpoint, in_points(pixel, frame.size), aspect_of(frame.size))
    }
}

//! What the pointer is on in the displayed picture, for hover and for logic.

use glam::Vec2;

use super::session::Session;
use crate::id::NodeId;
use crate::logic::{Button, Drag};
use crate::playback::in_points;
use crate::render::{Frame, Vantage};
use crate::scene::{Pointer, Rect, aspect_of, nodes_within};

impl Session {
    /// Returns whether each frame picks under the pointer. That needs a spatial index, so it is done only if something
    /// reads input or the scene uses `hover`. It is never done while an input file replaces the mouse.
    pub fn follows_pointer(&self) -> bool {
        self.sources.input.is_none() && (self.run.reads_input || self.run.playback.summary.logic.has_hovers)
    }

    /// Shows hover in a frame that is about to be drawn, and gives logic that frame's pointer and view. It does nothing
    /// unless `follows_pointer` is true.
    pub fn point(&mut self, pixel: Option<Vec2>, frame: &Frame) -> Option<Pointer> {
        if !self.follows_pointer() {
            return None;
        }
        let pointer = pixel.map(|pixel| self.pick_in(frame, pixel));
        let view = self.director.camera.view(&frame.vantage.viewpoint, aspect_of(frame.size));
        self.run.playback.hover(pointer.and_then(|pointer| pointer.node));
        self.run.ticker.input(|input| {
            input.point(pointer);
            input.look(view);
        });
        pointer
    }

    /// Outlines the inspector's selected node. If that has just been selected or covered, the view slides until it is
    /// clear of the panel, which covers this many points at the right.
    pub fn show_selected(&mut self, selected: Option<NodeId>, covered: f32, size: [u32; 2]) {
        /// The points between the node and the panel.
        const CLEARANCE: f32 = 80.0;
        let playback = &mut self.run.playback;
        playback.select(selected);
        let uncovered = selected.filter(|_| covered > 0.0);
        if std::mem::replace(&mut self.uncovered, uncovered) != uncovered
            && let Some(node) = uncovered.and_then(|id| playback.node(id))
        {
            let free = Rect::picture(aspect_of(size)).max.x - covered;
            let position = playback.world_from_node(node, playback.moment(), None).translation;
            self.director.camera.keep_left_of(position.into(), (free - CLEARANCE).max(free / 2.0));
        }
    }

    /// Returns what is displayed at a pixel.
    pub fn pick(&mut self, pixel: Vec2, size: [u32; 2]) -> Pointer {
        let frame = self.frame(size);
        self.pick_in(&frame, pixel)
    }

    /// Describes a drag between two pixels for logic, with the nodes inside its box.
    pub fn drag(&mut self, button: Button, pixels: [Vec2; 2], size: [u32; 2]) -> Drag {
        let Vantage { moment, viewpoint } = self.frame(size).vantage;
        let [from, to] = pixels.map(|pixel| in_points(pixel, size));
        let scene = self.run.playback.at(moment, Some(&viewpoint));
        Drag::new(button, from, to, nodes_within(&scene, &viewpoint, Rect::between(from, to), aspect_of(size)))
    }

    fn pick_in(&self, frame: &Frame, pixel: Vec2) -> Pointer {
        let vantage = match frame.left {
            Some(left) if pixel.x < frame.size[0] as f32 / 2.0 => left,
            _ => frame.vantage,
        };
        self.run.playback.pointer_at(
            vantage.moment,
            &vantage.viewpoint,
            in_points(pixel, frame.size),
            aspect_of(frame.size),
        )
    }
}

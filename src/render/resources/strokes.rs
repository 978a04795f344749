//! Uploads the strokes, which are lines and trails. They share one buffer, so that one draw call can cover them all.

use super::shapes::Shapes;
use crate::Result;
use crate::color::{Color, PackedColor};
use crate::id::Slot;
use crate::playback::{Playback, Ring};
use crate::render::constants::{CLOSED, FADES, IS_TRAIL, TAKES_TINT};
use crate::render::gpu::{Context, RowBuffer};
use crate::scene::{LineState, TrailState};
use crate::shader_struct::shader_struct;

shader_struct! {
    /// A line or a trail, as `strokes.wgsl` reads it.
    pub struct Stroke {
        /// A trail's ring of path points. A line uses only `count`, and `first_row` as the address of its points in
        /// `store`.
        points: Ring,
        color: PackedColor,
        node: Slot,
        /// The index of the stroke's first segment among those of all strokes.
        first_segment: u32,
        width: f32,
        /// The age at which a trail ends, in seconds.
        seconds: f32,
        flags: u32,
        _padding: u32,
    }
}

impl Stroke {
    fn new(node: Slot, points: Ring, color: Option<Color>, width: f32, flags: u32) -> Self {
        let flags = if color.is_some() { flags } else { flags | TAKES_TINT };
        let color = color.map_or([0; 4], |color| color.packed());
        Self { points, color, node, width, seconds: 1.0, flags, ..Self::default() }
    }

    /// Returns the number of segments. A trail has one after its newest point, which ends at its node.
    fn segments(&self) -> u32 {
        if self.flags & (IS_TRAIL | CLOSED) == 0 { self.points.count - 1 } else { self.points.count }
    }
}

pub struct Strokes {
    /// The lines, followed by the trails.
    pub rows: RowBuffer<Stroke>,
    pub count: u32,
    /// The number of segments that belong to lines.
    pub line_segments: u32,
    /// The number of segments of lines and trails together.
    pub segments: u32,
}

impl Strokes {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { rows: RowBuffer::new(device, "lines and trails"), count: 0, line_segments: 0, segments: 0 }
    }

    /// Replaces all the strokes with the playback's.
    pub fn update(&mut self, cx: &mut Context, shapes: &mut Shapes, playback: &Playback) -> Result<()> {
        let mut rows = Vec::new();
        for (slot, line) in playback.lines.iter().filter_map(|&slot| Some((slot, playback.slot(slot)?.line()?))) {
            let &LineState { ref polyline, color, width, closed } = line;
            if let count @ 1.. = polyline.points.len() as u32 {
                let points = Ring { first_row: shapes.upload(cx, polyline)?, capacity: 1, start: 0, count };
                // A lone point is closed, so that it has one segment and shows as a dot.
                let is_closed = (closed && count > 2) || count == 1;
                rows.push(Stroke::new(slot, points, color, width, if is_closed { CLOSED } else { 0 }));
            }
        }
        self.line_segments = rows.iter().map(Stroke::segments).sum();
        rows.extend(playback.paths.by_slot.iter().filter_map(|(&slot, path)| {
            let TrailState { seconds, color, width, fades } = playback.slot(slot)?.trail()?.into();
            let stroke = Stroke::new(slot, path.ring, color, width, IS_TRAIL | if fades { FADES } else { 0 });
            (seconds > 0.0).then_some(Stroke { seconds, ..stroke })
        }));
        self.count = rows.len() as u32;
        self.segments = 0;
        for row in &mut rows {
            row.first_segment = self.segments;
            self.segments += row.segments();
        }
        self.rows.write(cx, 0, &rows)
    }
}

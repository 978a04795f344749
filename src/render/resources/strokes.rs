//! The table of lines and trails, which one draw goes through segment by segment.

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
    pub struct Stroke {
        /// A line has only `first_row`, which is where its points are in `store`, and `count`.
        points: Ring,
        color: PackedColor,
        node: Slot,
        first_segment: u32,
        width: f32,
        seconds: f32,
        flags: u32,
        _padding: u32,
    }
}

impl Stroke {
    fn new(node: Slot, points: Ring, color: Option<Color>, width: f32, flags: u32) -> Self {
        let (color, flags) = color.map_or(([0; 4], flags | TAKES_TINT), |color| (color.packed(), flags));
        Self { points, color, node, width, seconds: 1.0, flags, ..Self::default() }
    }

    /// A trail's last one ends at its node.
    fn segments(&self) -> u32 {
        self.points.count - u32::from(self.flags & (IS_TRAIL | CLOSED) == 0)
    }
}

pub struct Strokes {
    /// Lines, and then trails.
    pub rows: RowBuffer<Stroke>,
    pub count: u32,
    pub line_segments: u32,
    pub segments: u32,
}

impl Strokes {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { rows: RowBuffer::new(device, "lines and trails"), count: 0, line_segments: 0, segments: 0 }
    }

    pub fn update(&mut self, cx: &mut Context, shapes: &mut Shapes, playback: &Playback) -> Result<()> {
        let mut rows = Vec::new();
        for (slot, line) in playback.lines.iter().filter_map(|&slot| Some((slot, playback.slot(slot)?.line()?))) {
            let &LineState { ref polyline, color, width, closed } = line;
            if let count @ 1.. = polyline.points.len() as u32 {
                let points = Ring { first_row: shapes.upload(cx, polyline)?, capacity: 1, start: 0, count };
                rows.push(Stroke::new(
                    slot,
                    points,
                    color,
                    width,
                    if (closed && count > 2) || count == 1 { CLOSED } else { 0 },
                ));
            }
        }
        self.line_segments = rows.iter().map(Stroke::segments).sum();
        rows.extend(playback.paths.by_slot.iter().filter_map(|(&slot, path)| {
            let TrailState { seconds, color, width, fades } = playback.slot(slot)?.trail()?.into();
            let stroke = Stroke::new(slot, path.ring, color, width, IS_TRAIL | if fades { FADES } else { 0 });
            (seconds > 0.0).then_some(Stroke { seconds, ..stroke })
        }));
        (self.count, self.segments) = (rows.len() as u32, 0);
        for row in &mut rows {
            row.first_segment = self.segments;
            self.segments += row.segments();
        }
        self.rows.write(cx, 0, &rows)
    }
}

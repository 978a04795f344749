//! Uploads the strokes, which are lines and trails. They share one buffer, so that one draw call can cover them all.

use std::ops::Range;

use super::shapes::Shapes;
use crate::Result;
use crate::color::{Color, PackedColor};
use crate::id::Slot;
use crate::playback::{Playback, Ring};
use crate::render::constants::{CLOSED, DROPS, FADES, IS_TRAIL, SOLID_STROKE_ALPHA, TAKES_TINT, UNSCALED};
use crate::render::gpu::{Context, RowBuffer};
use crate::scene::{LineKind, LineState, TrailState};
use crate::shader_struct::shader_struct;

/// A transparent stroke is drawn as a union if it is wider than this many points. That draws it twice, which a thinner
/// one is not worth.
const WIDEST_WITHOUT_UNION: f32 = 3.0;

shader_struct! {
    /// A line or a trail, as `strokes.wgsl` reads it.
    pub struct Stroke {
        /// A trail's ring of path points. A line uses only `count`, and `first_row` as the address of its points in
        /// `store`.
        points: Ring,
        color: PackedColor,
        node: Slot,
        /// The node in whose space a drop line's point is.
        group: Slot,
        /// The index of the stroke's first segment among those of all strokes.
        first_segment: u32,
        width: f32,
        /// The age at which a trail ends, in seconds.
        seconds: f32,
        flags: u32,
        segment_count: u32,
        _padding: u32,
    }
}

impl Stroke {
    fn new(node: Slot, points: Ring, color: Option<Color>, width: f32, flags: u32) -> Self {
        let flags = if color.is_some() { flags } else { flags | TAKES_TINT };
        let color = color.map_or([0; 4], |color| color.packed());
        // A trail has a segment after its newest point, which ends at its node.
        let segment_count = if flags & (IS_TRAIL | CLOSED) == 0 { points.count - 1 } else { points.count };
        Self { points, color, node, group: node, width, seconds: 1.0, flags, segment_count, ..Self::default() }
    }

    /// Uploads a line's points, and returns its stroke unless it has none.
    fn of_line(cx: &mut Context, shapes: &mut Shapes, node: Slot, line: &LineState) -> Result<Option<Self>> {
        let &LineState { ref polyline, color, width, closed, kind } = line;
        let count @ 1.. = polyline.points.len() as u32 else { return Ok(None) };
        let points = Ring { first_row: shapes.upload(cx, polyline)?, capacity: 1, start: 0, count };
        // A lone point is closed, so that it has one segment: a dot, or a drop line.
        let is_closed = (closed && count > 2) || count == 1;
        let placing = match kind {
            LineKind::Local => 0,
            LineKind::Unscaled => UNSCALED,
            LineKind::Drop => DROPS,
        };
        Ok(Some(Self::new(node, points, color, width, placing | if is_closed { CLOSED } else { 0 })))
    }

    /// Returns whether any of the stroke can be opaque enough to hide what is behind it.
    fn may_be_solid(&self) -> bool {
        let alpha = if self.flags & TAKES_TINT == 0 { f32::from(self.color[3]) / f32::from(u16::MAX) } else { 1.0 };
        alpha >= SOLID_STROKE_ALPHA && self.flags & DROPS == 0
    }

    /// Returns whether the stroke is drawn as a union, so that it is even where it overlaps itself. `has_fades` says
    /// whether any tint may be transparent.
    fn is_union(&self, has_fades: bool) -> bool {
        let has_clear_color = if self.flags & TAKES_TINT == 0 { self.color[3] < u16::MAX } else { has_fades };
        let is_transparent = has_clear_color || self.flags & FADES != 0;
        is_transparent && self.width > WIDEST_WITHOUT_UNION && self.segment_count > 1
    }
}

pub struct Strokes {
    /// The lines, followed by the trails. The unions of both kinds are together in the middle.
    pub rows: RowBuffer<Stroke>,
    pub count: u32,
    /// The segments from the first line that may be solid to the last.
    pub solid_segments: Range<u32>,
    /// The number of segments of lines and trails together.
    pub segments: u32,
    /// The segments of the strokes that are drawn as unions.
    pub union_segments: Range<u32>,
    /// The scene's `Features::fades` when the unions were chosen.
    pub has_fades: bool,
}

impl Strokes {
    pub fn new(device: &wgpu::Device) -> Self {
        let rows = RowBuffer::new(device, "lines and trails");
        Self { rows, count: 0, solid_segments: 0..0, segments: 0, union_segments: 0..0, has_fades: false }
    }

    /// Replaces all the strokes with the playback's.
    pub fn update(&mut self, cx: &mut Context, shapes: &mut Shapes, playback: &Playback) -> Result<()> {
        let mut rows = Vec::new();
        for (slot, line) in playback.lines.iter().filter_map(|&slot| Some((slot, playback.slot(slot)?.line()?))) {
            rows.extend(Stroke::of_line(cx, shapes, slot, line)?);
        }
        for (group, figure) in playback.figures() {
            let slot = group.id.slot();
            for line in &figure.lines {
                rows.extend(Stroke::of_line(cx, shapes, slot, line)?);
            }
            for guide in &figure.guides {
                let Some(stroke) = Stroke::of_line(cx, shapes, slot, guide)? else { continue };
                let members = figure.guided.iter().filter(|&&member| playback.node(member).is_some());
                rows.extend(members.map(|member| Stroke { node: member.slot(), ..stroke }));
            }
        }
        let has_fades = playback.summary.drawing.features.fades;
        let line_count = rows.len();
        rows.extend(playback.paths.by_slot.iter().filter_map(|(&slot, path)| {
            let TrailState { seconds, color, width, fades } = playback.slot(slot)?.trail()?.into();
            let stroke = Stroke::new(slot, path.ring, color, width, IS_TRAIL | if fades { FADES } else { 0 });
            (seconds > 0.0).then_some(Stroke { seconds, ..stroke })
        }));
        rows[..line_count].sort_by_key(|line| line.is_union(has_fades));
        rows[line_count..].sort_by_key(|trail| !trail.is_union(has_fades));
        self.has_fades = has_fades;
        self.count = rows.len() as u32;
        self.segments = 0;
        for row in &mut rows {
            row.first_segment = self.segments;
            self.segments += row.segment_count;
        }
        self.solid_segments = span(rows[..line_count].iter().filter(|line| line.may_be_solid()));
        self.union_segments = span(rows.iter().filter(|row| row.is_union(has_fades)));
        self.rows.write(cx, 0, &rows)
    }
}

/// Returns the segments from the first of these strokes to the last.
fn span<'a>(mut strokes: impl DoubleEndedIterator<Item = &'a Stroke>) -> Range<u32> {
    let Some(first) = strokes.next() else { return 0..0 };
    let last = strokes.next_back().unwrap_or(first);
    first.first_segment..last.first_segment + last.segment_count
}

//! Numbers the lines of a grid where they leave the picture, as the axes of a chart are numbered.

use glam::{Affine3A, Vec2, Vec3};

use super::pen::{Pen, SMALL_FONT_SIZE};
use crate::Result;
use crate::render::Frame;
use crate::scene::{GridLine, Lens, Rect, Viewpoint, aspect_of};

/// The gaps between the numbers' middles and the left and bottom edges of the picture.
const INSET: Vec2 = Vec2::new(36.0, 14.0);

/// Adds each line's number within `free`. An upright line has it at the bottom, and a level one at the left.
pub fn lay_out(pen: &mut Pen, lines: &[GridLine], world_from_grid: Affine3A, frame: &Frame, free: Rect) -> Result<()> {
    let area = Rect { min: free.min + INSET, max: free.max - INSET };
    for line in lines {
        let ends = line.ends.map(|end| world_from_grid.transform_point3(end));
        let Some([from, to]) = within(area, ends, &frame.vantage.viewpoint, aspect_of(frame.size)) else { continue };
        let is_upright = (to - from).y.abs() > (to - from).x.abs();
        let starts_there = if is_upright { from.y > to.y } else { from.x < to.x };
        let end = if starts_there { from } else { to };
        // A line that leaves by another edge would put its number among those of the other axis.
        let across = usize::from(!is_upright);
        let leaves_elsewhere = end[across] < area.min[across] + 1.0 || end[across] > area.max[across] - 1.0;
        let size = Pen::text_size(&line.text, SMALL_FONT_SIZE);
        let rect = Rect { min: end - size / 2.0, max: end + size / 2.0 };
        if !leaves_elsewhere && pen.is_free(rect) {
            pen.faint_text(&line.text, rect.min)?;
            pen.avoid(rect);
        }
    }
    Ok(())
}

/// Returns the ends of the part of a segment that shows within an area of the picture, if any does.
fn within(area: Rect, ends: [Vec3; 2], viewpoint: &Viewpoint, aspect: f32) -> Option<[Vec2; 2]> {
    let half_extent = viewpoint.half_extent(aspect);
    let picture = Rect::picture(aspect).max;
    // These are a point's place on the picture times its depth, and that depth. Both are linear along the segment.
    let [from, to] = ends.map(|end| {
        let local = viewpoint.rotation.inverse() * (end - viewpoint.position);
        let depth = if matches!(viewpoint.lens, Lens::Perspective { .. }) { -local.z } else { 1.0 };
        ((local.truncate() / half_extent * Vec2::new(0.5, -0.5) + 0.5 * depth) * picture).extend(depth)
    });
    let sides = [
        Vec3::new(1.0, 0.0, -area.min.x),
        Vec3::new(-1.0, 0.0, area.max.x),
        Vec3::new(0.0, 1.0, -area.min.y),
        Vec3::new(0.0, -1.0, area.max.y),
    ];
    let mut kept = [0.0_f32, 1.0];
    for [at_start, at_end] in sides.map(|side| [side.dot(from), side.dot(to)]) {
        let crossing = at_start / (at_start - at_end);
        match (at_start < 0.0, at_end < 0.0) {
            (true, true) => return None,
            (true, false) => kept[0] = kept[0].max(crossing),
            (false, true) => kept[1] = kept[1].min(crossing),
            (false, false) => {}
        }
    }
    (kept[0] < kept[1]).then(|| kept.map(|share| from.lerp(to, share)).map(|point| point.truncate() / point.z))
}

//! Paints GeoJSON's shapes onto patches, so that they lie on relief and take shadows as tiles do.

use glam::DVec2;
use tiny_skia::{FillRule, LineCap, LineJoin, Paint, PathBuilder, PixmapMut, Stroke, Transform};

use super::chart::{Chart, Extent, Quad, SIDE, corners_of};
use super::geojson::{Shape, ShapeKind};
use super::raster::{Ink, Raster};

/// The radius of a point's dot, in points.
const DOT_RADIUS: f32 = 4.0;

/// The shapes of one file, with their points as a chart's uvs.
pub struct ChartedShapes {
    /// Each shape, with its least and its greatest corner.
    shapes: Vec<(Shape, [DVec2; 2])>,
    /// The shifts of u at which each shape is drawn. Web Mercator's square repeats to the east and the west.
    shifts: &'static [f64],
}

impl ChartedShapes {
    pub fn new(shapes: &[Shape], chart: &Chart) -> Self {
        let charted = |shape: &Shape| {
            let paths = Vec::from_iter(
                shape.paths.iter().map(|path| Vec::from_iter(path.iter().map(|&point| chart.uv_of(point)))),
            );
            let corners = corners_of(paths.iter().flatten().copied())?;
            Some((Shape { paths, ..*shape }, corners))
        };
        let shifts: &[f64] = if chart.extent == Extent::World { &[-1.0, 0.0, 1.0] } else { &[0.0] };
        Self { shapes: shapes.iter().filter_map(charted).collect(), shifts }
    }

    /// Paints the shapes that touch a quad, with this many texels to a point. Returns whether any does.
    pub fn paint(&self, canvas: &mut Raster<Ink>, quad: Quad, texels_per_point: f32) -> bool {
        let pixels = canvas.texels.as_flattened_mut();
        let Some(mut pixmap) = PixmapMut::from_bytes(pixels, SIDE as u32, SIDE as u32) else { return false };
        let mut has_any = false;
        for (shape, corners) in &self.shapes {
            // What is clipped lies outside the patch by more than any stroke reaches.
            let margin = f64::from((shape.style.width + DOT_RADIUS) * texels_per_point) + 2.0;
            let limits = [-margin, SIDE as f64 + margin];
            for &shift in self.shifts {
                let in_texels = |uv: DVec2| quad.share_of(uv + DVec2::X * shift) * SIDE as f64;
                let [low, high] = corners.map(in_texels);
                if low.max_element() <= limits[1] && high.min_element() >= limits[0] {
                    let paths = shape.paths.iter().map(|path| path.iter().copied().map(in_texels).collect());
                    let paths = paths.map(|path| clipped(path, limits, shape.kind == ShapeKind::Polygon));
                    has_any |= draw(&mut pixmap, shape, paths, texels_per_point);
                }
            }
        }
        has_any
    }
}

/// Clips a path to a square, as Sutherland and Hodgman do, so that its points fit 32 bits at any zoom. What was outside
/// then runs along the square's edges.
fn clipped(mut points: Vec<DVec2>, [least, most]: [f64; 2], is_closed: bool) -> Vec<DVec2> {
    for (axis, limit, sign) in [(0, least, 1.0), (0, most, -1.0), (1, least, 1.0), (1, most, -1.0)] {
        let inside = |point: DVec2| sign * (point[axis] - limit);
        let mut previous = if is_closed { points.last() } else { points.first() }.copied().unwrap_or_default();
        let mut kept = Vec::new();
        for point in points {
            if (inside(previous) < 0.0) != (inside(point) < 0.0) {
                kept.push(previous.lerp(point, inside(previous) / (inside(previous) - inside(point))));
            }
            if inside(point) >= 0.0 {
                kept.push(point);
            }
            previous = point;
        }
        points = kept;
    }
    points
}

/// Draws a shape whose paths are in texels. Returns whether anything was left of them.
fn draw(
    pixmap: &mut PixmapMut<'_>,
    shape: &Shape,
    paths: impl Iterator<Item = Vec<DVec2>>,
    texels_per_point: f32,
) -> bool {
    let mut builder = PathBuilder::new();
    for path in paths {
        for (index, point) in path.iter().map(|point| point.as_vec2()).enumerate() {
            match shape.kind {
                ShapeKind::Point => builder.push_circle(point.x, point.y, DOT_RADIUS * texels_per_point),
                _ if index == 0 => builder.move_to(point.x, point.y),
                _ => builder.line_to(point.x, point.y),
            }
        }
        if shape.kind == ShapeKind::Polygon {
            builder.close();
        }
    }
    let Some(path) = builder.finish() else { return false };
    let paint = |[red, green, blue, alpha]: [u8; 4]| {
        let mut paint = Paint::default();
        paint.set_color_rgba8(red, green, blue, alpha);
        paint
    };
    let style = shape.style;
    if shape.kind != ShapeKind::Line {
        let color = if shape.kind == ShapeKind::Point { style.marker } else { style.fill };
        pixmap.fill_path(&path, &paint(color), FillRule::EvenOdd, Transform::identity(), None);
    }
    if shape.kind != ShapeKind::Point && style.width > 0.0 {
        let width = style.width * texels_per_point;
        let stroke = Stroke { width, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
        pixmap.stroke_path(&path, &paint(style.stroke), &stroke, Transform::identity(), None);
    }
    true
}

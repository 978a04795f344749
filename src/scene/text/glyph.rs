//! A glyph's outline, as the curves from which a shader computes each pixel's coverage.

use glam::Vec2;
use kurbo::{BezPath, ParamCurve, ParamCurveExtrema, PathSeg, Point, QuadBez, Shape};
use skrifa::{DrawMemory, GlyphId, PathSink, ScalerFont};

use crate::weight::weigh_fields;
use crate::{Error, ErrorKind, Result, limits};

/// The most ems by which quadratics may differ from the cubic that they replace. It is 0.1 pixels at 1,000 pixels an
/// em.
const TOLERANCE: f64 = 1e-4;

#[derive(Debug)]
pub struct Glyph {
    /// The top left of the glyph's bounding box, relative to its origin on the baseline.
    pub corner: Vec2,
    pub size: Vec2,
    /// The outline, as quadratic Béziers that are monotonic along both axes, sorted by their tops. Their points are
    /// 16-bit fractions of the bounding box.
    pub curves: Vec<[[u16; 2]; 3]>,
}

weigh_fields!(Glyph { heap: [curves], inline: [corner, size] });

impl Glyph {
    /// Reads a glyph's outline from a font. Returns `None` for a blank glyph.
    pub(super) fn read(font: &ScalerFont, number: u32) -> Result<Option<Self>> {
        let mut pen = Pen { path: BezPath::new(), em: f64::from(font.font().units_per_em()) };
        let Some(outline) = font.outline(GlyphId::new(number)) else { return Ok(None) };
        let damaged = |cause: String| Error::new(ErrorKind::File, format!("glyph {number} cannot be drawn: {cause}"));
        outline.draw(DrawMemory::Scratch, &mut pen).map_err(|error| damaged(error.to_string()))?;
        let bounds = pen.path.bounding_box();
        if !bounds.area().is_normal() {
            return Ok(None);
        }
        let packed = |point: Point| {
            let shares = [(point.x - bounds.x0) / bounds.width(), (point.y - bounds.y0) / bounds.height()];
            shares.map(|share| (share * 65535.0).round() as u16)
        };
        let pieces = pen
            .path
            .segments()
            .flat_map(quadratics)
            .flat_map(|curve| curve.extrema_ranges().into_iter().map(move |range| curve.subsegment(range)));
        // A horizontal curve adds nothing to any pixel's coverage.
        let curves = pieces.map(|curve| [curve.p0, curve.p1, curve.p2].map(packed)).filter(|[a, _, b]| a[1] != b[1]);
        let mut curves: Vec<_> = curves.take(limits::GLYPH_CURVES + 1).collect();
        if curves.len() > limits::GLYPH_CURVES {
            return Err(damaged(format!("it has over {} curves", limits::GLYPH_CURVES)));
        }
        curves.sort_by_key(|[start, _, end]| start[1].min(end[1]));
        let corner = Vec2::new(bounds.x0 as f32, bounds.y0 as f32);
        let size = Vec2::new(bounds.width() as f32, bounds.height() as f32);
        Ok(Some(Self { corner, size, curves }))
    }
}

fn quadratics(segment: PathSeg) -> Vec<QuadBez> {
    match segment {
        PathSeg::Line(line) => vec![QuadBez::new(line.p0, line.midpoint(), line.p1)],
        PathSeg::Quad(curve) => vec![curve],
        PathSeg::Cubic(curve) => curve.to_quads(TOLERANCE).map(|(.., piece)| piece).collect(),
    }
}

/// Collects an outline, and converts it from font units with Y up to ems with Y down.
struct Pen {
    path: BezPath,
    /// The font units in an em.
    em: f64,
}

impl Pen {
    fn point(&self, x: f32, y: f32) -> Point {
        Point::new(f64::from(x) / self.em, -f64::from(y) / self.em)
    }
}

impl PathSink for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.point(x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.point(x, y));
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        self.path.quad_to(self.point(cx, cy), self.point(x, y));
    }

    fn curve_to(&mut self, cx0: f32, cy0: f32, cx1: f32, cy1: f32, x: f32, y: f32) {
        self.path.curve_to(self.point(cx0, cy0), self.point(cx1, cy1), self.point(x, y));
    }

    fn close(&mut self) {
        self.path.close_path();
    }
}

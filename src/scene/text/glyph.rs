//! A glyph's outline, as the curves from which a shader works out how much of a pixel it covers.

use glam::Vec2;
use kurbo::{BezPath, ParamCurve, ParamCurveExtrema, PathSeg, Point, QuadBez, Shape};
use skrifa::{DrawMemory, GlyphId, PathSink, ScalerFont};

use crate::weight::weigh_fields;
use crate::{Error, ErrorKind, Result, limits};

/// Ems by which a cubic's quadratics may miss it: a tenth of a pixel where an em is a thousand.
const TOLERANCE: f64 = 1e-4;

#[derive(Debug)]
pub struct Glyph {
    /// Of its box, from its origin on the baseline.
    pub corner: Vec2,
    pub size: Vec2,
    /// Quadratics that never turn back along either axis, in shares of the box, sorted by their tops.
    pub curves: Vec<[[u16; 2]; 3]>,
}

weigh_fields!(Glyph { heap: [curves], inline: [corner, size] });

impl Glyph {
    /// `None` for a blank.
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
        // A level curve covers nothing.
        let curves = pieces.map(|curve| [curve.p0, curve.p1, curve.p2].map(packed)).filter(|[a, _, b]| a[1] != b[1]);
        let mut curves: Vec<_> = curves.take(limits::GLYPH_CURVES + 1).collect();
        if curves.len() > limits::GLYPH_CURVES {
            return Err(damaged(format!("it has over {} curves", limits::GLYPH_CURVES)));
        }
        curves.sort_by_key(|[start, _, end]| start[1].min(end[1]));
        let [corner, size] = [(bounds.x0, bounds.y0), bounds.size().into()].map(|(x, y)| Vec2::new(x as f32, y as f32));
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

struct Pen {
    path: BezPath,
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

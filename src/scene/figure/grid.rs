//! The grid of a plain ground, whose lines are at round numbers of the data's own coordinates.

use std::sync::Arc;

use glam::{DVec2, I64Vec2, Vec2, Vec3, Vec3Swizzles};

use super::{Floor, shaped};
use crate::Result;
use crate::keys::numeral;
use crate::scene::{Fonts, TextLayout};
use crate::weight::weigh_fields;

/// The rough number of cells across the data.
const CELLS: f64 = 8.0;
/// The grid goes on for this many cells past the middle of the data, so that its edges are out of the first picture.
const REACH: i64 = 24;

/// One line of a grid.
#[derive(Debug)]
pub struct GridLine {
    pub ends: [Vec3; 2],
    pub text: Arc<TextLayout>,
}

weigh_fields!(GridLine { heap: [text], inline: [ends] });

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// The distance between lines, in metres.
    step: f64,
    /// The middle lines along X and along Z, in steps from the data's zero.
    middle: I64Vec2,
    level: f32,
    /// The offset that has been taken off the data's X and Z.
    offset: DVec2,
}

/// Returns the number near `rough` that is 1, 2 or 5 times a power of ten.
pub fn round_step(rough: f64) -> f64 {
    let decade = 10_f64.powf(rough.log10().floor());
    decade * [1.0, 2.0, 5.0].into_iter().find(|factor| factor * decade * 1.3 >= rough).unwrap_or(10.0)
}

impl Grid {
    /// Makes the grid under a box. `offset` has been taken off the box's corners.
    pub fn under([low, high]: [Vec3; 2], level: f32, offset: Vec3) -> Self {
        let extent = f64::from((high - low).max_element());
        let step = round_step(if extent > 1e-6 { extent } else { 1.0 } / CELLS);
        let offset = offset.xz().as_dvec2();
        let middle = (low.midpoint(high).xz().as_dvec2() + offset) / step;
        Self { step, middle: middle.round().as_i64vec2(), level, offset }
    }

    /// Returns the rectangle that the grid covers.
    pub fn floor(&self) -> Floor {
        Floor { corners: [-REACH, REACH].map(|steps| self.point(self.middle + steps)), level: self.level }
    }

    fn point(&self, steps: I64Vec2) -> Vec2 {
        (steps.as_dvec2() * self.step - self.offset).as_vec2()
    }

    /// Returns every line. Unless `is_y_up`, the numbers along Z count northwards.
    pub fn lines(&self, fonts: Fonts<'_>, is_y_up: bool) -> Result<Vec<GridLine>> {
        let (unit, metres) = if self.step >= 1000.0 { ("km", 1000.0) } else { ("m", 1.0) };
        let mut lines = Vec::new();
        for (across, sign) in [(I64Vec2::X, 1), (I64Vec2::Y, if is_y_up { 1 } else { -1 })] {
            for steps in -REACH..=REACH {
                let middle = self.middle + across * steps;
                let ends = [-REACH, REACH].map(|along| self.point(middle + across.perp() * along));
                let value = (sign * middle.dot(across)) as f64 * self.step / metres;
                let text = shaped(fonts, &format!("{} {unit}", numeral(value).letters))?;
                lines.push(GridLine { ends: ends.map(|end| Vec3::new(end.x, self.level, end.y)), text });
            }
        }
        Ok(lines)
    }
}

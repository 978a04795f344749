//! Defines the rows and objects of a table that is being read, and statistics of them that a few wrong rows cannot
//! sway.

use std::cmp::Ordering;

use glam::DVec3;

use crate::scene::{Nanos, SECOND};

/// The rough number of rows or steps that are sampled to stand for a whole table.
const SAMPLED: usize = 50_000;
const METRES_IN_A_DEGREE: f64 = 111_320.0;

/// One object's position at one time.
#[derive(Clone, Copy, Debug)]
pub struct RawRow {
    pub time: Nanos,
    /// The position, in the table's `Space` until `geodesy` converts it to metres. Until `repair` runs, it is in the
    /// table's own axes and a missing height is NaN. After that, its axes are east, north and up.
    pub position: DVec3,
    /// The index of the file's record that the row was read from.
    pub record_index: u32,
    /// The index of the row's rotation in `Log::extras`, if the table has any.
    pub extra: u32,
}

impl RawRow {
    pub fn seconds_until(&self, later: &Self) -> f64 {
        later.time.saturating_sub(self.time) as f64 / SECOND as f64
    }
}

/// One moving thing, and its rows.
#[derive(Default)]
pub struct Object {
    pub id: String,
    /// The index of the object's period in `Log::periods`. Until `repair` joins the periods, an id has one object in
    /// each.
    pub period: usize,
    pub rows: Vec<RawRow>,
}

/// The unit of a row's first two coordinates. A height is always in metres.
#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Metres,
    Degrees,
}

impl Space {
    /// Returns the metres between two rows. It is approximate over long distances on the globe, but good enough to
    /// compare steps.
    #[inline]
    pub fn distance(self, from: &RawRow, to: &RawRow) -> f64 {
        self.between(from.position, to.position)
    }

    #[inline]
    fn between(self, from: DVec3, to: DVec3) -> f64 {
        let mut offset = to - from;
        if offset.z.is_nan() {
            offset.z = 0.0;
        }
        if self == Self::Degrees {
            let eastward = offset.x - 360.0 * (offset.x / 360.0).round();
            offset.x = eastward * METRES_IN_A_DEGREE * from.y.midpoint(to.y).to_radians().cos();
            offset.y *= METRES_IN_A_DEGREE;
        }
        offset.length()
    }
}

/// Compares two texts, and orders numbers by their values, so that 2 comes before 10.
pub fn in_natural_order(a: &str, b: &str) -> Ordering {
    let value = |text: &str| text.parse().unwrap_or(f64::INFINITY);
    value(a).total_cmp(&value(b)).then(a.cmp(b))
}

/// Returns the value below which this share of the values lie.
pub fn quantile(mut values: Vec<f64>, share: f64) -> Option<f64> {
    let rank = (values.len().checked_sub(1)? as f64 * share) as usize;
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

/// Returns the corners of a box that leaves out the share `margin` of the rows at each end of each axis.
pub fn bulk_bounds<'a>(rows: impl Iterator<Item = &'a RawRow> + Clone, margin: f64) -> [DVec3; 2] {
    // Both ends are counted from the outside, so that even with few rows each end leaves out the same number.
    let outermost = |axis: usize, sign: f64| {
        let values = rows.clone().map(|row| sign * row.position[axis]).filter(|value| !value.is_nan());
        sign * quantile(values.collect(), 1.0 - margin).unwrap_or(0.0)
    };
    [-1.0, 1.0].map(|sign| [0, 1, 2].map(|axis| outermost(axis, sign)).into())
}

/// Returns the diagonal of the box around most of the rows, in metres.
pub fn bulk_extent<'a>(rows: impl Iterator<Item = &'a RawRow> + Clone, space: Space) -> f64 {
    let [low, high] = bulk_bounds(rows, 0.05);
    // Half of the diagonal is measured and doubled, since the whole could go the short way round the globe.
    2.0 * space.between(low, low.midpoint(high))
}

pub fn row_count(objects: &[Object]) -> usize {
    objects.iter().map(|object| object.rows.len()).sum()
}

/// Returns a sample of rows that is spread evenly over all objects.
pub fn sampled_rows(objects: &[Object]) -> Vec<&RawRow> {
    let stride = row_count(objects).div_ceil(SAMPLED) | 1;
    objects.iter().flat_map(|object| &object.rows).step_by(stride).collect()
}

/// Returns a sample of pairs of consecutive rows that is spread evenly over all objects.
pub fn sampled_steps(objects: &[Object]) -> Vec<[&RawRow; 2]> {
    let stride = row_count(objects).div_ceil(SAMPLED) | 1;
    objects.iter().flat_map(|object| object.rows.array_windows()).step_by(stride).map(|step| step.each_ref()).collect()
}

/// Returns the median time from a row to its object's next, ignoring rows that share a time.
pub fn usual_step(objects: &[Object]) -> Option<Nanos> {
    let steps = sampled_steps(objects).into_iter().map(|[from, to]| to.time.saturating_sub(from.time));
    quantile(steps.filter(|&step| step > 0).map(|step| step as f64).collect(), 0.5).map(|step| step as Nanos)
}

/// Returns the speed of each sampled step that moves, in metres a second. The positions must already be in metres.
pub fn moving_speeds(objects: &[Object]) -> Vec<f64> {
    let speeds = sampled_steps(objects)
        .into_iter()
        .map(|[from, to]| from.position.distance(to.position) / from.seconds_until(to));
    speeds.filter(|speed| speed.is_normal()).collect()
}

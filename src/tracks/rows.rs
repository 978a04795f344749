//! A row as it is kept while a table is read, and measures of many rows that a few wrong ones cannot sway.

use glam::DVec3;

use crate::scene::{Nanos, SECOND};

/// About this many rows or steps stand for all of a table's.
const SAMPLED: usize = 50_000;
const METRES_IN_A_DEGREE: f64 = 111_320.0;

#[derive(Clone, Copy, Debug)]
pub struct RawRow {
    pub time: Nanos,
    /// East, north and up, in a `Space`. A missing height is NaN until it is filled.
    pub place: DVec3,
    /// The index of the file's row that it was read from.
    pub source: u32,
    /// The index of its rotation and colour in `Log::extras`, if the table has either.
    pub extra: u32,
}

impl RawRow {
    pub fn seconds_until(&self, later: &Self) -> f64 {
        later.time.saturating_sub(self.time) as f64 / SECOND as f64
    }
}

#[derive(Default)]
pub struct Object {
    pub id: String,
    /// The index of its period in `Log::periods`. Until `repair` joins the periods, an id has one object in each.
    pub period: usize,
    pub rows: Vec<RawRow>,
    /// The label of its earliest row that has one.
    pub label: Option<(Nanos, String)>,
}

/// What a row's first two coordinates are in. A height is always in metres.
#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Metres,
    Degrees,
}

impl Space {
    /// Gives the metres between two rows. This is rough over long ways on the globe, which is enough to compare steps by.
    #[inline]
    pub fn distance(self, from: &RawRow, to: &RawRow) -> f64 {
        self.between(from.place, to.place)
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

/// The value that a share of the values lie below.
pub fn quantile(mut values: Vec<f64>, share: f64) -> Option<f64> {
    let rank = (values.len().checked_sub(1)? as f64 * share) as usize;
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

/// The corners of a box that leaves out a share of the rows at each end of each axis.
pub fn bulk_bounds<'a>(rows: impl Iterator<Item = &'a RawRow> + Clone, margin: f64) -> [DVec3; 2] {
    // Both ends are counted from the outside, so that few rows leave the same number out of each.
    let outermost = |axis: usize, sign: f64| {
        let values = rows.clone().map(|row| sign * row.place[axis]).filter(|value| !value.is_nan());
        sign * quantile(values.collect(), 1.0 - margin).unwrap_or(0.0)
    };
    [-1.0, 1.0].map(|sign| [0, 1, 2].map(|axis| outermost(axis, sign)).into())
}

/// The metres across most of some rows.
pub fn bulk_extent<'a>(rows: impl Iterator<Item = &'a RawRow> + Clone, space: Space) -> f64 {
    let [low, high] = bulk_bounds(rows, 0.05);
    // Each half of the way is measured apart, since the whole could go the short way round the globe.
    2.0 * space.between(low, low.midpoint(high))
}

pub fn row_count(objects: &[Object]) -> usize {
    objects.iter().map(|object| object.rows.len()).sum()
}

/// Rows that are spread evenly over all objects.
pub fn sampled_rows(objects: &[Object]) -> Vec<&RawRow> {
    let stride = row_count(objects).div_ceil(SAMPLED) | 1;
    objects.iter().flat_map(|object| &object.rows).step_by(stride).collect()
}

/// Pairs of consecutive rows that are spread evenly over all objects.
pub fn sampled_steps(objects: &[Object]) -> Vec<[&RawRow; 2]> {
    let stride = row_count(objects).div_ceil(SAMPLED) | 1;
    objects.iter().flat_map(|object| object.rows.array_windows()).step_by(stride).map(|step| step.each_ref()).collect()
}

/// The median time from a row to its object's next, among those that differ.
pub fn usual_step(objects: &[Object]) -> Option<Nanos> {
    let steps = sampled_steps(objects).into_iter().map(|[from, to]| to.time.saturating_sub(from.time));
    quantile(steps.filter(|&step| step > 0).map(|step| step as f64).collect(), 0.5).map(|step| step as Nanos)
}

/// The metres a second of each sampled step that moves, in a log that has been laid flat.
pub fn moving_speeds(objects: &[Object]) -> Vec<f64> {
    let speeds =
        sampled_steps(objects).into_iter().map(|[from, to]| from.place.distance(to.place) / from.seconds_until(to));
    speeds.filter(|speed| speed.is_normal()).collect()
}

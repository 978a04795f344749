//! Builds a `Table` of all the rows, with a trajectory for each object.

use std::sync::Arc;
use std::time::Duration;

use glam::{DVec2, DVec3, Quat, Vec3};
use jiff::Timestamp;
use rayon::prelude::*;

use super::facing::{Facing, in_world};
use super::log::Log;
use super::roles::Plan;
use super::rows::{Object, RawRow, Space, in_natural_order};
use crate::keys::{Tracks, Up};
use crate::scene::{
    Calendar, Labels, Nanos, Projection, Records, Row, SECOND, Table, Trajectory, along, far_offset, upright,
};
use crate::{Error, Result, limits};

/// A step that lasts over this many times an object's median step is a gap, during which the object is hidden.
/// The `max_gap` key replaces this rule.
const GAP: Nanos = 10;

/// What the earlier steps found out about the whole table.
pub struct Findings {
    /// The length beyond which a step is a jump, in metres.
    pub max_step: Option<f64>,
    /// The latitude and longitude of the map's origin, if the table is in degrees.
    pub origin: Option<DVec2>,
    pub facing: Facing,
}

pub fn table_of(
    mut log: Log,
    plan: &Plan,
    keys: &Tracks,
    findings: &Findings,
    records: Arc<dyn Records>,
) -> Result<Table> {
    let mut objects = std::mem::take(&mut log.objects);
    objects.sort_by(|a, b| in_natural_order(&a.id, &b.id));
    let earliest = objects.iter().map(|object| object.rows[0]).min_by_key(|row| row.time);
    let earliest = earliest.ok_or_else(|| Error::bad_value("no row has both a position and a time"))?;
    let ends = objects.iter().flat_map(|object| object.rows.last());
    let length = ends.map(|row| row.time.saturating_sub(earliest.time)).max().unwrap_or(0);
    if length as f64 > 10.0 * limits::SECONDS * SECOND as f64 {
        let advice =
            "if they are in a smaller unit, give --track time_unit=UNIT, and if `time` is another column, name it";
        return Err(Error::bad_value(format!("its times span over 30 years; {advice}")));
    }

    // A table that lies far from the origin is stored relative to its middle, so that 32-bit floats keep its precision.
    let [low, high] = bounds(&objects);
    // Degrees have been projected about an origin, so they need no offset.
    let offset = if findings.origin.is_none() { far_offset(low.midpoint(high), high - low) } else { Vec3::ZERO };
    let extent = high - low;
    let report = log.notes.report(&objects, Duration::from_nanos(length as u64), [extent.x, extent.z, extent.y]);

    let builder = TrajectoryBuilder {
        log: &log,
        keys,
        findings,
        projection: findings.origin.map(Projection::about),
        start: earliest.time,
        offset: offset.as_dvec3(),
    };
    let made = objects.into_par_iter().map(|object| builder.trajectory(object));
    let (objects, steps): (Vec<_>, Vec<_>) = made.unzip();
    let step = median(steps.into_iter().flatten().collect()).unwrap_or(SECOND);
    let zone = log.header.zones.get(&plan.time.columns[0]).zip(Timestamp::from_nanosecond(earliest.time.into()).ok());
    let utc_offset = log.offsets.at(earliest.record_index).or(zone.map(|(zone, instant)| zone.to_offset(instant)));
    let bounds = [low, high].map(|corner| (corner - offset.as_dvec3()).as_vec3());
    let is_y_up = keys.or_default().up() == Up::Y && plan.space == Space::Metres;
    let position = &plan.layouts[0].position;
    let [east, north] = position.across.map(|column| column.unit * column.sign);
    Ok(Table {
        objects,
        calendar: Calendar {
            start: earliest.time,
            kind: plan.time.reader.kind(utc_offset),
            is_fine: step < SECOND || length < 60 * SECOND,
        },
        length,
        step,
        offset,
        idle: Vec::new(),
        bounds,
        file_bounds: bounds,
        place: findings.origin,
        // With y up, the level axes are the table's x and z, and z points south.
        own_units: DVec2::new(east, position.up.filter(|_| is_y_up).map_or(north, |z| -z.unit * z.sign)),
        has_rotations: !matches!(findings.facing, Facing::Travel),
        body_axes: findings.facing.body_axes(),
        is_y_up,
        has_heights: low.y != 0.0 || high.y != 0.0,
        relief_level: None,
        legend: None,
        plots: Vec::new(),
        records,
        report,
    })
}

/// Returns the corners of the box around all rows, in world axes.
fn bounds(objects: &[Object]) -> [DVec3; 2] {
    let empty = || [DVec3::MAX, DVec3::MIN];
    let joined = |[low, high]: [DVec3; 2], other: [DVec3; 2]| [low.min(other[0]), high.max(other[1])];
    let of_object = |object: &Object| object.rows.iter().map(|row| [in_world(row.position); 2]).fold(empty(), joined);
    objects.par_iter().map(of_object).reduce(empty, joined)
}

fn median(mut values: Vec<Nanos>) -> Option<Nanos> {
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable(middle).1)
}

/// What every trajectory of a table is built from.
struct TrajectoryBuilder<'a> {
    log: &'a Log,
    keys: &'a Tracks,
    findings: &'a Findings,
    projection: Option<Projection>,
    start: Nanos,
    offset: DVec3,
}

impl TrajectoryBuilder<'_> {
    /// Builds an object's trajectory. Also returns the median time between its rows.
    fn trajectory(&self, object: Object) -> (Trajectory, Option<Nanos>) {
        let step = median(object.rows.array_windows().map(|[from, to]| to.time - from.time).collect());
        let given_gap = self.keys.max_gap.get().map(|seconds| (seconds * SECOND as f64).round() as Nanos);
        let row = |row: &RawRow| {
            Row::new(
                row.time - self.start,
                (in_world(row.position) - self.offset).as_vec3(),
                Quat::IDENTITY,
                row.record_index,
            )
        };
        let mut trajectory = Trajectory {
            id: object.id,
            rows: Arc::new(object.rows.iter().map(row).collect()),
            max_gap: given_gap.unwrap_or(step.unwrap_or(0).saturating_mul(GAP)),
            max_step: self.findings.max_step.map_or(f32::INFINITY, |metres| metres as f32),
            breaks: self.breaks(&object.rows),
            faces_its_way: matches!(self.findings.facing, Facing::Travel),
            color: None,
            colors: Vec::new(),
            labels: Labels::default(),
            plotted: Vec::new(),
        };
        self.set_rotations(&mut trajectory, &object.rows);
        // The finished rows are copied into the raw rows' allocation, which `collect` reuses. If that memory were freed
        // instead, the allocator would not hand it to another thread.
        let mut rows: Vec<_> = object.rows.into_iter().zip(&*trajectory.rows).map(|(_, &row)| row).collect();
        rows.shrink_to_fit();
        trajectory.rows = Arc::new(rows);
        (trajectory, step)
    }

    /// Returns the indices of the rows that start a new segment.
    fn breaks(&self, rows: &[RawRow]) -> Vec<u32> {
        let segments = &self.log.segments;
        if !segments.varies() {
            return Vec::new();
        }
        let steps = (1..).zip(rows.array_windows());
        steps
            .filter(|(_, [from, to])| segments.at(from.record_index) != segments.at(to.record_index))
            .map(|(index, _)| index)
            .collect()
    }

    /// Sets each row's rotation. A row with no recorded rotation faces its next step. If it stands still, it keeps the
    /// direction that it came from, or else takes the direction in which it will first move.
    fn set_rotations(&self, trajectory: &mut Trajectory, rows: &[RawRow]) {
        let step = |trajectory: &Trajectory, index: usize| {
            if trajectory.glides_to(index + 1) {
                in_world(rows[index + 1].position - rows[index].position).as_vec3()
            } else {
                Vec3::ZERO
            }
        };
        let mut directions = (0..rows.len()).map(|index| along(step(trajectory, index), Vec3::NAN));
        let mut direction = directions.find(|direction| direction.is_finite()).unwrap_or(Vec3::Z);
        let mut own_rotation = upright(direction);
        for (index, row) in rows.iter().enumerate() {
            let next_direction = along(step(trajectory, index), direction);
            if std::mem::replace(&mut direction, next_direction) != next_direction {
                own_rotation = upright(direction);
            }
            let logged = self.findings.facing.logged(self.log.extras.get(row.extra as usize));
            // A logged rotation is measured from true north, which is the map's north only on the origin's meridian.
            let to_map = |map: Projection| Quat::from_rotation_y(map.convergence(row.position.truncate()) as f32);
            let on_map = logged.map(|logged| self.projection.map_or(logged, |map| to_map(map) * logged));
            Arc::make_mut(&mut trajectory.rows)[index].set_rotation(on_map.unwrap_or(own_rotation));
        }
    }
}

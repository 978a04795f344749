//! From rows as the file has them to each object's way through the world.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{DVec2, DVec3, Quat, Vec3};

use super::colors::{Coloring, in_natural_order};
use super::columns::{ColorBy, Plan};
use super::gather::{ColorCell, Gathered, Object, RawRow};
use super::geodesy::Projection;
use crate::scene::keys::{Tracks, Up};
use crate::scene::{Calendar, NEAR, Nanos, Row, SECOND, Table, Trajectory, facing};
use crate::{Error, Result, limits};

/// Steps that make a gap, unless `max_gap` is given.
const GAP: Nanos = 10;

pub fn table_of(mut gathered: Gathered, plan: &Plan, keys: &Tracks) -> Result<Table> {
    let (start, offset) = gathered.earliest.ok_or_else(|| Error::bad_value("no row has a position"))?;
    let mut objects = std::mem::take(&mut gathered.objects);
    objects.sort_by(|a, b| in_natural_order(&a.id, &b.id));
    objects.iter_mut().for_each(tidy);
    let length = objects
        .iter()
        .flat_map(|object| object.rows.last())
        .map(|row| row.time.saturating_sub(start))
        .max()
        .unwrap_or(0);
    if length as f64 > 10.0 * limits::SECONDS * SECOND as f64 {
        return Err(Error::bad_value("its times span over 30 years; is one wrong, or is `time` another column?"));
    }

    let place = plan.is_geodetic.then(|| origin(&objects, keys)).transpose()?;
    if let Some(map) = place.map(|place| Projection::about(place.x, place.y)) {
        objects
            .iter_mut()
            .flat_map(|object| &mut object.rows)
            .for_each(|row| row.across = map.place(row.across[1], row.across[0]).into());
    }
    let is_y_up = keys.or_default().up() == Up::Y && !plan.is_geodetic;
    let position = |row: &RawRow| match (is_y_up, row.across) {
        (true, [x, y]) => DVec3::new(x, y, row.up),
        (false, [x, y]) => DVec3::new(x, row.up, -y),
    };
    let [low, high] = bounds(objects.iter().flat_map(|object| &object.rows).map(position));
    let middle = low.midpoint(high).round().as_vec3();
    let shift = Vec3::select(
        middle.abs().cmpgt((high - low).as_vec3().max(Vec3::splat(NEAR))) & glam::BVec3::splat(place.is_none()),
        middle,
        Vec3::ZERO,
    );

    if matches!(plan.color, ColorBy::Speed) {
        objects.iter_mut().for_each(|object| set_speeds(&mut object.rows, position));
    }
    let coloring = Coloring::new(plan, &objects, &gathered.texts);
    let world_from_file = if is_y_up { Quat::IDENTITY } else { Quat::from_rotation_x(-FRAC_PI_2) };
    let logged = |row: &RawRow| {
        let rotation =
            gathered.rotations.get(row.source as usize).map(|&own| world_from_file * own * world_from_file.inverse());
        let heading =
            gathered.headings.get(row.source as usize).map(|degrees| Quat::from_rotation_y(PI - degrees.to_radians()));
        rotation.or(heading).filter(|rotation| rotation.is_finite())
    };
    let (has_rotations, mut steps) = (plan.rotation.is_some() || plan.heading.is_some(), Vec::new());
    let trajectories = objects.into_iter().enumerate().map(|(index, object)| {
        let step = median(Vec::from_iter(object.rows.windows(2).map(|pair| pair[1].time - pair[0].time)));
        steps.extend(step);
        let max_gap = keys
            .max_gap
            .get()
            .map_or(step.unwrap_or(0).saturating_mul(GAP), |seconds| (seconds * SECOND as f64).round() as Nanos);
        let rows = object.rows.iter().zip(directions(&object.rows, max_gap, position)).map(|(row, direction)| {
            let rotation = logged(row).unwrap_or_else(|| facing(direction, Vec3::Y));
            Row::new(row.time - start, (position(row) - shift.as_dvec3()).as_vec3(), rotation, row.source)
        });
        let (rows, (color, colors)) = (rows.collect(), coloring.of(index, &object.rows));
        Trajectory {
            id: object.id,
            rows,
            max_gap,
            faces_its_way: !has_rotations,
            color,
            colors,
            label: object.label.map(|(_, text)| text),
        }
    });
    let objects = trajectories.collect();
    let step = median(steps).unwrap_or(SECOND);
    let calendar = Calendar { start, kind: plan.times.kind(offset), is_fine: step < SECOND || length < 60 * SECOND };
    let bounds = [low, high].map(|corner| (corner - shift.as_dvec3()).as_vec3());
    Ok(Table {
        objects,
        calendar,
        length,
        step,
        offset: shift,
        bounds,
        place,
        has_rotations,
        is_y_up,
        legend: coloring.legend,
        cells: gathered.cells,
    })
}

/// Puts rows in order, keeps the last of each time, and fills a missing height with the one before.
fn tidy(Object { rows, .. }: &mut Object) {
    rows.sort_by_key(|row| (row.time, std::cmp::Reverse(row.source)));
    rows.dedup_by_key(|row| row.time);
    let mut known = rows.iter().map(|row| row.up).find(|up| !up.is_nan()).unwrap_or(0.0);
    for row in rows {
        known = if row.up.is_nan() { known } else { row.up };
        row.up = known;
    }
}

fn median(mut values: Vec<Nanos>) -> Option<Nanos> {
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable(middle).1)
}

fn bounds(points: impl Iterator<Item = DVec3>) -> [DVec3; 2] {
    points.fold([DVec3::MAX, DVec3::MIN], |[low, high], point| [low.min(point), high.max(point)])
}

/// Latitude and longitude.
fn origin(objects: &[Object], keys: &Tracks) -> Result<DVec2> {
    match keys.origin.get().map(Vec::as_slice) {
        Some(&[latitude, longitude]) if latitude.abs() <= 90.0 && longitude.abs() <= 360.0 => {
            return Ok(DVec2::new(latitude, longitude));
        }
        Some(_) => return Err(Error::bad_value("it is a latitude and a longitude, in degrees").in_key("origin")),
        None => {}
    }
    // Longitudes are counted both ways round, and the narrower range does not straddle its own seam.
    let degrees = objects.iter().flat_map(|object| &object.rows).map(|row| row.across);
    let [low, high] = bounds(
        degrees
            .map(|[east, north]| DVec3::new((east + 180.0).rem_euclid(360.0) - 180.0, east.rem_euclid(360.0), north)),
    );
    let (middle, extent) = (low.midpoint(high), high - low);
    Ok(DVec2::new(
        middle.z,
        if extent.x <= extent.y + 1e-9 { middle.x } else { (middle.y + 180.0).rem_euclid(360.0) - 180.0 },
    ))
}

/// Each row has that of the step after it, and the last that of the step before.
fn set_speeds(rows: &mut [RawRow], position: impl Fn(&RawRow) -> DVec3) {
    for index in 1..rows.len() {
        let [from, to] = [&rows[index - 1], &rows[index]];
        let speed = ColorCell::of(position(from).distance(position(to)) / (to.time - from.time) as f64 * SECOND as f64);
        (rows[index - 1].value, rows[index].value) = (speed, speed);
    }
}

/// The way that each row goes on. One that stands still keeps the way that it came, or else the way that it will go.
fn directions(rows: &[RawRow], max_gap: Nanos, position: impl Fn(&RawRow) -> DVec3) -> impl Iterator<Item = Vec3> {
    let step = move |index: usize| {
        let next = rows.get(index + 1).filter(|next| next.time - rows[index].time <= max_gap)?;
        (position(next) - position(&rows[index])).try_normalize().map(|direction| direction.as_vec3())
    };
    let first = (0..rows.len()).find_map(&step).unwrap_or(Vec3::Z);
    (0..rows.len()).scan(first, move |last, index| {
        *last = step(index).unwrap_or(*last);
        Some(*last)
    })
}

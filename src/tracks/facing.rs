//! Decides the rotation of each row. What a quaternion's axes or an angle's zero mean is inferred from the direction in
//! which objects travel.

use std::f32::consts::{PI, TAU};

use glam::{DVec3, Mat3, Quat, Vec3};

use super::log::{Extra, Log};
use super::roles::{Angle, Convention, Plan};
use super::rows::sampled_steps;
use super::source::Tally;
use crate::keys::{Axis, Choice, Tracks};
use crate::scene::{STEEPEST_TILT, facing};

/// A way of reading the rotations agrees with the direction of travel if the mean cosine between the facing that it
/// gives and that direction is above this.
const AGREEMENT: f32 = 0.7;

/// The source of a table's rotations.
pub enum Facing {
    /// The table has no rotations, so an object faces its direction of travel.
    Travel,
    /// The table has quaternions. `forward` and `up` are the body's axes that point ahead and up.
    Quaternion { world_from_frame: Mat3, forward: Vec3, up: Vec3 },
    /// The table has one angle about the vertical.
    Angle(AngleReading),
}

/// An interpretation of a column of angles.
#[derive(Clone, Copy, PartialEq)]
pub struct AngleReading {
    convention: Convention,
    /// The size of the column's unit, in radians.
    radians: f32,
}

impl AngleReading {
    fn rotation(self, stored: f32) -> Quat {
        let angle = (stored * self.radians) % TAU;
        Quat::from_rotation_y(if self.convention == Convention::Heading { PI - angle } else { PI / 2.0 + angle })
    }
}

impl Facing {
    /// Returns the x, y and z axes of an object's body, in the space of a node whose +Z is ahead. With no quaternions
    /// they point ahead, to the left and up.
    pub fn body_axes(&self) -> [Vec3; 3] {
        match *self {
            Self::Quaternion { forward, up, .. } => Vec3::AXES.map(|axis| facing(forward, up).inverse() * axis),
            Self::Travel | Self::Angle(_) => [Vec3::Z, Vec3::X, Vec3::Y],
        }
    }

    /// Returns the rotation that a row records, converted so that +Z faces ahead.
    pub fn logged(&self, extra: Option<&Extra>) -> Option<Quat> {
        let rotation = extra.map(|extra| extra.rotation).filter(|rotation| rotation.is_finite())?;
        match *self {
            Self::Travel => None,
            Self::Angle(reading) => Some(reading.rotation(rotation.x)),
            Self::Quaternion { world_from_frame, forward, up } => {
                let rotation = Quat::from_vec4(rotation.try_normalize()?);
                Some(facing(world_from_frame * (rotation * forward), world_from_frame * (rotation * up)))
            }
        }
    }
}

/// Converts east, north and up to the world's axes, in which north is −Z.
pub fn in_world(enu: DVec3) -> DVec3 {
    DVec3::new(enu.x, enu.z, -enu.y)
}

/// Decides how to interpret a table's rotations. The positions must already be in metres.
pub fn settle(log: &mut Log, plan: &Plan, keys: &Tracks) -> Facing {
    if plan.layouts.iter().any(|layout| layout.quaternion.is_some()) {
        return settle_body_axes(log, plan, keys);
    }
    plan.angle.as_ref().and_then(|angle| settle_angle(log, angle)).map_or(Facing::Travel, Facing::Angle)
}

/// Returns the world direction of each sampled step that is roughly horizontal and whose first row records a rotation,
/// with that row's `Extra`.
fn travels(log: &Log) -> Vec<(Vec3, &Extra)> {
    let steps = sampled_steps(&log.objects).into_iter().filter_map(|[from, to]| {
        let direction = in_world(to.position - from.position).try_normalize()?.as_vec3();
        let extra = log.extras.get(from.extra as usize)?;
        (direction.y.abs() <= STEEPEST_TILT && extra.rotation.is_finite()).then_some((direction, extra))
    });
    steps.collect()
}

fn mean(values: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = values.len().max(1) as f32;
    values.sum::<f32>() / count
}

/// Finds the body axes that point ahead and up, for a table of quaternions.
fn settle_body_axes(log: &mut Log, plan: &Plan, keys: &Tracks) -> Facing {
    let columns = plan.enu_from_frame.to_cols_array_2d().map(|column| in_world(column.into()).as_vec3().to_array());
    let world_from_frame = Mat3::from_cols_array_2d(&columns);
    let points =
        |extra: &Extra, axis: Vec3| world_from_frame * (Quat::from_vec4(extra.rotation.normalize_or_zero()) * axis);
    let travels = travels(log);
    let agreement =
        |axis: &Axis| mean(travels.iter().map(|(direction, extra)| points(extra, axis.vector()).dot(*direction)));
    let guess = Axis::VALUES.iter().copied().find(|axis| agreement(axis) > AGREEMENT).unwrap_or(Axis::X);
    let forward = keys.forward.get().copied().unwrap_or(guess);

    // Of the body's axes that are perpendicular to `forward`, the one that points up most on average is its up. The
    // axis that is up in the table's own frame gets a bonus, so that it wins unless another is clearly better.
    let logged = Vec::from_iter(
        log.extras.iter().step_by(log.extras.len().div_ceil(2000).max(1)).filter(|extra| extra.rotation.is_finite()),
    );
    let table_up = world_from_frame.transpose() * Vec3::Y;
    let uprightness =
        |axis: &Vec3| mean(logged.iter().map(|extra| points(extra, *axis).y)) + 0.5 * axis.dot(table_up).max(0.0);
    let across = Axis::VALUES.iter().map(|axis| axis.vector()).filter(|axis| axis.dot(forward.vector()) == 0.0);
    let up = across.max_by(|a, b| uprightness(a).total_cmp(&uprightness(b))).unwrap_or(table_up);
    if keys.forward.is_keep() {
        log.notes.guess("forward", forward.word());
    }
    Facing::Quaternion { world_from_frame, forward: forward.vector(), up }
}

/// Finds the convention and unit of a column of angles. Returns `None` if the column `needs_proof`, and does not agree
/// with the direction of travel.
fn settle_angle(log: &mut Log, angle: &Angle) -> Option<AngleReading> {
    empty_unknown_angles(log);
    let degree = 1.0_f32.to_radians();
    let is_within_a_turn =
        log.extras.iter().all(|extra| extra.rotation.x.is_nan() || extra.rotation.x.abs() <= TAU + 0.01);
    let seems_radians = angle.unit.is_none() && angle.convention == Convention::Yaw && is_within_a_turn;
    let named = AngleReading { convention: angle.convention, radians: if seems_radians { 1.0 } else { degree } };

    let travels = travels(log);
    let agreement = |reading: AngleReading| {
        mean(travels.iter().map(|(direction, extra)| {
            (reading.rotation(extra.rotation.x) * Vec3::Z).dot(direction.with_y(0.0).normalize())
        }))
    };
    let named_agreement = agreement(named);
    let readings = [Convention::Heading, Convention::Yaw]
        .into_iter()
        .flat_map(|convention| [degree, 1.0].map(|radians| AngleReading { convention, radians }));
    // A ship may drift at an angle, so only a clear disagreement overrules the column's name.
    let may_change_convention = angle.guess.is_some() && named_agreement < AGREEMENT;
    let is_allowed = |reading: &AngleReading| {
        (reading.convention == named.convention || may_change_convention)
            && (reading.radians == named.radians || angle.unit.is_none())
    };
    let rivals = readings.filter(is_allowed).map(|reading| (reading, agreement(reading)));
    let clearly_better = rivals.filter(|&(_, own)| own > AGREEMENT && 3.0 * (1.0 - own) + 0.03 < 1.0 - named_agreement);
    let best = clearly_better.reduce(|best, rival| if rival.1 > best.1 + 0.01 { rival } else { best });
    let (reading, agreement) = best.unwrap_or((named, named_agreement));
    if angle.needs_proof && agreement < AGREEMENT {
        return None;
    }
    if let Some(guess) = &angle.guess {
        log.notes.guess(if reading.convention == Convention::Heading { "heading" } else { "yaw" }, guess);
    }
    if angle.unit.is_none() {
        log.notes.guess("angle_unit", if reading.radians == degree { "deg" } else { "rad" });
    }
    Some(reading)
}

/// Clears the angles that stand for an unknown heading. Those are angles beyond ±360, such as AIS's 511, and the −1
/// that phones write in a column that is otherwise in compass degrees. If there are over two distinct such values, the
/// column counts whole turns and is left alone.
fn empty_unknown_angles(log: &mut Log) {
    let angles = || log.extras.iter().map(|extra| extra.rotation.x);
    let is_compass =
        angles().all(|angle| angle == -1.0 || angle.is_nan() || angle >= 0.0) && angles().any(|angle| angle > TAU);
    let is_odd = |angle: f32| angle.abs() > 360.0 || (is_compass && angle == -1.0);
    let mut odd = Vec::new();
    for angle in angles().filter(|&angle| is_odd(angle)) {
        if !odd.contains(&angle) {
            odd.push(angle);
        }
        if odd.len() > 2 {
            return;
        }
    }
    let Some(&value) = odd.first() else { return };
    let mut unknown = Tally::default();
    for row in log.objects.iter().flat_map(|object| &object.rows) {
        let rotation = &mut log.extras[row.extra as usize].rotation;
        if is_odd(rotation.x) {
            *rotation = glam::Vec4::NAN;
            unknown.add(row.record_index.into());
        }
    }
    log.warn_of(unknown, &format!("took the heading of ROWS as unknown, since it is {value}"));
}

//! Which way each row faces. The way that objects travel settles what a quaternion's axes or an angle's zero mean.

use std::f32::consts::{PI, TAU};

use glam::{DVec3, Mat3, Quat, Vec3};

use super::log::{Extra, Log};
use super::roles::{Angle, Convention, Plan};
use super::rows::sampled_steps;
use super::source::Tally;
use crate::keys::{Axis, Choice, Tracks};
use crate::scene::facing;

/// A reading agrees with the travel if the mean cosine between the two is above this.
const AGREEMENT: f32 = 0.7;
/// The sine of the steepest way that an object tilts to follow. On a steeper one it stays level, as a drone does.
const STEEPEST_TILT: f32 = 0.5;
/// With less than this share of a step on the level, an object keeps its heading.
const LEAST_LEVEL_SHARE: f32 = 0.25;

pub enum Facing {
    /// Nothing is logged, so an object faces the way that it goes.
    Travel,
    /// The body's axes that point ahead and up.
    Quaternion {
        world_from_frame: Mat3,
        forward: Vec3,
        up: Vec3,
    },
    Angle(AngleReading),
}

#[derive(Clone, Copy, PartialEq)]
pub struct AngleReading {
    convention: Convention,
    /// The radians in a stored unit.
    radians: f32,
}

impl AngleReading {
    fn rotation(self, stored: f32) -> Quat {
        let angle = (stored * self.radians) % TAU;
        Quat::from_rotation_y(if self.convention == Convention::Heading { PI - angle } else { PI / 2.0 + angle })
    }
}

impl Facing {
    /// The rotation that a row logs, which turns +Z to face ahead.
    pub fn logged(&self, extra: Option<&Extra>) -> Option<Quat> {
        let turn = extra.map(|extra| extra.turn).filter(|turn| turn.is_finite())?;
        match *self {
            Self::Travel => None,
            Self::Angle(reading) => Some(reading.rotation(turn.x)),
            Self::Quaternion { world_from_frame, forward, up } => {
                let rotation = Quat::from_vec4(turn.try_normalize()?);
                Some(facing(world_from_frame * (rotation * forward), world_from_frame * (rotation * up)))
            }
        }
    }
}

/// Converts east, north and up to the world's axes, in which north is −Z.
pub fn in_world(level: DVec3) -> DVec3 {
    DVec3::new(level.x, level.z, -level.y)
}

/// The way to face on a step, given the way faced before it.
pub fn along(step: Vec3, before: Vec3) -> Vec3 {
    let Some(direction) = step.try_normalize() else { return before };
    let level = direction.with_y(0.0);
    match direction.y.abs() {
        ..=STEEPEST_TILT => direction,
        _ if level.length() < LEAST_LEVEL_SHARE => before.with_y(0.0).normalize(),
        _ => level.normalize(),
    }
}

/// The rotation with no roll that turns +Z to a unit vector which is not vertical.
///
/// It equals `facing(way, Vec3::Y)`, but builds no matrix, since it runs for nearly every row of a table.
pub fn upright(way: Vec3) -> Quat {
    let level = way.with_y(0.0).length();
    // The sine and cosine of half an angle are as its sine is to one more than its cosine.
    let [sine, cosine] = if way.z >= 0.0 { [way.x, level + way.z] } else { [level - way.z, way.x] };
    let yaw = Quat::from_xyzw(0.0, sine, 0.0, cosine);
    let pitch = Quat::from_xyzw(-way.y, 0.0, 0.0, 1.0 + level);
    (yaw * pitch).normalize()
}

/// The log has been laid flat.
pub fn settle(log: &mut Log, plan: &Plan, keys: &Tracks) -> Facing {
    if plan.layouts.iter().any(|layout| layout.quaternion.is_some()) {
        return settle_body_axes(log, plan, keys);
    }
    plan.angle.as_ref().and_then(|angle| settle_angle(log, angle)).map_or(Facing::Travel, Facing::Angle)
}

/// Each sampled step that goes somewhere on the level: its direction in the world, and what its first row logs.
fn travels(log: &Log) -> Vec<(Vec3, &Extra)> {
    let steps = sampled_steps(&log.objects).into_iter().filter_map(|[from, to]| {
        let direction = in_world(to.place - from.place).try_normalize()?.as_vec3();
        let extra = log.extras.get(from.extra as usize)?;
        (direction.y.abs() <= STEEPEST_TILT && extra.turn.is_finite()).then_some((direction, extra))
    });
    steps.collect()
}

fn mean(values: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = values.len().max(1) as f32;
    values.sum::<f32>() / count
}

fn settle_body_axes(log: &mut Log, plan: &Plan, keys: &Tracks) -> Facing {
    let columns = plan.level_from_frame.to_cols_array_2d().map(|column| in_world(column.into()).as_vec3().to_array());
    let world_from_frame = Mat3::from_cols_array_2d(&columns);
    let points =
        |extra: &Extra, axis: Vec3| world_from_frame * (Quat::from_vec4(extra.turn.normalize_or_zero()) * axis);
    let travels = travels(log);
    let agreement =
        |axis: &Axis| mean(travels.iter().map(|(direction, extra)| points(extra, axis.vector()).dot(*direction)));
    let guess = Axis::VALUES.iter().copied().find(|axis| agreement(axis) > AGREEMENT).unwrap_or(Axis::X);
    let forward = keys.forward.get().copied().unwrap_or(guess);

    // The table's own up serves, unless another axis of the body is clearly the one that points up.
    let logged = Vec::from_iter(
        log.extras.iter().step_by(log.extras.len().div_ceil(2000).max(1)).filter(|extra| extra.turn.is_finite()),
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

fn settle_angle(log: &mut Log, angle: &Angle) -> Option<AngleReading> {
    empty_unknown_angles(log);
    let degree = 1.0_f32.to_radians();
    let is_within_a_turn = log.extras.iter().all(|extra| extra.turn.x.is_nan() || extra.turn.x.abs() <= TAU + 0.01);
    let seems_radians = angle.unit.is_none() && angle.convention == Convention::Yaw && is_within_a_turn;
    let named = AngleReading { convention: angle.convention, radians: if seems_radians { 1.0 } else { degree } };

    let travels = travels(log);
    let agreement = |reading: AngleReading| {
        mean(travels.iter().map(|(direction, extra)| {
            (reading.rotation(extra.turn.x) * Vec3::Z).dot(direction.with_y(0.0).normalize())
        }))
    };
    let named_agreement = agreement(named);
    let readings = [Convention::Heading, Convention::Yaw]
        .into_iter()
        .flat_map(|convention| [degree, 1.0].map(|radians| AngleReading { convention, radians }));
    // A ship may drift at an angle, so only a plain disagreement overrules the name.
    let may_change_convention = angle.guess.is_some() && named_agreement < AGREEMENT;
    let is_open = |reading: &AngleReading| {
        (reading.convention == named.convention || may_change_convention)
            && (reading.radians == named.radians || angle.unit.is_none())
    };
    let rivals = readings.filter(is_open).map(|reading| (reading, agreement(reading)));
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

/// AIS writes 511 for an unknown heading, and phones write −1. An angle that counts whole turns has many such values.
fn empty_unknown_angles(log: &mut Log) {
    let angles = || log.extras.iter().map(|extra| extra.turn.x);
    let is_compass =
        angles().all(|angle| angle == -1.0 || angle.is_nan() || angle >= 0.0) && angles().any(|angle| angle > TAU);
    let is_odd = |angle: f32| angle.abs() > 360.0 || (is_compass && angle == -1.0);
    let mut odd = Vec::new();
    for angle in angles().filter(|&angle| is_odd(angle)) {
        odd.extend(Some(angle).filter(|angle| !odd.contains(angle)));
        if odd.len() > 2 {
            return;
        }
    }
    let mut unknown = Tally::default();
    for row in log.objects.iter().flat_map(|object| &object.rows).filter(|_| !odd.is_empty()) {
        let turn = &mut log.extras[row.extra as usize].turn;
        if is_odd(turn.x) {
            *turn = glam::Vec4::NAN;
            unknown.add(row.source.into());
        }
    }
    let value = odd.first().copied().unwrap_or_default();
    log.warn_of(unknown, &format!("took the heading of ROWS as unknown, since it is {value}"));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_upright_rotation_faces_its_way_and_has_no_roll() {
        for way in [Vec3::Z, Vec3::NEG_Z, Vec3::X, Vec3::new(-0.48, 0.6, -0.64), Vec3::new(0.48, -0.6, 0.64)] {
            assert!((upright(way) * Vec3::Z).abs_diff_eq(way, 1e-6));
            assert!((upright(way) * Vec3::X).y.abs() < 1e-6 && (upright(way) * Vec3::Y).y > 0.0);
        }
    }
}

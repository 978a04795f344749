//! How one node moves from a tick to the next, in the form that the GPU reads too.

use std::ops::Range;

use glam::{Quat, Vec3, Vec4};

use super::{Moment, Pose};
use crate::shader_struct::shader_struct;
use crate::weight::weigh_inline;

/// The bit of `Movement::tick_and_flag` that says that its curve is `Curve::Waypoints`.
pub const FOLLOWS_WAYPOINTS: u32 = 1 << 31;
/// The bits of `Movement::tick_and_flag` that hold the number of its tick, which wraps.
pub const TICK_BITS: u32 = !FOLLOWS_WAYPOINTS;

shader_struct! {
    /// A pose without the padding that a quaternion's alignment would add.
    pub struct PackedPose {
        pub position: Vec3 as [f32; 3],
        pub rotation: [f32; 4],
        pub scale: Vec3 as [f32; 3],
    }
}

impl From<Pose> for PackedPose {
    fn from(pose: Pose) -> Self {
        Self { position: pose.position, rotation: pose.rotation.to_array(), scale: pose.scale }
    }
}

impl From<PackedPose> for Pose {
    fn from(pose: PackedPose) -> Self {
        Self { position: pose.position, rotation: Quat::from_array(pose.rotation), scale: pose.scale }
    }
}

shader_struct! {
    /// A node's motion in its parent's space during one tick.
    ///
    /// A movement plays only on the way to its own tick, and rests at its end ever after, so a node that stops needs no
    /// message. It takes 108 bytes. With one more word, the movements of `limits::NODES` would not fit one storage
    /// binding.
    pub struct Movement {
        /// The pose at the tick before.
        pub start: PackedPose,
        /// The pose at the tick, with `turn` already applied.
        pub end: PackedPose,
        /// A rotation that is drawn at its full angle, however large: an axis in the node's space, scaled by the
        /// radians.
        pub turn: Vec3 as [f32; 3],
        /// The packed data of its `Curve`. Use `curve` to read it.
        pub curve_data: [u32; 3],
        /// The number of its tick in `TICK_BITS`, and the flag `FOLLOWS_WAYPOINTS`.
        pub tick_and_flag: u32,
    }
}

weigh_inline!(Movement);

/// The shape of a movement between its start position and its end position.
#[derive(Clone, Debug, PartialEq)]
pub enum Curve {
    /// A parabola, whose `bend` is the second difference of the node's last three positions, limited where the node
    /// would turn back. Zero makes a straight line.
    Parabola { bend: Vec3 },
    /// A polyline through this range of `Changes::waypoints`. The range means nothing outside the movement's own tick.
    Waypoints(Range<usize>),
}

impl Movement {
    /// Makes a movement that holds one pose.
    pub fn resting(pose: PackedPose) -> Self {
        Self { start: pose, end: pose, ..Self::default() }
    }

    /// Makes a movement that starts at a pose and plays on the way to `tick`. Its end is the same pose until the caller
    /// changes it.
    pub fn leaving(pose: PackedPose, tick: u64) -> Self {
        Self { tick_and_flag: tick as u32 & TICK_BITS, ..Self::resting(pose) }
    }

    /// Returns whether the moment is on the way to this movement's tick.
    pub fn is_playing(&self, moment: Moment) -> bool {
        self.tick_and_flag & TICK_BITS == moment.approaching() & TICK_BITS
    }

    pub fn curve(&self) -> Curve {
        if self.tick_and_flag & FOLLOWS_WAYPOINTS == 0 {
            return Curve::Parabola { bend: self.curve_data.map(f32::from_bits).into() };
        }
        let [first, end, _] = self.curve_data;
        Curve::Waypoints(first as usize..end as usize)
    }

    pub fn set_curve(&mut self, curve: Curve) {
        match curve {
            Curve::Parabola { bend } => {
                self.curve_data = bend.to_array().map(f32::to_bits);
                self.tick_and_flag &= TICK_BITS;
            }
            Curve::Waypoints(range) => {
                self.curve_data = [range.start as u32, range.end as u32, 0];
                self.tick_and_flag |= FOLLOWS_WAYPOINTS;
            }
        }
    }

    pub fn is_straight(&self) -> bool {
        self.curve() == Curve::Parabola { bend: Vec3::ZERO }
    }

    pub fn changes_position(&self) -> bool {
        self.start.position != self.end.position || !self.is_straight()
    }

    /// Makes the movement pass through the points `via` at an even speed, and appends its route to the tick's
    /// `waypoints`.
    pub fn pass_through(&mut self, via: &[Vec3], waypoints: &mut Vec<Vec4>) {
        let first = waypoints.len();
        waypoints.extend(Waypoints::new(self.start.position, via, self.end.position).0);
        self.set_curve(Curve::Waypoints(first..waypoints.len()));
    }

    /// Samples the movement, as `blend.wgsl` does. `waypoints` are those of the tick that the moment is approaching.
    pub fn pose_at(&self, moment: Moment, waypoints: &[Vec4]) -> Pose {
        let end = Pose::from(self.end);
        if !self.is_playing(moment) {
            return end;
        }
        let t = moment.blend;
        let unturned = Pose { rotation: end.rotation * Quat::from_scaled_axis(-self.turn), ..end };
        let pose = Pose::from(self.start).mix(&unturned, t);
        let position = match self.curve() {
            Curve::Parabola { bend } => pose.position + bend * (0.5 * t * (t - 1.0)),
            Curve::Waypoints(range) => waypoints.get(range).map_or(pose.position, |points| position_along(points, t)),
        };
        Pose { position, rotation: pose.rotation * Quat::from_scaled_axis(self.turn * t), scale: pose.scale }
    }
}

/// A polyline of two points or more. Each point's `w` is the fraction of the whole length at which it lies.
#[derive(Debug)]
pub struct Waypoints(Vec<Vec4>);

impl Waypoints {
    pub fn new(start: Vec3, via: &[Vec3], end: Vec3) -> Self {
        let positions = [start].into_iter().chain(via.iter().copied()).chain([end]);
        let mut points: Vec<_> = positions.map(|position| position.extend(0.0)).collect();
        for index in 1..points.len() {
            points[index].w = points[index - 1].w + points[index].truncate().distance(points[index - 1].truncate());
        }
        let length = points[points.len() - 1].w.max(f32::MIN_POSITIVE);
        points.iter_mut().for_each(|point| point.w /= length);
        Self(points)
    }

    pub fn shifted(self, offset: Vec3) -> Self {
        Self(self.0.into_iter().map(|point| point + offset.extend(0.0)).collect())
    }

    /// Returns the position at a fraction of the whole length.
    pub fn at(&self, fraction: f32) -> Vec3 {
        position_along(&self.0, fraction)
    }

    /// Returns the points that lie strictly between two fractions of the whole length.
    pub fn between(&self, fractions: Range<f32>) -> Vec<Vec3> {
        let later = &self.0[self.0.partition_point(|point| point.w <= fractions.start)..];
        later.iter().take_while(|point| point.w < fractions.end).map(|point| point.truncate()).collect()
    }
}

fn position_along(points: &[Vec4], fraction: f32) -> Vec3 {
    let next = points.partition_point(|point| point.w <= fraction).clamp(1, points.len() - 1);
    let from = points[next - 1];
    let to = points[next];
    if fraction >= to.w { to.truncate() } else { from.lerp(to, (fraction - from.w) / (to.w - from.w)).truncate() }
}

//! One node's way from a tick to the next, in the form that the GPU reads too.

use std::ops::Range;

use glam::{Quat, Vec3, Vec4};

use super::{Instant, Moment, Pose};
use crate::shader_struct::shader_struct;
use crate::weight::weigh_inline;

/// As the X of a `bend`, which no position's second difference can be.
pub const HAS_WAYPOINTS: f32 = f32::MAX;
/// Likewise, for a movement that goes by the time and not by a tick.
pub const IS_TIMED: f32 = 1e38;

shader_struct! {
    /// A pose without a quaternion's padding, so that a million movements fit one storage binding.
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
    /// It plays only on the way to its own tick and rests at its end ever after, so a node that stops
    /// needs no message.
    pub struct Movement {
        pub start: PackedPose,
        /// With the turn in it.
        pub end: PackedPose,
        /// An axis in the node's space, as long as the angle in radians. It is drawn the whole way round.
        pub turn: Vec3 as [f32; 3],
        /// The second difference of the last three positions; zero for a straight line. Or else `HAS_WAYPOINTS`,
        /// and the first and the end of its rows in the tick's table of those.
        pub bend: Vec3 as [f32; 3],
        pub tick: u32,
    }
}

weigh_inline!(Movement);

impl Movement {
    pub fn resting(pose: PackedPose) -> Self {
        Self { start: pose, end: pose, ..Self::default() }
    }

    /// A piece of a track. The whole seconds of its start take the tick's place, and the rest of its time the bend's.
    pub fn timed([start, end]: [Pose; 2], since: Instant, seconds: f32) -> Self {
        let bend = Vec3::new(IS_TIMED, since.fraction, seconds);
        Self { start: start.into(), end: end.into(), turn: Vec3::ZERO, bend, tick: since.seconds }
    }

    pub fn is_timed(&self) -> bool {
        self.bend.x == IS_TIMED
    }

    /// Adds the points of its way to the tick's `waypoints`, each with the share of the tick at which it is reached.
    pub fn pass_through(&mut self, via: &[Vec3], waypoints: &mut Vec<Vec4>) {
        let way = Way::new(self.start.position, via, self.end.position);
        let first = waypoints.len();
        waypoints.extend(way.0);
        self.bend = Vec3::new(HAS_WAYPOINTS, first as f32, waypoints.len() as f32);
    }

    /// Its rows in the table, which only its own tick's has.
    pub fn waypoints(&self) -> Option<Range<usize>> {
        (self.bend.x == HAS_WAYPOINTS).then_some(self.bend.y as usize..self.bend.z as usize)
    }

    pub fn pose_at(&self, moment: Moment, waypoints: &[Vec4]) -> Pose {
        let end = Pose::from(self.end);
        if self.tick != moment.approaching() {
            return end;
        }
        let t = moment.blend;
        let unturned = Pose { rotation: end.rotation * Quat::from_scaled_axis(-self.turn), ..end };
        let pose = Pose::from(self.start).mix(&unturned, t);
        Pose {
            position: match self.waypoints().and_then(|rows| waypoints.get(rows)) {
                Some(way) => along(way, t),
                None => pose.position + self.bend * (0.5 * t * (t - 1.0)),
            },
            rotation: pose.rotation * Quat::from_scaled_axis(self.turn * t),
            scale: pose.scale,
        }
    }
}

/// Two points or more, each with the share of the whole length at which it lies.
#[derive(Debug)]
pub struct Way(Vec<Vec4>);

impl Way {
    pub fn new(start: Vec3, via: &[Vec3], end: Vec3) -> Self {
        let points = [start].into_iter().chain(via.iter().copied()).chain([end]);
        let mut way: Vec<_> = points.map(|point| point.extend(0.0)).collect();
        for index in 1..way.len() {
            way[index].w = way[index - 1].w + way[index].truncate().distance(way[index - 1].truncate());
        }
        let length = way[way.len() - 1].w.max(f32::MIN_POSITIVE);
        way.iter_mut().for_each(|point| point.w /= length);
        Self(way)
    }

    pub fn shifted(self, offset: Vec3) -> Self {
        Self(self.0.into_iter().map(|point| point + offset.extend(0.0)).collect())
    }

    pub fn at(&self, share: f32) -> Vec3 {
        along(&self.0, share)
    }

    /// The corners that lie strictly between two shares.
    pub fn between(&self, shares: Range<f32>) -> Vec<Vec3> {
        let later = &self.0[self.0.partition_point(|point| point.w <= shares.start)..];
        later.iter().take_while(|point| point.w < shares.end).map(|point| point.truncate()).collect()
    }
}

fn along(way: &[Vec4], share: f32) -> Vec3 {
    let next = way.partition_point(|point| point.w <= share).clamp(1, way.len() - 1);
    let (from, to) = (way[next - 1], way[next]);
    if share >= to.w { to.truncate() } else { from.lerp(to, (share - from.w) / (to.w - from.w)).truncate() }
}

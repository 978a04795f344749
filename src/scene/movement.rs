//! One node's way from a tick to the next, in the form that the GPU reads too.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

use super::{Moment, Pose};

/// A pose without a quaternion's padding, so that a million movements fit one storage binding.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct PackedPose {
    pub position: Vec3,
    pub rotation: [f32; 4],
    pub scale: Vec3,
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

/// It plays only on the way to its own tick and rests at its end ever after, so a node that stops
/// needs no message.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Movement {
    pub start: PackedPose,
    /// With the turn in it.
    pub end: PackedPose,
    /// An axis in the node's space, as long as the angle in radians. It is drawn the whole way round.
    pub turn: Vec3,
    /// The second difference of the last three positions; zero for a straight line.
    pub bend: Vec3,
    pub tick: u32,
}

impl Movement {
    pub fn resting(pose: PackedPose) -> Self {
        Self { start: pose, end: pose, ..Self::zeroed() }
    }

    pub fn pose_at(&self, moment: Moment) -> Pose {
        let end = Pose::from(self.end);
        if self.tick != moment.approaching() {
            return end;
        }
        let t = moment.blend;
        let unturned = Pose { rotation: end.rotation * Quat::from_scaled_axis(-self.turn), ..end };
        let pose = Pose::from(self.start).mix(&unturned, t);
        Pose {
            position: pose.position + self.bend * (0.5 * t * (t - 1.0)),
            rotation: pose.rotation * Quat::from_scaled_axis(self.turn * t),
            scale: pose.scale,
        }
    }
}

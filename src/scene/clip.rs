//! Animation clips, which are sampled as appendix C of the glTF 2.0 specification says.

use glam::{Quat, Vec3, Vec4};

use super::Pose;
use crate::weight::weigh_fields;

/// One named animation of a model.
#[derive(Debug)]
pub struct Clip {
    pub name: String,
    /// The time of the last keyframe of any channel, in seconds.
    pub duration: f32,
    /// The channels, sorted by node and property. Each pair of those has at most one.
    pub channels: Vec<Channel>,
}

weigh_fields!(Clip { heap: [name, channels], inline: [duration] });

/// The part of a node that a channel animates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Property {
    Position,
    Rotation,
    Scale,
    Weights,
}

/// How a channel is interpolated between its keyframes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Easing {
    Step,
    Linear,
    /// A Hermite spline, in which each keyframe holds an in-tangent, a value and an out-tangent.
    Cubic,
}

/// The keyframes of one property of one node.
#[derive(Debug)]
pub struct Channel {
    /// The node's index in its model.
    pub node: usize,
    pub property: Property,
    pub easing: Easing,
    /// The keyframes' times in seconds. There is at least one, and they never decrease.
    pub times: Vec<f32>,
    /// The number of floats in one value: 3, 4, or the node's count of morph weights.
    pub width: usize,
    pub values: Vec<f32>,
}

weigh_fields!(Channel { heap: [times, values], inline: [node, property, easing, width] });

impl Clip {
    fn channel(&self, node: usize, property: Property) -> Option<&Channel> {
        let found = self.channels.binary_search_by_key(&(node, property), |channel| (channel.node, channel.property));
        found.ok().map(|index| &self.channels[index])
    }

    /// Samples a node's pose at `time`. Any property that the clip does not animate comes from `rest`.
    pub fn pose(&self, node: usize, time: f32, rest: Pose) -> Pose {
        let vector = |property: Property, rest: Vec3| {
            self.channel(node, property).map_or(rest, |channel| channel.sample(time, 0).truncate())
        };
        let rotation = self.channel(node, Property::Rotation).map(|channel| channel.sample(time, 0));
        Pose {
            position: vector(Property::Position, rest.position),
            rotation: rotation.and_then(Vec4::try_normalize).map_or(rest.rotation, Quat::from_vec4),
            scale: vector(Property::Scale, rest.scale),
        }
    }

    /// Samples the weight of a node's morph `target` at `time`, or returns `rest` if the clip does not animate it.
    pub fn weight(&self, node: usize, target: usize, time: f32, rest: f32) -> f32 {
        self.channel(node, Property::Weights).map_or(rest, |channel| channel.sample(time, target).x)
    }
}

impl Channel {
    /// Samples up to four floats of the value at `time`, starting with the float at index `first`.
    fn sample(&self, time: f32, first: usize) -> Vec4 {
        let read = |element: usize| {
            let numbers = &self.values[element * self.width..][first..self.width];
            Vec4::from_array(std::array::from_fn(|i| numbers.get(i).copied().unwrap_or(0.0)))
        };
        let reached = self.times.partition_point(|&key| key <= time);
        let before = reached.saturating_sub(1);
        let after = reached.min(self.times.len() - 1);
        let span = self.times[after] - self.times[before];
        let t = if span > 0.0 { (time - self.times[before]) / span } else { 0.0 };
        match self.easing {
            Easing::Step => read(before),
            Easing::Linear if self.property == Property::Rotation => {
                Quat::from_vec4(read(before)).slerp(Quat::from_vec4(read(after)), t).into()
            }
            Easing::Linear => read(before).lerp(read(after), t),
            Easing::Cubic => {
                read(3 * before + 1).lerp(read(3 * after + 1), t * t * (3.0 - 2.0 * t))
                    + read(3 * before + 2) * (span * t * (t - 1.0) * (t - 1.0))
                    + read(3 * after) * (span * t * t * (t - 1.0))
            }
        }
    }
}

//! Converts glTF animations to clips on the nodes that the model keeps.

use std::collections::BTreeMap;

use gltf::json;
use gltf::json::accessor::Type;
use gltf::json::animation::{self, Interpolation};
use gltf::json::validation::Checked::{Invalid, Valid};

use super::accessors::finite;
use super::document::known;
use super::nodes::{NodeIndices, rotation};
use super::{Reader, invalid};
use crate::scene::{Channel, Clip, Easing, Model, Property};
use crate::{Result, limits};

impl Reader<'_> {
    pub(super) fn clips(&self, model: &Model, node_indices: &[Option<NodeIndices>]) -> Result<Vec<Clip>> {
        let animations = &self.document.animations;
        let clip = |index| {
            animations.with(index, |animation: &json::Animation| {
                let mut channels = BTreeMap::new();
                for (number, channel) in animation.channels.iter().enumerate() {
                    let read = self.channels(animation, channel, model, node_indices);
                    let read = read.map_err(|error| error.at(format!("channels[{number}]")))?;
                    channels.extend(read.into_iter().map(|channel| ((channel.node, channel.property), channel)));
                }
                let name = match animation.name.as_deref() {
                    None | Some("") => index.to_string(),
                    Some(name) => name[..name.floor_char_boundary(limits::NAME_BYTES)].to_owned(),
                };
                let duration =
                    channels.values().filter_map(|channel| channel.times.last().copied()).fold(0.0, f32::max);
                Ok(Clip { name, duration, channels: channels.into_values().collect() })
            })
        };
        animations.indices().map(clip).collect()
    }

    /// Converts a glTF channel, usually to one `Channel`. Morph weights give one for each instance of the mesh. The
    /// result is empty if the node is not kept, the property is unknown, or there are no keyframes or no morph targets.
    fn channels(
        &self,
        animation: &json::Animation,
        channel: &animation::Channel,
        model: &Model,
        node_indices: &[Option<NodeIndices>],
    ) -> Result<Vec<Channel>> {
        self.document.nodes.get(channel.target.node)?;
        let Some(NodeIndices { node, drawn_by }) = node_indices[channel.target.node.value()].clone() else {
            return Ok(Vec::new());
        };
        let (property, shape, width, nodes) = match channel.target.path {
            Valid(animation::Property::Translation) => (Property::Position, Type::Vec3, 3, node..node + 1),
            Valid(animation::Property::Rotation) => (Property::Rotation, Type::Vec4, 4, node..node + 1),
            Valid(animation::Property::Scale) => (Property::Scale, Type::Vec3, 3, node..node + 1),
            Valid(animation::Property::MorphTargetWeights) => {
                (Property::Weights, Type::Scalar, model.nodes[drawn_by.start].weights.len(), drawn_by)
            }
            Invalid => return Ok(Vec::new()),
        };
        let sampler = animation.samplers.get(channel.sampler.value());
        let sampler = sampler.ok_or_else(|| invalid(format!("samplers[{}] does not exist", channel.sampler)))?;
        let (easing, values_per_keyframe) = match known(&sampler.interpolation, "interpolation")? {
            Interpolation::Step => (Easing::Step, 1),
            Interpolation::Linear => (Easing::Linear, 1),
            Interpolation::CubicSpline => (Easing::Cubic, 3),
        };
        let keyframes = self.count(sampler.input)?;
        if keyframes == 0 || width == 0 {
            return Ok(Vec::new());
        }
        let numbers = keyframes.saturating_mul(values_per_keyframe * width);
        self.animation_memory.spend_on::<f32>(numbers.saturating_add(keyframes).saturating_mul(nodes.len()))?;
        self.memory.spend_on::<Channel>(nodes.len())?;

        let found = self.count(sampler.output)?;
        let needed = numbers / shape.multiplicity();
        if found != needed {
            return Err(invalid(format!("its {keyframes} keys need {needed} output elements, not {found}")));
        }
        let times = self.numbers(sampler.input, Type::Scalar, finite)?;
        if !times.is_sorted() {
            return Err(invalid("its key times go backwards"));
        }
        let mut values = self.numbers(sampler.output, shape, finite)?;
        if property == Property::Rotation && easing != Easing::Cubic {
            values.as_chunks_mut().0.iter_mut().for_each(|xyzw| *xyzw = rotation(*xyzw).to_array());
        }
        Ok(nodes
            .map(|node| Channel { node, property, easing, times: times.clone(), width, values: values.clone() })
            .collect())
    }
}

//! Which clips a model plays, as a function of world time alone.

use std::time::Duration;

use super::{Blend, Clip, Model, Pose};
use crate::keys::Animation;
use crate::weight::{weigh_fields, weigh_inline};
use crate::{Error, Result, limits};

/// A layer is dropped once later layers leave it less than this fraction of the pose.
const FAINTEST: f32 = 1e-4;

/// This is added to a clip's phase, so that rounding never leaves a moment just short of the keyframe that it is on.
const PHASE_NUDGE: f64 = 2e-6;

/// The clips that one copy of a model plays, as a stack of layers. Each layer fades in over the blend of those before
/// it.
///
/// A layer plays on the whole model or on a *part*, which is the subtree of one node.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Player {
    /// The whole model's layers, and then each part's, with outer parts first. Within each of those the oldest is
    /// first.
    pub layers: Vec<Layer>,
}

weigh_fields!(Player { heap: [layers] });

/// One clip that is playing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layer {
    /// The index of the node at the top of the layer's part, or `None` for the whole model.
    pub part: Option<usize>,
    /// The index of the clip. `None` fades back to the pose beneath the part, which for the whole model is the rest
    /// pose.
    pub clip: Option<usize>,
    pub looped: bool,
    /// The fraction of the clip that has played by the time `since`.
    pub phase: f64,
    pub since: Duration,
    /// The speed, in lengths of the clip per second.
    pub rate: f64,
    pub fade_start: Duration,
    /// The seconds that the layer takes to fade in. With `None`, it has its full weight at all times.
    pub fade: Option<f32>,
}

weigh_inline!(Layer);

impl Layer {
    fn phase_at(&self, time: Duration) -> f64 {
        let phase = self.phase + self.rate * time.saturating_sub(self.since).as_secs_f64();
        if self.looped { phase.rem_euclid(1.0) } else { phase.clamp(0.0, 1.0) }
    }

    fn weight_at(&self, time: Duration) -> f32 {
        match self.fade {
            None => 1.0,
            Some(_) if time <= self.fade_start => 0.0,
            Some(fade) => ((time - self.fade_start).as_secs_f32() / fade).min(1.0),
        }
    }
}

impl Player {
    /// Returns a player in which `animation` takes over on `part` at the time `start`. With no animation, the part
    /// fades back to the pose beneath it.
    pub fn playing(
        &self,
        model: &Model,
        part: Option<usize>,
        animation: Option<&Animation>,
        start: Duration,
    ) -> Result<Self> {
        let rest = Animation::new();
        let keys = animation.unwrap_or(&rest);
        let clip = animation.map(|keys| find_clip(model, keys)).transpose()?;
        let per_second = clip.map_or(0.0, |clip| lengths_per_second(&model.clips[clip]));
        let looped = keys.or_default().looped();
        let rate = f64::from(keys.or_default().speed()) * per_second;

        // A layer that still has no weight was added earlier in this tick. It is dropped, since this call replaces it.
        let mut layers: Vec<_> =
            self.of_part(part).iter().copied().filter(|layer| layer.weight_at(start) > 0.0).collect();
        if let Some(current) = layers.last_mut()
            && current.clip == clip
            && !keys.or_default().restart()
        {
            if current.looped != looped || current.rate != rate {
                *current = Layer { looped, rate, phase: current.phase_at(start), since: start, ..*current };
            }
            return Ok(self.with_part(part, layers));
        }
        let mut weight_left = 1.0;
        let newest_opaque = layers.iter().rposition(|layer| {
            weight_left *= 1.0 - layer.weight_at(start);
            weight_left < FAINTEST
        });
        let over_limit = (layers.len() + 1).saturating_sub(limits::CLIP_LAYERS);
        layers.drain(..newest_opaque.unwrap_or(0).max(over_limit));
        let phase = match keys.offset.get() {
            Some(&offset) => f64::from(offset) * per_second + PHASE_NUDGE,
            None if rate < 0.0 && !looped => 1.0,
            None => PHASE_NUDGE,
        };
        let phase = if looped { phase.fract() } else { phase.min(1.0) };
        layers.push(Layer {
            part,
            clip,
            looped,
            phase,
            since: start,
            rate,
            fade_start: start,
            fade: Some(keys.or_default().fade()),
        });
        Ok(self.with_part(part, layers))
    }

    /// Returns the layers that play on a part.
    fn of_part(&self, part: Option<usize>) -> &[Layer] {
        let start = self.layers.partition_point(|layer| layer.part < part);
        let end = self.layers.partition_point(|layer| layer.part <= part);
        &self.layers[start..end]
    }

    /// Returns a player in which `layers` replace those of a part.
    pub fn with_part(&self, part: Option<usize>, layers: impl IntoIterator<Item = Layer>) -> Self {
        let mut layers: Vec<_> = self.layers.iter().copied().filter(|layer| layer.part != part).chain(layers).collect();
        layers.sort_by_key(|layer| layer.part);
        Self { layers }
    }

    /// Returns each layer, with whether it is the first of its part.
    pub fn in_order(&self) -> impl Iterator<Item = (&Layer, bool)> {
        let parts = self.layers.chunk_by(|a, b| a.part == b.part);
        parts.flat_map(|layers| layers.iter().enumerate().map(|(index, layer)| (layer, index == 0)))
    }

    /// Returns a player in which a part's newest clip has its full weight at once, as suits a model that is not yet
    /// shown.
    pub fn without_fade(&self, part: Option<usize>) -> Self {
        self.with_part(part, self.of_part(part).last().map(|layer| Layer { fade: None, ..*layer }))
    }

    /// Returns a player that continues the whole model's newest clip in another model, if that model has a clip of the
    /// same name. The layers of parts are dropped.
    pub fn carried_over(&self, from: &Model, to: &Model) -> Self {
        let carried = self.of_part(None).last().and_then(|layer| {
            let old = &from.clips[layer.clip?];
            let (index, new) = to.clips.iter().enumerate().find(|(_, clip)| clip.name == old.name)?;
            let rate = layer.rate * f64::from(old.duration) * lengths_per_second(new);
            Some(Layer { clip: Some(index), rate, fade: None, ..*layer })
        });
        Self { layers: carried.into_iter().collect() }
    }

    pub fn pose(&self, model: &Model, node: usize, time: Duration, rest: Pose) -> Pose {
        self.blend(model, node, time, rest, |clip, seconds| clip.pose(node, seconds, rest), Pose::mix)
    }

    pub fn morph_weight(&self, model: &Model, node: usize, target: usize, time: Duration) -> f32 {
        let rest = model.nodes[node].weights[target];
        self.blend(model, node, time, rest, |clip, seconds| clip.weight(node, target, seconds, rest), f32::blend)
    }

    /// Blends the layers that cover a node over its `rest` value. `sample` reads a clip at a time in seconds.
    fn blend<T: Copy>(
        &self,
        model: &Model,
        node: usize,
        time: Duration,
        rest: T,
        sample: impl Fn(&Clip, f32) -> T,
        mix: fn(&T, &T, f32) -> T,
    ) -> T {
        let covers = |part: usize| model.subtree_ranks()[part].contains(&model.subtree_ranks()[node].start);
        let mut value = rest;
        let mut beneath = rest;
        for (layer, starts_part) in self.in_order().filter(|(layer, _)| layer.part.is_none_or(covers)) {
            if starts_part {
                beneath = value;
            }
            let clip = layer.clip.map(|clip| &model.clips[clip]);
            let sampled = clip.map_or(beneath, |clip| sample(clip, layer.phase_at(time) as f32 * clip.duration));
            value = mix(&value, &sampled, layer.weight_at(time));
        }
        value
    }
}

fn lengths_per_second(clip: &Clip) -> f64 {
    if clip.duration > 1e-6 { f64::from(clip.duration).recip() } else { 0.0 }
}

fn find_clip(model: &Model, keys: &Animation) -> Result<usize> {
    let name = keys.clip.get().ok_or_else(|| Error::bad_value("it needs a `clip`"))?;
    let names = model.clips.iter().map(|clip| clip.name.as_str());
    names.clone().position(|clip| clip == name).ok_or_else(|| Error::not_in_model("clip", name, names))
}

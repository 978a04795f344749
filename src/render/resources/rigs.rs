//! Uploads the rig of each copy of an animated, skinned or morphing model: the clips that it plays, and its rows of
//! bones and morph weights.

use std::collections::HashMap;
use std::sync::Arc;

use super::assets::GpuAssets;
use super::models::{BIND_WORDS, GpuModel, Models};
use crate::id::Slot;
use crate::render::constants::NONE;
use crate::render::gpu::{Context, EditableRowBuffer};
use crate::scene::{Instant, Layer, Model, ModelNodeRef, NodeState, Rig};
use crate::shader_struct::shader_struct;
use crate::{Error, ErrorKind, Result, limits};

const MOST_ROWS: u32 = limits::WORLD_JOINTS as u32;

shader_struct! {
    /// One clip that a model is playing or fading between.
    pub struct ClipLayer {
        /// The address in `store` of the clip's directory of channels. If it is `NONE`, the layer shows what lies
        /// beneath its part of the model: the rest pose, or the pose from the clips that play on the whole model.
        channels: u32,
        duration: f32,
        looped: u32,
        /// The share of the clip that had played at the time `since`.
        phase: f32,
        since: Instant,
        /// The speed, in lengths of the clip each second.
        rate: f32,
        /// The fractional part of `rate` in units of 2^-32. Its product with whole seconds wraps just as the phase
        /// does.
        wrapping_rate: u32,
        fade_start: Instant,
        /// The duration of the fade-in in seconds, or a negative number if the layer has its full weight from the
        /// start.
        fade: f32,
        /// The layer plays on the nodes whose ranks lie from this up to `end_rank`.
        first_rank: u32,
        end_rank: u32,
        /// 1 if this is the first layer of its part of the model, and otherwise 0.
        starts_part: u32,
    }

    /// The layers of one copy of a model.
    pub struct ClipPlayer {
        first_layer: u32,
        layer_count: u32,
        /// The address in `store` of the model's ranks. The nodes of any subtree have consecutive ranks.
        ranks: u32,
    }

    /// The inputs from which one bone's matrix is computed.
    pub struct BoneSource {
        /// The slot of the joint's node.
        joint: u32,
        /// The address in `store` of the inverse bind matrix.
        joint_from_mesh: u32,
    }

    /// The inputs from which one morph weight is computed.
    pub struct WeightSource {
        player: u32,
        index_in_model: u32,
        morph: u32,
        /// The weight when no clip sets it.
        rest: f32,
    }
}

/// The rows that one copy of a model holds in each buffer.
struct RigRows {
    rig: Arc<Rig>,
    player: Rows,
    layers: Rows,
    bones: Rows,
    weights: Rows,
}

pub struct Rigs {
    pub players: EditableRowBuffer<ClipPlayer>,
    pub layers: EditableRowBuffer<ClipLayer>,
    pub bones: EditableRowBuffer<BoneSource>,
    pub weights: EditableRowBuffer<WeightSource>,
    rigs: HashMap<Slot, RigRows>,
    free_players: FreeRows,
    free_layers: FreeRows,
    free_bones: FreeRows,
    free_weights: FreeRows,
}

impl Rigs {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            players: EditableRowBuffer::new(device, "animated models"),
            layers: EditableRowBuffer::new(device, "playing clips"),
            bones: EditableRowBuffer::new(device, "joints"),
            weights: EditableRowBuffer::new(device, "morph weights"),
            rigs: HashMap::new(),
            free_players: FreeRows::default(),
            free_layers: FreeRows::default(),
            free_bones: FreeRows::default(),
            free_weights: FreeRows::default(),
        }
    }

    /// Updates the rig of a slot whose node was spawned, changed or despawned.
    pub fn update(
        &mut self,
        cx: &mut Context,
        assets: &mut GpuAssets,
        slot: Slot,
        node: Option<&NodeState>,
    ) -> Result<()> {
        let playing = node.and_then(|node| node.rig().zip(node.player()));
        let is_stale = |old: &RigRows| !playing.is_some_and(|(rig, _)| Arc::ptr_eq(rig, &old.rig));
        if self.rigs.get(&slot).is_some_and(is_stale)
            && let Some(old) = self.rigs.remove(&slot)
        {
            // Freed weights are detached from their player. The GPU still computes them, and would otherwise look their
            // channels up in the next model that takes that player.
            for row in (0..old.weights.count).map(|row| old.weights.first + row) {
                self.weights.set(row, WeightSource { player: NONE, ..WeightSource::default() });
            }
            self.free_players.free(old.player);
            self.free_layers.free(old.layers);
            self.free_bones.free(old.bones);
            self.free_weights.free(old.weights);
        }
        let Some((rig, player)) = playing else { return Ok(()) };
        let layout = assets.models.upload(cx, &mut assets.store, &rig.model)?;
        if !self.rigs.contains_key(&slot) {
            let rows = self.add(rig, layout)?;
            self.rigs.insert(slot, rows);
        }
        if rig.model.clips.is_empty() {
            return Ok(());
        }
        let Some(rows) = self.rigs.get_mut(&slot) else { return Ok(()) };
        let layer_count = player.layers.len() as u32;
        if layer_count > rows.layers.count {
            let more = self.free_layers.allocate(layer_count.next_power_of_two())?;
            self.free_layers.free(std::mem::replace(&mut rows.layers, more));
        }
        for (index, (layer, starts_part)) in (0..).zip(player.in_order()) {
            self.layers.set(rows.layers.first + index, layer_row(layer, starts_part, &rig.model, layout));
        }
        let player_row = ClipPlayer { first_layer: rows.layers.first, layer_count, ranks: layout.ranks };
        self.players.set(rows.player.first, player_row);
        Ok(())
    }

    /// Allocates the rows of a new rig, and fills in its bones and weights.
    fn add(&mut self, rig: &Arc<Rig>, layout: &GpuModel) -> Result<RigRows> {
        let model = &rig.model;
        let player = self.free_players.allocate(u32::from(!model.clips.is_empty()))?;
        let bones = self.free_bones.allocate(layout.skins[model.skins.len()])?;
        let weights = self.free_weights.allocate(layout.weights[model.nodes.len()])?;
        for (bone, joint) in (0..).zip(model.skins.iter().flat_map(|skin| &skin.joints)) {
            let source = BoneSource {
                joint: rig.nodes[joint.node].slot(),
                joint_from_mesh: layout.stored.start + BIND_WORDS * bone,
            };
            self.bones.set(bones.first + bone, source);
        }
        for ((index_in_model, node), first) in (0..).zip(&model.nodes).zip(&layout.weights) {
            for (morph, &rest) in (0..).zip(&node.weights) {
                let source = WeightSource { player: player.first, index_in_model, morph, rest };
                self.weights.set(weights.first + first + morph, source);
            }
        }
        Ok(RigRows { rig: Arc::clone(rig), player, layers: Rows { first: NONE, count: 0 }, bones, weights })
    }

    /// Returns the player, the first bone and the first morph weight of a node inside a model.
    pub fn rows_of(&self, models: &Models, in_model: ModelNodeRef) -> Option<(u32, u32, u32)> {
        let rows = self.rigs.get(&in_model.root.slot())?;
        let layout = models.get(rows.rig.model.id)?;
        let index = in_model.index as usize;
        let first_bone = match rows.rig.model.nodes[index].skin {
            Some(skin) if rows.bones.count > 0 => rows.bones.first + layout.skins[skin],
            _ => NONE,
        };
        Some((rows.player.first, first_bone, rows.weights.first.saturating_add(layout.weights[index])))
    }

    pub fn flush(&mut self, cx: &mut Context) -> Result<()> {
        self.players.flush(cx)?;
        self.layers.flush(cx)?;
        self.bones.flush(cx)?;
        self.weights.flush(cx)
    }
}

fn layer_row(layer: &Layer, starts_part: bool, model: &Model, layout: &GpuModel) -> ClipLayer {
    let ranks = layer.part.map_or(0..NONE, |part| model.subtree_ranks()[part].clone());
    ClipLayer {
        first_rank: ranks.start,
        end_rank: ranks.end,
        starts_part: starts_part.into(),
        channels: layer.clip.map_or(NONE, |clip| layout.clips[clip]),
        duration: layer.clip.map_or(0.0, |clip| model.clips[clip].duration),
        looped: layer.looped.into(),
        phase: layer.phase as f32,
        since: layer.since.into(),
        rate: layer.rate as f32,
        wrapping_rate: (layer.rate.rem_euclid(1.0) * 2_f64.powi(32)).round() as u64 as u32,
        fade_start: layer.fade_start.into(),
        fade: layer.fade.unwrap_or(-1.0),
    }
}

/// A range of rows in one of the buffers. An empty range starts at `NONE`.
#[derive(Clone, Copy)]
struct Rows {
    first: u32,
    count: u32,
}

/// An allocator of `Rows`. It reuses a freed range only for a request of the same length. That keeps memory flat,
/// because all copies of a model ask for the same lengths.
#[derive(Default)]
struct FreeRows {
    end: u32,
    by_count: HashMap<u32, Vec<u32>>,
}

impl FreeRows {
    fn allocate(&mut self, count: u32) -> Result<Rows> {
        let reused = if count == 0 { Some(NONE) } else { self.by_count.get_mut(&count).and_then(Vec::pop) };
        if let Some(first) = reused {
            return Ok(Rows { first, count });
        }
        if count > MOST_ROWS - self.end {
            return Err(Error::new(
                ErrorKind::Limit,
                format!("all models together may have {MOST_ROWS} joints, and as many morph weights"),
            ));
        }
        self.end += count;
        Ok(Rows { first: self.end - count, count })
    }

    fn free(&mut self, rows: Rows) {
        if rows.count > 0 {
            self.by_count.entry(rows.count).or_default().push(rows.first);
        }
    }
}

//! Uploads what all copies of a model share: its keyframes and its inverse bind matrices.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::{Arc, Weak};

use glam::Mat4;

use super::store::{Store, Words};
use crate::Result;
use crate::id::AssetId;
use crate::render::constants::{CHANNELS_PER_NODE, NONE};
use crate::render::gpu::Context;
use crate::scene::{Clip, Model};

/// The number of words in an inverse bind matrix, which is stored as three rows.
pub const BIND_WORDS: u32 = 12;

/// Where one model's data lies in the store, and how each copy's rows of bones and weights are laid out.
pub struct GpuModel {
    /// The model's addresses in the store. They start with the inverse bind matrices of all skins, one after another.
    pub stored: Range<u32>,
    /// The address of each clip's directory of channels.
    pub clips: Vec<u32>,
    /// The address of the nodes' ranks. A node's rank is its position in a depth-first walk of the model.
    pub ranks: u32,
    /// The offset of each skin within a copy's bones, followed by the number of bones.
    pub skins: Vec<u32>,
    /// The offset of each node within a copy's morph weights, followed by the number of weights.
    pub weights: Vec<u32>,
    source: Weak<Model>,
}

#[derive(Default)]
pub struct Models(HashMap<AssetId, GpuModel>);

impl Models {
    pub fn get(&self, id: AssetId) -> Option<&GpuModel> {
        self.0.get(&id)
    }

    /// Uploads a model if it is new, and returns its layout.
    pub fn upload(&mut self, cx: &mut Context, store: &mut Store, model: &Arc<Model>) -> Result<&GpuModel> {
        let entry = match self.0.entry(model.id) {
            Entry::Occupied(entry) => return Ok(entry.into_mut()),
            Entry::Vacant(entry) => entry,
        };
        let mut words = Words::default();
        for joint in model.skins.iter().flat_map(|skin| &skin.joints) {
            words.push(&Mat4::from(joint.joint_from_mesh).transpose().to_cols_array()[..BIND_WORDS as usize]);
        }
        let clips: Vec<_> = model.clips.iter().map(|clip| push_clip(&mut words, clip, model.nodes.len())).collect();
        let ranks = words.push(&Vec::from_iter(model.subtree_ranks().iter().map(|ranks| ranks.start)));
        let stored = store.insert(cx, &words)?;
        Ok(entry.insert(GpuModel {
            clips: clips.into_iter().map(|offset| stored.start + offset).collect(),
            ranks: stored.start + ranks,
            stored,
            skins: running_totals(model.skins.iter().map(|skin| skin.joints.len())),
            weights: running_totals(model.nodes.iter().map(|node| node.weights.len())),
            source: Arc::downgrade(model),
        }))
    }

    pub fn free_unused(&mut self, store: &mut Store) {
        for (_, model) in self.0.extract_if(|_, model| model.source.strong_count() == 0) {
            store.remove(model.stored);
        }
    }
}

/// Appends a clip, and returns the offset of its directory. For each property of each node, the directory holds the
/// channel's offset from the directory, or `NONE`.
fn push_clip(words: &mut Words, clip: &Clip, nodes: usize) -> u32 {
    let directory = words.push(&vec![NONE; CHANNELS_PER_NODE as usize * nodes]);
    for channel in &clip.channels {
        let offset = words.push(&[channel.times.len() as u32, channel.easing as u32, channel.width as u32]);
        let entry = CHANNELS_PER_NODE as usize * channel.node + channel.property as usize;
        words.set(directory + entry as u32, offset - directory);
        words.push(&channel.times);
        words.push(&channel.values);
    }
    directory
}

/// Returns zero, followed by the sum of the counts up to and including each one.
fn running_totals(counts: impl Iterator<Item = usize>) -> Vec<u32> {
    let mut totals = vec![0];
    let mut total = 0_u32;
    for count in counts {
        total = total.saturating_add(count as u32);
        totals.push(total);
    }
    totals
}

//! What all copies of a model share: its keyframes and its inverse bind matrices.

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

/// The rows of an affine matrix.
pub const BIND_WORDS: u32 = 12;

pub struct GpuModel {
    /// In the store. It starts with the inverse bind matrices of all skins, one after another.
    pub stored: Range<u32>,
    /// The address of each clip's table of channels.
    pub clips: Vec<u32>,
    /// The address of each node's rank.
    pub ranks: u32,
    /// Where each skin's bones start in a copy's rows, and where the last one's end.
    pub skins: Vec<u32>,
    /// The same for each node's morph weights.
    pub weights: Vec<u32>,
    source: Weak<Model>,
}

#[derive(Default)]
pub struct Models(HashMap<AssetId, GpuModel>);

impl Models {
    pub fn get(&self, id: AssetId) -> Option<&GpuModel> {
        self.0.get(&id)
    }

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

/// Gives the offset of the clip's table, which has each channel's offset from the table.
fn push_clip(words: &mut Words, clip: &Clip, nodes: usize) -> u32 {
    let table = words.push(&vec![NONE; CHANNELS_PER_NODE as usize * nodes]);
    for channel in &clip.channels {
        let offset = words.push(&[channel.times.len() as u32, channel.easing as u32, channel.width as u32]);
        words.set(
            table + (CHANNELS_PER_NODE as usize * channel.node + channel.property as usize) as u32,
            offset - table,
        );
        words.push(&channel.times);
        words.push(&channel.values);
    }
    table
}

fn running_totals(counts: impl Iterator<Item = usize>) -> Vec<u32> {
    let totals = counts.scan(0_u32, |total, count| {
        *total = total.saturating_add(count as u32);
        Some(*total)
    });
    std::iter::once(0).chain(totals).collect()
}

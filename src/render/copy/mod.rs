//! The GPU's copy of the stage. It takes in what ticks changed, and nothing in a frame between them.

mod batches;
mod lamps;
mod materials;
mod meshes;
mod rigs;
mod store;
mod textures;

use super::kit::{MirroredTable, NONE, Recorder, Table, shader_struct};
use crate::Result;
use crate::scene::{AssetId, Moment, Movement, NodeState, Stage};
pub use batches::{Batch, Batches, ITEMS_PER_WORD};
use lamps::Lamps;
use materials::Materials;
pub use materials::{Route, Traits};
pub use meshes::{DEFORMED_BUFFERS, POSITION_BUFFERS, RIGID_BUFFERS};
pub use rigs::Instant;
use rigs::Rigs;
use store::Store;
pub use textures::{sampler, upload_panorama};

pub const VISIBLE: u32 = 1;
pub const CASTS_SHADOWS: u32 = 2;
const BILLBOARD: u32 = 4;

shader_struct! {
    pub struct Node {
        parent: u32,
        flags: u32,
        player: u32,
        index_in_model: u32,
        first_bone: u32,
        first_weight: u32,
        flipbook_start: [u32; 2],
    }
}

pub struct SceneCopy {
    /// Which stage this is a copy of.
    pub stage: AssetId,
    pub movements: Table<Movement>,
    pub nodes: MirroredTable<Node>,
    pub store: Store,
    pub rigs: Rigs,
    pub materials: Materials,
    pub batches: Batches,
    pub lamps: Lamps,
    pub has_billboards: bool,
}

impl SceneCopy {
    pub fn new(device: &wgpu::Device, stage: &mut Stage) -> Self {
        stage.mark_all_dirty();
        Self {
            stage: stage.id,
            movements: Table::new(device, "movements"),
            nodes: MirroredTable::new(device, "nodes"),
            store: Store::new(device),
            rigs: Rigs::new(device),
            materials: Materials::default(),
            batches: Batches::new(device),
            lamps: Lamps::new(device),
            has_billboards: false,
        }
    }

    pub fn take_changes(&mut self, recorder: &mut Recorder<'_>, stage: &mut Stage) -> Result<()> {
        self.movements.update(recorder, &stage.movements, &stage.dirty.movements)?;
        for id in stage.dirty.surfaces.indices() {
            let change = self.materials.take(recorder, stage, id);
            self.batches.order_is_stale |= change.binding;
            if change.flipbook {
                self.batches.wearers(id).for_each(|slot| stage.dirty.nodes.insert(slot));
            }
        }
        let slots = stage.dirty.nodes.indices();
        // A model's nodes point into its root's rig, so rigs come first.
        for &slot in &slots {
            self.rigs.take(&mut self.store, slot, stage.slot(slot))?;
        }
        for &slot in &slots {
            let node = stage.slot(slot);
            self.has_billboards |= node.is_some_and(|node| node.billboard);
            let vacant = Node { parent: NONE, player: NONE, ..Node::default() };
            self.nodes.set(slot, node.map_or(vacant, |node| self.node_row(stage, node)));
            self.batches.take(recorder, &mut self.store, slot, node)?;
        }
        if stage.dirty.lights {
            self.lamps.take(recorder, stage)?;
        }
        stage.dirty.clear();
        self.batches.flush(recorder, &self.materials)?;
        self.rigs.flush(recorder)?;
        self.nodes.flush(recorder)?;
        self.store.flush(recorder)
    }

    /// Sends the few material values that differ from moment to moment.
    pub fn show_moment(&self, recorder: &mut Recorder<'_>, stage: &Stage, moment: Moment) {
        self.materials.show_moment(recorder, stage, moment);
    }

    fn node_row(&self, stage: &Stage, node: &NodeState) -> Node {
        let flag = |set: bool, flag: u32| if set { flag } else { 0 };
        let flipbook = node.parts().first().and_then(|part| stage.surfaces[part.surface as usize].surface.flipbook);
        let (player, first_bone, first_weight) =
            node.member.and_then(|member| self.rigs.rows_of(member)).unwrap_or((NONE, NONE, NONE));
        Node {
            parent: node.parent.map_or(NONE, |parent| parent.slot()),
            flags: flag(node.visible, VISIBLE)
                | flag(node.cast_shadows, CASTS_SHADOWS)
                | flag(node.billboard, BILLBOARD),
            player,
            index_in_model: node.member.map_or(0, |member| member.index),
            first_bone,
            first_weight,
            flipbook_start: flipbook.map_or([0; 2], |frames| frames.clock(node.dressed_at)),
        }
    }
}

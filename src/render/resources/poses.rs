//! Where the nodes and the groups of instances are, which lasts from frame to frame, and which of them to work out afresh.

use glam::{Vec3, Vec4};

use crate::Result;
use crate::id::Slot;
use crate::playback::Playback;
use crate::render::constants::INSTANCES_PER_GROUP;
use crate::render::gpu::{Context, RowBuffer};
use crate::render::plan::SceneIndex;
use crate::shader_struct::{AffineRows, shader_struct};

shader_struct! {
    /// A node in the space of an ancestor. Once that is NONE, the space is the world.
    pub struct Transform {
        pub matrix: [Vec4; 3] as AffineRows,
        ancestor: u32,
        /// The node's own, except that VISIBLE covers every node up to the ancestor. With OUTLINED, the bits
        /// from OUTLINE_SHIFT up are the slot of the node whose outline it has.
        pub flags: u32,
        /// White and dark, until the style pass packs them.
        tint: u32,
        glow: u32,
    }

    /// A sphere and a box with one centre, which each hold the thing.
    pub struct Bounds {
        center: Vec3,
        radius: f32,
        extent: Vec3,
        /// The most by which its mesh is enlarged.
        scale: f32,
    }

    pub struct Group {
        bounds: Bounds,
        /// A bit for each instance.
        shown: u32,
        casting: u32,
        /// The word of a list that has its visibility, or NONE if its instances differ in level or in list.
        word: u32,
        _padding: u32,
    }
}

pub struct PoseTables {
    /// By slot.
    pub transforms: RowBuffer<Transform>,
    pub listed: RowBuffer<Slot>,
    /// `None` for all the nodes.
    pub listed_count: Option<usize>,
    pub groups: RowBuffer<Group>,
    pub stale_groups: RowBuffer<u32>,
    /// `None` if instances are not culled by groups.
    pub stale_group_count: Option<usize>,
}

impl PoseTables {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            transforms: RowBuffer::new(device, "transforms"),
            listed: RowBuffer::new(device, "moving nodes"),
            listed_count: None,
            groups: RowBuffer::new(device, "groups"),
            stale_groups: RowBuffer::new(device, "moving groups"),
            stale_group_count: None,
        }
    }

    /// Comes once before each resolve pass. `has_styles` is whether that one inherits them.
    pub fn select(
        &mut self,
        cx: &mut Context,
        playback: &Playback,
        index: &mut SceneIndex,
        has_styles: bool,
    ) -> Result<()> {
        self.transforms.reserve(cx, playback.nodes.len())?;
        let Some(work) = index.activity.next(playback, &mut index.batches, has_styles) else { return Ok(()) };
        self.listed_count = work.slots.as_ref().map(Vec::len);
        self.listed.write(cx, 0, work.slots.as_deref().unwrap_or_default())?;
        self.stale_group_count = work.groups.as_ref().map(Vec::len);
        let Some(groups) = &work.groups else { return Ok(()) };
        self.groups.reserve(cx, index.batches.instance_capacity / INSTANCES_PER_GROUP as usize)?;
        self.stale_groups.write(cx, 0, groups)
    }
}

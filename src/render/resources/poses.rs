//! The nodes' world transforms and the bounds of groups of instances. Both last from frame to frame, and each frame
//! lists those that it must compute again.

use glam::{Vec3, Vec4};

use crate::Result;
use crate::id::Slot;
use crate::playback::Playback;
use crate::render::constants::INSTANCES_PER_GROUP;
use crate::render::gpu::{Context, RowBuffer};
use crate::render::plan::SceneIndex;
use crate::shader_struct::{AffineRows, shader_struct};

shader_struct! {
    /// A node's transform into the space of its `ancestor`. Once that is `NONE`, the space is the world.
    pub struct Transform {
        pub matrix: [Vec4; 3] as AffineRows,
        ancestor: u32,
        /// The node's flags. `VISIBLE` is set only if every node up to the ancestor is visible. With an outline, the
        /// bits from `OUTLINE_SHIFT` up are the slot of the node whose outline it inherits.
        pub flags: u32,
        /// The packed tint, which is white until the style pass writes it.
        tint: u32,
        /// The packed glow, which is black until the style pass writes it.
        glow: u32,
    }

    /// A bounding sphere and an axis-aligned bounding box that share their centre.
    pub struct Bounds {
        center: Vec3,
        radius: f32,
        /// The box's half size.
        extent: Vec3,
        /// The largest factor by which the transform enlarges the mesh.
        scale: f32,
    }

    /// A culling group, which is `INSTANCES_PER_GROUP` consecutive entries of the instance buffer.
    pub struct Group {
        bounds: Bounds,
        /// This has a bit set for each instance whose node has the `VISIBLE` flag and finite bounds.
        shown: u32,
        /// This has a bit set for each instance of `shown` that casts shadows.
        casting: u32,
        /// The index of the word that holds the group's visibility bits in each of the cull pass's lists. It is `NONE`
        /// if they do not fill exactly one word: the group spans batches, is not aligned, has levels of detail, or has
        /// an instance that may be mirrored.
        word: u32,
        _padding: u32,
    }
}

pub struct PoseBuffers {
    /// Each node's world transform, indexed by slot.
    pub transforms: RowBuffer<Transform>,
    /// The slots that this frame poses again.
    pub listed: RowBuffer<Slot>,
    /// The length of `listed`, or `None` if every node is posed.
    pub listed_count: Option<usize>,
    pub groups: RowBuffer<Group>,
    /// The indices of the groups whose bounds this frame computes again.
    pub stale_groups: RowBuffer<u32>,
    /// The length of `stale_groups`, or `None` if instances are not culled by groups.
    pub stale_group_count: Option<usize>,
}

impl PoseBuffers {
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

    /// Uploads the lists of nodes and culling groups for the next resolve pass. Call it once before each such pass.
    /// `has_styles` says whether that pass hands styles down from nodes to their descendants.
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

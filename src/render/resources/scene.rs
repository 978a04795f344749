//! The GPU's buffers that mirror one playback.

use std::ops::Range;
use std::time::Duration;

use glam::Vec4;

use super::assets::GpuAssets;
use super::batches::BatchBuffers;
use super::lamps::Lamps;
use super::materials::Materials;
use super::poses::PoseBuffers;
use super::rigs::Rigs;
use super::strokes::Strokes;
use crate::Result;
use crate::playback::{PathPoint, Playback, Version};
use crate::render::constants::{BILLBOARD, CASTS_SHADOWS, FITS_SCREEN, MAY_BE_MIRRORED, NONE, TRACKED, VISIBLE};
use crate::render::gpu::{Context, PIECE_ROWS, RowBuffer};
use crate::render::plan::{Batches, SceneIndex};
use crate::scene::{DirtySet, Movement, NodeState, StyleRow, TrackRow};
use crate::shader_struct::shader_struct;

shader_struct! {
    /// The part of a node that shaders read and that does not blend. An index that does not apply is `NONE`.
    pub struct NodeRow {
        /// The parent's slot.
        parent: u32,
        flags: u32,
        /// The row of the `ClipPlayer` that animates the node's model.
        player: u32,
        /// The node's index among the nodes of its model.
        index_in_model: u32,
        /// The row of the first bone of the node's skin.
        first_bone: u32,
        /// The row of the node's first morph weight.
        first_weight: u32,
        /// The reading of the flipbook's clock when the node took its material.
        flipbook_start: [u32; 2] as glam::UVec2,
    }
}

/// Everything about a scene that a pass reads, other than the plan.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub batches: &'a Batches,
    pub buffers: &'a GpuScene,
    pub assets: &'a GpuAssets,
}

/// The buffers that mirror one playback. A different playback needs a new `GpuScene`, but keeps the `GpuAssets`.
pub struct GpuScene {
    pub movements: RowBuffer<Movement>,
    pub waypoints: RowBuffer<Vec4>,
    pub tracks: RowBuffer<TrackRow>,
    pub nodes: RowBuffer<NodeRow>,
    pub node_count: usize,
    pub poses: PoseBuffers,
    pub styles: RowBuffer<StyleRow>,
    pub style_count: usize,
    pub path_points: RowBuffer<PathPoint>,
    pub strokes: Strokes,
    pub rigs: Rigs,
    pub materials: Materials,
    pub batches: BatchBuffers,
    pub lamps: Lamps,
    /// Whether any node has ever been a billboard, or fitted the screen.
    pub has_billboards: bool,
    /// Whether any movement has ever had waypoints.
    pub has_waypoints: bool,
    pub has_tracks: bool,
    /// The playback's version at the last update.
    seen: Version,
}

impl GpuScene {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            movements: RowBuffer::new(device, "movements"),
            waypoints: RowBuffer::new(device, "points of `via`"),
            tracks: RowBuffer::new(device, "tracks"),
            nodes: RowBuffer::new(device, "nodes"),
            node_count: 0,
            poses: PoseBuffers::new(device),
            styles: RowBuffer::new(device, "tints"),
            style_count: 0,
            path_points: RowBuffer::new(device, "trails"),
            strokes: Strokes::new(device),
            rigs: Rigs::new(device),
            materials: Materials::new(device),
            batches: BatchBuffers::new(device),
            lamps: Lamps::new(device),
            has_billboards: false,
            has_waypoints: false,
            has_tracks: false,
            seen: Version::default(),
        }
    }

    /// Uploads what has changed since the last call. `index` must have caught up with the playback.
    pub fn update(
        &mut self,
        cx: &mut Context,
        assets: &mut GpuAssets,
        playback: &Playback,
        index: &mut SceneIndex,
    ) -> Result<()> {
        let now = playback.version();
        let seen = std::mem::replace(&mut self.seen, now);
        let materials = playback.materials_since(seen).indices();
        let batches = index.batches.take_changed();
        if !materials.is_empty() || !batches.is_empty() {
            assets.free_unused();
        }
        let movements = &playback.movements;
        let moved = playback.movements_since(seen);
        self.movements.update_from(cx, movements.len(), &moved, |rows| movements.pieces(rows))?;
        if seen.movements != now.movements {
            self.waypoints.write(cx, 0, &playback.waypoints)?;
            self.has_waypoints |= !playback.waypoints.is_empty();
        }
        self.tracks.update(cx, &playback.tracks.rows, &playback.tracks_since(seen))?;
        self.has_tracks = !playback.tracks.rows.is_empty();
        self.styles.update(cx, &playback.styles.rows, &playback.styles_since(seen))?;
        self.style_count = playback.styles.rows.len();
        self.path_points.update(cx, &playback.paths.rings.points, &playback.path_points_since(seen))?;
        if seen.strokes != now.strokes || self.strokes.has_fades != playback.summary.drawing.features.fades {
            self.strokes.update(cx, &mut assets.shapes, playback)?;
        }
        self.batches.update(cx, assets, &index.batches, &batches)?;
        if !batches.is_empty() {
            let maps = index.batches.patches().flat_map(|(patch, _)| &patch.material.maps);
            assets.textures.follow_patches(maps.map(|map| map.image.id).collect());
            for (patch, textures) in index.batches.patches() {
                assets.textures.upload(cx, textures, patch.material.maps.iter().map(|map| &map.image));
            }
        }
        if seen.lights != now.lights {
            self.lamps.update(cx, playback, &index.lights.lamps)?;
        }

        let mut nodes = playback.nodes_since(seen);
        let new_flipbooks = self.materials.update(cx, assets, playback, &index.batches.states, &materials)?;
        if !new_flipbooks.is_empty() {
            // A node's row holds the reading of its flipbook's clock when it started, so a new flipbook outdates it.
            for batch in index.batches.list.iter().filter(|batch| batch.key.material.flipbook) {
                for instance in batch.instances.iter().filter(|instance| new_flipbooks.contains(&instance.material)) {
                    nodes.insert(instance.slot);
                }
            }
        }
        self.update_nodes(cx, assets, playback, &nodes)
    }

    /// Uploads the rows, rigs and kinds of particle of the nodes in these slots.
    fn update_nodes(
        &mut self,
        cx: &mut Context,
        assets: &mut GpuAssets,
        playback: &Playback,
        slots: &DirtySet,
    ) -> Result<()> {
        // The rows of a model's nodes point into the rig of its root, so all rigs are updated first.
        for slot in slots.indices() {
            let node = playback.slot(slot);
            self.has_billboards |= node.is_some_and(NodeState::follows_camera);
            self.rigs.update(cx, assets, slot, node)?;
            for emission in node.and_then(NodeState::emitter).into_iter().flat_map(|emitter| &emitter.emissions) {
                assets.shapes.upload(cx, &emission.kind)?;
            }
        }
        self.rigs.flush(cx)?;
        self.node_count = playback.nodes.len();
        let vacant = NodeRow { parent: NONE, player: NONE, ..NodeRow::default() };
        let row = |node: &Option<NodeState>| {
            node.as_ref().map_or(vacant, |node| node_row(&self.rigs, assets, playback, node))
        };
        let pieces = |slots: Range<usize>| {
            playback.nodes[slots].chunks(PIECE_ROWS).map(|nodes| Vec::from_iter(nodes.iter().map(row)))
        };
        self.nodes.update_from(cx, self.node_count, slots, pieces)
    }
}

fn node_row(rigs: &Rigs, assets: &GpuAssets, playback: &Playback, node: &NodeState) -> NodeRow {
    let flag = |set: bool, flag: u32| if set { flag } else { 0 };
    let flipbook = node.parts().first().and_then(|part| playback.materials[part.material as usize].from.flipbook);
    let rows = node.in_model.and_then(|in_model| rigs.rows_of(&assets.models, in_model));
    let (player, first_bone, first_weight) = rows.unwrap_or((NONE, NONE, NONE));
    NodeRow {
        parent: node.parent.map_or(NONE, |parent| parent.slot()),
        flags: flag(node.is_visible_at(playback.time()), VISIBLE)
            | flag(node.cast_shadows, CASTS_SHADOWS)
            | flag(node.billboard, BILLBOARD)
            | flag(node.fits_screen, FITS_SCREEN)
            | flag(node.tracked().is_some(), TRACKED)
            | flag(node.may_be_mirrored, MAY_BE_MIRRORED),
        player,
        index_in_model: node.in_model.map_or(0, |in_model| in_model.index),
        first_bone,
        first_weight,
        flipbook_start: flipbook.map_or([0; 2], |frames| frames.clock(Duration::from_nanos(node.material_since))),
    }
}

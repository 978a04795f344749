//! How much memory a world's assets take, and the limit on that.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Weak};

use crate::scene::{Font, Ground, Image, MaterialShader, Mesh, Model, Panorama, Table};
use crate::{Error, ErrorKind, Result};

/// An asset whose size is known from its headers, and whose slow part is still to do.
pub struct Measured<T> {
    pub bytes: usize,
    pub decode: Box<dyn FnOnce() -> Result<T> + Send>,
}

impl<T: ByteSize> Measured<T> {
    /// One with no slow part.
    pub fn whole(asset: T) -> Self {
        Self { bytes: asset.bytes(), decode: Box::new(|| Ok(asset)) }
    }
}

pub struct MemoryBudget {
    pub limit: usize,
    /// Of all `assets`, though some may be gone since the last sweep.
    used: usize,
    assets: Vec<(Weak<dyn Any + Send + Sync>, usize)>,
}

impl MemoryBudget {
    pub fn new(limit: usize) -> Self {
        Self { limit, used: 0, assets: Vec::new() }
    }

    /// At least this many bytes are left, and after a sweep exactly.
    pub fn room(&self) -> usize {
        self.limit - self.used
    }

    /// Visits every asset, to forget those that are gone.
    pub fn sweep(&mut self) {
        self.assets.retain(|(asset, _)| asset.strong_count() > 0);
        self.used = self.assets.iter().map(|(_, bytes)| bytes).sum();
    }

    /// Counts `bytes` for as long as what it gives lives. They must fit the `room`.
    pub fn admit<T: Send + Sync + 'static>(&mut self, asset: T, bytes: usize) -> Arc<T> {
        let asset = Arc::new(asset);
        self.assets.push((Arc::<T>::downgrade(&asset), bytes));
        self.used += bytes;
        asset
    }

    pub fn refusal(&self) -> Error {
        let cause = format!("a world's models, images and terrains may take {} MiB at most", self.limit >> 20);
        Error::new(ErrorKind::Limit, cause)
    }
}

pub trait ByteSize: Send + Sync + 'static {
    /// Of the bulk of it, in memory.
    fn bytes(&self) -> usize;
}

impl<T: Send + Sync + 'static> ByteSize for Vec<T> {
    fn bytes(&self) -> usize {
        size_of_val(self.as_slice())
    }
}

impl ByteSize for Image {
    fn bytes(&self) -> usize {
        let blocks = self.blocks.iter().flat_map(|blocks| blocks.levels.iter().chain([&blocks.file]));
        self.pixels.as_raw().bytes() + blocks.map(ByteSize::bytes).sum::<usize>()
    }
}

impl ByteSize for Font {
    fn bytes(&self) -> usize {
        self.bytes
    }
}

impl ByteSize for MaterialShader {
    fn bytes(&self) -> usize {
        self.source.len()
    }
}

impl ByteSize for Panorama {
    fn bytes(&self) -> usize {
        self.shown.texels.bytes() + self.lighting.texels.bytes()
    }
}

impl ByteSize for Mesh {
    fn bytes(&self) -> usize {
        let Self { indices, positions, normals, tangents, uvs: [uv_0, uv_1], colors, joints, weights, morphs, .. } =
            self;
        let lists: [&dyn ByteSize; _] = [indices, positions, normals, tangents, uv_0, uv_1, colors, joints, weights];
        let offsets = morphs.iter().flat_map(|morph| [&morph.positions, &morph.normals, &morph.tangents]);
        let levels = self.levels.iter().map(|level| level.indices.bytes());
        lists.into_iter().map(ByteSize::bytes).chain(offsets.map(ByteSize::bytes)).chain(levels).sum()
    }
}

impl ByteSize for Ground {
    fn bytes(&self) -> usize {
        self.heights.bytes() + self.plain.iter().chain(&self.colored).map(|tile| tile.bytes()).sum::<usize>()
    }
}

impl ByteSize for Table {
    fn bytes(&self) -> usize {
        let rows = self.objects.iter().map(|object| size_of_val(&object.rows[..]) + size_of_val(&object.colors[..]));
        rows.sum::<usize>() + self.cells.bytes()
    }
}

impl ByteSize for Model {
    fn bytes(&self) -> usize {
        let meshes = self.primitives().map(|primitive| (primitive.mesh.id, primitive.mesh.bytes()));
        let images =
            self.materials.iter().flat_map(|material| &material.maps).map(|map| (map.image.id, map.image.bytes()));
        // By id, since both can be shared.
        let distinct: HashMap<_, _> = meshes.chain(images).collect();
        let keys =
            self.clips.iter().flat_map(|clip| &clip.tracks).map(|track| track.times.bytes() + track.values.bytes());
        distinct.into_values().chain(keys).sum::<usize>() + self.nodes.bytes()
    }
}

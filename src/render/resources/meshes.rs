//! Uploads meshes into vertex and index buffers that they share, so that most draws need no new binding.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Weak};

use glam::{Vec3, Vec4};
use wgpu::BufferUsages;

use super::store::{Store, Words};
use super::vertices::{Attributes, Deformation, MESH_BUFFERS, MESH_STRIDES, at};
use crate::Result;
use crate::id::AssetId;
use crate::render::gpu::{Allocation, Context, Pool};
use crate::render::plan::Batch;
use crate::scene::{Mesh, Sphere, Topology};

/// The copies of a mesh's indices that a draw can choose from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Indices {
    Plain,
    /// The triangles are wound the other way, for a negative scale. This keeps winding out of the pipelines.
    Mirrored,
    /// Vertices that share a position are merged, for passes that read only positions.
    Welded,
}

impl Indices {
    pub fn of_winding(mirrored: bool) -> Self {
        if mirrored { Self::Mirrored } else { Self::Plain }
    }

    /// Returns the indices that a batch's shadow is drawn with.
    pub fn of_caster(batch: &Batch) -> Self {
        if batch.key.is_solid_caster() { Self::Welded } else { Self::Plain }
    }
}

/// Where one mesh lies in the shared buffers.
pub struct GpuMesh {
    /// The offset of each level of detail within the mesh's indices, followed by the end of the last level.
    pub level_starts: Vec<u32>,
    pub joint_count: u32,
    pub morph_count: u32,
    /// The mesh's addresses in the store. They hold a sphere for each joint, the longest offset of each morph, the
    /// morphs' offsets, and then `level_starts`.
    pub stored: Range<u32>,
    /// The mesh on the CPU. Once that is dropped, nothing can ask for this one again.
    source: Weak<Mesh>,
    is_deformed: bool,
    vertices: Allocation,
    plain: Allocation,
    /// The mirrored indices, which are made when they are first needed.
    mirrored: Option<Allocation>,
    /// The welded indices. They are `None` if the mesh is deformed, or if welding would merge no vertices.
    welded: Option<Allocation>,
}

/// Which of the shared buffers hold a mesh. Most meshes have the same binding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MeshBinding {
    is_deformed: bool,
    vertex_slab: usize,
    index_slab: usize,
}

impl GpuMesh {
    pub fn base_vertex(&self) -> u32 {
        self.vertices.range.start
    }

    pub fn first_index(&self, indices: Indices) -> u32 {
        self.indices(indices).range.start
    }

    /// Returns the range of the index buffer that draws one level of detail.
    pub fn level(&self, indices: Indices, level: usize) -> Range<u32> {
        let first = self.first_index(indices);
        first + self.level_starts[level]..first + self.level_starts[level + 1]
    }

    pub fn binding(&self, indices: Indices) -> MeshBinding {
        MeshBinding {
            is_deformed: self.is_deformed,
            vertex_slab: self.vertices.slab,
            index_slab: self.indices(indices).slab,
        }
    }

    fn indices(&self, indices: Indices) -> &Allocation {
        match indices {
            Indices::Plain => &self.plain,
            Indices::Mirrored => self.mirrored.as_ref().unwrap_or(&self.plain),
            Indices::Welded => self.welded.as_ref().unwrap_or(&self.plain),
        }
    }
}

pub struct Meshes {
    meshes: HashMap<AssetId, GpuMesh>,
    /// The vertices of rigid meshes, and those of deformed meshes.
    vertices: [Pool; 2],
    indices: Pool,
}

impl Meshes {
    pub fn new() -> Self {
        let vertices = |strides| Pool::new("vertices", BufferUsages::VERTEX, strides);
        Self {
            meshes: HashMap::new(),
            vertices: [vertices(&MESH_STRIDES[..2]), vertices(&MESH_STRIDES)],
            indices: Pool::new("indices", BufferUsages::INDEX, const { &[size_of::<u32>()] }),
        }
    }

    pub fn get(&self, id: AssetId) -> Option<&GpuMesh> {
        self.meshes.get(&id)
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>, binding: MeshBinding) {
        pass.set_index_buffer(self.indices.buffers(binding.index_slab)[0].slice(..), wgpu::IndexFormat::Uint32);
        let buffers = self.vertices[usize::from(binding.is_deformed)].buffers(binding.vertex_slab);
        for (slot, buffer) in MESH_BUFFERS.into_iter().zip(buffers) {
            pass.set_vertex_buffer(slot, buffer.slice(..));
        }
    }

    /// Uploads a mesh if it is new, and its `mirrored` indices if those are wanted and missing.
    pub fn upload(&mut self, cx: &mut Context, store: &mut Store, mesh: &Arc<Mesh>, mirrored: bool) -> Result<()> {
        let mut uploaded = match self.meshes.remove(&mesh.id) {
            Some(uploaded) => uploaded,
            None => self.upload_new(cx, store, mesh)?,
        };
        if mirrored && uploaded.mirrored.is_none() && mesh.topology == Topology::Triangles {
            let triangles = levels(mesh).flat_map(|indices| indices.as_chunks::<3>().0);
            let indices: Vec<_> = triangles.flat_map(|&[a, b, c]| [a, c, b]).collect();
            uploaded.mirrored = Some(self.upload_indices(cx, &indices));
        }
        self.meshes.insert(mesh.id, uploaded);
        Ok(())
    }

    fn upload_new(&mut self, cx: &mut Context, store: &mut Store, mesh: &Arc<Mesh>) -> Result<GpuMesh> {
        let (mut words, morphs, morph_words) = stored_words(mesh);
        let mut level_starts = vec![0];
        let mut end = 0;
        for indices in levels(mesh) {
            end += indices.len() as u32;
            level_starts.push(end);
        }
        words.push(&level_starts);
        let stored = store.insert(cx, &words)?;

        let is_deformed = mesh.is_deformed();
        let each_vertex = 0..mesh.positions.len();
        let pool = &mut self.vertices[usize::from(is_deformed)];
        let vertices = pool.allocate(&cx.gpu.device, each_vertex.len());
        pool.write(cx, &vertices, 0, &mesh.positions);
        let attributes = each_vertex.clone().map(|vertex| Attributes::of(mesh, vertex));
        pool.write(cx, &vertices, 1, &attributes.collect::<Vec<_>>());
        if is_deformed {
            let deformations =
                each_vertex.map(|vertex| Deformation::of(mesh, vertex, stored.start + morphs, morph_words));
            pool.write(cx, &vertices, 2, &deformations.collect::<Vec<_>>());
        }
        let gains_by_welding = !is_deformed && (0..).zip(&mesh.welded).any(|(vertex, &first)| first != vertex);
        let welded = || levels(mesh).flatten().map(|&vertex| mesh.welded[vertex as usize]).collect::<Vec<_>>();
        Ok(GpuMesh {
            level_starts,
            joint_count: mesh.joint_bounds.len() as u32,
            morph_count: mesh.morphs.len() as u32,
            stored,
            source: Arc::downgrade(mesh),
            is_deformed,
            vertices,
            plain: self.upload_indices(cx, &levels(mesh).collect::<Vec<_>>().concat()),
            mirrored: None,
            welded: gains_by_welding.then(|| self.upload_indices(cx, &welded())),
        })
    }

    fn upload_indices(&mut self, cx: &mut Context, indices: &[u32]) -> Allocation {
        let allocation = self.indices.allocate(&cx.gpu.device, indices.len());
        self.indices.write(cx, &allocation, 0, indices);
        allocation
    }

    pub fn free_unused(&mut self, store: &mut Store) {
        for (_, mesh) in self.meshes.extract_if(|_, mesh| mesh.source.strong_count() == 0) {
            store.remove(mesh.stored);
            self.vertices[usize::from(mesh.is_deformed)].free(mesh.vertices);
            for indices in [Some(mesh.plain), mesh.mirrored, mesh.welded].into_iter().flatten() {
                self.indices.free(indices);
            }
        }
    }
}

/// Returns the indices of each level of detail, finest first.
fn levels(mesh: &Mesh) -> impl Iterator<Item = &[u32]> {
    [&mesh.indices].into_iter().chain(mesh.levels.iter().map(|level| &level.indices)).map(Vec::as_slice)
}

/// Returns a mesh's data for the store, the offset in it at which the morphs start, and the number of words that one
/// morph of one vertex takes.
fn stored_words(mesh: &Mesh) -> (Words, u32, usize) {
    let mut words = Words::default();
    // A joint that moves no vertex has a negative radius.
    let packed = |bounds: &Option<Sphere>| bounds.map_or(Vec4::NEG_ONE, |sphere| sphere.center.extend(sphere.radius));
    words.push(&mesh.joint_bounds.iter().map(packed).collect::<Vec<_>>());
    words.push(&mesh.morph_reaches);
    let vectors = mesh.vectors_per_morph();
    let morphs = words.end();
    for vertex in 0..mesh.positions.len() {
        for morph in &mesh.morphs {
            let offsets = [&morph.positions, &morph.normals, &morph.tangents].map(|of| at(of, vertex, Vec3::ZERO));
            words.push(&offsets[..vectors]);
        }
    }
    (words, morphs, 3 * vectors)
}

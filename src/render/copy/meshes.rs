//! A mesh's buffers, and the vertex layouts that read them.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, Weak};

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use wgpu::{BufferUsages, VertexBufferLayout, VertexStepMode, vertex_attr_array};

use super::Store;
use crate::Result;
use crate::render::kit::Recorder;
use crate::scene::{AssetId, Mesh, Morph, Sphere, Topology};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Shading {
    normal: [i16; 4],
    tangent: [i16; 4],
    uvs: [Vec2; 2],
    color: [u16; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Deformation {
    joints: [u16; 4],
    weights: [u16; 4],
    morphs: u32,
    morph_shape: [u16; 2],
}

const fn stream<T>(
    step_mode: VertexStepMode,
    attributes: &'static [wgpu::VertexAttribute],
) -> Option<VertexBufferLayout<'static>> {
    Some(VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes })
}

/// An instance is a node's slot. Positions have a buffer to themselves, since shadows need no more.
pub static DEFORMED_BUFFERS: [Option<VertexBufferLayout<'static>>; 4] = [
    stream::<u32>(VertexStepMode::Instance, &vertex_attr_array![0 => Uint32]),
    stream::<Vec3>(VertexStepMode::Vertex, &vertex_attr_array![1 => Float32x3]),
    stream::<Shading>(
        VertexStepMode::Vertex,
        &vertex_attr_array![2 => Snorm16x4, 3 => Snorm16x4, 4 => Float32x4, 5 => Unorm16x4],
    ),
    stream::<Deformation>(
        VertexStepMode::Vertex,
        &vertex_attr_array![6 => Uint16x4, 7 => Unorm16x4, 8 => Uint32, 9 => Uint16x2],
    ),
];
pub static RIGID_BUFFERS: &[Option<VertexBufferLayout<'static>>] = DEFORMED_BUFFERS.split_at(3).0;
pub static POSITION_BUFFERS: &[Option<VertexBufferLayout<'static>>] = DEFORMED_BUFFERS.split_at(2).0;

pub struct MeshCopy {
    pub id: AssetId,
    /// Dead once nothing on the CPU could ask for this mesh again.
    pub source: Weak<Mesh>,
    pub topology: Topology,
    pub bounds: Sphere,
    pub index_count: u32,
    pub joint_count: u32,
    pub joint_spheres: u32,
    pub morph_count: u32,
    pub morph_reaches: u32,
    /// Whether its back faces are all hidden behind front ones.
    pub is_closed: bool,
    indices: wgpu::Buffer,
    /// The same triangles with one vertex for each position, for passes that read nothing else.
    welded_indices: wgpu::Buffer,
    streams: Vec<wgpu::Buffer>,
}

impl MeshCopy {
    pub fn new(recorder: &mut Recorder<'_>, store: &mut Store, mesh: &Arc<Mesh>) -> Result<Self> {
        let vertices = 0..mesh.positions.len();
        let shading: Vec<Shading> = vertices.clone().map(|vertex| shading(mesh, vertex)).collect();
        let mut streams = vec![
            recorder.buffer("positions", &mesh.positions, BufferUsages::VERTEX),
            recorder.buffer("shading", &shading, BufferUsages::VERTEX),
        ];
        if !mesh.joints.is_empty() || !mesh.morphs.is_empty() {
            let deformations: Vec<_> =
                vertices.map(|vertex| deformation(store, mesh, vertex)).collect::<Result<_>>()?;
            streams.push(recorder.buffer("deformations", &deformations, BufferUsages::VERTEX));
        }
        let welded = welded(mesh);
        let spheres = joint_spheres(mesh);
        let reach = |morph: &Morph| morph.positions.iter().map(|offset| offset.length()).fold(0.0, f32::max);
        Ok(Self {
            id: mesh.id,
            source: Arc::downgrade(mesh),
            topology: mesh.topology,
            bounds: mesh.bounds,
            index_count: mesh.indices.len() as u32,
            joint_count: spheres.len() as u32,
            joint_spheres: store.push(&spheres)?,
            morph_count: mesh.morphs.len() as u32,
            morph_reaches: store.push(&mesh.morphs.iter().map(reach).collect::<Vec<_>>())?,
            indices: recorder.buffer("indices", &mesh.indices, BufferUsages::INDEX),
            is_closed: mesh.topology == Topology::Triangles && is_closed(&welded),
            welded_indices: recorder.buffer("welded indices", &welded, BufferUsages::INDEX),
            streams,
        })
    }

    pub fn is_deformed(&self) -> bool {
        self.joint_count + self.morph_count > 0
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>, positions_only: bool) {
        let indices = if positions_only { &self.welded_indices } else { &self.indices };
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        (1..).zip(&self.streams).for_each(|(index, stream)| pass.set_vertex_buffer(index, stream.slice(..)));
    }
}

fn welded(mesh: &Mesh) -> Vec<u32> {
    let mut first_at = HashMap::new();
    // Adding zero makes −0 and +0 one position.
    let first = |(vertex, position): (u32, &Vec3)| {
        *first_at.entry(position.to_array().map(|x| (x + 0.0).to_bits())).or_insert(vertex)
    };
    let firsts: Vec<u32> = (0..).zip(&mesh.positions).map(first).collect();
    mesh.indices.iter().map(|&vertex| firsts[vertex as usize]).collect()
}

/// A closed mesh runs along each edge once each way, so the edges' hashes cancel.
fn is_closed(triangles: &[u32]) -> bool {
    let hash = |edge: (u32, u32)| BuildHasherDefault::<DefaultHasher>::new().hash_one(edge);
    let edges = triangles.chunks_exact(3).flat_map(|corners| [0, 1, 2].map(|i| (corners[i], corners[(i + 1) % 3])));
    edges.fold(0_u64, |sum, (a, b)| sum.wrapping_add(hash((a, b))).wrapping_sub(hash((b, a)))) == 0
}

fn at<T: Copy>(attribute: &[T], vertex: usize, absent: T) -> T {
    attribute.get(vertex).copied().unwrap_or(absent)
}

fn snorm(value: Vec4) -> [i16; 4] {
    value.to_array().map(|part| (part * 32767.0).round() as i16)
}

fn unorm(value: Vec4) -> [u16; 4] {
    value.to_array().map(|part| (part * 65535.0).round() as u16)
}

fn shading(mesh: &Mesh, vertex: usize) -> Shading {
    Shading {
        normal: snorm(at(&mesh.normals, vertex, Vec3::Y).extend(0.0)),
        tangent: snorm(at(&mesh.tangents, vertex, Vec4::ZERO)),
        uvs: [0, 1].map(|set| at(&mesh.uvs[set], vertex, Vec2::ZERO)),
        color: unorm(at(&mesh.colors, vertex, Vec4::ONE)),
    }
}

fn deformation(store: &mut Store, mesh: &Mesh, vertex: usize) -> Result<Deformation> {
    let vectors = |morph: &Morph| if morph.tangents.is_empty() { 2 - usize::from(morph.normals.is_empty()) } else { 3 };
    let (vectors, morphs) = (mesh.morphs.iter().map(vectors).max().unwrap_or(0), store.end());
    for morph in &mesh.morphs {
        store.push(
            &[&morph.positions, &morph.normals, &morph.tangents].map(|offsets| at(offsets, vertex, Vec3::ZERO))
                [..vectors],
        )?;
    }
    Ok(Deformation {
        joints: at(&mesh.joints, vertex, [0; 4]),
        weights: unorm(at(&mesh.weights, vertex, Vec4::ZERO)),
        morphs,
        morph_shape: [mesh.morphs.len() as u16, 3 * vectors as u16],
    })
}

/// A sphere about the vertices that each joint moves, with a negative radius if there are none.
fn joint_spheres(mesh: &Mesh) -> Vec<Vec4> {
    let mut moved: Vec<Vec<Vec3>> = Vec::new();
    for ((position, joints), weights) in mesh.positions.iter().zip(&mesh.joints).zip(&mesh.weights) {
        for (joint, _) in
            joints.map(usize::from).into_iter().zip(weights.to_array()).filter(|(_, weight)| *weight > 0.0)
        {
            moved.resize(moved.len().max(joint + 1), Vec::new());
            moved[joint].push(*position);
        }
    }
    let around = |points: &Vec<Vec3>| Sphere::around(points.iter().copied());
    moved
        .iter()
        .map(|points| around(points).map_or(Vec4::NEG_ONE, |sphere| sphere.center.extend(sphere.radius)))
        .collect()
}

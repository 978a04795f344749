//! The vertex formats on the GPU, and the buffer layouts that pipelines read them with.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use wgpu::{VertexBufferLayout, VertexStepMode, vertex_attr_array};

use crate::color::unorm16;
use crate::id::{MaterialId, Slot};
use crate::render::gpu::VertexBuffers;
use crate::render::plan::DecalInstance;
use crate::scene::Mesh;

/// The attributes of a vertex other than its position.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Attributes {
    normal: [i16; 4],
    tangent: [i16; 4],
    uvs: [Vec2; 2],
    color: [u16; 4],
}

/// The attributes that a vertex of a skinned or morphing mesh has as well.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Deformation {
    joints: [u16; 4],
    weights: [u16; 4],
    /// The address in the store of this vertex's morph offsets.
    morphs: u32,
    /// The number of morphs, and the number of words in each.
    morph_shape: [u16; 2],
}

const fn stream<T>(
    step_mode: VertexStepMode,
    attributes: &'static [wgpu::VertexAttribute],
) -> Option<VertexBufferLayout<'static>> {
    Some(VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes })
}

/// The vertex buffers of a deformed mesh. An instance's attributes are its node's slot and its material's id. Most
/// shadow draws need only the slot and the positions, so those come first and have their own buffers.
pub const DEFORMED_BUFFERS: VertexBuffers = &[
    stream::<Slot>(VertexStepMode::Instance, &vertex_attr_array![0 => Uint32]),
    stream::<Vec3>(VertexStepMode::Vertex, &vertex_attr_array![1 => Float32x3]),
    stream::<MaterialId>(VertexStepMode::Instance, &vertex_attr_array![2 => Uint32]),
    stream::<Attributes>(
        VertexStepMode::Vertex,
        &vertex_attr_array![3 => Snorm16x4, 4 => Snorm16x4, 5 => Float32x4, 6 => Unorm16x4],
    ),
    stream::<Deformation>(
        VertexStepMode::Vertex,
        &vertex_attr_array![7 => Uint16x4, 8 => Unorm16x4, 9 => Uint32, 10 => Uint16x2],
    ),
];
pub const RIGID_BUFFERS: VertexBuffers = DEFORMED_BUFFERS.split_at(4).0;
pub const POSITION_BUFFERS: VertexBuffers = DEFORMED_BUFFERS.split_at(2).0;
/// The vertex buffer of particles, which `resolve/particles.wgsl` writes.
pub const PARTICLE_BUFFERS: VertexBuffers = &[stream::<[Vec4; 2]>(
    VertexStepMode::Instance,
    &vertex_attr_array![0 => Float32x4, 1 => Unorm16x4, 2 => Uint32x2],
)];
pub const DECAL_BUFFERS: VertexBuffers = &[stream::<DecalInstance>(
    VertexStepMode::Instance,
    &vertex_attr_array![0 => Float32x3, 1 => Uint32, 2 => Uint32, 3 => Uint32x2],
)];

// These are the indices at which the buffers of `DEFORMED_BUFFERS` are bound.
pub const SLOT_BUFFER: u32 = 0;
pub const MATERIAL_BUFFER: u32 = 2;
pub const MESH_BUFFERS: [u32; 3] = [1, 3, 4];
pub const MESH_STRIDES: [usize; 3] = [size_of::<Vec3>(), size_of::<Attributes>(), size_of::<Deformation>()];

impl Attributes {
    pub fn of(mesh: &Mesh, vertex: usize) -> Self {
        Self {
            normal: snorm(at(&mesh.normals, vertex, Vec3::Y).extend(0.0)),
            tangent: snorm(at(&mesh.tangents, vertex, Vec4::ZERO)),
            uvs: [0, 1].map(|set| at(&mesh.uvs[set], vertex, Vec2::ZERO)),
            color: unorm16(at(&mesh.colors, vertex, Vec4::ONE)),
        }
    }
}

impl Deformation {
    /// Returns one vertex's deformation. The mesh's morph offsets start at the address `morphs` in the store, and each
    /// morph of each vertex takes `morph_words`.
    pub fn of(mesh: &Mesh, vertex: usize, morphs: u32, morph_words: usize) -> Self {
        Self {
            joints: at(&mesh.joints, vertex, [0; 4]),
            weights: unorm16(at(&mesh.weights, vertex, Vec4::ZERO)),
            morphs: morphs + (vertex * mesh.morphs.len() * morph_words) as u32,
            morph_shape: [mesh.morphs.len() as u16, morph_words as u16],
        }
    }
}

/// Returns a vertex's value of an attribute, or `absent` if the mesh lacks the attribute.
pub fn at<T: Copy>(attribute: &[T], vertex: usize, absent: T) -> T {
    attribute.get(vertex).copied().unwrap_or(absent)
}

fn snorm(value: Vec4) -> [i16; 4] {
    value.to_array().map(|part| (part * 32767.0).round() as i16)
}

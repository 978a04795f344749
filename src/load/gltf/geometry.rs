//! Generates what a glTF file may leave out: index lists, normals and tangents.

use std::collections::HashMap;

use bytemuck::cast_slice;
use glam::{Vec3, Vec4};
use gltf::json::mesh::Mode;
use meshopt::TangentOptions;

use super::{Budget, Reader, at_most};
use crate::load::geometry::flat_normals;
use crate::scene::{Mesh, Topology};
use crate::{Result, limits};

/// Returns the most by which `as_list` multiplies the number of indices in this mode.
pub fn growth(mode: Mode) -> usize {
    match mode {
        Mode::Points | Mode::Lines | Mode::Triangles => 1,
        Mode::LineStrip | Mode::LineLoop => 2,
        Mode::TriangleStrip | Mode::TriangleFan => 3,
    }
}

/// Converts indices to a list of whole points, lines or triangles, in the vertex order of the specification's section
/// 3.7.2.1.
pub fn as_list(mode: Mode, mut indices: Vec<u32>) -> (Topology, Vec<u32>) {
    let count = indices.len();
    match mode {
        Mode::Points => (Topology::Points, indices),
        Mode::Lines => {
            indices.truncate(count - count % 2);
            (Topology::Lines, indices)
        }
        Mode::LineStrip | Mode::LineLoop => {
            if mode == Mode::LineLoop && count > 1 {
                indices.push(indices[0]);
            }
            (Topology::Lines, indices.windows(2).flatten().copied().collect())
        }
        Mode::Triangles => {
            indices.truncate(count - count % 3);
            (Topology::Triangles, indices)
        }
        Mode::TriangleStrip => {
            let triangle = |i: usize| [indices[i], indices[i + 1 + i % 2], indices[i + 2 - i % 2]];
            (Topology::Triangles, (0..count.saturating_sub(2)).flat_map(triangle).collect())
        }
        Mode::TriangleFan => {
            let triangle = |i: usize| [indices[i + 1], indices[i + 2], indices[0]];
            (Topology::Triangles, (0..count.saturating_sub(2)).flat_map(triangle).collect())
        }
    }
}

/// Normalises each tangent, and sets its handedness `w` to ±1. A zero tangent becomes any direction that is
/// perpendicular to its normal.
pub fn mend_tangents(tangents: &mut [Vec4], normals: &[Vec3]) {
    for (tangent, normal) in tangents.iter_mut().zip(normals) {
        let direction = tangent.truncate().try_normalize().unwrap_or_else(|| normal.any_orthonormal_vector());
        *tangent = direction.extend(if tangent.w < 0.0 { -1.0 } else { 1.0 });
    }
}

impl Reader<'_> {
    /// Gives each triangle its own vertices and its face normal, both at rest and under each morph target.
    pub(super) fn make_flat_normals(&self, mesh: &mut Mesh) -> Result<()> {
        let corners = std::mem::take(&mut mesh.indices);
        self.rebuild_vertices(mesh, &corners)?;
        mesh.indices = (0..corners.len() as u32).collect();
        self.memory.spend_on::<Vec3>(corners.len())?;
        mesh.normals = flat_normals(&mesh.positions).collect();
        for morph in mesh.morphs.iter_mut().filter(|morph| !morph.positions.is_empty()) {
            self.animation_memory.spend_on::<Vec3>(corners.len())?;
            let moved: Vec<Vec3> = mesh.positions.iter().zip(&morph.positions).map(|(rest, by)| rest + by).collect();
            morph.normals = flat_normals(&moved).zip(&mesh.normals).map(|(moved, rest)| moved - rest).collect();
        }
        Ok(())
    }

    /// Generates MikkTSpace tangents for a UV set. A vertex whose corners disagree, as on a mirror seam, is split.
    pub(super) fn make_tangents(&self, mesh: &mut Mesh, set: usize) -> Result<()> {
        self.memory.spend_on::<Vec4>(mesh.indices.len())?;
        self.tangent_work.spend(adjoining_pairs(mesh, set))?;
        // MikkTSpace and normal maps have V running up the image, and glTF has it running down.
        let uvs: Vec<[f32; 2]> = mesh.uvs[set].iter().map(|uv| [uv.x, -uv.y]).collect();
        let positions = cast_slice(&mesh.positions);
        let normals = cast_slice(&mesh.normals);
        let corners =
            meshopt::generate_tangents(Some(&mesh.indices), positions, normals, &uvs, TangentOptions::Compatible);

        let mut vertices = HashMap::new();
        let mut sources = Vec::new();
        let mut tangents = Vec::new();
        for (index, tangent) in mesh.indices.iter_mut().zip(corners) {
            *index = *vertices.entry((*index, tangent.map(f32::to_bits))).or_insert_with(|| {
                sources.push(*index);
                tangents.push(Vec4::from(tangent));
                sources.len() as u32 - 1
            });
            at_most(sources.len(), limits::VERTICES, "vertices once tangents are made")?;
        }
        self.rebuild_vertices(mesh, &sources)?;
        mend_tangents(&mut tangents, &mesh.normals);
        mesh.tangents = tangents;
        Ok(())
    }

    /// Replaces the vertices by copies of those at `sources`.
    fn rebuild_vertices(&self, mesh: &mut Mesh, sources: &[u32]) -> Result<()> {
        at_most(sources.len(), limits::VERTICES, "vertices once each triangle has its own")?;
        let [first_uvs, second_uvs] = &mut mesh.uvs;
        gather(&mut mesh.positions, sources, &self.memory)?;
        gather(&mut mesh.normals, sources, &self.memory)?;
        gather(first_uvs, sources, &self.memory)?;
        gather(second_uvs, sources, &self.memory)?;
        gather(&mut mesh.colors, sources, &self.memory)?;
        gather(&mut mesh.joints, sources, &self.memory)?;
        gather(&mut mesh.weights, sources, &self.memory)?;
        for morph in &mut mesh.morphs {
            gather(&mut morph.positions, sources, &self.animation_memory)?;
            gather(&mut morph.normals, sources, &self.animation_memory)?;
        }
        Ok(())
    }
}

/// Replaces a vertex attribute by its values at `sources`, and spends any growth from the budget.
fn gather<T: Copy>(values: &mut Vec<T>, sources: &[u32], budget: &Budget) -> Result<()> {
    if !values.is_empty() {
        budget.spend_on::<T>(sources.len().saturating_sub(values.len()))?;
        *values = sources.iter().map(|&source| values[source as usize]).collect();
    }
    Ok(())
}

/// Estimates the work of generating tangents. The generator compares every two triangles that share a vertex, and
/// vertices with the same position and UV count as one.
fn adjoining_pairs(mesh: &Mesh, set: usize) -> usize {
    let mut corners = vec![0_usize; mesh.positions.len()];
    mesh.indices.iter().for_each(|&index| corners[index as usize] += 1);
    let mut welded = HashMap::<_, usize>::new();
    for ((position, uv), corners) in mesh.positions.iter().zip(&mesh.uvs[set]).zip(corners) {
        // Adding zero makes −0 and 0 one key.
        let key = [position.x, position.y, position.z, uv.x, uv.y].map(|number| (number + 0.0).to_bits());
        *welded.entry(key).or_default() += corners;
    }
    welded.into_values().map(|corners| corners.saturating_mul(corners) / 2).fold(0, usize::saturating_add)
}

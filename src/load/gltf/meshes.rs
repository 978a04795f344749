//! Converts glTF primitives, with their attributes, joints and morph targets.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use glam::{Vec3, Vec4};
use gltf::json::accessor::Type;
use gltf::json::mesh::{Mode, MorphTarget, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{self, Accessor, Index};
use serde::Deserialize;

use super::accessors::{Convert, finite, finite_or_zero, whole};
use super::compression::Draco;
use super::document::{Variant, extension, known};
use super::materials::{AttributeNeeds, Materials};
use super::{Reader, at_most, geometry, invalid};
use crate::load::levels::with_levels;
use crate::scene::{Mesh, Morph, Primitive, Topology};
use crate::{Result, limits};

/// A model's meshes, in the order in which nodes first ask for them.
#[derive(Default)]
pub struct Meshes<'a> {
    pub list: Vec<Vec<Primitive>>,
    pub materials: Materials<'a>,
    /// The summary of each converted mesh, by its glTF index.
    summaries: HashMap<usize, Summary>,
    /// The converted geometry, keyed by its accessors and its material's `AttributeNeeds`. Primitives that differ only
    /// in material share it if their materials need the same attributes.
    geometry: HashMap<String, Arc<Mesh>>,
}

/// What a node needs to know about its mesh.
#[derive(Clone, Copy)]
pub struct Summary {
    /// The mesh's index in `Meshes::list`.
    pub index: usize,
    pub morph_targets: usize,
    /// The fewest joints that a skin for this mesh can have.
    pub joints: usize,
}

impl<'a> Meshes<'a> {
    /// Converts a mesh on its first use, and returns its summary.
    pub fn get(&mut self, reader: &'a Reader, index: Index<json::Mesh>) -> Result<Summary> {
        if let Some(&summary) = self.summaries.get(&index.value()) {
            return Ok(summary);
        }
        reader.document.meshes.with(index, |mesh| {
            let mut primitives = Vec::new();
            for (number, primitive) in mesh.primitives.iter().enumerate() {
                let read = self.primitive(reader, primitive);
                primitives.extend(read.map_err(|error| error.at(format!("primitives[{number}]")))?);
            }
            let meshes = || primitives.iter().map(|primitive| &primitive.mesh);
            let morph_targets = meshes().map(|mesh| mesh.morphs.len()).max().unwrap_or(0);
            if meshes().any(|mesh| ![0, morph_targets].contains(&mesh.morphs.len())) {
                return Err(invalid("its primitives have different numbers of morph targets"));
            }
            // Shared geometry takes no more memory, but searching its joints takes time, so it counts against the
            // budget again.
            meshes().try_for_each(|mesh| reader.memory.spend(mesh.joints.len()))?;
            let last_joint = meshes().flat_map(|mesh| mesh.joints.as_flattened()).max();
            let joints = last_joint.map_or(0, |&last| usize::from(last) + 1);
            let summary = Summary { index: self.list.len(), morph_targets, joints };
            self.list.push(primitives);
            self.summaries.insert(index.value(), summary);
            Ok(summary)
        })
    }

    /// Converts a primitive and its material variants. Returns `None` if it draws nothing.
    fn primitive(&mut self, reader: &'a Reader, primitive: &json::mesh::Primitive) -> Result<Option<Primitive>> {
        #[derive(Deserialize)]
        struct Variants {
            mappings: Vec<Mapping>,
        }
        #[derive(Deserialize)]
        struct Mapping {
            material: Index<json::Material>,
            variants: Vec<Index<Variant>>,
        }

        let Some(mut own) = self.with_material(reader, primitive, primitive.material)? else { return Ok(None) };
        let extensions = primitive.extensions.as_ref().map(|extensions| &extensions.others);
        let variants: Option<Variants> = extension(extensions, "KHR_materials_variants")?;
        for Mapping { material, variants } in variants.into_iter().flat_map(|variants| variants.mappings) {
            let Some(other) = self.with_material(reader, primitive, Some(material))? else { continue };
            for variant in variants {
                reader.document.variants.get(variant)?;
                own.variants.insert(variant.value(), other.clone());
            }
        }
        Ok(Some(own))
    }

    fn with_material(
        &mut self,
        reader: &'a Reader,
        primitive: &json::mesh::Primitive,
        material: Option<Index<json::Material>>,
    ) -> Result<Option<Primitive>> {
        let json::mesh::Primitive { attributes, extensions, indices, mode, targets, .. } = primitive;
        let Some(&positions) = attributes.get(&Checked::Valid(Semantic::Positions)) else {
            reader.warn("a primitive has no positions, and is not drawn");
            return Ok(None);
        };
        let is_lit = attributes.contains_key(&Checked::Valid(Semantic::Normals))
            || matches!(known(mode, "mode")?, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan);
        let (material, needs) = self.materials.get(reader, material, is_lit)?;

        let draco = extensions.as_ref().and_then(|extensions| extensions.others.get("KHR_draco_mesh_compression"));
        let key = format!("{:?}", (attributes, draco, indices, mode, targets, needs));
        let mesh = match self.geometry.get(&key) {
            Some(mesh) => mesh.clone(),
            None => Arc::new(reader.geometry(primitive, positions, needs)?),
        };
        self.geometry.insert(key, mesh.clone());
        Ok((!mesh.indices.is_empty()).then_some(Primitive { mesh, material, variants: BTreeMap::new() }))
    }
}

impl Reader<'_> {
    fn geometry(
        &self,
        primitive: &json::mesh::Primitive,
        positions: Index<Accessor>,
        needs: AttributeNeeds,
    ) -> Result<Mesh> {
        let draco = self.unpack_draco(primitive)?;
        let count = draco.as_ref().map_or_else(|| self.count(positions), |draco| Ok(draco.vertex_count()))?;
        let (topology, mut indices) = match &draco {
            Some(draco) => (Topology::Triangles, draco.triangles()),
            None => self.indices(primitive, count)?,
        };
        let (Some(&first), Some(&last)) = (indices.iter().min(), indices.iter().max()) else {
            return Ok(Mesh::empty());
        };
        if last as usize >= count {
            return Err(invalid(format!("index {last} is past its {count} vertices")));
        }
        // Without Draco, only the range of vertices in use is read, since many primitives may each use a short range of
        // one long accessor.
        let used = if draco.is_some() { 0..count } else { first as usize..last as usize + 1 };
        indices.iter_mut().for_each(|index| *index -= used.start as u32);
        at_most(used.len(), limits::VERTICES, "vertices")?;

        let mut mesh = Vertices { reader: self, primitive, draco, used }.mesh(topology, indices, needs)?;
        if topology == Topology::Triangles {
            if mesh.normals.is_empty() {
                self.make_flat_normals(&mut mesh)?;
            }
            if let Some(set) = needs.tangents_for.filter(|&set| mesh.tangents.is_empty() && !mesh.uvs[set].is_empty()) {
                self.make_tangents(&mut mesh, set)?;
            }
        }
        Ok(with_levels(mesh.finished()))
    }

    fn indices(&self, primitive: &json::mesh::Primitive, vertices: usize) -> Result<(Topology, Vec<u32>)> {
        let mode = known(&primitive.mode, "mode")?;
        let count = primitive.indices.map_or(Ok(vertices), |accessor| self.count(accessor))?;
        let listed = count.saturating_mul(geometry::growth(mode));
        at_most(listed, limits::INDICES, "indices")?;
        self.memory.spend_on::<u32>(listed)?;
        let indices = match primitive.indices {
            Some(accessor) => self.numbers(accessor, Type::Scalar, whole).map_err(|error| error.at("indices"))?,
            None => (0..count as u32).collect(),
        };
        Ok(geometry::as_list(mode, indices))
    }
}

/// The vertices that a primitive uses, wherever they are stored.
struct Vertices<'a> {
    reader: &'a Reader<'a>,
    primitive: &'a json::mesh::Primitive,
    draco: Option<Draco>,
    used: Range<usize>,
}

impl Vertices<'_> {
    fn mesh(&self, topology: Topology, indices: Vec<u32>, needs: AttributeNeeds) -> Result<Mesh> {
        let mut normals: Vec<Vec3> = self.vectors(Semantic::Normals, Type::Vec3, finite_or_zero)?;
        normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
        let mut tangents: Vec<Vec4> = self.vectors(Semantic::Tangents, Type::Vec4, finite_or_zero)?;
        // The specification says to ignore tangents that come without normals.
        tangents.truncate(normals.len());
        geometry::mend_tangents(&mut tangents, &normals);

        let targets = self.primitive.targets.as_deref().unwrap_or_default();
        at_most(targets.len(), limits::MORPH_TARGETS, "morph targets")?;
        let morphs = targets.iter().enumerate().map(|(number, target)| {
            let MorphTarget { positions, normals: normal_offsets, tangents: tangent_offsets } = *target;
            let offsets = |accessor, convert| {
                self.offsets(accessor, convert).map_err(|error| error.at(format!("targets[{number}]")))
            };
            Ok(Morph {
                positions: offsets(positions, finite)?,
                normals: if normals.is_empty() { Vec::new() } else { offsets(normal_offsets, finite_or_zero)? },
                tangents: if tangents.is_empty() { Vec::new() } else { offsets(tangent_offsets, finite_or_zero)? },
            })
        });
        let morphs = morphs.collect::<Result<_>>()?;

        let uvs = |slot: usize| self.vectors(Semantic::TexCoords(needs.uv_sets[slot]), Type::Vec2, finite_or_zero);
        let (joints, weights) = self.influences()?;
        Ok(Mesh {
            topology,
            indices,
            positions: self.vectors(Semantic::Positions, Type::Vec3, finite)?,
            normals,
            tangents,
            uvs: [uvs(0)?, uvs(1)?],
            colors: self.colors()?,
            joints,
            weights,
            morphs,
            ..Mesh::empty()
        })
    }

    /// Returns an attribute's value at each vertex, or an empty list if the primitive lacks it.
    fn vectors<T: Pod + Default, V: Pod>(&self, name: Semantic, shape: Type, convert: Convert<T>) -> Result<Vec<V>> {
        let Some(&index) = self.primitive.attributes.get(&Checked::Valid(name.clone())) else { return Ok(Vec::new()) };
        let name = name.to_string();
        let read = || {
            if let Some(draco) = &self.draco
                && let Some(numbers) =
                    draco.attribute(&name, self.reader.document.accessors.get(index)?, shape, convert)?
            {
                self.reader.memory.spend_on::<T>(numbers.len())?;
                return Ok(numbers);
            }
            self.reader.accessor(index, shape, self.used.clone(), convert)
        };
        Ok(bytemuck::pod_collect_to_vec(&read().map_err(|error| error.at(&name))?))
    }

    /// Returns a morph target's offset for each vertex, or an empty list if there is no accessor.
    fn offsets(&self, accessor: Option<Index<Accessor>>, convert: Convert<f32>) -> Result<Vec<Vec3>> {
        let Some(accessor) = accessor else { return Ok(Vec::new()) };
        self.reader.animation_memory.spend_on::<Vec3>(self.used.len())?;
        Ok(bytemuck::pod_collect_to_vec(&self.reader.accessor(accessor, Type::Vec3, self.used.clone(), convert)?))
    }

    fn colors(&self) -> Result<Vec<Vec4>> {
        let unit = |number| Ok(finite_or_zero(number)?.clamp(0.0, 1.0));
        let accessor = self.primitive.attributes.get(&Checked::Valid(Semantic::Colors(0)));
        let accessor = accessor.map(|&index| self.reader.document.accessors.get(index)).transpose()?;
        if accessor.is_some_and(|accessor| accessor.type_ == Checked::Valid(Type::Vec3)) {
            let opaque: Vec<Vec3> = self.vectors(Semantic::Colors(0), Type::Vec3, unit)?;
            return Ok(opaque.into_iter().map(|color| color.extend(1.0)).collect());
        }
        self.vectors(Semantic::Colors(0), Type::Vec4, unit)
    }

    /// Returns the four strongest joints of each vertex, out of all its sets of joints, with weights that sum to one.
    fn influences(&self) -> Result<(Vec<[u16; 4]>, Vec<Vec4>)> {
        let joint = |number| whole(number)?.try_into().map_err(|_| invalid(format!("{number} is not a joint")));
        let mut strongest: Vec<[(u16, f32); 4]> = Vec::new();
        for set in 0.. {
            let joints: Vec<[u16; 4]> = self.vectors::<u16, _>(Semantic::Joints(set), Type::Vec4, joint)?;
            let weights: Vec<[f32; 4]> = self.vectors(Semantic::Weights(set), Type::Vec4, finite_or_zero)?;
            if joints.is_empty() || weights.is_empty() {
                break;
            }
            strongest.resize(joints.len(), Default::default());
            for (kept, (joints, weights)) in strongest.iter_mut().zip(joints.into_iter().zip(weights)) {
                for (joint, weight) in joints.into_iter().zip(weights) {
                    if let Some(rank) = kept.iter().position(|&(_, other)| weight > other) {
                        kept[rank..].rotate_right(1);
                        kept[rank] = (joint, weight);
                    }
                }
            }
        }
        let summing_to_one = |weights: Vec4| if weights.x > 0.0 { weights / weights.element_sum() } else { Vec4::X };
        let split = |kept: [(u16, f32); 4]| (kept.map(|k| k.0), summing_to_one(kept.map(|k| k.1).into()));
        Ok(strongest.into_iter().map(split).unzip())
    }
}

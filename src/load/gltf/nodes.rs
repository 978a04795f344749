//! Converts the node tree of the shown scene, with its skins, instances, lights and cameras.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use gltf::json::accessor::Type;
use gltf::json::extensions::scene::khr_lights_punctual as punctual;
use gltf::json::{self, Accessor, Index};
use serde::Deserialize;

use super::accessors::finite;
use super::document::{extension, known};
use super::meshes::Meshes;
use super::{Budget, Reader, at_most, invalid};
use crate::Result;
use crate::color::Color;
use crate::keys::{Camera, Light, LightKind};
use crate::limits::{self, MAGNITUDE};
use crate::scene::{Joint, Model, ModelNode, Pose, Skin};

/// The indices in `Model::nodes` of the nodes that were made from one of the file's nodes.
#[derive(Clone)]
pub struct NodeIndices {
    pub node: usize,
    /// The nodes that draw its mesh, which are either the node itself or its instances.
    pub drawn_by: Range<usize>,
}

/// The file's nodes, arranged as a forest.
struct Forest {
    /// All nodes in depth-first order, starting with the shown scene.
    order: Vec<Index<json::Node>>,
    parents: Vec<Option<usize>>,
    /// Whether each node is in the shown scene.
    shown: Vec<bool>,
}

impl Reader<'_> {
    /// Returns a model with no clips yet, and the model's indices for each of the file's nodes that it keeps.
    pub(super) fn scene(&self) -> Result<(Model, Vec<Option<NodeIndices>>)> {
        let forest = self.forest()?;
        let (skins, kept) = self.skins_and_kept_nodes(&forest)?;
        // Each primitive is a separate draw, so a node or an instance counts once for each of its primitives.
        let node_budget = Budget::new(limits::NODES, "nodes, instances and their primitives");
        let mut meshes = Meshes::default();
        let mut nodes = Vec::new();
        let mut node_indices: Vec<Option<NodeIndices>> = vec![None; kept.len()];
        for &index in forest.order.iter().filter(|index| kept[index.value()]) {
            self.document.nodes.with(index, |source| {
                let parent = forest.parents[index.value()].and_then(|parent| Some(node_indices[parent].as_ref()?.node));
                let name = source.name.as_deref().filter(|name| !name.is_empty());
                let name = name.map(|name| Arc::from(&name[..name.floor_char_boundary(limits::NAME_BYTES)]));
                let mut node = ModelNode { name, ..bare_node(parent, pose(source)) };
                let mut instances = Vec::new();
                node_budget.spend(1)?;
                if forest.shown[index.value()] {
                    node.light = self.light(source)?;
                    node.camera =
                        source.camera.map(|camera| self.document.cameras.with(camera, projection)).transpose()?;
                    if let Some(mesh_node) = self.mesh_node(source, &mut meshes, &skins)? {
                        let primitives = mesh_node.mesh.map_or(0, |mesh| meshes.list[mesh].len());
                        instances = self.instances(source, &mesh_node, nodes.len(), primitives, &node_budget)?;
                        if instances.is_empty() {
                            node_budget.spend(primitives.saturating_sub(1))?;
                            node.mesh = mesh_node.mesh;
                            node.skin = mesh_node.skin;
                            node.weights = mesh_node.weights;
                        }
                    }
                }
                let own_index = nodes.len();
                let first_drawing = nodes.len() + usize::from(!instances.is_empty());
                nodes.push(node);
                nodes.append(&mut instances);
                node_indices[index.value()] =
                    Some(NodeIndices { node: own_index, drawn_by: first_drawing..nodes.len() });
                Ok(())
            })?;
        }
        let skins = skins.iter().map(|&skin| self.skin(skin, &node_indices)).collect::<Result<_>>()?;
        let model = Model {
            nodes,
            meshes: meshes.list,
            materials: meshes.materials.list,
            material_names: meshes.materials.names,
            variant_names: self.document.variants.iter().map(|variant| variant.name.clone()).collect(),
            skins,
            ..Model::empty()
        };
        Ok((model, node_indices))
    }

    /// Finds each node's parent and orders the nodes. Refuses a cycle, or a node with two parents.
    fn forest(&self) -> Result<Forest> {
        let nodes = &self.document.nodes;
        let scenes = &self.document.scenes;
        let mut parents = vec![None; nodes.len()];
        for index in nodes.indices() {
            nodes.with(index, |node| {
                node.children.iter().flatten().try_for_each(|&child| {
                    nodes.get(child)?;
                    match parents[child.value()].replace(index.value()) {
                        Some(other) => Err(invalid(format!("nodes[{child}] is already a child of nodes[{other}]"))),
                        None => Ok(()),
                    }
                })
            })?;
        }

        // A file with no scene is a library of parts, all of which are shown.
        let mut shown = vec![scenes.len() == 0; nodes.len()];
        let mut listed = Vec::new();
        if let Some(scene) = self.document.default_scene.or(scenes.indices().next()) {
            scenes.with(scene, |scene| {
                for &node in &scene.nodes {
                    nodes.get(node)?;
                    if !std::mem::replace(&mut shown[node.value()], true) {
                        listed.push(node);
                    }
                }
                Ok(())
            })?;
        }
        let unlisted = nodes.indices().filter(|node| scenes.len() == 0 || !shown[node.value()]);
        let roots = listed.into_iter().chain(unlisted).filter(|node| parents[node.value()].is_none());
        let mut waiting: Vec<_> = roots.map(|root| (root, 0)).collect();
        waiting.reverse();

        let mut order = Vec::new();
        while let Some((index, depth)) = waiting.pop() {
            at_most(depth, limits::DEPTH as usize, "levels of nodes")?;
            shown[index.value()] |= parents[index.value()].is_some_and(|parent| shown[parent]);
            order.push(index);
            waiting.extend(nodes.get(index)?.children.iter().flatten().rev().map(|&child| (child, depth + 1)));
        }
        if order.len() < nodes.len() {
            return Err(invalid("its nodes form a cycle: one is its own ancestor"));
        }
        Ok(Forest { order, parents, shown })
    }

    /// Returns the skins that shown meshes use, sorted, and whether each node is kept. A node is kept if it is shown,
    /// is a joint of one of those skins, or is an ancestor of such a node.
    fn skins_and_kept_nodes(&self, forest: &Forest) -> Result<(Vec<Index<json::Skin>>, Vec<bool>)> {
        let mut skins = BTreeSet::new();
        for &index in forest.order.iter().filter(|index| forest.shown[index.value()]) {
            let node = self.document.nodes.get(index)?;
            if node.mesh.is_some() {
                skins.extend(node.skin);
            }
        }
        let mut kept = forest.shown.clone();
        for &skin in &skins {
            self.document.skins.with(skin, |skin| {
                if skin.joints.is_empty() {
                    return Err(invalid("it has no joints"));
                }
                at_most(skin.joints.len(), limits::JOINTS, "joints")?;
                for &joint in &skin.joints {
                    self.document.nodes.get(joint)?;
                    kept[joint.value()] = true;
                }
                Ok(())
            })?;
        }
        for index in forest.order.iter().rev().map(Index::value) {
            if let Some(parent) = forest.parents[index] {
                kept[parent] |= kept[index];
            }
        }
        Ok((skins.into_iter().collect(), kept))
    }

    /// Returns a node with only the mesh, skin and morph weights of `source`, or `None` if `source` draws nothing.
    fn mesh_node<'a>(
        &'a self,
        source: &json::Node,
        meshes: &mut Meshes<'a>,
        skins: &[Index<json::Skin>],
    ) -> Result<Option<ModelNode>> {
        let Some(index) = source.mesh else { return Ok(None) };
        let mesh = meshes.get(self, index)?;
        if meshes.list[mesh.index].is_empty() {
            return Ok(None);
        }
        if let Some(skin) = source.skin
            && self.document.skins.get(skin)?.joints.len() < mesh.joints
        {
            return Err(invalid(format!("meshes[{index}] uses joint {}, which skins[{skin}] lacks", mesh.joints - 1)));
        }
        let given = source.weights.as_ref().or(self.document.meshes.get(index)?.weights.as_ref());
        self.memory.spend_on::<f32>(mesh.morph_targets)?;
        let mut weights = Vec::from_iter(given.into_iter().flatten().copied().take(mesh.morph_targets));
        weights.resize(mesh.morph_targets, 0.0);
        let skin = match source.skin {
            Some(skin) if mesh.joints > 0 => skins.binary_search(&skin).ok(),
            _ => None,
        };
        Ok(Some(ModelNode { mesh: Some(mesh.index), skin, weights, ..bare_node(None, Pose::IDENTITY) }))
    }

    /// Returns a copy of `mesh_node` for each instance of `EXT_mesh_gpu_instancing`, as children of the node at
    /// `parent`.
    fn instances(
        &self,
        source: &json::Node,
        mesh_node: &ModelNode,
        parent: usize,
        primitives: usize,
        node_budget: &Budget,
    ) -> Result<Vec<ModelNode>> {
        #[derive(Deserialize)]
        struct Instancing {
            attributes: BTreeMap<String, Index<Accessor>>,
        }

        let extensions = source.extensions.as_ref().map(|extensions| &extensions.others);
        let instancing: Option<Instancing> = extension(extensions, "EXT_mesh_gpu_instancing")?;
        let attributes = instancing.map(|instancing| instancing.attributes).unwrap_or_default();
        let count = attributes.values().next().map_or(Ok(0), |&accessor| self.count(accessor))?;
        node_budget.spend(count.saturating_mul(primitives))?;
        self.memory.spend(count * (size_of::<ModelNode>() + size_of_val(mesh_node.weights.as_slice())))?;

        let read = |name: &str, shape| {
            let numbers = attributes.get(name).map(|&accessor| self.accessor(accessor, shape, 0..count, finite));
            numbers.unwrap_or(Ok(Vec::new())).map_err(|error| error.at(name))
        };
        let positions = read("TRANSLATION", Type::Vec3)?;
        let rotations = read("ROTATION", Type::Vec4)?;
        let scales = read("SCALE", Type::Vec3)?;
        let pose = |instance: usize| Pose {
            position: positions.as_chunks().0.get(instance).map_or(Vec3::ZERO, |&position| position.into()),
            rotation: rotations.as_chunks().0.get(instance).map_or(Quat::IDENTITY, |&xyzw| rotation(xyzw)),
            scale: scales.as_chunks().0.get(instance).map_or(Vec3::ONE, |&scale| scale.into()),
        };
        Ok((0..count).map(|i| ModelNode { parent: Some(parent), pose: pose(i), ..mesh_node.clone() }).collect())
    }

    fn skin(&self, index: Index<json::Skin>, node_indices: &[Option<NodeIndices>]) -> Result<Skin> {
        self.document.skins.with(index, |skin| {
            let read = |accessor| self.accessor(accessor, Type::Mat4, 0..skin.joints.len(), finite);
            let matrices = skin.inverse_bind_matrices.map(read).transpose()?.unwrap_or_default();
            let matrices = matrices.as_chunks().0.iter().map(affine).chain(std::iter::repeat(Affine3A::IDENTITY));
            let nodes = skin.joints.iter().filter_map(|joint| Some(node_indices[joint.value()].as_ref()?.node));
            Ok(Skin {
                joints: nodes.zip(matrices).map(|(node, joint_from_mesh)| Joint { node, joint_from_mesh }).collect(),
            })
        })
    }

    fn light(&self, source: &json::Node) -> Result<Option<Light>> {
        let punctual = source.extensions.as_ref().and_then(|extensions| extensions.khr_lights_punctual.as_ref());
        punctual.map(|punctual| self.document.lights.with(punctual.light, light)).transpose()
    }
}

fn bare_node(parent: Option<usize>, pose: Pose) -> ModelNode {
    ModelNode { name: None, parent, pose, mesh: None, skin: None, weights: Vec::new(), light: None, camera: None }
}

fn pose(node: &json::Node) -> Pose {
    match &node.matrix {
        // An identity matrix is ignored, since some exporters write one beside the translation, rotation and scale that
        // they animate.
        Some(matrix) if *matrix != Mat4::IDENTITY.to_cols_array() => Pose::from_matrix(affine(matrix)),
        _ => Pose {
            position: node.translation.map_or(Vec3::ZERO, Vec3::from),
            rotation: node.rotation.map_or(Quat::IDENTITY, |quaternion| rotation(quaternion.0)),
            scale: node.scale.map_or(Vec3::ONE, Vec3::from),
        },
    }
}

fn affine(columns: &[f32; 16]) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array(columns))
}

/// Normalises a stored quaternion. One of zero length becomes the identity.
pub fn rotation(xyzw: [f32; 4]) -> Quat {
    Quat::from_vec4(Vec4::from(xyzw).normalize_or(Vec4::W))
}

fn light(source: &punctual::Light) -> Result<Light> {
    let color = Vec3::from(source.color).clamp(Vec3::ZERO, Vec3::ONE);
    let mut light = Light::new().color(Color(color.extend(1.0))).intensity(source.intensity.max(0.0));
    if let Some(range) = source.range.filter(|&range| range > 0.0) {
        light = light.range(range);
    }
    Ok(match known(&source.type_, "type")? {
        punctual::Type::Directional => light.kind(LightKind::Directional),
        punctual::Type::Point => light.kind(LightKind::Point),
        punctual::Type::Spot => {
            let radians = source.spot.as_ref().map(|spot| [spot.inner_cone_angle, spot.outer_cone_angle]);
            let [inner, outer] = radians.map_or([0.0, 45.0], |both| both.map(|a| a.to_degrees().clamp(0.0, 90.0)));
            light.kind(LightKind::Spot).cone(outer).inner_cone(inner.min(outer))
        }
    })
}

/// Converts a camera. Its aspect ratio and clipping planes are ignored, since the picture's size and the renderer
/// decide those.
fn projection(source: &json::Camera) -> Result<Camera> {
    match (known(&source.type_, "type")?, &source.perspective, &source.orthographic) {
        (json::camera::Type::Perspective, Some(projection), _) => {
            Ok(Camera::new().fov(projection.yfov.to_degrees().clamp(*limits::FOV.start(), *limits::FOV.end())))
        }
        (json::camera::Type::Orthographic, _, Some(projection)) => {
            Ok(Camera::new().ortho_height((2.0 * projection.ymag.abs()).clamp(1e-6, MAGNITUDE)))
        }
        _ => Err(invalid("it lacks the object that its `type` names")),
    }
}

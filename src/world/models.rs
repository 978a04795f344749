//! Copies of models in the world, and the clips that they play.

use std::sync::Arc;

use super::World;
use super::graph::check_depth;
use super::set::Change;
use crate::id::NodeId;
use crate::keys::{Node, Patch};
use crate::scene::{Member, Model, Player, Rig, Topology};
use crate::{Error, Result, limits};

impl World {
    /// Loads the model that `keys` name, unless the node has it already, and checks that it fits.
    pub(super) fn load_model(&mut self, id: NodeId, keys: &Node, parent: Change<NodeId>) -> Result<Change<Arc<Model>>> {
        let path = match self.in_folder(&keys.model) {
            Patch::Keep => return Ok(None),
            Patch::Remove => None,
            Patch::Set(path) => Some(path),
        };
        self.check_outside_model(id, "given a model; give it a child that has one")?;
        let current = self.nodes[id].state.rig().cloned();
        let parent = parent.unwrap_or(self.nodes[id].state.parent);
        let Some(path) = path else { return Ok(Some(None)) };
        let lease = self.assets.model(&path).map_err(Error::flattened)?;
        let model = Arc::clone(&lease.0);
        if current.is_some_and(|rig| rig.model.id == model.id) {
            return Ok(None);
        }

        self.check_node_count(model.nodes.len())?;
        limits::check(self.primitives + model.primitive_count(), limits::PRIMITIVES, "primitives")?;
        let lights = model.nodes.iter().filter(|node| node.light.is_some()).count();
        limits::check(self.lights + lights + usize::from(keys.light.get().is_some()), limits::LIGHTS, "lights")?;
        let root_depth = parent.map_or(0, |parent| self.nodes[parent].depth + 1);
        let mut depths = Vec::with_capacity(model.nodes.len());
        for node in &model.nodes {
            depths.push(1 + node.parent.map_or(root_depth, |parent| depths[parent]));
        }
        check_depth(depths.into_iter().max().unwrap_or(0))?;
        self.models.admit(&lease, &mut self.materials)?;
        Ok(Some(Some(model)))
    }

    /// What the node's model will play once `keys` and its `new_model` are in place, if that changes.
    pub(super) fn next_player(
        &self,
        id: NodeId,
        keys: &Node,
        new_model: &Change<Arc<Model>>,
    ) -> Result<Option<Player>> {
        let (root, part) = self.root_and_part(id);
        let state = &self.nodes[root].state;
        if keys.animation.is_keep() {
            let carried = |new: &Arc<Model>| Some(state.player()?.carried_over(&state.rig()?.model, new));
            return Ok(new_model.as_ref().map(|new| new.as_ref().and_then(carried).unwrap_or_default()));
        }
        let model = new_model.as_ref().map_or(state.rig().map(|rig| &rig.model), Option::as_ref);
        let Some(model) = model else {
            return keys
                .animation
                .get()
                .map_or(Ok(None), |_| Err(Error::bad_value("the node has no `model` to animate")));
        };
        let unseen = new_model.is_some() || self.model_just_spawned(root);
        let next = match state.player() {
            Some(player) if !unseen => player.playing(model, part, keys.animation.get(), self.clock.previous_time)?,
            player => {
                let others = player.filter(|_| new_model.is_none()).map(|player| player.with_part(part, []));
                others
                    .unwrap_or_default()
                    .playing(model, part, keys.animation.get(), self.clock.time)?
                    .without_fade(part)
            }
        };
        Ok(Some(next).filter(|next| unseen || state.player() != Some(next)))
    }

    /// The variant that the node's model will show, if that may change. A new model keeps one of the same name.
    pub(super) fn next_variant(
        &self,
        id: NodeId,
        keys: &Node,
        new_model: &Change<Arc<Model>>,
    ) -> Result<Change<usize>> {
        let state = &self.nodes[id].state;
        let old = state.rig().map(|rig| &rig.model);
        let model = new_model.as_ref().map_or(old, Option::as_ref);
        let find = |name: &String| model?.variant_names.iter().position(|own| own == name);
        match (&keys.variant, model) {
            (Patch::Keep, _) => Ok(new_model.as_ref().map(|_| find(&old?.variant_names[state.variant()?]))),
            (Patch::Remove, _) => Ok(model.map(|_| None)),
            (Patch::Set(_), None) => Err(Error::bad_value("the node has no `model` to choose a variant of")),
            (Patch::Set(name), Some(model)) => {
                let unknown = || Error::not_in_model("variant", name, model.variant_names.iter().map(String::as_str));
                find(name).map(|index| Some(Some(index))).ok_or_else(unknown)
            }
        }
    }

    pub(super) fn set_variant(&mut self, root: NodeId, variant: Option<usize>) {
        if self.nodes[root].state.variant() != variant {
            self.extras(root).variant = variant;
            let nodes = self.nodes[root].state.rig().map(|rig| rig.nodes.clone());
            nodes.into_iter().flatten().for_each(|id| self.update_parts(id));
        }
    }

    /// The node that has the player of a node's clips, and which part of its model the node is.
    pub(super) fn root_and_part(&self, id: NodeId) -> (NodeId, Option<usize>) {
        self.nodes[id].state.member.map_or((id, None), |member| (member.root, Some(member.index as usize)))
    }

    fn model_just_spawned(&self, root: NodeId) -> bool {
        self.nodes[root].state.rig().and_then(|rig| rig.nodes.first()).is_none_or(|&node| self.nodes[node].just_spawned)
    }

    /// Swaps the model under `root`. Nodes that were attached inside the old one go with it.
    pub(super) fn replace_model(&mut self, root: NodeId, model: Option<Arc<Model>>) {
        if let Some(old) = self.extras(root).rig.take() {
            self.models.remove_copy(&old.model);
            for (&id, _) in old.nodes.iter().zip(&old.model.nodes).filter(|(_, node)| node.parent.is_none()) {
                self.remove(id);
            }
        }
        let Some(model) = model else { return };
        self.models.add_copy(&model);
        self.summary.features.wires |=
            model.primitives().any(|primitive| primitive.mesh.topology != Topology::Triangles);
        let (material, cast_shadows) = (self.nodes[root].material, self.nodes[root].state.cast_shadows);
        let mut nodes: Vec<NodeId> = Vec::with_capacity(model.nodes.len());
        for (index, node) in (0..).zip(&model.nodes) {
            let id = self.insert(node.pose);
            self.materials.move_user(None, material);
            let entry = &mut self.nodes[id];
            entry.material = material;
            entry.state.cast_shadows = cast_shadows;
            entry.state.name.clone_from(&node.name);
            entry.state.member = Some(Member { root, index });
            self.attach(id, Some(node.parent.map_or(root, |parent| nodes[parent])));
            if node.light.is_some() || node.camera.is_some() {
                let light = Patch::if_some(node.light.clone());
                let camera = Patch::if_some(node.camera.clone());
                self.set_components(id, &Node { light, camera, ..Node::new() });
            }
            nodes.push(id);
        }
        for &node in model.mirrored_by_clips() {
            self.allow_mirroring(nodes[node]);
        }
        let rig = Arc::new(Rig { model, nodes });
        self.extras(root).rig = Some(Arc::clone(&rig));
        rig.nodes.iter().for_each(|&id| self.update_parts(id));
    }

    /// The node, and those of the same model below it: what its `material` and `cast_shadows` cover.
    pub(super) fn with_model_nodes(&self, id: NodeId) -> Vec<NodeId> {
        self.branch(id, |entry| entry.state.member.is_some())
    }
}

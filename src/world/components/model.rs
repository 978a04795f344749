//! The `model` key, with `animation` and `variant`, whose names are looked up in the model.
//!
//! The node that has the `model` key is the model's root. Each of the model's own nodes is spawned under it.

use std::sync::Arc;

use super::Component;
use crate::id::NodeId;
use crate::keys::{Node, Patch};
use crate::scene::{Model, ModelNodeRef, NodeState, Player, Rig, Topology};
use crate::world::World;
use crate::world::graph::check_depth;
use crate::world::quota::Quota;
use crate::world::request::Request;
use crate::{Error, Result};

#[derive(Default)]
pub struct ModelKeys;

pub struct ModelChange {
    /// The change of model. It is also `Keep` if the key names the model that the node already has.
    model: Patch<Arc<Model>>,
    /// The root's new player, if that changes.
    player: Option<Player>,
    /// The index of the variant among the model's.
    variant: Patch<usize>,
}

impl Component for ModelKeys {
    type Change = ModelChange;

    fn is_named_in(keys: &Node) -> bool {
        !(keys.model.is_keep() && keys.animation.is_keep() && keys.variant.is_keep())
    }

    fn prepare(world: &mut World, request: &mut Request<'_>) -> Result<ModelChange> {
        let model = prepare_model(world, request).map_err(|error| error.in_key("model"))?;
        let player = prepare_player(world, request, &model).map_err(|error| error.in_key("animation"))?;
        let variant = prepare_variant(request.state(world), request.keys, &model);
        Ok(ModelChange { model, player, variant: variant.map_err(|error| error.in_key("variant"))? })
    }

    fn commit(world: &mut World, id: NodeId, _: &Node, change: &ModelChange) {
        if !change.model.is_keep() {
            despawn_model(world, id);
        }
        if let Some(model) = change.model.get() {
            spawn_model(world, id, model);
        }
        if !change.variant.is_keep() {
            set_variant(world, id, change.variant.get().copied());
        }
        if let Some(player) = &change.player {
            let root = world.nodes[id].state.in_model.map_or(id, |in_model| in_model.root);
            world.edit_extras(root).player = player.clone();
        }
    }

    fn remove(world: &mut World, id: NodeId) {
        if let Some(rig) = world.nodes[id].state.rig() {
            world.models.remove_instance(&rig.model);
        }
    }
}

/// Loads the model that the keys name, unless the node has it already, and reserves room for its nodes.
fn prepare_model(world: &mut World, request: &mut Request<'_>) -> Result<Patch<Arc<Model>>> {
    if request.keys.model.is_keep() {
        return Ok(Patch::Keep);
    }
    request.check_outside_model(world, "given a model; give it a child that has one")?;
    let Some(path) = request.keys.model.get() else { return Ok(Patch::Remove) };
    let lease = world.assets.model(path).map_err(Error::flattened)?;
    let model = &lease.0;
    if model_of(request.state(world)).is_some_and(|current| current.id == model.id) {
        return Ok(Patch::Keep);
    }

    request.reserved.reserve_nodes(world, model.nodes.len().saturating_mul(request.count))?;
    request.reserve(world, Quota::Primitives, 0, model.primitive_count())?;
    request.reserve(world, Quota::Lights, 0, model.nodes.iter().filter(|node| node.light.is_some()).count())?;
    check_depth(request.depth + height_of(model))?;
    request.reserve(world, Quota::Joints, 0, model.joint_count())?;
    request.reserve(world, Quota::MorphWeights, 0, model.weight_count())?;
    world.models.register(&lease, &mut world.materials)?;
    Ok(Patch::Set(Arc::clone(model)))
}

/// Returns how many levels of the tree the model's nodes take under their root.
fn height_of(model: &Model) -> u32 {
    let mut depths = Vec::with_capacity(model.nodes.len());
    for node in &model.nodes {
        depths.push(1 + node.parent.map_or(0, |parent| depths[parent]));
    }
    depths.into_iter().max().unwrap_or(0)
}

fn model_of(root: Option<&NodeState>) -> Option<&Arc<Model>> {
    Some(&root?.rig()?.model)
}

/// Returns the model that a root will have once `new_model` is committed.
fn model_after<'a>(root: Option<&'a NodeState>, new_model: &'a Patch<Arc<Model>>) -> Option<&'a Arc<Model>> {
    if new_model.is_keep() { model_of(root) } else { new_model.get() }
}

/// Works out what the model will play, or returns `None` to leave the player as it is. The root holds the player for
/// all of the model's nodes, so an `animation` on one of those changes the root's player.
fn prepare_player(world: &World, request: &Request<'_>, new_model: &Patch<Arc<Model>>) -> Result<Option<Player>> {
    let state = request.state(world);
    let in_model = state.and_then(|state| state.in_model);
    let root = in_model.map(|in_model| &world.nodes[in_model.root].state).or(state);
    let subtree = in_model.map(|in_model| in_model.index as usize);
    let old_player = root.and_then(NodeState::player);
    let animation = &request.keys.animation;

    if animation.is_keep() {
        // A new model goes on with the old one's clips, where it has clips of the same names.
        let carried_over = || Some(old_player?.carried_over(model_of(root)?, new_model.get()?));
        return Ok(if new_model.is_keep() { None } else { Some(carried_over().unwrap_or_default()) });
    }
    let Some(model) = model_after(root, new_model) else {
        if animation.get().is_some() {
            return Err(Error::bad_value("the node has no `model` to animate"));
        }
        // A model that is removed takes its clips with it.
        return Ok((!new_model.is_keep()).then(Player::default));
    };

    let has_been_shown = new_model.is_keep() && root.is_some_and(|root| !is_model_new(world, root));
    if let Some(old_player) = old_player
        && has_been_shown
    {
        let player = old_player.playing(model, subtree, animation.get(), world.clock.previous_time)?;
        return Ok((player != *old_player).then_some(player));
    }
    // A model that appears at this tick starts its clip at the tick's time, and has nothing to fade from.
    let other_clips = match old_player {
        Some(player) if new_model.is_keep() => player.with_part(subtree, []),
        _ => Player::default(),
    };
    Ok(Some(other_clips.playing(model, subtree, animation.get(), world.clock.time)?.without_fade(subtree)))
}

/// Returns whether the root's model was spawned in this tick.
fn is_model_new(world: &World, root: &NodeState) -> bool {
    root.rig().and_then(|rig| rig.nodes.first()).is_none_or(|&node| world.nodes[node].just_spawned)
}

/// Finds the variant that the model will show. If the keys leave `variant` out, a new model keeps the old one's
/// variant, provided that it has one of that name.
fn prepare_variant(state: Option<&NodeState>, keys: &Node, new_model: &Patch<Arc<Model>>) -> Result<Patch<usize>> {
    let model = model_after(state, new_model);
    let index_of = |name: &String| model?.variant_names.iter().position(|variant| variant == name);
    match (&keys.variant, model) {
        (Patch::Keep, _) if new_model.is_keep() => Ok(Patch::Keep),
        (Patch::Keep, _) => {
            let same_name = || index_of(&model_of(state)?.variant_names[state?.variant()?]);
            Ok(same_name().map_or(Patch::Remove, Patch::Set))
        }
        (Patch::Remove, _) => Ok(Patch::Remove),
        (Patch::Set(_), None) => Err(Error::bad_value("the node has no `model` to choose a variant of")),
        (Patch::Set(name), Some(model)) => {
            let unknown = || Error::not_in_model("variant", name, model.variant_names.iter().map(String::as_str));
            index_of(name).map(Patch::Set).ok_or_else(unknown)
        }
    }
}

fn set_variant(world: &mut World, root: NodeId, variant: Option<usize>) {
    if world.nodes[root].state.variant() == variant {
        return;
    }
    let extras = world.edit_extras(root);
    extras.variant = variant;
    let Some(rig) = extras.rig.clone() else { return };
    for &id in &rig.nodes {
        world.update_parts(id);
    }
}

/// Despawns the model under `root`. Nodes that were attached inside the model go with it.
fn despawn_model(world: &mut World, root: NodeId) {
    let extras = world.edit_extras(root);
    // The variant is cleared, since its index would mean something else in the next model.
    extras.variant = None;
    let Some(rig) = extras.rig.take() else { return };
    world.models.remove_instance(&rig.model);
    for (&id, node) in rig.nodes.iter().zip(&rig.model.nodes) {
        if node.parent.is_none() {
            world.remove(id);
        }
    }
}

fn spawn_model(world: &mut World, root: NodeId, model: &Arc<Model>) {
    world.models.add_instance(model, &mut world.usage);
    world.summary.drawing.features.wires |=
        model.primitives().any(|primitive| primitive.mesh.topology != Topology::Triangles);
    let material = world.nodes[root].material;
    let cast_shadows = world.nodes[root].state.cast_shadows;
    let mut nodes: Vec<NodeId> = Vec::with_capacity(model.nodes.len());
    for (index, node) in (0..).zip(&model.nodes) {
        let id = world.insert(node.pose);
        world.materials.add_user(material);
        let entry = &mut world.nodes[id];
        entry.material = material;
        entry.state.cast_shadows = cast_shadows;
        entry.state.name.clone_from(&node.name);
        entry.state.in_model = Some(ModelNodeRef { root, index });
        world.attach(id, Some(node.parent.map_or(root, |parent| nodes[parent])));
        nodes.push(id);
    }
    for &node in model.mirrored_by_clips() {
        world.allow_mirroring(nodes[node]);
    }
    let rig = Arc::new(Rig { model: Arc::clone(model), nodes });
    world.edit_extras(root).rig = Some(Arc::clone(&rig));
    for (&id, node) in rig.nodes.iter().zip(&model.nodes) {
        world.update_usage(id, |world| {
            world.update_parts(id);
            if node.light.is_some() || node.camera.is_some() {
                let extras = world.edit_extras(id);
                extras.light.clone_from(&node.light);
                extras.camera.clone_from(&node.camera);
            }
        });
    }
}

impl World {
    /// Returns the node and the nodes of the same model below it, which its `material` and `cast_shadows` cover.
    pub(super) fn with_model_nodes(&self, id: NodeId) -> Vec<NodeId> {
        self.subtree_where(id, |entry| entry.state.in_model.is_some())
    }
}

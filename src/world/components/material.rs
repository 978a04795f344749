//! A node's `material` key, which also covers the nodes of its model.

use super::Component;
use crate::Result;
use crate::id::MaterialId;
use crate::id::NodeId;
use crate::keys::Node;
use crate::world::World;
use crate::world::request::Request;

#[derive(Default)]
pub struct MaterialKey;

impl Component for MaterialKey {
    /// The material that the key names, or `None` if the key is removed.
    type Change = Option<MaterialId>;

    fn is_named_in(keys: &Node) -> bool {
        !keys.material.is_keep()
    }

    fn prepare(world: &mut World, request: &mut Request<'_>) -> Result<Self::Change> {
        request.keys.material.try_map("material", |name| world.materials.find(name))
    }

    fn commit(world: &mut World, id: NodeId, _: &Node, &material: &Self::Change) {
        for covered in world.with_model_nodes(id) {
            let old_material = std::mem::replace(&mut world.nodes[covered].material, material);
            if old_material != material {
                world.materials.add_user(material);
                world.materials.remove_user(old_material);
                world.edit(covered).material_since = world.clock.time.as_nanos() as u64;
                world.update_parts(covered);
            }
        }
    }

    fn remove(world: &mut World, id: NodeId) {
        world.materials.remove_user(world.nodes[id].material);
    }
}

//! The `spin` and `velocity` keys, which move a node in every tick with no logic.

use glam::Vec3;

use super::Component;
use crate::Result;
use crate::id::NodeId;
use crate::keys::{Node, Patch, Spin};
use crate::world::World;
use crate::world::request::Request;
use crate::world::steps::{Turn, unit_axis};

/// The nodes that have a behaviour. They are in a `Vec` and not a map, since each tick runs through all of them.
#[derive(Default)]
pub struct Behaviours(Vec<(NodeId, Behaviour)>);

impl Behaviours {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// One node's `spin` and `velocity`.
#[derive(Clone, Copy)]
pub struct Behaviour {
    axis: Vec3,
    degrees_per_second: f32,
    velocity: Vec3,
    /// What rounding to 32 bits has left out of the position. Without it a slow node far from the origin would stall.
    remainder: Vec3,
}

impl Component for Behaviours {
    type Change = Behaviour;

    fn is_named_in(keys: &Node) -> bool {
        !(keys.spin.is_keep() && keys.velocity.is_keep())
    }

    fn prepare(world: &mut World, request: &mut Request<'_>) -> Result<Behaviour> {
        let index = request.node.and_then(|id| index_of(world, id));
        let before = index.map(|index| world.components.behaviours.0[index].1);
        before.unwrap_or_default().with_keys(request.keys)
    }

    fn commit(world: &mut World, id: NodeId, _: &Node, &behaviour: &Behaviour) {
        if behaviour.is_default() {
            Self::remove(world, id);
        } else if let Some(index) = index_of(world, id) {
            world.components.behaviours.0[index].1 = behaviour;
        } else {
            world.nodes[id].behaviour_index = world.components.behaviours.0.len() as u32;
            world.components.behaviours.0.push((id, behaviour));
        }
    }

    fn remove(world: &mut World, id: NodeId) {
        let Some(index) = index_of(world, id) else { return };
        let list = &mut world.components.behaviours.0;
        list.swap_remove(index);
        if let Some(&(moved, _)) = list.get(index) {
            world.nodes[moved].behaviour_index = index as u32;
        }
    }
}

/// Returns where the node's behaviour is in the list, if it has one.
fn index_of(world: &World, id: NodeId) -> Option<usize> {
    let index = world.nodes[id].behaviour_index as usize;
    let (owner, _) = world.components.behaviours.0.get(index)?;
    (*owner == id).then_some(index)
}

impl Default for Behaviour {
    fn default() -> Self {
        Self {
            axis: Spin::new().or_default().axis(),
            degrees_per_second: 0.0,
            velocity: Vec3::ZERO,
            remainder: Vec3::ZERO,
        }
    }
}

impl Behaviour {
    fn with_keys(mut self, keys: &Node) -> Result<Self> {
        let default = Self::default();
        match &keys.spin {
            Patch::Keep => {}
            Patch::Remove => {
                self.axis = default.axis;
                self.degrees_per_second = 0.0;
            }
            Patch::Set(spin) => {
                let axis = spin.axis.change(default.axis).unwrap_or(self.axis);
                self.axis = unit_axis(axis).map_err(|error| error.in_key("spin"))?;
                self.degrees_per_second = spin.degrees_per_second.change(0.0).unwrap_or(self.degrees_per_second);
            }
        }
        self.velocity = keys.velocity.change(Vec3::ZERO).unwrap_or(self.velocity);
        Ok(self)
    }

    /// Returns whether a node with no behaviour would act the same, now and after any later keys. A spin of zero
    /// degrees about another axis would not, since a later `degrees_per_second` keeps that axis.
    fn is_default(&self) -> bool {
        self.axis == Self::default().axis && self.degrees_per_second == 0.0 && self.velocity == Vec3::ZERO
    }

    /// Returns where the velocity takes `position` in `dt` seconds.
    fn advance(&mut self, position: Vec3, dt: f64) -> Vec3 {
        // The remainder is dropped if half of it would change the position. Rounding this position cannot have left one
        // that large, so it dates from before something else moved the node.
        let is_remainder = (position + 0.5 * self.remainder).cmpeq(position);
        let remainder = Vec3::select(is_remainder, self.remainder, Vec3::ZERO);
        let exact = position.as_dvec3() + remainder.as_dvec3() + self.velocity.as_dvec3() * dt;
        self.remainder = (exact - exact.as_vec3().as_dvec3()).as_vec3();
        exact.as_vec3()
    }
}

impl World {
    /// Moves every node that has a behaviour or a glide on by one tick. This runs before the tick's logic.
    pub(crate) fn run_behaviours(&mut self) {
        let dt = self.clock.dt;
        let mut behaviours = std::mem::take(&mut self.components.behaviours);
        // Neighbours in the list often spin alike, and then share one sine and cosine.
        let mut last_spin = (Vec3::Y, 0.0);
        let mut turn = Turn::new(Vec3::Y, 0.0);
        for &mut (id, ref mut behaviour) in &mut behaviours.0 {
            if behaviour.degrees_per_second != 0.0 {
                let spin = (behaviour.axis, behaviour.degrees_per_second);
                if spin != last_spin {
                    last_spin = spin;
                    turn = Turn::new(behaviour.axis, f64::from(behaviour.degrees_per_second) * dt);
                }
                self.rotate(id, turn);
            }
            if behaviour.velocity != Vec3::ZERO {
                self.translate(id, |position| behaviour.advance(position, dt));
            }
        }
        self.components.behaviours = behaviours;
        self.run_glides();
    }
}

//! Which nodes have a behaviour, and running them each tick.

use glam::Vec3;

use super::World;
use crate::Result;
use crate::id::NodeId;
use crate::keys::Node;
use crate::world::behaviour::Behaviour;

impl World {
    /// The node's behaviour once it has `keys`, if they have a say in it.
    pub(super) fn next_behaviour(&self, id: NodeId, keys: &Node) -> Result<Option<Behaviour>> {
        if keys.spin.is_keep() && keys.velocity.is_keep() {
            return Ok(None);
        }
        self.behaviour_index(id).map(|index| self.behaviours[index].1).unwrap_or_default().with_keys(keys).map(Some)
    }

    pub(super) fn set_behaviour(&mut self, id: NodeId, behaviour: Behaviour) {
        match (self.behaviour_index(id), behaviour.is_default()) {
            (None, true) => {}
            (None, false) => {
                self.nodes[id].behaviour = self.behaviours.len() as u32;
                self.behaviours.push((id, behaviour));
            }
            (Some(index), false) => self.behaviours[index].1 = behaviour,
            (Some(index), true) => {
                self.behaviours.swap_remove(index);
                if let Some(&(moved, _)) = self.behaviours.get(index) {
                    self.nodes[moved].behaviour = index as u32;
                }
            }
        }
    }

    fn behaviour_index(&self, id: NodeId) -> Option<usize> {
        let index = self.nodes[id].behaviour as usize;
        self.behaviours.get(index).filter(|(owner, _)| *owner == id).map(|_| index)
    }

    pub(crate) fn run_behaviours(&mut self) {
        let (mut behaviours, dt) = (std::mem::take(&mut self.behaviours), self.clock.dt);
        for &mut (id, ref mut behaviour) in &mut behaviours {
            if behaviour.degrees_per_second != 0.0 {
                self.rotate(id, behaviour.axis, f64::from(behaviour.degrees_per_second) * dt);
            }
            if behaviour.velocity != Vec3::ZERO {
                self.shift(id, |position| behaviour.advanced(position, dt));
            }
        }
        self.behaviours = behaviours;
        self.run_glides();
    }
}

//! The built-in behaviours, `spin` and `velocity`.

use glam::Vec3;

use super::World;
use super::steps::unit_axis;
use crate::Result;
use crate::scene::NodeId;
use crate::scene::keys::{Node, Patch, Spin};

#[derive(Clone, Copy)]
pub(super) struct Behaviour {
    axis: Vec3,
    degrees_per_second: f32,
    velocity: Vec3,
    /// What rounding has left out of the position. Without it a slow node far from the origin would stall.
    remainder: Vec3,
}

impl Default for Behaviour {
    fn default() -> Self {
        Self { axis: Vec3::Y, degrees_per_second: 0.0, velocity: Vec3::ZERO, remainder: Vec3::ZERO }
    }
}

impl Behaviour {
    fn with_keys(self, keys: &Node) -> Result<Self> {
        let still = Self::default();
        let (axis, degrees_per_second) = match &keys.spin {
            Patch::Keep => (self.axis, self.degrees_per_second),
            Patch::Remove => (still.axis, still.degrees_per_second),
            Patch::Set(Spin { axis, degrees_per_second }) => (
                unit_axis(axis.change(still.axis).unwrap_or(self.axis)).map_err(|error| error.in_key("spin"))?,
                degrees_per_second.change(0.0).unwrap_or(self.degrees_per_second),
            ),
        };
        let velocity = keys.velocity.change(Vec3::ZERO).unwrap_or(self.velocity);
        Ok(Self { axis, degrees_per_second, velocity, ..self })
    }

    /// Whether a node with no behaviour would be the same, now and after any later keys.
    fn is_default(&self) -> bool {
        (self.axis, self.degrees_per_second, self.velocity) == (Vec3::Y, 0.0, Vec3::ZERO)
    }

    fn advanced(&mut self, position: Vec3, dt: f64) -> Vec3 {
        // A remainder that would show belongs to a place that the node has since been moved from.
        let remainder = Vec3::select((position + 0.5 * self.remainder).cmpeq(position), self.remainder, Vec3::ZERO);
        let exact = position.as_dvec3() + remainder.as_dvec3() + self.velocity.as_dvec3() * dt;
        self.remainder = (exact - exact.as_vec3().as_dvec3()).as_vec3();
        exact.as_vec3()
    }
}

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

    pub(super) fn run_behaviours(&mut self) {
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
    }
}

//! The built-in behaviours, `spin` and `velocity`.

use glam::Vec3;

use super::World;
use super::steps::unit_axis;
use crate::Result;
use crate::scene::keys::{Node, Patch, Spin};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Behaviour {
    axis: Vec3,
    degrees_per_second: f32,
    velocity: Vec3,
}

impl Default for Behaviour {
    fn default() -> Self {
        Self { axis: Vec3::Y, degrees_per_second: 0.0, velocity: Vec3::ZERO }
    }
}

impl Behaviour {
    pub fn with_keys(self, keys: &Node) -> Result<Self> {
        let still = Self::default();
        let (axis, degrees_per_second) = match &keys.spin {
            Patch::Keep => (self.axis, self.degrees_per_second),
            Patch::Remove => (still.axis, still.degrees_per_second),
            Patch::Set(Spin { axis, degrees_per_second }) => (
                unit_axis(axis.change(still.axis).unwrap_or(self.axis)).map_err(|error| error.in_key("spin"))?,
                degrees_per_second.change(0.0).unwrap_or(self.degrees_per_second),
            ),
        };
        Ok(Self { axis, degrees_per_second, velocity: keys.velocity.change(Vec3::ZERO).unwrap_or(self.velocity) })
    }
}

impl World {
    pub(super) fn run_behaviours(&mut self) {
        let (behaviours, dt) = (std::mem::take(&mut self.behaviours), self.clock.dt);
        for (&id, behaviour) in &behaviours {
            if behaviour.degrees_per_second != 0.0 {
                self.rotate(id, behaviour.axis, f64::from(behaviour.degrees_per_second) * dt);
            }
            if behaviour.velocity != Vec3::ZERO {
                self.translate(id, (behaviour.velocity.as_dvec3() * dt).as_vec3());
            }
        }
        self.behaviours = behaviours;
    }
}

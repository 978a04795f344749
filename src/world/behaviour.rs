//! The built-in behaviours, `spin` and `velocity`.

use glam::Vec3;

use crate::keys::{Node, Patch, Spin, Value};
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub struct Behaviour {
    pub axis: Vec3,
    pub degrees_per_second: f32,
    pub velocity: Vec3,
    /// What rounding has left out of the position. Without it a slow node far from the origin would stall.
    remainder: Vec3,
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
        let velocity = keys.velocity.change(Vec3::ZERO).unwrap_or(self.velocity);
        Ok(Self { axis, degrees_per_second, velocity, ..self })
    }

    /// Whether a node with no behaviour would be the same, now and after any later keys.
    pub fn is_default(&self) -> bool {
        (self.axis, self.degrees_per_second, self.velocity) == (Vec3::Y, 0.0, Vec3::ZERO)
    }

    pub fn advanced(&mut self, position: Vec3, dt: f64) -> Vec3 {
        // A remainder that would show belongs to a place that the node has since been moved from.
        let remainder = Vec3::select((position + 0.5 * self.remainder).cmpeq(position), self.remainder, Vec3::ZERO);
        let exact = position.as_dvec3() + remainder.as_dvec3() + self.velocity.as_dvec3() * dt;
        self.remainder = (exact - exact.as_vec3().as_dvec3()).as_vec3();
        exact.as_vec3()
    }
}

pub fn unit_axis(axis: Vec3) -> Result<Vec3> {
    let unit =
        axis.check().and_then(|()| axis.try_normalize().ok_or_else(|| Error::bad_value("an axis cannot be zero")));
    unit.map_err(|error| error.in_key("axis"))
}

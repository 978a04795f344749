//! Rays and searches in the world as it is.

use std::time::Duration;

use glam::{Vec2, Vec3, Vec4};

use super::World;
use crate::color::Color;
use crate::id::{MaterialId, NodeId};
use crate::keys::Value;
use crate::scene::{
    CameraPose, Focus, Hit, Lens, NodeState, PanelLook, Pointer, Pose, Posed, Ray, Scrolls, SpatialIndex, Sphere,
    Summary, Sweep, Viewpoint, bounds_through_clips,
};
use crate::{Error, Result};

impl World {
    /// Returns the first thing that a ray meets within `distance` metres, which may be infinite. Like a click, a ray
    /// meets the front faces of what is visible and pickable. A hit on a model names the model's root.
    pub fn raycast(&self, from: impl Into<Vec3>, direction: impl Into<Vec3>, distance: f32) -> Result<Option<Hit>> {
        let from = from.into();
        from.check().map_err(|error| error.in_key("from"))?;
        let direction = unit_direction(direction.into()).map_err(|error| error.in_key("direction"))?;
        let ray = Ray::new(from - self.summary.origin, direction);
        check_length(distance).map_err(|error| error.in_key("distance"))?;
        let hit = self.posed(None).cast(&ray, distance);
        Ok(hit.map(|hit| Hit { position: hit.position + self.summary.origin, ..hit }))
    }

    /// Returns the nodes whose origins are within `radius` metres of a point, nearest first. Nodes inside models and
    /// nodes with a `hud` are left out.
    pub fn near(&self, point: impl Into<Vec3>, radius: f32) -> Result<Vec<NodeId>> {
        let point = point.into();
        point.check().map_err(|error| error.in_key("point"))?;
        check_length(radius).map_err(|error| error.in_key("radius"))?;
        Ok(self.search(None, |index, posed| index.near(posed, point - self.summary.origin, radius)))
    }

    /// Returns the pose of the camera that is looked through. During tick 0 that is the first camera so far.
    pub(crate) fn camera_pose(&self) -> Option<CameraPose> {
        let first = self.components.cameras.first().filter(|_| self.clock.tick == 0);
        self.posed(None).camera_pose(self.summary.camera.node.or(first)?)
    }

    /// Returns what the pointer would be on at `screen`, in points, in a picture of the world at this tick.
    pub(crate) fn pointer_at(&self, viewpoint: &Viewpoint, screen: Vec2, aspect: f32) -> Pointer {
        self.search(Some(viewpoint), |index, posed| Pointer::on(posed, index, viewpoint, screen, aspect))
    }

    /// Turns the wheel at a point of a picture of this tick, for an input file. A window scrolls its playback instead.
    pub(crate) fn scroll(&mut self, screen: Vec2, notches: f32, aspect: f32) {
        if let Some(scrolls) = Scrolls::after_wheel(&self.posed(None), screen, notches, aspect) {
            self.components.panels.scrolls = scrolls;
        }
    }

    /// Returns the world in the form that rays and framing read. Billboards face `viewpoint`, if there is one.
    pub(crate) fn posed<'a>(&'a self, viewpoint: Option<&'a Viewpoint>) -> AtTick<'a> {
        AtTick { world: self, viewpoint, time: self.clock.time }
    }

    /// Returns the sphere that an automatic view must frame, which holds every pose of the clips that are playing.
    pub(super) fn subject(&self) -> Option<Sphere> {
        bounds_through_clips(|later| AtTick { time: self.clock.time + later, ..self.posed(None) })
    }

    /// Tells the spatial index that a node may have come, gone, moved or changed its shape.
    #[inline]
    pub(super) fn invalidate_bounds(&mut self, id: NodeId) {
        if let Some(index) = self.spatial_index.get_mut() {
            index.touch(id);
        }
    }

    fn search<T>(&self, viewpoint: Option<&Viewpoint>, search: impl FnOnce(&mut SpatialIndex, &AtTick<'_>) -> T) -> T {
        let posed = self.posed(viewpoint);
        let mut index = self.spatial_index.borrow_mut();
        search(index.get_or_insert_with(|| SpatialIndex::of(&posed)), &posed)
    }
}

fn unit_direction(direction: Vec3) -> Result<Vec3> {
    direction.check()?;
    // The square of a very short direction would be zero in 32 bits.
    let unit = direction.as_dvec3().try_normalize().ok_or_else(|| Error::bad_value("it cannot be zero"))?;
    Ok(unit.as_vec3())
}

fn check_length(metres: f32) -> Result<()> {
    if metres >= 0.0 { Ok(()) } else { Err(Error::bad_value(format!("{metres} is not a length from 0 up"))) }
}

/// The world's nodes, posed as this tick has left them so far.
pub struct AtTick<'a> {
    world: &'a World,
    viewpoint: Option<&'a Viewpoint>,
    /// The time at which clips and tracks are sampled.
    time: Duration,
}

impl Posed for AtTick<'_> {
    fn node(&self, id: NodeId) -> Option<&NodeState> {
        self.world.nodes.get(id).filter(|entry| !entry.despawned).map(|entry| &entry.state)
    }

    fn nodes(&self) -> impl Iterator<Item = &NodeState> {
        self.world.nodes.living().map(|entry| &entry.state)
    }

    fn huds(&self) -> impl Iterator<Item = &NodeState> {
        self.world.components.panels.huds().filter_map(|id| self.node(id))
    }

    fn grounds(&self) -> impl Iterator<Item = &NodeState> {
        let components = &self.world.components;
        components.meshes.terrain_nodes().chain(components.waters.nodes()).filter_map(|id| self.node(id))
    }

    fn cast(&self, ray: &Ray, distance: f32) -> Option<Hit> {
        self.world.search(self.viewpoint, |index, posed| index.cast(posed, ray, distance))
    }

    fn time(&self) -> Duration {
        self.time
    }

    fn summary(&self) -> &Summary {
        &self.world.summary
    }

    fn widened_subject(&self) -> Option<Sphere> {
        self.world.summary.framing.widened
    }

    fn viewpoint(&self) -> Option<&Viewpoint> {
        self.viewpoint
    }

    fn own_pose(&self, node: &NodeState) -> Pose {
        self.world.nodes[node.id].pose
    }

    #[inline]
    fn sweep(&self, node: &NodeState) -> Sweep {
        // The pose is read in place. Copying it to the stack would stall on every node of a large refit.
        let own = &self.world.nodes[node.id].pose;
        match node.tracked() {
            Some(tracked) => Sweep::resting(&tracked.pose(*own, self.time(), None)),
            None => Sweep::resting(own),
        }
    }

    fn lens(&self, node: &NodeState) -> Option<Lens> {
        node.camera().map(Lens::from)
    }

    fn focus(&self, node: &NodeState) -> Option<Focus> {
        node.focus()
    }

    fn hud_look(&self, node: &NodeState) -> Option<PanelLook> {
        node.hud().map(|hud| hud.look)
    }

    fn scrolls(&self) -> &Scrolls {
        &self.world.components.panels.scrolls
    }

    fn own_tint(&self, node: &NodeState) -> Vec4 {
        self.world.components.styles.own_tint(node.id).map_or(Color::WHITE, Color::unpacked).premultiplied()
    }

    fn own_tint_is_clear(&self, node: &NodeState) -> Option<bool> {
        self.world.components.styles.own_tint(node.id).map(|tint| tint[3] == 0)
    }

    fn is_double_sided(&self, material: MaterialId) -> bool {
        self.world.materials.is_double_sided(material)
    }
}

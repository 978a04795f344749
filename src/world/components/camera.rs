//! The `camera` key, and which camera is looked through.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use glam::Vec2;

use super::Component;
use crate::id::NodeId;
use crate::keys::{Node, NodeRef, check_range};
use crate::limits::MAGNITUDE;
use crate::scene::Changes;
use crate::world::World;
use crate::world::lookup::describe;
use crate::world::request::Request;
use crate::{Error, Result};

/// The cameras outside models. Until logic cuts to another, the picture is taken through the oldest, unless the first
/// picture had no camera.
#[derive(Default)]
pub struct Cameras {
    /// The cameras by rank. Ranks count up in the order that nodes became cameras.
    by_rank: BTreeMap<u64, NodeId>,
    ranks: HashMap<NodeId, u64>,
    /// The number of times that a node has become a camera. It does not fall when one is removed.
    count: u32,
    /// Whether the first picture had no camera. The view is then automatic, and only a cut gives it a camera.
    opened_without_camera: bool,
    /// The camera that was looked through when the last tick ended.
    last_active: Option<NodeId>,
}

impl Cameras {
    pub fn first(&self) -> Option<NodeId> {
        self.by_rank.values().next().copied()
    }

    fn push(&mut self, id: NodeId) {
        let rank = self.by_rank.last_key_value().map_or(0, |(last, _)| last + 1);
        self.by_rank.insert(rank, id);
        self.ranks.insert(id, rank);
    }

    fn forget(&mut self, id: NodeId) {
        if let Some(rank) = self.ranks.remove(&id) {
            self.by_rank.remove(&rank);
        }
    }
}

impl Component for Cameras {
    type Change = ();

    fn is_named_in(keys: &Node) -> bool {
        !keys.camera.is_keep()
    }

    fn prepare(_: &mut World, request: &mut Request<'_>) -> Result<()> {
        let checked = request.keys.camera.try_map("camera", |keys| {
            keys.pitch.try_map("pitch", |&degrees| check_limits(degrees, -90.0..=90.0))?;
            keys.distance.try_map("distance", |&metres| check_limits(metres, 0.0..=MAGNITUDE))
        });
        checked.map(drop)
    }

    fn commit(world: &mut World, id: NodeId, keys: &Node, (): &()) {
        let was_camera = world.nodes[id].state.camera().is_some();
        keys.camera.merge_into(&mut world.edit_extras(id).camera);
        if !was_camera {
            world.components.cameras.count += 1;
            world.edit_extras(id).camera_number = world.components.cameras.count;
        }
        let state = &world.nodes[id].state;
        if state.camera().is_none() {
            world.components.cameras.forget(id);
        } else if !was_camera && state.in_model.is_none() {
            world.components.cameras.push(id);
        }
    }

    fn remove(world: &mut World, id: NodeId) {
        if world.nodes[id].state.camera().is_some() {
            world.components.cameras.forget(id);
        }
    }
}

fn check_limits(Vec2 { x: least, y: most }: Vec2, range: RangeInclusive<f32>) -> Result<()> {
    check_range(least, range.clone())?;
    check_range(most, range)?;
    if least <= most { Ok(()) } else { Err(Error::bad_value(format!("write the least first: [{most}, {least}]"))) }
}

impl World {
    /// Looks through another camera from this tick's time on.
    pub fn cut_to(&mut self, camera: impl Into<NodeRef>) -> Result<()> {
        self.check_in_tick("change the camera")?;
        let state = &self.entry(camera)?.state;
        if state.camera().is_none() {
            return Err(Error::bad_value(format!("{} has no `camera`", describe(state))));
        }
        self.summary.camera.node = Some(state.id);
        Ok(())
    }

    /// Settles at the end of a tick which camera is looked through, and notes the time of a cut.
    /// `is_first_picture` says that this is the first tick with anything to draw.
    pub(in crate::world) fn update_active_camera(&mut self, is_first_picture: bool, changes: &Changes) {
        let cameras = &mut self.components.cameras;
        let is_camera = |id| self.nodes.get(id).is_some_and(|entry| entry.state.camera().is_some());
        let active = match self.summary.camera.node {
            Some(id) if is_camera(id) => Some(id),
            None if cameras.opened_without_camera => None,
            _ => cameras.first(),
        };
        let starts_automatic_view = is_first_picture && active.is_none();
        cameras.opened_without_camera |= starts_automatic_view;
        let was_teleported = active.is_some_and(|camera| changes.teleports.contains(&camera.slot()));
        if active != cameras.last_active || was_teleported || starts_automatic_view || changes.is_cut {
            self.summary.camera.last_cut = self.clock.time;
        }
        cameras.last_active = active;
        self.summary.camera.node = active;
    }
}

//! Glides, which take a key to a new value over several ticks, as a `set` with `over` asks.

use std::ops::Range;

use glam::{Quat, Vec3, Vec4};

use super::World;
use super::steps::PoseChange;
use crate::color::Color;
use crate::id::NodeId;
use crate::scene::Waypoints;

/// The values that a key passes through. `progress` is 0 at the start and 1 at the end.
trait Route {
    type Value;

    fn at_progress(&self, progress: f32) -> Self::Value;
}

impl Route for Waypoints {
    type Value = Vec3;

    fn at_progress(&self, progress: f32) -> Vec3 {
        self.at(progress)
    }
}

/// A route straight from one value to another.
struct Segment<T> {
    start: T,
    end: T,
    mix: fn(T, T, f32) -> T,
}

impl<T: Copy> Route for Segment<T> {
    type Value = T;

    fn at_progress(&self, progress: f32) -> T {
        // Mixing may round, and the key must arrive at exactly the value that was set.
        if progress >= 1.0 { self.end } else { (self.mix)(self.start, self.end, progress) }
    }
}

/// One key's glide. It is kept to the end of the tick in which it arrives, in case that tick sets the key again.
struct Glide<C> {
    route: C,
    /// The tick at whose time the key is at the route's start.
    first_tick: u64,
    tick_count: u64,
}

impl<C: Route> Glide<C> {
    /// Returns the progress at the start and at the end of a tick, if the key moves in that tick.
    fn progress_during(&self, tick: u64) -> Option<Range<f32>> {
        let progress_at = |tick: u64| ((tick - self.first_tick) as f64 / self.tick_count as f64) as f32;
        let moves = tick > self.first_tick && tick <= self.first_tick + self.tick_count;
        moves.then(|| progress_at(tick - 1)..progress_at(tick))
    }
}

/// Returns a key's value at the start of a tick, if it glides in that tick.
fn value_before<C: Route>(glide: &Option<Glide<C>>, tick: u64) -> Option<C::Value> {
    let glide = glide.as_ref()?;
    Some(glide.route.at_progress(glide.progress_during(tick)?.start))
}

/// Returns a key's value at the end of a tick, if it glides in that tick.
fn value_after<C: Route>(glide: &Option<Glide<C>>, tick: u64) -> Option<C::Value> {
    let glide = glide.as_ref()?;
    Some(glide.route.at_progress(glide.progress_during(tick)?.end))
}

/// One node's glides. Each key glides by itself.
#[derive(Default)]
pub(super) struct Glides {
    position: Option<Glide<Waypoints>>,
    rotation: Option<Glide<Segment<Quat>>>,
    scale: Option<Glide<Segment<Vec3>>>,
    tint: Option<Glide<Segment<Vec4>>>,
}

impl Glides {
    /// Returns the same glides with every position moved by `offset`.
    pub fn shifted(self, offset: Vec3) -> Self {
        Self { position: self.position.map(|glide| Glide { route: glide.route.shifted(offset), ..glide }), ..self }
    }
}

impl World {
    /// Starts the given parts of a pose, and the tint if there is one, on their way. They arrive after `seconds`.
    pub(super) fn start_glides(&mut self, id: NodeId, to: PoseChange, via: &[Vec3], tint: Option<Color>, seconds: f64) {
        let old = self.components.pose.glides.remove(&id).unwrap_or_default();
        let tick = self.clock.tick;
        // A node that appears or lands at this tick's time sets off from there. Any other node starts to move within
        // this tick.
        let first_tick = if self.has_jumped(id) { tick } else { tick - 1 };
        let tick_count = (seconds / self.clock.dt).round().max(1.0) as u64;

        // An earlier glide has already moved its key in this tick. The new one starts from before that move.
        let pose = self.nodes[id].pose;
        let start_position = value_before(&old.position, tick).unwrap_or(pose.position);
        let start_rotation = value_before(&old.rotation, tick).unwrap_or(pose.rotation);
        let start_scale = value_before(&old.scale, tick).unwrap_or(pose.scale);
        let start_tint = value_before(&old.tint, tick).unwrap_or_else(|| self.shown_tint(id).0);

        let position = to.position.map(|end| Waypoints::new(start_position, via, end));
        let rotation = to.rotation.map(|end| Segment { start: start_rotation, end, mix: Quat::slerp });
        let scale = to.scale.map(|end| Segment { start: start_scale, end, mix: Vec3::lerp });
        let tint = tint.map(|end| Segment { start: start_tint, end: end.0, mix: Vec4::lerp });
        let new = Glides {
            position: position.map(|route| Glide { route, first_tick, tick_count }),
            rotation: rotation.map(|route| Glide { route, first_tick, tick_count }),
            scale: scale.map(|route| Glide { route, first_tick, tick_count }),
            tint: tint.map(|route| Glide { route, first_tick, tick_count }),
        };
        self.advance_glides(id, &new);
        let glides = Glides {
            position: new.position.or(old.position),
            rotation: new.rotation.or(old.rotation),
            scale: new.scale.or(old.scale),
            tint: new.tint.or(old.tint),
        };
        self.components.pose.glides.insert(id, glides);
    }

    /// Ends the glides of the keys that have just been set: the parts of `pose`, and the tint if `sets_tint`.
    pub(super) fn end_glides(&mut self, id: NodeId, pose: &PoseChange, sets_tint: bool) {
        if let Some(glides) = self.components.pose.glides.get_mut(&id) {
            glides.position.take_if(|_| pose.position.is_some());
            glides.rotation.take_if(|_| pose.rotation.is_some());
            glides.scale.take_if(|_| pose.scale.is_some());
            glides.tint.take_if(|_| sets_tint);
        }
    }

    pub(super) fn end_rotation_glide(&mut self, id: NodeId) {
        if let Some(glides) = self.components.pose.glides.get_mut(&id) {
            glides.rotation = None;
        }
    }

    /// Moves every glide on by one tick, and forgets the nodes whose glides have all arrived.
    pub(super) fn run_glides(&mut self) {
        let mut all = std::mem::take(&mut self.components.pose.glides);
        all.retain(|&id, glides| self.advance_glides(id, glides));
        self.components.pose.glides = all;
    }

    /// Sets each gliding key to its value at this tick. Returns whether any key moved.
    fn advance_glides(&mut self, id: NodeId, glides: &Glides) -> bool {
        let tick = self.clock.tick;
        let pose = PoseChange {
            position: value_after(&glides.position, tick),
            rotation: value_after(&glides.rotation, tick).map(Quat::normalize),
            scale: value_after(&glides.scale, tick),
        };
        self.change_pose(id, pose);
        if let Some(glide) = &glides.position
            && let Some(progress) = glide.progress_during(tick)
        {
            self.set_waypoints(id, glide.route.between(progress));
        }
        let tint = value_after(&glides.tint, tick).map(Color);
        if tint.is_some() {
            self.set_tint(id, tint);
        }
        pose != PoseChange::default() || tint.is_some()
    }
}

//! Sets that take their time: `via`, whose way has corners, and `over`, which lasts several ticks.

use glam::{Quat, Vec3, Vec4};

use super::World;
use super::steps::PoseChange;
use crate::color::Color;
use crate::id::NodeId;
use crate::keys::{Node, Patch};
use crate::scene::Waypoints;
use crate::{Error, Result, limits};

/// One key on its way. It is kept for a tick after it arrives, in case that tick sets the key again.
struct Glide<T> {
    way: T,
    /// It is at its start at this tick.
    first_tick: u64,
    ticks: u64,
}

impl<T> Glide<T> {
    fn share_at(&self, tick: u64) -> f32 {
        (tick.saturating_sub(self.first_tick).min(self.ticks) as f64 / self.ticks as f64) as f32
    }

    /// The shares at the start and the end of a tick, if it moves in that tick.
    fn stretch(&self, tick: u64) -> Option<(&T, f32, f32)> {
        let moves = tick > self.first_tick && tick <= self.first_tick + self.ticks;
        moves.then(|| (&self.way, self.share_at(tick - 1), self.share_at(tick)))
    }
}

#[derive(Default)]
pub(super) struct Glides {
    position: Option<Glide<Waypoints>>,
    rotation: Option<Glide<[Quat; 2]>>,
    scale: Option<Glide<[Vec3; 2]>>,
    tint: Option<Glide<[Vec4; 2]>>,
}

impl Glides {
    pub fn shifted(self, offset: Vec3) -> Self {
        Self { position: self.position.map(|glide| Glide { way: glide.way.shifted(offset), ..glide }), ..self }
    }
}

fn stretch<T>(glide: &Option<Glide<T>>, tick: u64) -> Option<(&T, f32, f32)> {
    glide.as_ref()?.stretch(tick)
}

/// Exactly the end, at the end.
fn between<T: Copy>([start, end]: &[T; 2], share: f32, mix: fn(T, T, f32) -> T) -> T {
    if share >= 1.0 { *end } else { mix(*start, *end, share) }
}

impl World {
    pub(super) fn check_via(&self, keys: &Node) -> Result<Vec<Vec3>> {
        let Some(via) = keys.via.get() else { return Ok(Vec::new()) };
        if keys.position.is_keep() {
            return Err(Error::bad_value("it needs a `position` to end at"));
        }
        let points = via.rows()?;
        Error::check_count(points.len(), limits::VIA_POINTS, "points")?;
        limits::check(self.pending.via_points + points.len(), limits::TICK_VIA_POINTS, "points of `via` a tick")?;
        Ok(points.iter().copied().map(Vec3::from).collect())
    }

    /// Sets the pose and the tint, at once or `over` some ticks. Either takes a key over from an earlier glide.
    pub(super) fn set_or_glide(&mut self, id: NodeId, keys: &Node, via: Vec<Vec3>) {
        self.note_exact_position(id, keys);
        self.note_target(id, keys);
        let via = Vec::from_iter(via.into_iter().map(|point| point - self.origin_of(id)));
        let mut pose = self.pose_change(id, keys);
        if let Some(&seconds) = keys.over.get() {
            self.start_glides(id, std::mem::take(&mut pose), &via, keys.tint.get().copied(), seconds);
        } else {
            self.jump_if_far(id, pose.position, self.max_step_of(id));
            self.change_pose(id, pose);
            self.pass_through(id, via);
        }
        let sets_tint = keys.tint == Patch::Remove || (keys.tint.get().is_some() && keys.over.get().is_none());
        if sets_tint {
            self.set_tint(id, keys.tint.get().copied());
        }
        self.end_glides(id, &pose, sets_tint);
    }

    /// Of the keys that have been set.
    pub(super) fn end_glides(&mut self, id: NodeId, pose: &PoseChange, sets_tint: bool) {
        if let Some(glides) = self.glides.get_mut(&id) {
            glides.position.take_if(|_| pose.position.is_some());
            glides.rotation.take_if(|_| pose.rotation.is_some());
            glides.scale.take_if(|_| pose.scale.is_some());
            glides.tint.take_if(|_| sets_tint);
        }
    }

    pub(super) fn stop_turning_glide(&mut self, id: NodeId) {
        if let Some(glides) = self.glides.get_mut(&id) {
            glides.rotation = None;
        }
    }

    fn start_glides(&mut self, id: NodeId, to: PoseChange, via: &[Vec3], tint: Option<Color>, seconds: f64) {
        let (old, tick, now) = (self.glides.remove(&id).unwrap_or_default(), self.clock.tick, self.nodes[id].pose);
        // A node that appears or lands at this tick's time sets off from there.
        let first_tick = if self.has_jumped(id) { tick } else { tick - 1 };
        let ticks = (seconds / self.clock.dt).round().max(1.0) as u64;
        // An earlier glide has moved in this tick already, and the new one takes that step back.
        let position = stretch(&old.position, tick).map_or(now.position, |(way, share, _)| way.at(share));
        let rotation =
            stretch(&old.rotation, tick).map_or(now.rotation, |(way, share, _)| between(way, share, Quat::slerp));
        let scale = stretch(&old.scale, tick).map_or(now.scale, |(way, share, _)| between(way, share, Vec3::lerp));
        let old_tint =
            stretch(&old.tint, tick).map_or_else(|| self.tint(id).0, |(way, share, _)| between(way, share, Vec4::lerp));
        let new = Glides {
            position: to.position.map(|end| Glide { way: Waypoints::new(position, via, end), first_tick, ticks }),
            rotation: to.rotation.map(|end| Glide { way: [rotation, end], first_tick, ticks }),
            scale: to.scale.map(|end| Glide { way: [scale, end], first_tick, ticks }),
            tint: tint.map(|end| Glide { way: [old_tint, end.0], first_tick, ticks }),
        };
        self.step_glides(id, &new);
        let glides = Glides {
            position: new.position.or(old.position),
            rotation: new.rotation.or(old.rotation),
            scale: new.scale.or(old.scale),
            tint: new.tint.or(old.tint),
        };
        self.glides.insert(id, glides);
    }

    pub(super) fn run_glides(&mut self) {
        let mut all = std::mem::take(&mut self.glides);
        all.retain(|&id, glides| self.step_glides(id, glides));
        self.glides = all;
    }

    /// Says whether any moved.
    fn step_glides(&mut self, id: NodeId, glides: &Glides) -> bool {
        let tick = self.clock.tick;
        let (way, tint) = (stretch(&glides.position, tick), stretch(&glides.tint, tick));
        let pose = PoseChange {
            position: way.map(|(way, _, share)| way.at(share)),
            rotation: stretch(&glides.rotation, tick)
                .map(|(way, _, share)| between(way, share, Quat::slerp).normalize()),
            scale: stretch(&glides.scale, tick).map(|(way, _, share)| between(way, share, Vec3::lerp)),
        };
        self.change_pose(id, pose);
        if let Some((way, start, end)) = way {
            self.pass_through(id, way.between(start..end));
        }
        if let Some((way, _, share)) = tint {
            self.set_tint(id, Some(Color(between(way, share, Vec4::lerp))));
        }
        pose != PoseChange::default() || tint.is_some()
    }

    fn pass_through(&mut self, id: NodeId, via: Vec<Vec3>) {
        // Past the limit, which only many glides that meet can reach, a node cuts its corners.
        if !via.is_empty() && !self.has_jumped(id) && self.pending.via_points + via.len() <= limits::TICK_VIA_POINTS {
            self.pending.via_points += via.len();
            self.pending.vias.insert(id, via);
        }
    }
}

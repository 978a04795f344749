//! Finds where the nodes that shots follow have been and will be.
//!
//! A table's object can be posed at any time. Any other node is known only tick by tick, so the scout plays each tick
//! as it comes, in a playback of its own, and notes the way that the displayed one will go.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use glam::Vec3;

use super::course::{Course, Sighting};
use crate::Result;
use crate::id::NodeId;
use crate::playback::Playback;
use crate::scene::{Changes, Moment, NodeState, Posed, SECOND, Sphere, Tracked, bounds_through_clips};
use crate::time::nearest;

/// A tick is looked at about this often, in seconds, and at least and at most these many times.
const LOOKING_INTERVAL: f64 = 0.05;
const LOOKS_IN_A_TICK: [f64; 2] = [4.0, 32.0];
/// Smoothing reads at most this many ticks on each side, since the ticks ahead wait in memory.
const MOST_TICKS_AHEAD: f64 = 64.0;

/// What is known of the scene for a film's shots. The default knows nothing, and costs nothing.
#[derive(Default)]
pub struct Scout {
    /// The playback that runs ahead, for as long as there is anything to learn from it.
    playback: Option<Playback>,
    trails: BTreeMap<String, Vec<Footprint>>,
    /// The sphere around the first picture that has anything in it.
    subject: Option<Sphere>,
    /// The most world seconds that smoothing reads ahead in a node's footprints.
    pub most_reach: f64,
}

/// One sighting of a followed node. It moves evenly from each to the next.
#[derive(Clone, Copy)]
struct Footprint {
    time: f64,
    sighting: Sighting,
    node: NodeId,
    /// Whether it came here by a jump, or has just appeared.
    is_start: bool,
}

/// Returns where a node is displayed, with `Summary::origin` added back.
pub fn sighting_of(scene: &impl Posed, node: &NodeState) -> Sighting {
    let matrix = scene.world_from_node(node);
    // A camera or a light faces along −Z, and all else along +Z.
    let faces_back = node.camera().is_some() || (node.light().is_some() && node.parts().is_empty());
    let forward = matrix.transform_vector3(if faces_back { Vec3::NEG_Z } else { Vec3::Z });
    let position = matrix.translation.as_dvec3() + scene.summary().origin.as_dvec3();
    Sighting { position, heading: f64::from(forward.x).atan2(f64::from(-forward.z)) }
}

impl Scout {
    /// Starts to look for some nodes, from the earliest time that the displayed playback has.
    pub fn new(displayed: &Playback, names: &[&str], tick_rate: f64) -> Self {
        let mut playback = displayed.fork();
        let mut scout = Self {
            playback: None,
            trails: names.iter().map(|&name| (name.to_owned(), Vec::new())).collect(),
            subject: None,
            most_reach: MOST_TICKS_AHEAD / tick_rate,
        };
        playback.seek(Duration::ZERO);
        scout.look_at_tick(&playback, None);
        scout.catch_up(playback);
        scout
    }

    /// Takes the next tick.
    pub fn push(&mut self, changes: &Arc<Changes>) -> Result<()> {
        let Some(mut playback) = self.playback.take() else { return Ok(()) };
        playback.push_shared(Arc::clone(changes))?;
        self.catch_up(playback);
        Ok(())
    }

    fn catch_up(&mut self, mut playback: Playback) {
        let is_wanted = |scout: &Self| !scout.trails.is_empty() || scout.subject.is_none();
        while let Some(tick) = playback.next_tick().cloned().filter(|_| is_wanted(self)) {
            let start = playback.time();
            let length = tick.time() - start;
            let looks = (length.as_secs_f64() / LOOKING_INTERVAL).ceil().clamp(LOOKS_IN_A_TICK[0], LOOKS_IN_A_TICK[1]);
            // The last look is just before the tick's own time, at which the node may jump or go.
            for look in 1..=looks as u32 {
                playback.seek(start + length.mul_f64(f64::from(look) / looks) - Duration::from_nanos(1));
                self.look_between_ticks(&playback, start);
            }
            playback.seek(tick.time());
            self.look_at_tick(&playback, Some(&tick));
        }
        self.playback = (is_wanted(self) && !playback.summary.logic.is_final).then_some(playback);
    }

    fn look_between_ticks(&mut self, playback: &Playback, tick_start: Duration) {
        let scene = playback.at(playback.moment(), None);
        for trail in self.trails.values_mut() {
            let last = trail.last().filter(|last| last.time >= tick_start.as_secs_f64());
            if let Some(node) = last.and_then(|last| playback.node(last.node)) {
                extend(trail, &scene, node, false);
            }
        }
    }

    /// Notes what a tick has done at its own time. There is no `tick` at the first look.
    fn look_at_tick(&mut self, playback: &Playback, tick: Option<&Changes>) {
        let scene = playback.at(playback.moment(), None);
        for (name, trail) in &mut self.trails {
            let last = trail.last().and_then(|last| playback.node(last.node));
            let is_named_anew = |node: &NodeState| node.name.as_deref().is_some_and(|own| name.starts_with(own));
            let may_be_new = tick.is_none_or(|tick| tick.nodes.iter().any(is_named_anew));
            let found = if may_be_new { playback.find(name).and_then(|id| playback.node(id)) } else { None };
            // A node that is renamed is still followed, until another takes the name.
            let Some(node) = found.or(last) else { continue };
            let jumps = |tick: &Changes| scene.lineage(node).any(|node| tick.teleports.contains(&node.id.slot()));
            let is_start = last.is_none_or(|last| last.id != node.id) || tick.is_some_and(jumps);
            extend(trail, &scene, node, is_start);
        }
        if self.subject.is_none() && playback.summary.framing.has_drawn {
            let Moment { time, .. } = playback.moment();
            self.subject =
                bounds_through_clips(|later| playback.at(Moment { time: time + later, ..playback.moment() }, None));
        }
    }

    /// Returns the sphere around the scene, as it was when it first showed anything.
    pub fn subject(&self) -> Option<Sphere> {
        self.subject
    }

    pub fn first_sighting(&self, name: &str) -> Option<Sighting> {
        self.trails.get(name)?.first().map(|first| first.sighting)
    }

    /// Returns the node that has a name at a world time, if it is in the displayed scene.
    pub fn node<'a>(&self, name: &str, time: f64, displayed: &'a Playback) -> Option<&'a NodeState> {
        let trail = self.trails.get(name)?;
        displayed.node(trail[..trail.partition_point(|print| print.time <= time)].last()?.node)
    }

    /// Returns a node's course about a world time, unless it has not appeared by then.
    pub fn course<'a>(&'a self, name: &str, time: f64, reach: f64, displayed: &'a Playback) -> Option<Course<'a>> {
        let lineage = |node| std::iter::successors(Some(node), |node: &&NodeState| displayed.node(node.parent?));
        if let Some(node) = self.node(name, time, displayed)
            && let Some(tracked) = lineage(node).find_map(NodeState::tracked)
        {
            return Some(course_on_track(displayed, node, tracked, time, reach));
        }
        let trail = self.trails.get(name)?;
        let index = trail.partition_point(|print| print.time <= time).checked_sub(1)?;
        let reach = reach.min(self.most_reach);
        let continues = |index: usize| trail.get(index).is_some_and(|print| !print.is_start);
        let time = if continues(index + 1) { time } else { trail[index].time };
        let span = unbroken_span(index, time, reach, |index| trail[index].time, continues);
        let sight = move |time: f64| {
            let index = trail.partition_point(|print| print.time <= time).saturating_sub(1);
            let from = trail[index];
            let next = trail.get(index + 1).filter(|next| !next.is_start);
            next.map_or(from.sighting, |to| from.sighting.mix(&to.sighting, (time - from.time) / (to.time - from.time)))
        };
        Some(Course { time, reach, span, sight: Box::new(sight) })
    }
}

/// Adds a footprint. It replaces the last one while the node is at rest, so that a rest takes no memory.
fn extend(trail: &mut Vec<Footprint>, scene: &impl Posed, node: &NodeState, is_start: bool) {
    let new =
        Footprint { time: scene.time().as_secs_f64(), sighting: sighting_of(scene, node), node: node.id, is_start };
    if let [.., before, last] = trail[..]
        && !(last.is_start || is_start)
        && before.sighting == last.sighting
        && last.sighting == new.sighting
    {
        trail.pop();
    }
    trail.push(new);
}

fn course_on_track<'a>(
    displayed: &'a Playback,
    node: &'a NodeState,
    tracked: &'a Tracked,
    time: f64,
    reach: f64,
) -> Course<'a> {
    let object = tracked.trajectory();
    let time_of = |row: usize| (object.rows[row].time + tracked.delay) as f64 / SECOND as f64;
    let row = tracked.interval(nearest(time), None).row;
    let time = if object.glides_to(row + 1) { time.max(time_of(row)) } else { time_of(row) };
    let span = unbroken_span(row, time, reach, time_of, |row| object.glides_to(row));
    let sight =
        move |time| sighting_of(&displayed.at(Moment { time: nearest(time), ..displayed.moment() }, None), node);
    Course { time, reach, span, sight: Box::new(sight) }
}

/// Returns the times within `reach` of `time` that no jump parts from it. `index` is the last point by that time, and
/// `continues` says whether a point is reached smoothly from the one before.
fn unbroken_span(
    index: usize,
    time: f64,
    reach: f64,
    time_of: impl Fn(usize) -> f64,
    continues: impl Fn(usize) -> bool,
) -> [f64; 2] {
    let first = (0..=index).rfind(|&index| time_of(index) <= time - reach || !continues(index)).unwrap_or(0);
    let last = (index..).find(|&index| time_of(index) >= time + reach || !continues(index + 1)).unwrap_or(index);
    [time_of(first).max(time - reach), time_of(last).min(time + reach)]
}

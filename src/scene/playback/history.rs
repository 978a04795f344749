//! The past, as copies of the playback and the ticks since. Going back replays them, so it shows what going forward did.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::{PathPoint, Playback};
use crate::Result;
use crate::scene::{AssetId, Changes, Extras, Movement, NodeState, StyleRow};

/// A copy is taken once the ticks since the last weigh this many times as much, or number `MOST_TICKS`.
const COPIES_APART: usize = 16;
const MOST_TICKS: u64 = 1000;
const PANEL_BYTES_A_LETTER: usize = 32;
const VERTEX_BYTES: usize = 64;

#[derive(Default)]
pub struct History {
    budget: usize,
    bytes: usize,
    /// Oldest first, each at a tick's time.
    copies: VecDeque<(Playback, usize)>,
    /// All since the oldest copy, with their bytes. With no copy, those that are not yet reached.
    ticks: VecDeque<(Arc<Changes>, usize)>,
    /// The newest tick that has been weighed for a copy, and the bytes of those since the newest copy.
    weighed: (u64, usize),
    newest_mesh: Option<AssetId>,
}

impl History {
    /// It keeps about this many bytes at most.
    pub fn new(budget: usize) -> Self {
        Self { budget, ..Self::default() }
    }

    /// Gives a playback its next tick.
    pub fn push(&mut self, playback: &mut Playback, changes: Changes) -> Result<()> {
        if self.budget == 0 || changes.tick == 0 {
            playback.push(changes)?;
            if self.budget > 0 && !playback.summary.is_final {
                self.copy(playback);
            }
            return Ok(());
        }
        let (bytes, changes) = (self.weigh(&changes), Arc::new(changes));
        playback.push_shared(Arc::clone(&changes))?;
        self.bytes += bytes;
        self.ticks.push_back((changes, bytes));
        Ok(())
    }

    /// How far back the playback can go.
    pub fn earliest(&self, playback: &Playback) -> Duration {
        self.copies.front().map_or(playback, |(copy, _)| copy).reached.time
    }

    /// Goes to a time, or as near to it as what is kept and what has been made allow.
    pub fn go_to(&mut self, playback: &mut Playback, time: Duration) {
        let time = time.max(self.earliest(playback));
        let copy = self.copies.partition_point(|(copy, _)| copy.reached.time <= time).saturating_sub(1);
        let is_behind = time < playback.reached.time || (time == playback.reached.time && playback.is_blending);
        let skips_a_copy = copy > 0 && self.copies[copy - 1].0.reached.time > playback.reached.time;
        if let Some((copy, _)) = self.copies.get(copy).filter(|_| is_behind || skips_a_copy) {
            let ahead = self.ticks.range(self.index_after(copy.reached.tick)..).map(|(changes, _)| Arc::clone(changes));
            *playback = Playback {
                id: Some(AssetId::unique()),
                newest: playback.newest,
                ahead: ahead.collect(),
                ..copy.copied()
            };
        }
        while let Some((next, bytes)) =
            self.ticks.get(self.index_after(self.weighed.0)).filter(|(next, _)| next.time <= time)
        {
            self.weighed = (next.tick, self.weighed.1 + bytes);
            let is_due = self.copies.back().is_none_or(|(last, bytes)| {
                self.weighed.1 >= (COPIES_APART * bytes).min(self.budget / 4)
                    || next.tick >= last.reached.tick + MOST_TICKS
            });
            if is_due {
                playback.advance_to(next.time);
                self.copy(playback);
                self.forget_excess(playback);
            }
        }
        playback.advance_to(time);
        self.forget_excess(playback);
    }

    fn index_after(&self, tick: u64) -> usize {
        self.ticks.partition_point(|(changes, _)| changes.tick <= tick)
    }

    fn copy(&mut self, playback: &Playback) {
        let bytes = playback.bytes();
        if bytes <= self.budget / 2 {
            self.copies.push_back((playback.copied(), bytes));
            (self.bytes, self.weighed.1) = (self.bytes + bytes, 0);
        }
    }

    /// It keeps the copy that the displayed moment would be replayed from, unless no other is newer.
    fn forget_excess(&mut self, playback: &Playback) {
        loop {
            let start = self.copies.front().map_or(playback, |(copy, _)| copy).reached.tick;
            self.bytes -= self.ticks.drain(..self.index_after(start)).map(|(_, bytes)| bytes).sum::<usize>();
            let is_needed = self.copies.get(1).is_some_and(|(next, _)| next.reached.tick > playback.reached.tick);
            let Some((_, bytes)) = self.copies.pop_front_if(|_| self.bytes > self.budget && !is_needed) else { return };
            self.bytes -= bytes;
        }
    }

    fn weigh(&mut self, changes: &Changes) -> usize {
        fn of<T>(list: &Vec<T>) -> usize {
            list.capacity() * size_of::<T>()
        }
        let Changes { movements, waypoints, jumps, teleports, styles, nodes, despawned, materials, .. } = changes;
        let lists = [movements, jumps].map(|some| of(&some.list) + of(&some.runs)).iter().sum::<usize>()
            + of(waypoints)
            + of(teleports)
            + of(styles);
        let mut bytes = size_of::<Changes>()
            + lists
            + of(nodes)
            + of(despawned)
            + of(materials)
            + nodes.iter().map(extra_bytes).sum::<usize>();
        // A mesh that logic has replaced lives on for as long as a tick names it.
        for part in nodes.iter().flat_map(NodeState::parts) {
            if Some(part.mesh.id) > self.newest_mesh {
                (self.newest_mesh, bytes) = (Some(part.mesh.id), bytes + part.mesh.positions.len() * VERTEX_BYTES);
            }
        }
        bytes + nodes.iter().filter_map(NodeState::line).map(|line| of(&line.polyline.points)).sum::<usize>()
    }
}

fn extra_bytes(node: &NodeState) -> usize {
    let panels = node
        .label()
        .into_iter()
        .chain(node.hud())
        .map(|panel| size_of_val(panel) + panel.text_bytes() * PANEL_BYTES_A_LETTER);
    node.extras.as_ref().map_or(0, |_| size_of::<Extras>() + panels.sum::<usize>())
}

impl Playback {
    fn bytes(&self) -> usize {
        let with_extras =
            self.labels.len() + self.huds.len() + self.lights.len() + self.lines.len() + self.paths.by_slot.len();
        size_of::<Self>()
            + self.nodes.len() * (size_of::<NodeState>() + size_of::<Movement>())
            + with_extras * 2 * size_of::<Extras>()
            + size_of_val(&self.materials[..])
            + self.styles.rows.len() * size_of::<StyleRow>()
            + self.paths.rings.points.len() * size_of::<PathPoint>()
    }

    /// Without the ticks ahead, or the index.
    fn copied(&self) -> Self {
        macro_rules! cloned {
            ($($field:ident),*) => {
                Self { ahead: VecDeque::new(), index: Mutex::default(), $($field: Clone::clone(&self.$field)),* }
            };
        }
        cloned! {
            id, newest, is_blending, reached, moment, node_count, moved_count, pointed_at, replayed_orbit, last_camera,
            movement_log, node_log, material_log, light_version, stroke_version, summary, render, nodes, movements,
            waypoints, materials, lights, lenses, focuses, waters, labels, huds, lines, emitters, paths, tracks, styles,
            atmosphere, panorama
        }
    }
}

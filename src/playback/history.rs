//! The past, as copies of the playback and the ticks since. Going back replays them, so it shows what going forward did.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::Playback;
use crate::Result;
use crate::id::AssetId;
use crate::scene::{Changes, Movement, NodeState};
use crate::weight::{Ledger, Receipt};

/// A copy is taken once the ticks since the last weigh this many times as much, or number `MOST_TICKS`.
const COPIES_APART: usize = 16;
const MOST_TICKS: u64 = 1000;
/// After a copy has proved too heavy, no other is tried for this many ticks.
const TICKS_AFTER_REFUSAL: u64 = 100;

#[derive(Default)]
pub struct History {
    budget: usize,
    /// The weight of the copies, and of the ticks that have been reached.
    ledger: Ledger,
    /// Oldest first, each at a tick's time.
    copies: VecDeque<Snapshot>,
    /// All ticks since the oldest copy. With no copy, those that are not yet reached.
    ticks: VecDeque<(Arc<Changes>, Receipt)>,
    newest_weighed_tick: u64,
    /// The weight of the ticks since the newest copy.
    bytes_since_copy: usize,
    /// No copy is tried before this tick.
    next_try: u64,
}

struct Snapshot {
    playback: Playback,
    receipt: Receipt,
    /// The weight of the meshes, images and the like that it shares with the scene of its time.
    shared_bytes: usize,
}

impl History {
    /// It keeps about this many bytes at most.
    pub fn new(budget: usize) -> Self {
        Self { budget, ledger: Ledger::with_gpu_copies(), ..Self::default() }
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
        let changes = Arc::new(changes);
        playback.push_shared(Arc::clone(&changes))?;
        // A tick is weighed once it is reached. Until then the playback needs it anyway.
        self.ticks.push_back((changes, Receipt::default()));
        Ok(())
    }

    /// How far back the playback can go.
    pub fn earliest(&self, playback: &Playback) -> Duration {
        self.oldest(playback).reached.time
    }

    /// Goes to a time, or as near to it as what is kept and what has been made allow.
    pub fn go_to(&mut self, playback: &mut Playback, time: Duration) {
        let time = time.max(self.earliest(playback));
        self.restore_copy_if_nearer(playback, time);
        while let Some(tick_time) = self.weigh_next_tick(time) {
            if self.is_copy_due() {
                playback.advance_to(tick_time);
                self.copy(playback);
                self.forget_excess(playback);
            }
        }
        playback.advance_to(time);
        self.forget_excess(playback);
    }

    fn oldest<'a>(&'a self, playback: &'a Playback) -> &'a Playback {
        self.copies.front().map_or(playback, |copy| &copy.playback)
    }

    fn restore_copy_if_nearer(&self, playback: &mut Playback, time: Duration) {
        let index = self.copies.partition_point(|copy| copy.playback.reached.time <= time).saturating_sub(1);
        let is_behind = time < playback.reached.time || (time == playback.reached.time && playback.is_blending);
        let skips_a_copy = index > 0 && self.copies[index - 1].playback.reached.time > playback.reached.time;
        if let Some(Snapshot { playback: copy, .. }) = self.copies.get(index).filter(|_| is_behind || skips_a_copy) {
            let ahead = self.ticks.range(self.index_after(copy.reached.tick)..).map(|(changes, _)| Arc::clone(changes));
            *playback = Playback {
                id: Some(AssetId::unique()),
                newest: playback.newest,
                ahead: ahead.collect(),
                ..copy.copied()
            };
        }
    }

    /// Weighs the oldest tick that has no weight yet, and gives its time, unless that is after `until`.
    fn weigh_next_tick(&mut self, until: Duration) -> Option<Duration> {
        let index = self.index_after(self.newest_weighed_tick);
        let (changes, receipt) = self.ticks.get_mut(index).filter(|(changes, _)| changes.time <= until)?;
        let bytes_before = self.ledger.bytes();
        *receipt = self.ledger.admit(changes);
        self.bytes_since_copy += self.ledger.bytes() - bytes_before;
        self.newest_weighed_tick = changes.tick;
        Some(changes.time)
    }

    fn is_copy_due(&self) -> bool {
        self.copies.back().is_none_or(|last| {
            self.bytes_since_copy >= (COPIES_APART * last.receipt.own_bytes).min(self.budget / 4)
                || self.newest_weighed_tick >= last.playback.reached.tick + MOST_TICKS
        })
    }

    fn index_after(&self, tick: u64) -> usize {
        self.ticks.partition_point(|(changes, _)| changes.tick <= tick)
    }

    /// A copy may take half of the budget at most.
    fn copy(&mut self, playback: &Playback) {
        let least_bytes = playback.nodes.len() * (size_of::<NodeState>() + size_of::<Movement>());
        if least_bytes > self.budget / 2 || playback.reached.tick < self.next_try {
            return;
        }
        let copy = playback.copied();
        let receipt = self.ledger.admit(&copy);
        if receipt.own_bytes > self.budget / 2 {
            self.ledger.release(receipt);
            self.next_try = playback.reached.tick + TICKS_AFTER_REFUSAL;
            return;
        }
        let shared_bytes = self.ledger.shared_bytes(&receipt);
        self.copies.push_back(Snapshot { playback: copy, receipt, shared_bytes });
        self.bytes_since_copy = 0;
    }

    /// What the newest copy shares is left out, since the scene itself keeps that alive.
    fn bytes(&self) -> usize {
        self.ledger.bytes() - self.copies.back().map_or(0, |newest| newest.shared_bytes)
    }

    /// It keeps the copy that the displayed moment would be replayed from, unless no other is newer.
    fn forget_excess(&mut self, playback: &Playback) {
        loop {
            let passed = self.index_after(self.oldest(playback).reached.tick);
            for (_, receipt) in self.ticks.drain(..passed) {
                self.ledger.release(receipt);
            }
            let is_needed = self.copies.get(1).is_some_and(|next| next.playback.reached.tick > playback.reached.tick);
            if is_needed || self.bytes() <= self.budget {
                return;
            }
            let Some(oldest) = self.copies.pop_front() else { return };
            self.ledger.release(oldest.receipt);
        }
    }
}

impl Playback {
    /// Without the ticks ahead, or the index.
    fn copied(&self) -> Self {
        macro_rules! cloned {
            ($($field:ident),*) => {
                Self { ahead: VecDeque::new(), index: Mutex::default(), $($field: Clone::clone(&self.$field)),* }
            };
        }
        cloned! {
            id, newest, is_blending, reached, moment, node_count, moved_count, pointed_at, replayed_orbit, last_camera,
            movement_log, node_log, material_log, light_version, stroke_version, summary, next_widened, render,
            nodes, movements, waypoints, materials, lights, lenses, focuses, waters, labels, huds, lines, emitters,
            paths, tracks, styles, atmosphere, panorama
        }
    }
}

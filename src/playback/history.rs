//! The past, as snapshots of the playback and the ticks since. Going back restores a snapshot and replays the ticks, so
//! it shows exactly what going forward did.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::Playback;
use crate::Result;
use crate::id::AssetId;
use crate::scene::{Changes, Movement, NodeState};
use crate::weight::{Ledger, Receipt, weigh_fields};

/// A snapshot is taken once the ticks since the last one weigh this many times as much as it does, or weigh a quarter
/// of the budget.
const TICK_BYTES_PER_SNAPSHOT_BYTE: usize = 16;
/// A snapshot is also taken after this many ticks, which bounds the work of a seek.
const MOST_TICKS_BETWEEN_SNAPSHOTS: u64 = 1000;
/// After a snapshot has proved too heavy, no other is tried for this many ticks.
const TICKS_AFTER_REFUSAL: u64 = 100;

#[derive(Default)]
pub struct History {
    /// The most bytes to keep.
    budget: usize,
    /// The weight of the snapshots, and of the ticks that have been reached.
    ledger: Ledger,
    /// The snapshots, oldest first. Each was taken at a tick's own time.
    snapshots: VecDeque<Snapshot>,
    /// All ticks since the oldest snapshot. With no snapshot, it has only the ticks that are not yet reached.
    ticks: VecDeque<(Arc<Changes>, Receipt)>,
    /// All answers that the oldest snapshot, or else the playback, has not settled.
    answers: VecDeque<(Arc<Changes>, Receipt)>,
    /// How many answers came before those.
    forgotten_answers: u64,
    newest_weighed_tick: u64,
    /// The weight of the ticks since the newest snapshot.
    bytes_since_snapshot: usize,
    /// No snapshot is tried before this tick.
    next_try: u64,
}

struct Snapshot {
    playback: Playback,
    receipt: Receipt,
    /// The weight of the meshes, images and other assets that the snapshot shares with the scene of its time.
    shared_bytes: usize,
}

impl Snapshot {
    fn tick(&self) -> u64 {
        self.playback.reached.tick
    }

    fn time(&self) -> Duration {
        self.playback.reached.time
    }
}

impl History {
    pub fn new(budget: usize) -> Self {
        Self { budget, ledger: Ledger::with_gpu_copies(), ..Self::default() }
    }

    /// Gives a playback its next tick or answer, and keeps a reference to that.
    pub fn push(&mut self, playback: &mut Playback, changes: Arc<Changes>) -> Result<()> {
        if changes.answer.is_some() {
            playback.queue(Arc::clone(&changes))?;
            let receipt = self.admit(&changes);
            self.answers.push_back((changes, receipt));
            return Ok(());
        }
        if changes.tick == 0 {
            playback.queue(changes)?;
            // A world with no later tick can be posed at any time, so it needs no snapshot.
            if !playback.summary.logic.is_final {
                self.take_snapshot(playback);
            }
            return Ok(());
        }
        playback.queue(Arc::clone(&changes))?;
        // A tick is weighed once it is reached. Until then the playback needs it anyway.
        self.ticks.push_back((changes, Receipt::default()));
        Ok(())
    }

    /// Returns the earliest time that the playback can go back to.
    pub fn earliest(&self, playback: &Playback) -> Duration {
        self.oldest(playback).last_passed()
    }

    /// Takes the playback to a time, or as near to it as the kept ticks allow. Snapshots are taken on the way.
    pub fn seek(&mut self, playback: &mut Playback, time: Duration) {
        let time = time.max(self.earliest(playback));
        self.restore_snapshot_if_nearer(playback, time);
        while let Some(tick_time) = self.weigh_next_tick(time) {
            if self.is_snapshot_due() {
                playback.play_to(tick_time);
                self.take_snapshot(playback);
                self.forget_excess(playback);
            }
        }
        playback.play_to(time);
        self.forget_excess(playback);
    }

    /// Returns the oldest state that can be played from: the first snapshot, or else the playback itself.
    fn oldest<'a>(&'a self, playback: &'a Playback) -> &'a Playback {
        self.snapshots.front().map_or(playback, |snapshot| &snapshot.playback)
    }

    /// Restores the last snapshot at or before `time`, if the playback has passed that time. It also does so if the
    /// playback has not yet reached the snapshot before that one, since restoring is then quicker than replaying.
    fn restore_snapshot_if_nearer(&self, playback: &mut Playback, time: Duration) {
        let index = self.snapshots.partition_point(|snapshot| snapshot.time() <= time).saturating_sub(1);
        let Some(snapshot) = self.snapshots.get(index) else { return };
        let reached = playback.reached.time;
        let has_passed = time < playback.last_passed() || (time == reached && playback.is_blending);
        let would_skip_a_snapshot = index > 0 && self.snapshots[index - 1].time() > reached;
        if !has_passed && !would_skip_a_snapshot {
            return;
        }
        *playback = self.restored(snapshot, playback);
    }

    /// Returns a snapshot as a playback that has all the later ticks of the `present` one ahead.
    fn restored(&self, snapshot: &Snapshot, present: &Playback) -> Playback {
        let later_ticks = self.ticks.range(self.index_after(snapshot.tick())..);
        let mut answers = snapshot.playback.answers.clone();
        let unsettled = self.answers.range((answers.settled - self.forgotten_answers) as usize..);
        answers.unsettled = unsettled.map(|(changes, _)| Arc::clone(changes)).collect();
        // An input file's scrolling is part of the past, but the viewer's own stays as it is.
        let scrolled = if present.replayed_orbit.is_some() { &snapshot.playback } else { present };
        Playback {
            answers,
            id: Some(AssetId::unique()),
            newest: present.newest,
            scrolls: scrolled.scrolls.clone(),
            ahead: later_ticks.map(|(changes, _)| Arc::clone(changes)).collect(),
            ..snapshot.playback.clone_for_snapshot()
        }
    }

    /// Weighs the oldest tick that has no weight yet and returns its time, unless that time is after `until`.
    fn weigh_next_tick(&mut self, until: Duration) -> Option<Duration> {
        let index = self.index_after(self.newest_weighed_tick);
        let changes =
            self.ticks.get(index).map(|(changes, _)| changes).filter(|changes| changes.time <= until)?.clone();
        self.ticks[index].1 = self.admit(&changes);
        self.newest_weighed_tick = changes.tick;
        Some(changes.time)
    }

    fn admit(&mut self, changes: &Arc<Changes>) -> Receipt {
        let bytes_before = self.ledger.bytes();
        let receipt = self.ledger.admit(changes);
        self.bytes_since_snapshot += self.ledger.bytes() - bytes_before;
        receipt
    }

    fn is_snapshot_due(&self) -> bool {
        let Some(newest) = self.snapshots.back() else { return true };
        let most_bytes = (TICK_BYTES_PER_SNAPSHOT_BYTE * newest.receipt.own_bytes).min(self.budget / 4);
        self.bytes_since_snapshot >= most_bytes
            || self.newest_weighed_tick >= newest.tick() + MOST_TICKS_BETWEEN_SNAPSHOTS
    }

    /// Returns the index in `ticks` of the first tick after this one.
    fn index_after(&self, tick: u64) -> usize {
        self.ticks.partition_point(|(changes, _)| changes.tick <= tick)
    }

    /// Takes a snapshot, unless it would weigh more than half of the budget or the playback is before `next_try`.
    fn take_snapshot(&mut self, playback: &Playback) {
        let least_bytes = playback.nodes.len() * (size_of::<NodeState>() + size_of::<Movement>());
        if least_bytes > self.budget / 2 || playback.reached.tick < self.next_try {
            return;
        }
        let clone = playback.clone_for_snapshot();
        let receipt = self.ledger.admit(&clone);
        if receipt.own_bytes > self.budget / 2 {
            self.ledger.release(receipt);
            self.next_try = playback.reached.tick + TICKS_AFTER_REFUSAL;
            return;
        }
        let shared_bytes = self.ledger.shared_bytes(&receipt);
        self.snapshots.push_back(Snapshot { playback: clone, receipt, shared_bytes });
        self.bytes_since_snapshot = 0;
    }

    /// Returns the history's weight. The assets of the newest snapshot are left out, since the scene keeps them alive.
    fn bytes(&self) -> usize {
        self.ledger.bytes() - self.snapshots.back().map_or(0, |newest| newest.shared_bytes)
    }

    /// Drops the oldest snapshots and their ticks until the budget is met. While the playback is behind the second
    /// snapshot, the first one stays, since the displayed moment is replayed from it.
    fn forget_excess(&mut self, playback: &Playback) {
        loop {
            let passed = self.index_after(self.oldest(playback).reached.tick);
            let settled = self.oldest(playback).answers.settled;
            let passed_answers = (settled - std::mem::replace(&mut self.forgotten_answers, settled)) as usize;
            for (_, receipt) in self.ticks.drain(..passed).chain(self.answers.drain(..passed_answers)) {
                self.ledger.release(receipt);
            }
            let is_oldest_needed = self.snapshots.get(1).is_some_and(|second| second.tick() > playback.reached.tick);
            if is_oldest_needed || self.bytes() <= self.budget {
                return;
            }
            let Some(oldest) = self.snapshots.pop_front() else { return };
            self.ledger.release(oldest.receipt);
        }
    }
}

impl Playback {
    /// Returns a copy with no history, which stands at the earliest time that this one can go to.
    pub(crate) fn fork(&self) -> Self {
        let oldest = self.history.as_ref().and_then(|history| Some(history.restored(history.snapshots.front()?, self)));
        oldest.unwrap_or_else(|| Self { ahead: self.ahead.clone(), ..self.clone_for_snapshot() })
    }

    /// Clones all but the ticks ahead, the history and the spatial index.
    fn clone_for_snapshot(&self) -> Self {
        macro_rules! cloned {
            ($($field:ident),*) => {
                Self {
                    ahead: VecDeque::new(),
                    history: None,
                    index: Mutex::default(),
                    $($field: Clone::clone(&self.$field)),*
                }
            };
        }
        cloned! {
            id, newest, is_blending, reached, moment, node_count, movement_count, pointed_at, selected, replayed_orbit,
            last_camera, movement_log, node_log, material_log, light_version, line_version, summary, next_widened,
            settings, answers, volumes, nodes, movements, waypoints, materials, lights, lenses, focuses, waters, decals, labels, huds, lines,
            emitters, paths, tracks, styles, atmosphere, panorama, figures, terrains, scrolls
        }
    }
}

// Only snapshots are weighed, and they have no history and no spatial index.
weigh_fields! {
    Playback {
        heap: [
            ahead, last_camera, movement_log, node_log, material_log, nodes, movements, waypoints, materials, lights,
            lenses, focuses, waters, decals, labels, huds, lines, emitters, paths, tracks, styles, panorama, figures,
            terrains, scrolls, answers, volumes
        ],
        inline: [
            id, newest, is_blending, reached, moment, node_count, movement_count, pointed_at, selected, replayed_orbit,
            light_version, line_version, summary, next_widened, settings, atmosphere
        ],
        ignored: [history, index]
    }
}

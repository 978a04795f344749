//! Keeps each object of a table at the displayed time.
//!
//! An object's `TrackRow` holds the one interval of its trajectory that contains the time, and the GPU interpolates
//! within it. A frame therefore touches only the objects that enter another interval.

mod row_labels;
mod schedule;
mod trails;

use std::ops::Range;
use std::sync::OnceLock;

use self::row_labels::RowLabel;
use self::schedule::{ALWAYS, Schedule};
use self::trails::Trails;
use super::Playback;
use super::change_log::ChangeLog;
use crate::id::Slot;
use crate::scene::{Calendar, Nanos, NodeState, Restyle, TrackRow, Tracked, spans_between};
use crate::weight::weigh_fields;

#[derive(Clone, Default)]
pub struct Tracks {
    /// Each object's current interval, indexed by slot up to the last slot that has had a track.
    pub rows: Vec<TrackRow>,
    pub(super) log: ChangeLog,
    /// The objects, indexed as `rows` is.
    objects: Vec<Option<Object>>,
    /// The world times for which each slot's `TrackRow`, visibility and tint hold.
    schedule: Schedule,
    /// The number of `TrackRow`s that are moving.
    moving_count: usize,
    trails: Trails,
}

weigh_fields!(Tracks { heap: [rows, log, objects, schedule, trails], inline: [moving_count] });

/// One object of a table, as of the displayed time.
#[derive(Clone)]
struct Object {
    /// A copy of the node's component, which saves three cache misses whenever the object is visited.
    tracked: Tracked,
    /// The index of its current row in its trajectory.
    row: usize,
    is_shown: bool,
    /// The label of the current row, which is laid out when a frame first shows it.
    label: OnceLock<Box<RowLabel>>,
}

weigh_fields!(Object { heap: [tracked, label], inline: [row, is_shown] });

impl Tracks {
    /// Adds, resets or removes a slot's object, after its node has been spawned, changed or despawned.
    pub(super) fn replace(&mut self, slot: Slot, node: Option<&NodeState>) {
        let index = slot as usize;
        let tracked = node.and_then(NodeState::tracked);
        if tracked.is_none() && self.object(slot).is_none() {
            return;
        }
        if index >= self.objects.len() {
            self.objects.resize(index + 1, None);
            self.rows.resize(index + 1, TrackRow::default());
        }
        self.objects[index] =
            tracked.map(|tracked| Object { tracked: tracked.clone(), row: 0, is_shown: false, label: OnceLock::new() });
        match node {
            Some(node) if tracked.is_some() => {
                self.schedule.expire(slot);
                self.trails.add(node);
            }
            _ => self.set_row(slot, TrackRow::default()),
        }
    }

    /// Notes that a tick has overwritten these styles, so that each object among them takes its tint from its table
    /// again.
    pub(super) fn note_restyles(&mut self, restyles: &[Restyle]) {
        if self.objects.is_empty() {
            return;
        }
        for restyle in restyles {
            if self.object(restyle.slot).is_some() {
                self.schedule.expire(restyle.slot);
            }
        }
    }

    /// Returns the current interval of the node in a slot, if it has a track.
    pub(super) fn interval(&self, slot: Slot) -> Option<&TrackRow> {
        self.object(slot)?;
        Some(&self.rows[slot as usize])
    }

    /// Returns the index of the table's row that the node in a slot is at, if it has a track.
    pub(super) fn current_row(&self, slot: Slot) -> Option<usize> {
        Some(self.object(slot)?.row)
    }

    pub(super) fn is_moving(&self, slot: Slot) -> bool {
        self.rows.get(slot as usize).is_some_and(TrackRow::is_moving)
    }

    pub(super) fn moving_count(&self) -> usize {
        self.moving_count
    }

    fn object(&self, slot: Slot) -> Option<&Object> {
        self.objects.get(slot as usize)?.as_ref()
    }

    fn set_row(&mut self, slot: Slot, row: TrackRow) {
        let old = std::mem::replace(&mut self.rows[slot as usize], row);
        if old != row {
            self.moving_count += usize::from(row.is_moving());
            self.moving_count -= usize::from(old.is_moving());
            self.log.add(slot);
        }
    }
}

impl Playback {
    /// Returns the spans of world time in which no object of any table shows, up to the last row, in order.
    pub(crate) fn idle_spans(&self) -> Vec<Range<Nanos>> {
        let firsts =
            self.tracks.objects.iter().flatten().map(|object| &object.tracked).filter(|first| first.index == 0);
        let shown = firsts.flat_map(|Tracked { table, delay, .. }| {
            let starts = [0].into_iter().chain(table.idle.iter().map(|idle| idle.end));
            let ends = table.idle.iter().map(|idle| idle.start).chain([table.length]);
            starts.zip(ends).map(move |(start, end)| start + delay..end + delay)
        });
        spans_between(shown.collect())
    }

    /// Brings every object and its trail to the displayed time.
    pub(super) fn update_tracks(&mut self) {
        if self.tracks.objects.is_empty() {
            return;
        }
        let now = Calendar::nanos(self.moment.time);
        let mut schedule = std::mem::take(&mut self.tracks.schedule);
        schedule.renew(now, |slot| self.enter_interval(slot, now));
        self.tracks.schedule = schedule;
        self.update_tracked_paths(now);
    }

    /// Moves an object to the interval that contains the world time `now`, and returns that interval's world times.
    fn enter_interval(&mut self, slot: Slot, now: Nanos) -> Range<Nanos> {
        let Some(object) = &mut self.tracks.objects[slot as usize] else { return ALWAYS };
        let trajectory = object.tracked.trajectory();
        let delay = object.tracked.delay;
        let interval = trajectory.interval_near(now - delay, object.row);
        if let Some(&tint) = trajectory.colors.get(interval.row) {
            self.styles.set_tint(slot, Some(tint));
        }
        object.row = interval.row;
        if object.label.get().is_some_and(|label| !label.rows.contains(&interval.row)) {
            object.label.take();
        }
        if object.is_shown != interval.is_shown {
            object.is_shown = interval.is_shown;
            self.node_log.add(slot);
            // The lights count as changed, since the object may carry a lamp that shows and hides with it.
            self.light_version += u64::from(!self.lights.is_empty());
        }
        let span = interval.span.start.saturating_add(delay)..interval.span.end.saturating_add(delay);
        self.tracks.set_row(slot, TrackRow::new(interval.ends, span.clone()));
        span
    }
}

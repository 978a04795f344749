//! The track component, which makes a node one of a table's objects, and the `TrackRow` that the GPU holds for it.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use glam::{Vec3, Vec4};

use super::{Calendar, Interval, LabelFonts, Nanos, SECOND, Table, Trajectory};
use crate::scene::{Instant, Pose};
use crate::shader_struct::shader_struct;
use crate::weight::{weigh_fields, weigh_inline};

/// The component of a node that follows one trajectory of a table. It goes by the clock, and not by ticks.
#[derive(Clone, Debug)]
pub struct Tracked {
    pub table: Arc<Table>,
    /// The index of the node's trajectory in `Table::objects`.
    pub index: u32,
    /// The world time of the table's earliest row.
    pub delay: Nanos,
    /// This is set while the text of the node's label changes with its rows. The label itself then holds the longest of
    /// those texts, which counts against the limit on text.
    pub label_fonts: Option<Arc<LabelFonts>>,
}

weigh_fields!(Tracked { heap: [table, label_fonts], inline: [index, delay] });

impl Tracked {
    pub fn trajectory(&self) -> &Trajectory {
        &self.table.objects[self.index as usize]
    }

    /// Converts a world time to the time since the table's earliest row.
    pub fn table_time(&self, world_time: Duration) -> Nanos {
        Calendar::nanos(world_time) - self.delay
    }

    /// Returns the interval of the trajectory that contains a world time. A `nearby_row` only makes the search quicker.
    pub fn interval(&self, time: Duration, nearby_row: Option<usize>) -> Interval {
        match nearby_row {
            Some(row) => self.trajectory().interval_near(self.table_time(time), row),
            None => self.trajectory().interval(self.table_time(time)),
        }
    }

    /// Returns whether the object shows at a world time. It does not before its first row, after its last, or in a gap.
    pub fn is_shown(&self, time: Duration, nearby_row: Option<usize>) -> bool {
        self.interval(time, nearby_row).is_shown
    }

    /// Returns the node's pose in its parent's space at a world time. `own` is the pose that its keys give it then.
    pub fn pose(&self, own: Pose, time: Duration, nearby_row: Option<usize>) -> Pose {
        Self::carried(own, self.interval(time, nearby_row).pose_at(self.table_time(time)))
    }

    /// Composes a node's `own` pose with a pose on its track. Its own position is an offset in the parent's space, and
    /// its own rotation turns a model that does not face +Z. `tracks.wgsl` does the same.
    pub fn carried(own: Pose, on_track: Pose) -> Pose {
        Pose {
            position: on_track.position + own.position,
            rotation: on_track.rotation * own.rotation,
            scale: own.scale,
        }
    }
}

shader_struct! {
    /// The current interval of one track, in the form that the GPU reads too.
    pub struct TrackRow {
        pub start_rotation: Vec4,
        pub end_rotation: Vec4,
        pub start_position: Vec3,
        /// The length of the interval. It is 1 for an object at rest.
        pub seconds: f32,
        pub end_position: Vec3,
        _padding_0: u32,
        /// The world time at which the interval starts.
        pub start_time: Instant,
        _padding_1: [u32; 2],
    }
}

weigh_inline!(TrackRow);

impl TrackRow {
    /// Makes the `TrackRow` that moves between two poses during a `span` of world time.
    pub fn new([start, end]: [Pose; 2], span: Range<Nanos>) -> Self {
        let mut row = Self {
            start_rotation: start.rotation.into(),
            end_rotation: end.rotation.into(),
            start_position: start.position,
            end_position: end.position,
            seconds: 1.0,
            ..Self::default()
        };
        // A `TrackRow` at rest holds no times, so an object that stays put through many intervals uploads nothing.
        if row.is_moving() {
            row.start_time = Instant::from_nanos(span.start);
            row.seconds = (span.end.saturating_sub(span.start) as f64 / SECOND as f64) as f32;
        }
        row
    }

    pub fn is_moving(&self) -> bool {
        self.start_position != self.end_position || self.start_rotation != self.end_rotation
    }
}

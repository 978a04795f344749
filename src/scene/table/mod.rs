//! A table of timed positions, as it is kept once it has been read.

mod calendar;
mod labels;
mod legend;
mod plot;
mod records;
mod report;
mod tracked;
mod trajectory;

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, Vec3};

pub use self::calendar::{Calendar, DAY, Nanos, SECOND, TimeKind};
pub use self::labels::{LabelFonts, Labels};
pub use self::legend::Legend;
pub use self::plot::Series;
pub use self::records::{CellValue, Records};
pub use self::report::TableReport;
pub use self::tracked::{TrackRow, Tracked};
pub use self::trajectory::{Interval, Row, Trajectory};
use crate::weight::weigh_fields;

/// A user's table of data, as one trajectory for each of its objects.
#[derive(Clone, Debug)]
pub struct Table {
    /// The objects, in the order of their ids. There is at least one.
    pub objects: Vec<Trajectory>,
    pub calendar: Calendar,
    /// The time from the earliest row to the latest.
    pub length: Nanos,
    /// The median time from one row of an object to its next.
    pub step: Nanos,
    /// The spans of time between the earliest row and the latest in which no object shows, in order.
    pub idle: Vec<Range<Nanos>>,
    /// The offset that has been subtracted from every position, in a table that lies far from its own origin.
    pub offset: Vec3,
    /// The minimum and the maximum corner of the bounding box of all positions.
    pub bounds: [Vec3; 2],
    /// The same corners for the whole file, with the rows that `where` leaves out.
    pub file_bounds: [Vec3; 2],
    /// The latitude and longitude of the origin, if the table's positions were in degrees.
    pub place: Option<DVec2>,
    /// The metres east and north that one of the file's own units stands for along each level axis.
    pub own_units: DVec2,
    /// Whether the rotations were logged, and not derived from the direction of travel.
    pub has_rotations: bool,
    /// The x, y and z axes of an object's body, in its node's space.
    pub body_axes: [Vec3; 3],
    pub is_y_up: bool,
    /// Whether any row has a height other than zero.
    pub has_heights: bool,
    /// The level of the relief's tiles that objects were laid on, if any were.
    pub relief_level: Option<u8>,
    pub legend: Option<Legend>,
    /// The title of each chart of `plot`.
    pub plots: Vec<String>,
    pub records: Arc<dyn Records>,
    pub report: TableReport,
}

weigh_fields!(Table {
    heap: [objects, idle, legend, plots, records, report],
    inline: [
        calendar,
        length,
        step,
        offset,
        bounds,
        file_bounds,
        place,
        own_units,
        has_rotations,
        body_axes,
        is_y_up,
        has_heights,
        relief_level
    ]
});

/// Returns the spans from time zero on that none of these covers, up to the last, in order.
pub fn spans_between(mut covered: Vec<Range<Nanos>>) -> Vec<Range<Nanos>> {
    covered.sort_unstable_by_key(|span| span.start);
    let mut between = Vec::new();
    let mut reached = 0;
    for span in covered {
        if span.start > reached {
            between.push(reached..span.start);
        }
        reached = reached.max(span.end);
    }
    between
}

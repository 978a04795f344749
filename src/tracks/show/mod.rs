//! Makes the table that is played from a file that has been read. No step here reads a small file again, so a filter or
//! a colour can change at once.
//!
//! | step | key |
//! |---|---|
//! | `filter` leaves rows out | `where` |
//! | `times` starts the table's time at its first row, and finds where nothing shows | `align` |
//! | `drape` lays rows on the ground | `relief` |
//! | `colors`, `labels` and `plots` give each row what it shows | `color_by`, `label_by` and `plot` |

mod colors;
mod drape;
mod filter;
mod labels;
mod plots;
mod times;

use glam::Vec3;
use rayon::prelude::*;

pub use self::drape::Heights;
use super::Reading;
use crate::keys::Tracks;
use crate::scene::{Table, Trajectory};
use crate::{Error, Result};

impl Reading {
    /// Makes the table that the keys show. `relief` has the heights that the `relief` key names.
    pub fn show(&self, keys: &Tracks, relief: Option<&mut dyn Heights>) -> Result<Table> {
        let in_key = |key: &'static str| move |error: Error| error.in_key(key).at(self.records.source().file());
        let mut table = self.whole.clone();
        filter::apply(self, &mut table, keys.filter.items()).map_err(in_key("where"))?;
        times::start_at_zero(&mut table, keys.or_default().align());
        table.idle = times::idle_spans(&table.objects);
        if let Some(relief) = relief {
            drape::lay_on(relief, &mut table).map_err(|error| error.flattened().in_key("relief"))?;
        }
        table.bounds = bounds(&table.objects);
        let color_range = colors::given_range(keys).map_err(in_key("color_range"))?;
        colors::apply(self, &mut table, keys, color_range).map_err(in_key("color_by"))?;
        labels::apply(self, &mut table, keys.label_by.get()).map_err(in_key("label_by"))?;
        plots::apply(self, &mut table, keys.plot.items()).map_err(in_key("plot"))?;
        Ok(table)
    }
}

fn bounds(objects: &[Trajectory]) -> [Vec3; 2] {
    let empty = || [Vec3::MAX, Vec3::MIN];
    let joined = |[low, high]: [Vec3; 2], other: [Vec3; 2]| [low.min(other[0]), high.max(other[1])];
    let of_object = |object: &Trajectory| object.rows.iter().map(|row| [row.position; 2]).fold(empty(), joined);
    objects.par_iter().map(of_object).reduce(empty, joined)
}

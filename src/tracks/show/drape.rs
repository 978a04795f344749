//! Lays a table's objects on relief.

use std::sync::Arc;

use glam::{Vec3, Vec3Swizzles};

use crate::Result;
use crate::scene::{Nanos, Row, Table, Trajectory};

/// The most rows that are added to a table, so that its steps follow the ground.
const MOST_ADDED_ROWS: f32 = 1e6;

/// The heights of the ground under a table.
pub trait Heights {
    /// Returns the level of the tiles that the heights come from.
    fn level(&self) -> u8;
    /// Returns the metres from one known height to the next.
    fn spacing(&self) -> f32;
    /// Returns the height of the ground under a position of the table.
    fn under(&mut self, position: Vec3) -> Result<f32>;
}

/// Puts each row of a table with no heights on the ground, and adds rows so that the steps between follow it too. A row
/// with a height keeps that, unless it is under the ground.
pub fn lay_on(relief: &mut dyn Heights, table: &mut Table) -> Result<()> {
    if !table.has_heights {
        let steps = table.objects.iter().flat_map(Trajectory::unbroken_runs).flat_map(<[Row]>::array_windows);
        let metres: f64 = steps.map(|[from, to]| f64::from(from.position.distance(to.position))).sum();
        let spacing = relief.spacing().max(metres as f32 / MOST_ADDED_ROWS);
        table.objects.iter_mut().for_each(|object| subdivide(object, spacing));
    }
    for row in table.objects.iter_mut().flat_map(|object| Arc::make_mut(&mut object.rows)) {
        let ground = relief.under(row.position)?;
        if !table.has_heights || row.position.y < ground {
            row.position.y = ground;
            table.relief_level = Some(relief.level());
        }
    }
    Ok(())
}

/// Divides each glide into even steps of at most `spacing` metres. An added row has the cells of the row before it.
fn subdivide(object: &mut Trajectory, spacing: f32) {
    let mut rows = Vec::new();
    let mut breaks = Vec::new();
    for (index, &row) in object.rows.iter().enumerate() {
        if object.breaks.binary_search(&(index as u32)).is_ok() {
            breaks.push(rows.len() as u32);
        }
        rows.push(row);
        if !object.glides_to(index + 1) {
            continue;
        }
        let next = object.rows[index + 1];
        let length = next.time - row.time;
        let parts = ((row.position.xz().distance(next.position.xz()) / spacing).ceil() as Nanos).min(length);
        for share in (1..parts).map(|part| part as f64 / parts as f64) {
            let pose = row.pose().mix(&next.pose(), share as f32);
            let rotation = if object.faces_its_way { row.pose().rotation } else { pose.rotation };
            rows.push(Row::new(row.time + (length as f64 * share) as Nanos, pose.position, rotation, row.source));
        }
    }
    object.rows = Arc::new(rows);
    object.breaks = breaks;
}

//! Fits a camera and trails to tables, so that their first picture needs no mending.

use glam::{DVec3, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use crate::scene::{FROM_THE_SOUTH, PICTURE_POINTS, SECOND, Table};

pub const FOV: f32 = 30.0;
/// The direction from level data to its camera, which is south of it and 65° up.
const FROM_ABOVE: Vec3 = Vec3::new(0.0, 0.906_308, 0.422_618);
/// A picture on the ground is framed whole, unless the camera must then stand this many times further off.
const MOST_RETREAT: f32 = 2.5;

/// The points at each edge of the picture that the data leaves free.
#[derive(Clone, Copy)]
pub struct Margins {
    pub left: f32,
    pub right: f32,
    pub top: f32,
    pub bottom: f32,
}

/// A camera, and the point on the ground that it looks at.
#[derive(Clone, Copy, Debug)]
pub struct TableView {
    pub target: DVec3,
    pub to_camera: Vec3,
}

/// Returns the nearest view from the south that holds every row, and the foot of its drop line. `picture` is the corners
/// of a picture on the first table's ground.
pub fn view_of(tables: &[&Table], picture: Option<[Vec2; 2]>, aspect: f32, margins: Margins) -> TableView {
    let shift = |table: &Table| table.offset - tables[0].offset;
    let level = tables.iter().map(|table| table.bounds[0].y + shift(table).y).fold(f32::MAX, f32::min);
    let top = tables.iter().map(|table| table.bounds[1].y + shift(table).y).fold(f32::MIN, f32::max);
    let back = if top > level { FROM_THE_SOUTH } else { FROM_ABOVE };
    let up = back.cross(Vec3::X);

    // The data must be inside four planes through the eye. These are their slopes: right, left, top and bottom.
    let half = Vec2::new(aspect, 1.0) * PICTURE_POINTS / 2.0;
    let halves = Vec4::new(half.x, half.x, half.y, half.y);
    let free = Vec4::new(margins.right, margins.left, margins.top, margins.bottom).min(0.7 * halves);
    let slopes = (halves - free) / half.y * (FOV.to_radians() / 2.0).tan();
    let reach = |point: Vec3| Vec4::new(point.x, -point.x, point.dot(up), -point.dot(up)) + slopes * point.dot(back);
    let of_table = |table: &&Table| {
        let points =
            table.objects.par_iter().flat_map_iter(|object| object.rows.iter()).map(|row| row.position + shift(table));
        points.map(|point| reach(point).max(reach(point.with_y(level)))).reduce(|| Vec4::MIN, Vec4::max)
    };
    let of_rows = tables.iter().map(of_table).fold(Vec4::MIN, Vec4::max);
    let eye_for = |reach: Vec4| {
        let behind = ((reach.x + reach.y) / (slopes.x + slopes.y)).max((reach.z + reach.w) / (slopes.z + slopes.w));
        let slack = reach - slopes * behind;
        Vec3::X * (slack.x - slack.y) / 2.0 + up * (slack.z - slack.w) / 2.0 + back * behind
    };
    let mut eye = eye_for(of_rows);
    if let Some([low, high]) = picture {
        let corners =
            [low, high, low.with_x(high.x), high.with_x(low.x)].map(|corner| Vec3::new(corner.x, level, corner.y));
        let with_picture = eye_for(corners.into_iter().map(reach).fold(of_rows, Vec4::max));
        let is_one_place = tables.iter().all(|table| table.bounds[0] == table.bounds[1]);
        if with_picture.y - level <= MOST_RETREAT * (eye.y - level) || is_one_place {
            eye = with_picture;
        }
    }
    // On relief the mouse zooms towards the middle height, since the lowest is mostly under the ground.
    let is_on_relief = tables[0].relief_level.is_some() && !tables[0].has_heights;
    let pivot_height = if is_on_relief { level.midpoint(top) } else { level };
    let distance = (eye.y - pivot_height) / back.y;
    let target = tables[0].offset.as_dvec3() + (eye - back * distance).as_dvec3();
    // Data that is all in one place is seen from a few metres.
    let is_measurable = distance > 1e-5 * eye.length().max(0.1);
    TableView { target, to_camera: back * if is_measurable { distance } else { 3.0 } }
}

/// Returns a trail length in seconds. It is the time in which an object at the mean speed crosses a seventh of the
/// table's extent, or all of it if there are under five objects. It is limited to a third of the table's duration and
/// to about 50,000 rows in all trails, but covers at least one step within `PATH_SECONDS`.
pub fn fitting_trail(table: &Table) -> f32 {
    let extent = (table.bounds[1] - table.bounds[0]).max_element();
    let mut metres = 0.0;
    let mut seconds = 0.0;
    for object in table.objects.iter().step_by(table.objects.len().div_ceil(100)) {
        for row in (1..object.rows.len()).take(10_000).filter(|&row| object.glides_to(row)) {
            metres += object.rows[row].position.distance(object.rows[row - 1].position);
            seconds += (object.rows[row].time - object.rows[row - 1].time) as f32 / SECOND as f32;
        }
    }
    let [step, length] = [table.step, table.length].map(|nanos| nanos as f32 / SECOND as f32);
    let share = if table.objects.len() < 5 { 1.0 } else { 1.0 / 7.0 };
    let most = (step * 50_000.0 / table.objects.len() as f32).min(length / 3.0);
    (share * extent * seconds / metres).min(most).max(step).min(crate::limits::PATH_SECONDS)
}

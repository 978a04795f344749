//! The faint lines along the whole ways of a table's objects, which show in the first picture what is to come.

use glam::Vec3;

use crate::color::Color;
use crate::scene::{LineKind, LineState, Table};

/// The most rows that all of a table's routes are made from, roughly.
const ROUTE_POINTS: usize = 40_000;
/// More routes than this would hide the ground, so only an even choice of them is drawn.
const MOST_ROUTES: usize = 2000;
/// Up to this many routes are bolder, and take their objects' colours.
const FEW_ROUTES: usize = 20;
/// A route leaves out the points that are within this share of its usual step from a straight line.
const STRAIGHT_WITHIN: f32 = 0.01;
/// The most steps that become one segment, which bounds the cost of finding it.
const MOST_JOINED_STEPS: usize = 64;

/// Returns a table's routes. An object of one colour has a route of that colour. The others have a pale one, or a dark
/// one on a map.
pub fn routes(table: &Table, is_on_map: bool) -> impl Iterator<Item = LineState> {
    let objects = table.objects.iter().step_by(table.objects.len().div_ceil(MOST_ROUTES));
    let stride = objects.clone().map(|object| object.rows.len()).sum::<usize>().div_ceil(ROUTE_POINTS);
    let alpha = (1.2 / (objects.len() as f32).sqrt()).clamp(0.03, 0.7);
    let is_one_of_few = objects.len() <= FEW_ROUTES;
    let plain = if is_on_map { Color::hex(0x202838).with_alpha(alpha) } else { Color::WHITE.with_alpha(alpha / 2.5) };
    let runs = objects.flat_map(|object| object.unbroken_runs().map(move |rows| (object, rows)));
    let lines = runs.filter(|(_, rows)| rows.len() > 1).take(2 * MOST_ROUTES).map(move |(object, rows)| {
        let own = object.color.filter(|_| is_one_of_few && object.colors.is_empty());
        let color = own.map_or(plain, |color| color.with_alpha(alpha));
        let points = Vec::from_iter(rows.iter().step_by(stride).chain(rows.last()).map(|row| row.position));
        LineState::through(corners(&points), LineKind::Local, Some(color), if is_one_of_few { 1.5 } else { 1.0 })
    });
    lines.filter(|line| line.polyline.points.len() > 1)
}

/// Returns the points without those that lie on a straight stretch.
fn corners(points: &[Vec3]) -> Vec<Vec3> {
    let mut steps = Vec::from_iter(points.windows(2).map(|pair| pair[0].distance(pair[1])));
    steps.sort_unstable_by(f32::total_cmp);
    let tolerance = STRAIGHT_WITHIN * steps.get(steps.len() / 2).copied().unwrap_or(0.0);
    let mut corners = Vec::new();
    let mut rest = points;
    while let [start, ..] = *rest {
        corners.push(start);
        let is_straight_to = |&end: &usize| rest[1..end].iter().all(|&point| gap(point, start, rest[end]) <= tolerance);
        let end = (1..rest.len()).take(MOST_JOINED_STEPS).take_while(is_straight_to).last();
        rest = &rest[end.unwrap_or(1)..];
    }
    corners
}

/// Returns the distance from a point to a segment.
fn gap(point: Vec3, start: Vec3, end: Vec3) -> f32 {
    let along = end - start;
    let share = (point - start).dot(along) / along.length_squared().max(f32::MIN_POSITIVE);
    point.distance(start + along * share.clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    #[test]
    fn a_route_keeps_its_ends_its_corners_and_the_places_where_it_turns_back() {
        let on_ground = |points: &[(f32, f32)]| Vec::from_iter(points.iter().map(|&(x, z)| vec3(x, 0.0, z)));
        // The usual step is 1 m, so a point 5 mm off the line is left out, and one 5 cm off it is not.
        let way = [(0.0, 0.0), (1.0, 0.005), (2.0, 0.0), (3.0, 0.0), (3.05, 1.0), (3.0, 2.0), (3.0, 3.0), (3.0, 2.0)];
        let kept = [(0.0, 0.0), (3.0, 0.0), (3.05, 1.0), (3.0, 2.0), (3.0, 3.0), (3.0, 2.0)];
        assert_eq!(corners(&on_ground(&way)), on_ground(&kept));
    }
}

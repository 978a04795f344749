//! How much room the scene takes up, for a camera to frame it.

use std::time::Duration;

use glam::Vec3;

use super::{Posed, posed_vertices};
use crate::limits;
use crate::scene::{Sphere, WaterBody};

/// Beyond this many vertices, each mesh counts as its bounding sphere.
const VERTICES_WORTH_VISITING: usize = 2_000_000;

/// The fewest and the most times at which playing clips are sampled.
const CLIP_SAMPLES: (usize, usize) = (8, 128);

/// Returns a sphere around all that is shown, from now until the longest clip has played.
/// `after` returns the scene as it will be after a delay.
pub fn bounds_through_clips<P: Posed>(after: impl Fn(Duration) -> P) -> Option<Sphere> {
    let now = after(Duration::ZERO);
    let layers = now.nodes().filter_map(|node| node.player()).flat_map(|player| &player.layers);
    let lengths = layers.filter_map(|layer| Duration::try_from_secs_f64(layer.rate.abs().recip()).ok());
    let Some(longest) = lengths.max() else { return bounds(&now) };
    let longest = longest.min(Duration::from_secs_f64(limits::SECONDS));
    let vertices: usize = now.nodes().flat_map(|node| node.parts()).map(|part| part.mesh.positions.len()).sum();
    let count = (VERTICES_WORTH_VISITING / vertices.max(1)).clamp(CLIP_SAMPLES.0, CLIP_SAMPLES.1);
    // The last sample is just short of the end, since there a loop is back at its start.
    let times = (0..=count).map(|index| longest.mul_f64(0.9999 * index as f64 / count as f64));
    Sphere::enclosing(&Vec::from_iter(times.filter_map(|time| bounds(&after(time)))))
}

/// Returns a sphere around the meshes, lines and particles that are shown at one instant, and around all rows of every
/// table. Water counts only where there is nothing else, since a sea would dwarf what floats on it.
fn bounds(scene: &impl Posed) -> Option<Sphere> {
    let shown = || scene.nodes().filter(|node| scene.is_shown(node));
    let parts = || shown().flat_map(|node| node.parts().iter().map(move |part| (node, &part.mesh)));
    let exact = parts().map(|(_, mesh)| mesh.positions.len()).sum::<usize>() <= VERTICES_WORTH_VISITING;
    let mut points = Vec::new();
    let mut margin = 0.0_f32;
    for (node, mesh) in parts() {
        if exact {
            let (vertices, matrix) = posed_vertices(scene, node, mesh);
            points.extend(vertices.iter().map(|&vertex| matrix.transform_point3(vertex)));
        } else {
            let sphere = mesh.bounds.transformed(scene.world_from_node(node));
            points.push(sphere.center);
            margin = margin.max(sphere.radius);
        }
    }
    for node in shown().filter(|node| node.line().is_some() || node.emitter().is_some()) {
        let matrix = scene.world_from_node(node);
        let along = node.line().into_iter().flat_map(|line| &line.polyline.points);
        points.extend(along.map(|&point| matrix.transform_point3(point)));
        for kind in node.emitter().into_iter().flat_map(|emitter| &emitter.emissions).map(|of| &of.kind) {
            let origin = Vec3::from(matrix.translation);
            let life = kind.life as f32;
            let fallen = origin + kind.gravity * life * life / 2.0;
            let reach = kind.speed.abs() * life + kind.sizes[0];
            points.extend(Vec3::AXES.into_iter().flat_map(|axis| [origin + axis * reach, fallen - axis * reach]));
        }
    }
    // A table's bounds hold all of its rows, so they are added once, for its first object.
    for (node, tracked) in scene.nodes().filter_map(|node| Some((node, node.tracked().filter(|of| of.index == 0)?))) {
        let matrix = node.parent.and_then(|parent| scene.node(parent)).map(|parent| scene.world_from_node(parent));
        points.extend(tracked.table.bounds.map(|corner| matrix.unwrap_or_default().transform_point3(corner)));
    }
    if points.is_empty() {
        for (node, water) in shown().filter_map(|node| Some((node, WaterBody::from(node.water()?)))) {
            let matrix = scene.world_from_node(node);
            let corner = water.size / 2.0;
            points.extend([corner, -corner].map(|corner| matrix.transform_point3(Vec3::new(corner.x, 0.0, corner.y))));
        }
    }
    let sphere = Sphere::around(points.iter().copied().filter(|point| point.is_finite()))?;
    let radius = sphere.radius + margin;
    Some(Sphere { radius: if radius.is_normal() { radius } else { 1.0 }, ..sphere })
}

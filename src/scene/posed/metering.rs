//! Chooses an exposure for a model that brings its own lights. Blender exports a lamp at tens of thousands of candela.

use std::f32::consts::PI;

use glam::{Affine3A, Vec2, Vec3};

use super::{Posed, posed_vertices};
use crate::keys::LightKind;
use crate::scene::{LightState, Topology};

/// The number of surface points at which the light is measured.
const POINTS: usize = 2048;
/// In a scene with more triangles than this, only some of the primitives are visited.
const TRIANGLES_WORTH_VISITING: usize = 4_000_000;
/// The fraction of the lit surface that may be brighter than the level that the exposure is chosen for.
const HIGHLIGHTS: f32 = 0.04;
/// Tone mapping copes with a white surface of up to this radiance.
const TOO_BRIGHT: f32 = 3.0;
/// The exposure brings a white surface that is too bright down to this radiance.
const WELL_LIT: f32 = 0.8;

/// Returns an exposure in stops, if the scene's lights would overexpose it.
pub fn exposure(scene: &impl Posed) -> Option<f32> {
    let lights = scene.nodes().filter_map(|node| Some((LightState::from(node.light()?), scene.world_from_node(node))));
    let lights = Vec::from_iter(lights);
    if lights.is_empty() {
        return None;
    }
    let lux = |(point, normal)| lights.iter().map(|(light, pose)| illuminance(light, pose, point, normal)).sum::<f32>();
    let mut lit = Vec::from_iter(surface_points(scene).into_iter().map(lux).filter(|lux| lux.is_normal()));
    lit.sort_by(|a, b| b.total_cmp(a));
    let white = lit.get((HIGHLIGHTS * lit.len() as f32) as usize)? / PI;
    if white > TOO_BRIGHT { Some((WELL_LIT / white).log2()) } else { None }
}

/// Returns the lux that a light casts on whichever side of a surface faces it, ignoring shadows.
fn illuminance(light: &LightState, world_from_light: &Affine3A, point: Vec3, normal: Vec3) -> f32 {
    let back = Vec3::from(world_from_light.z_axis).normalize_or_zero();
    let strength = light.color.max_element() * light.intensity;
    let (toward, distance) = (Vec3::from(world_from_light.translation) - point).normalize_and_length();
    match light.kind {
        LightKind::Directional => strength * normal.dot(back).abs(),
        LightKind::Spot if toward.dot(back) < light.cone.cos() => 0.0,
        _ => {
            let window = light.range.map_or(1.0, |range| (1.0 - (distance / range).powi(4)).max(0.0));
            strength * window * normal.dot(toward).abs() / (distance * distance)
        }
    }
}

/// Returns points that are spread evenly by area over the scene's triangles, with their normals.
fn surface_points(scene: &impl Posed) -> Vec<(Vec3, Vec3)> {
    let parts = || {
        let all = scene.nodes().flat_map(|node| node.parts().iter().map(move |part| (node, &part.mesh)));
        all.filter(|(_, mesh)| mesh.topology == Topology::Triangles)
    };
    let stride = 1 + parts().map(|(_, mesh)| mesh.indices.len() / 3).sum::<usize>() / TRIANGLES_WORTH_VISITING;
    let visit = |each: &mut dyn FnMut(Vec3, [Vec3; 2])| {
        for (node, mesh) in parts().step_by(stride) {
            let (vertices, matrix) = posed_vertices(scene, node, mesh);
            for corners in mesh.indices.as_chunks::<3>().0 {
                let [a, b, c] = corners.map(|index| matrix.transform_point3(vertices[index as usize]));
                each(a, [b - a, c - a]);
            }
        }
    };
    let mut total = 0.0;
    visit(&mut |_, [u, v]| total += f64::from(u.cross(v).length()));
    let mut passed = 0.0;
    let mut points = Vec::new();
    visit(&mut |corner, [u, v]| {
        let (normal, area) = u.cross(v).normalize_and_length();
        passed += f64::from(area);
        while points.len() < POINTS && (points.len() as f64 + 0.5) * total < passed * POINTS as f64 {
            // The point comes from Roberts's R2 sequence, folded from the unit square into the triangle.
            let at = (Vec2::new(0.754_877_7, 0.569_840_3) * points.len() as f32).fract();
            let at = if at.element_sum() > 1.0 { 1.0 - at } else { at };
            points.push((corner + u * at.x + v * at.y, normal));
        }
    });
    points
}

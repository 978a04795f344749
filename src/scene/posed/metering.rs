//! An exposure for a model that brings its own lights. Blender exports a lamp at tens of thousands of candela.

use std::f32::consts::PI;

use glam::{Affine3A, Vec2, Vec3};

use super::{Posed, posed_vertices};
use crate::keys::LightKind;
use crate::scene::{LightState, Topology};

const POINTS: usize = 2048;
/// Beyond this many, only some of the primitives are visited.
const TRIANGLES_WORTH_VISITING: usize = 4_000_000;
/// Of the lit surface, the share that may be brighter than the exposure is chosen for.
const HIGHLIGHTS: f32 = 0.04;
/// What a white surface shows. Up to the first, tone mapping copes; beyond it, exposure brings it to the second.
const TOO_BRIGHT: f32 = 3.0;
const WELL_LIT: f32 = 0.8;

/// In stops, if the scene's lights would burn it out.
pub fn exposure(scene: &impl Posed) -> Option<f32> {
    let lights = scene.nodes().filter_map(|node| Some((LightState::from(node.light()?), scene.world_from_node(node))));
    let lights = Some(Vec::from_iter(lights)).filter(|lights| !lights.is_empty())?;
    let lux = |(point, normal)| lights.iter().map(|(light, pose)| illuminance(light, pose, point, normal)).sum::<f32>();
    let mut lit = Vec::from_iter(surface_points(scene).into_iter().map(lux).filter(|lux| lux.is_normal()));
    lit.sort_by(|a, b| b.total_cmp(a));
    let white = lit.get((HIGHLIGHTS * lit.len() as f32) as usize)? / PI;
    (white > TOO_BRIGHT).then(|| (WELL_LIT / white).log2())
}

/// On whichever side faces the light, and with no shadows.
fn illuminance(light: &LightState, world_from_light: &Affine3A, point: Vec3, normal: Vec3) -> f32 {
    let (back, strength) =
        (Vec3::from(world_from_light.z_axis).normalize_or_zero(), light.color.max_element() * light.intensity);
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

/// Points that are spread evenly by area, with their normals.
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
    let (mut total, mut passed, mut points) = (0.0, 0.0, Vec::new());
    visit(&mut |_, [u, v]| total += f64::from(u.cross(v).length()));
    visit(&mut |corner, [u, v]| {
        let (normal, area) = u.cross(v).normalize_and_length();
        passed += f64::from(area);
        while points.len() < POINTS && (points.len() as f64 + 0.5) * total < passed * POINTS as f64 {
            // Roberts's R2 sequence, folded into the triangle.
            let at = (Vec2::new(0.754_877_7, 0.569_840_3) * points.len() as f32).fract();
            let at = if at.element_sum() > 1.0 { 1.0 - at } else { at };
            points.push((corner + u * at.x + v * at.y, normal));
        }
    });
    points
}

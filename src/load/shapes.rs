//! The built-in meshes, each 1 m across and centred.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use super::levels::with_levels;
use crate::keys::Shape;
use crate::scene::Mesh;

const SPHERE_CELLS: [u32; 2] = [48, 24];
const SIDES: u32 = 32;

pub fn mesh(shape: Shape) -> Mesh {
    let mut mesh = Mesh::empty();
    match shape {
        Shape::Quad => square(&mut mesh, Vec3::Z, 0.0),
        Shape::Plane => square(&mut mesh, Vec3::Y, 0.0),
        Shape::Cube => Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).for_each(|normal| {
            square(&mut mesh, normal, 0.5);
        }),
        Shape::Sphere => grid(&mut mesh, SPHERE_CELLS, |uv| {
            // The sine of π is not quite zero, and would leave a hole at the south pole.
            let normal = outward(uv.x) * (uv.y * PI).sin().max(0.0) + Vec3::Y * (uv.y * PI).cos();
            (normal * 0.5, normal, around(uv.x))
        }),
        Shape::Cylinder => {
            grid(&mut mesh, [SIDES, 1], |uv| {
                (outward(uv.x) * 0.5 + Vec3::Y * (0.5 - uv.y), outward(uv.x), around(uv.x))
            });
            cap(&mut mesh, Vec3::Y);
            cap(&mut mesh, Vec3::NEG_Y);
        }
        Shape::Cone => {
            // The side has three rings of cells. With one, the normals at the tip would show facets all the way down to
            // the base.
            grid(&mut mesh, [SIDES, 3], |uv| {
                let position = outward(uv.x) * 0.5 * uv.y + Vec3::Y * (0.5 - uv.y);
                (position, (outward(uv.x) + Vec3::Y * 0.5).normalize(), around(uv.x))
            });
            cap(&mut mesh, Vec3::NEG_Y);
        }
    }
    with_levels(mesh.finished())
}

/// Returns the horizontal direction at this fraction of a turn. The seam is at the back, −Z.
fn outward(turn: f32) -> Vec3 {
    let (sin, cos) = (turn.fract() * TAU).sin_cos();
    Vec3::new(-sin, 0.0, -cos)
}

/// Returns the direction in which U runs at this fraction of a turn.
fn around(turn: f32) -> Vec3 {
    Vec3::Y.cross(outward(turn))
}

/// Returns the directions of a texture's right and down on a flat face that is seen from outside.
fn image_axes(normal: Vec3) -> (Vec3, Vec3) {
    let down = if normal.y == 0.0 { Vec3::NEG_Y } else { Vec3::Z * normal.y };
    (normal.cross(down), down)
}

/// Adds a unit square that faces along `normal`, at this distance from the origin.
fn square(mesh: &mut Mesh, normal: Vec3, distance: f32) {
    let (right, down) = image_axes(normal);
    grid(mesh, [1, 1], |uv| (normal * distance + right * (uv.x - 0.5) + down * (uv.y - 0.5), normal, right));
}

/// Adds the disc that closes one end of a cylinder or a cone.
fn cap(mesh: &mut Mesh, normal: Vec3) {
    let (right, down) = image_axes(normal);
    let first = mesh.positions.len();
    grid(mesh, [SIDES, 1], |uv| {
        let radius = if normal.y > 0.0 { uv.y } else { 1.0 - uv.y };
        ((normal + outward(uv.x) * radius) * 0.5, normal, right)
    });
    for (uv, position) in mesh.uvs[0].iter_mut().zip(&mesh.positions).skip(first) {
        *uv = Vec2::new(position.dot(right), position.dot(down)) + 0.5;
    }
}

/// Adds a grid of cells, given the position, normal and tangent at each UV. Seen from the front, U runs right and V
/// down. Triangles that a pole collapses are left out.
fn grid(mesh: &mut Mesh, [columns, rows]: [u32; 2], surface: impl Fn(Vec2) -> (Vec3, Vec3, Vec3)) {
    let first = mesh.positions.len() as u32;
    for row in 0..=rows {
        for column in 0..=columns {
            let uv = Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32);
            let (position, normal, tangent) = surface(uv);
            mesh.positions.push(position);
            mesh.normals.push(normal);
            mesh.tangents.push(tangent.extend(1.0));
            mesh.uvs[0].push(uv);
        }
    }
    for triangle in grid_triangles([columns, rows]).map(|triangle| triangle.map(|index| first + index)) {
        let [a, b, c] = triangle.map(|index| mesh.positions[index as usize]);
        if a != b && b != c && c != a {
            mesh.indices.extend(triangle);
        }
    }
}

/// Returns two triangles for each cell of a grid whose vertices come row by row. A cell is split from top right to
/// bottom left.
pub fn grid_triangles([columns, rows]: [u32; 2]) -> impl Iterator<Item = [u32; 3]> {
    (0..rows).flat_map(move |row| {
        (0..columns).flat_map(move |column| {
            let top = row * (columns + 1) + column;
            let bottom = (row + 1) * (columns + 1) + column;
            [[top, bottom, top + 1], [top + 1, bottom, bottom + 1]]
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn triangles(mesh: &Mesh) -> impl Iterator<Item = [usize; 3]> {
        mesh.indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|index| index as usize))
    }

    #[test]
    fn solids_enclose_their_volumes() {
        let volumes =
            [(Shape::Cube, 1.0), (Shape::Sphere, PI / 6.0), (Shape::Cylinder, PI / 4.0), (Shape::Cone, PI / 12.0)];
        for (shape, expected) in volumes {
            let mesh = mesh(shape);
            let corners = triangles(&mesh).map(|triangle| triangle.map(|index| mesh.positions[index]));
            let volume: f32 = corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
            assert!((volume / expected - 1.0).abs() < 0.01, "{shape:?} holds {volume}");
        }
    }

    #[test]
    fn faces_agree_with_their_normals_and_images_are_not_mirrored() {
        for shape in [Shape::Cube, Shape::Sphere, Shape::Cylinder, Shape::Cone, Shape::Quad, Shape::Plane] {
            let mesh = mesh(shape);
            for triangle in triangles(&mesh) {
                let [a, b, c] = triangle.map(|index| mesh.positions[index]);
                let facing = (b - a).cross(c - a).normalize();
                assert!(triangle.iter().all(|&index| mesh.normals[index].dot(facing) > 0.98), "{shape:?}");
                // V runs down, so what is counter-clockwise on the screen is clockwise in UV.
                let [a, b, c] = triangle.map(|index| mesh.uvs[0][index]);
                assert!((b - a).perp_dot(c - a) < 0.0, "{shape:?}");
            }
        }
    }

    #[test]
    fn tangents_point_the_way_that_u_runs() {
        for shape in [Shape::Cube, Shape::Sphere, Shape::Cylinder, Shape::Cone, Shape::Quad, Shape::Plane] {
            let mesh = mesh(shape);
            for triangle in triangles(&mesh) {
                let [a, b, c] = triangle.map(|index| mesh.positions[index]);
                let [uv_a, uv_b, uv_c] = triangle.map(|index| mesh.uvs[0][index]);
                let along_u = ((c - a) * (uv_b.y - uv_a.y) - (b - a) * (uv_c.y - uv_a.y)).normalize();
                assert!(triangle.iter().all(|&index| mesh.tangents[index].truncate().dot(along_u) > 0.98), "{shape:?}");
            }
        }
    }

    #[test]
    fn an_image_starts_at_the_top_left() {
        for (shape, corner) in [(Shape::Quad, [-0.5, 0.5, 0.0]), (Shape::Plane, [-0.5, 0.0, -0.5])] {
            let mesh = mesh(shape);
            assert_eq!((mesh.positions[0], mesh.uvs[0][0]), (corner.into(), Vec2::ZERO));
        }
    }
}

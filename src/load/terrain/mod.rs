//! Ground from a heightmap or a seed, as heights to query and as meshes to draw.

mod island;

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use image::imageops::{self, FilterType};

use self::island::smoothstep;
use super::images::Heightmap;
use super::shapes::grid_triangles;
use crate::scene::{Color, Ground, Mesh};

/// A larger heightmap is resampled to this many along a side.
const MOST_SAMPLES: u32 = 1025;

/// sRGB colours up the terrain, by fraction of its full height.
const BANDS: [(f32, u32); 8] = [
    (0.00, 0x6f9a8d),
    (0.20, 0xcdbb8a),
    (0.26, 0xe9d8a6),
    (0.295, 0xe4d29c),
    (0.315, 0x93bb5c),
    (0.55, 0x62a04e),
    (0.80, 0x4f8a4c),
    (0.92, 0x9a968a),
];
const CLIFF: u32 = 0x8a8177;

pub fn from_heightmap(size: Vec3, mut grey: Heightmap) -> Ground {
    let [columns, rows] = [grey.width(), grey.height()].map(|side| side.clamp(2, MOST_SAMPLES));
    if grey.dimensions() != (columns, rows) {
        grey = imageops::resize(&grey, columns, rows, FilterType::Triangle);
    }
    let levels: Vec<f32> = grey.iter().map(|&level| f32::from(level) / f32::from(u16::MAX)).collect();
    ground(size, [columns - 1, rows - 1], &levels, |plain| {
        let colors = levels.iter().zip(&plain.normals).map(|(&level, &normal)| color(level, normal)).collect();
        let Mesh { indices, positions, normals, .. } = plain.clone();
        Mesh { indices, positions, normals, colors, ..Mesh::empty() }
    })
}

pub fn from_seed(size: Vec3, seed: u32) -> Ground {
    let levels = island::levels(seed);
    ground(size, [island::CELLS; 2], &levels, |plain| faceted(plain, &levels))
}

/// `levels` are fractions of the full height, one for each corner of the `cells`.
fn ground(size: Vec3, cells: [u32; 2], levels: &[f32], colored: impl FnOnce(&Mesh) -> Mesh) -> Ground {
    let [columns, rows] = cells.map(|cells| cells as usize + 1);
    let uv = |index: usize| {
        Vec2::new((index % columns) as f32 / cells[0] as f32, (index / columns) as f32 / cells[1] as f32)
    };
    let uvs: Vec<Vec2> = (0..levels.len()).map(uv).collect();
    let positions: Vec<Vec3> =
        uvs.iter().zip(levels).map(|(uv, &level)| Vec3::new(uv.x - 0.5, level, uv.y - 0.5) * size).collect();
    let normal = |index: usize| {
        let (column, row) = (index % columns, index / columns);
        let at = |column: usize, row: usize| positions[row.min(rows - 1) * columns + column.min(columns - 1)];
        let along_x = at(column + 1, row) - at(column.saturating_sub(1), row);
        let along_z = at(column, row + 1) - at(column, row.saturating_sub(1));
        along_z.cross(along_x).normalize_or(Vec3::Y)
    };
    let normals = (0..levels.len()).map(normal).collect();
    let heights = positions.iter().map(|position| position.y).collect();
    let indices = grid_triangles(cells).flatten().collect();
    let plain = Mesh { indices, positions, normals, uvs: [uvs, Vec::new()], ..Mesh::empty() }.finished();
    let colored = Arc::new(colored(&plain).finished());
    Ground { size, samples: [columns, rows], heights, plain: Arc::new(plain), colored }
}

/// Gives each triangle one normal and one colour, for a low-poly look.
fn faceted(smooth: &Mesh, levels: &[f32]) -> Mesh {
    let mut mesh = Mesh { indices: (0..smooth.indices.len() as u32).collect(), ..Mesh::empty() };
    for (triangle, number) in smooth.indices.as_chunks::<3>().0.iter().zip(0..) {
        let [a, b, c] = triangle.map(|index| smooth.positions[index as usize]);
        let normal = (b - a).cross(c - a).normalize_or(Vec3::Y);
        let level = triangle.iter().map(|&index| levels[index as usize]).sum::<f32>() / 3.0;
        // A little variation keeps the facets visible where the ground is nearly level.
        let shade = 0.95 + 0.1 * island::random(number, 0);
        mesh.positions.extend([a, b, c]);
        mesh.normals.extend([normal; 3]);
        mesh.colors.extend([(color(level, normal) * shade).with_w(1.0); 3]);
    }
    mesh
}

fn color(level: f32, normal: Vec3) -> Vec4 {
    let above = BANDS.partition_point(|&(start, _)| start <= level).clamp(1, BANDS.len() - 1);
    let [(low, low_color), (high, high_color)] = [BANDS[above - 1], BANDS[above]];
    let cover = Color::hex(low_color).0.lerp(Color::hex(high_color).0, smoothstep(low, high, level));
    // Rock starts to show at 37° and is bare at 49°.
    cover.lerp(Color::hex(CLIFF).0, smoothstep(0.8, 0.66, normal.y)).min(Vec4::ONE)
}

#[cfg(test)]
mod tests {
    use image::{ImageBuffer, Luma};

    use super::*;

    #[test]
    fn a_heightmap_has_its_top_row_at_minus_z_and_keeps_sixteen_bits() {
        let image = ImageBuffer::<Luma<u16>, _>::from_vec(2, 2, vec![u16::MAX, 0, 1, 0]).unwrap();
        let ground = from_heightmap(Vec3::new(2.0, 65535.0, 4.0), image);
        assert_eq!(ground.height(-1.0, -2.0), Some(65535.0));
        assert!((ground.height(-1.0, 2.0).unwrap() - 1.0).abs() < 1e-5);
        assert_eq!(ground.plain.positions[0], Vec3::new(-1.0, 65535.0, -2.0));
    }

    #[test]
    fn any_heightmap_becomes_a_grid_within_bounds() {
        let ground = from_heightmap(Vec3::ONE, Heightmap::from_pixel(3000, 1, Luma([u16::MAX])));
        assert_eq!(ground.samples, [1025, 2]);
        assert!(ground.heights.iter().all(|&height| height == 1.0));
    }

    #[test]
    fn queries_meet_the_drawn_triangles() {
        let ground = from_seed(Vec3::new(100.0, 20.0, 60.0), 3);
        for &[a, b, c] in ground.colored.positions.as_chunks::<3>().0 {
            let middle = (a + b + c) / 3.0;
            assert!((ground.height(middle.x, middle.z).unwrap() - middle.y).abs() < 1e-3);
            assert!((b - a).cross(c - a).y > 0.0);
        }
    }

    #[test]
    fn every_island_spans_the_full_height_and_ends_at_zero() {
        for seed in [0, 1, 2, 7, u32::MAX] {
            let ground = from_seed(Vec3::new(2.0, 10.0, 2.0), seed);
            assert!((ground.heights.iter().copied().fold(0.0, f32::max) - 10.0).abs() < 1e-3);
            let mut rim = ground.plain.positions.iter().filter(|point| point.x.abs().max(point.z.abs()) == 1.0);
            assert!(rim.all(|point| point.y == 0.0));
            let land = ground.heights.iter().filter(|&&height| height > 2.5).count() as f32;
            assert!((0.15..0.5).contains(&(land / ground.heights.len() as f32)));
        }
    }
}

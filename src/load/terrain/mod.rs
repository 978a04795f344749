//! Builds terrain from a heightmap or a seed, as heights to query and as meshes to draw.

mod grid;
mod island;

use glam::{FloatExt, Vec2, Vec3, Vec4};
use image::imageops::{self, FilterType};

use self::grid::Grid;
use super::images::Heightmap;
use super::levels::with_levels;
use crate::color::Color;
use crate::id::AssetId;
use crate::scene::{Ground, Mesh};

/// The most samples along a side. A larger heightmap is resampled.
const MOST_SAMPLES: u32 = 1025;

/// The terrain's sRGB colour at each fraction of its full height.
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
    let fractions = grey.iter().map(|&sample| f32::from(sample) / f32::from(u16::MAX)).collect();
    Grid { size, cells: [columns - 1, rows - 1], fractions }.ground(|plain, heights| {
        let colors = heights.iter().zip(&plain.normals).map(|(&height, &normal)| color(height, normal)).collect();
        let colored = with_levels(Mesh { id: AssetId::unique(), colors, uvs: Default::default(), ..plain.clone() });
        // UVs are linear over the ground, so the coloured mesh's levels of detail also serve the uncoloured one.
        [Mesh { levels: colored.levels.clone(), ..plain }, colored]
    })
}

pub fn from_seed(size: Vec3, seed: u32) -> Ground {
    let grid = Grid { size, cells: [island::CELLS; 2], fractions: island::heights(seed) };
    grid.ground(|plain, heights| {
        let colored = with_levels(faceted(&plain, heights).finished());
        [with_levels(plain), colored]
    })
}

/// Gives each triangle one normal and one colour, for a low-poly look.
fn faceted(smooth: &Mesh, heights: &[f32]) -> Mesh {
    let mut mesh = Mesh { indices: (0..smooth.indices.len() as u32).collect(), is_ground: true, ..Mesh::empty() };
    for (triangle, half) in smooth.indices.as_chunks::<3>().0.iter().zip([0, 1].into_iter().cycle()) {
        let [a, b, c] = triangle.map(|index| smooth.positions[index as usize]);
        let normal = (b - a).cross(c - a).normalize_or(Vec3::Y);
        let height = triangle.iter().map(|&index| heights[index as usize]).sum::<f32>() / 3.0;
        let middle = triangle.iter().map(|&index| smooth.uvs[0][index as usize]).sum::<Vec2>() / 3.0;
        let cell = (middle * island::CELLS as f32).as_uvec2();
        // A little variation keeps the facets visible where the ground is nearly level.
        let shade = 0.95 + 0.1 * island::random(2 * (cell.y * island::CELLS + cell.x) + half, 0);
        mesh.positions.extend([a, b, c]);
        mesh.normals.extend([normal; 3]);
        mesh.colors.extend([(color(height, normal) * shade).with_w(1.0); 3]);
    }
    mesh
}

/// Returns the ground's colour at a fraction of the full height, and on a slope.
fn color(height: f32, normal: Vec3) -> Vec4 {
    let above = BANDS.partition_point(|&(start, _)| start <= height).clamp(1, BANDS.len() - 1);
    let [(low, low_color), (high, high_color)] = [BANDS[above - 1], BANDS[above]];
    let cover = Color::hex(low_color).0.lerp(Color::hex(high_color).0, height.smoothstep(low, high));
    // Rock starts to show at 37° and is bare at 49°.
    cover.lerp(Color::hex(CLIFF).0, 1.0 - normal.y.smoothstep(0.66, 0.8)).min(Vec4::ONE)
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
        assert_eq!(ground.plain[0].positions[0], Vec3::new(-1.0, 65535.0, -2.0));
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
        for &[a, b, c] in ground.colored.iter().flat_map(|tile| tile.positions.as_chunks::<3>().0) {
            let middle = (a + b + c) / 3.0;
            assert!((ground.height(middle.x, middle.z).unwrap() - middle.y).abs() < 1e-3);
            assert!((b - a).cross(c - a).y > 0.0);
        }
    }

    #[test]
    fn tiles_meet_along_the_same_edges_whatever_their_levels() {
        let hills = Heightmap::from_fn(131, 70, |x, y| Luma([(x * x * 3 + y * 100) as u16]));
        for ground in [from_seed(Vec3::new(100.0, 20.0, 60.0), 3), from_heightmap(Vec3::new(130.0, 9.0, 69.0), hills)] {
            for tiles in [&ground.plain, &ground.colored] {
                assert!(tiles.len() > 3 && tiles.iter().all(|tile| !tile.levels.is_empty()));
                // With neighbours at different levels, an edge that only one triangle has is on the rim or is a crack.
                for shift in 0..4 {
                    let mut open = std::collections::HashSet::new();
                    for (number, tile) in tiles.iter().enumerate() {
                        let level = tile.levels.get((number + shift) % (tile.levels.len() + 1));
                        for triangle in level.map_or(&tile.indices, |level| &level.indices).as_chunks::<3>().0 {
                            let [a, b, c] = triangle.map(|at| tile.positions[at as usize].to_array().map(f32::to_bits));
                            for (from, to) in [(a, b), (b, c), (c, a)] {
                                assert!(open.remove(&(to, from)) || open.insert((from, to)));
                            }
                        }
                    }
                    assert_eq!(open.len(), 2 * (ground.samples[0] + ground.samples[1] - 2));
                }
            }
        }
    }

    #[test]
    fn every_island_spans_the_full_height_and_ends_at_zero() {
        for seed in [0, 1, 2, 7, u32::MAX] {
            let ground = from_seed(Vec3::new(2.0, 10.0, 2.0), seed);
            assert!((ground.heights.iter().copied().fold(0.0, f32::max) - 10.0).abs() < 1e-3);
            let points = ground.plain.iter().flat_map(|tile| &tile.positions);
            let mut rim = points.filter(|point| point.x.abs().max(point.z.abs()) == 1.0);
            assert!(rim.all(|point| point.y == 0.0));
            let land = ground.heights.iter().filter(|&&height| height > 2.5).count() as f32;
            assert!((0.15..0.5).contains(&(land / ground.heights.len() as f32)));
        }
    }
}

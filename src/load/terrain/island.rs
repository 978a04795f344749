//! Generates an island from a seed. Its map runs from −1 to 1, and its heights from 0 to 1.

use std::f32::consts::TAU;

use glam::{FloatExt, Vec2};

pub const CELLS: u32 = 96;

/// The height at which the beach ends and the hills begin. The coast itself lies at 0.25.
const BEACH_TOP: f32 = 0.31;

/// Returns the height at each corner of the cells, row by row.
pub fn heights(seed: u32) -> Vec<f32> {
    let island = Island::new(seed);
    let corners = (0..=CELLS).flat_map(|row| (0..=CELLS).map(move |column| Vec2::new(column as f32, row as f32)));
    let layers: Vec<(f32, f32)> = corners.map(|corner| island.layers(corner / CELLS as f32 * 2.0 - 1.0)).collect();
    // The hills are scaled so that the highest just reaches the full height.
    let growth = layers.iter().map(|(shore, hills)| (1.0 - shore) / hills).fold(f32::INFINITY, f32::min);
    layers.iter().map(|(shore, hills)| shore + hills * growth).collect()
}

struct Island {
    seed: u32,
    harbour: Vec2,
    cove: Vec2,
    peak: Vec2,
}

impl Island {
    fn new(seed: u32) -> Self {
        let bearing = |turns: f32| Vec2::from_angle((random(seed, 0) + turns) * TAU);
        Self {
            seed,
            harbour: bearing(0.0) * 0.52,
            cove: bearing(0.27 + 0.12 * random(seed, 1)) * 0.66,
            peak: bearing(0.52 + 0.14 * random(seed, 2)) * 0.24,
        }
    }

    /// Returns the height of the sea bed or beach, and the unscaled height of the hills on top of it.
    fn layers(&self, point: Vec2) -> (f32, f32) {
        let bump = |center: Vec2, radius: f32| (-point.distance_squared(center) / (radius * radius)).exp();
        let coast = 0.7 + 0.12 * self.noise(point * 2.1, 1) + 0.04 * self.noise(point * 5.3, 2);
        let inland = coast - point.length() - 0.4 * bump(self.harbour, 0.24) - 0.2 * bump(self.cove, 0.16);
        let shore = BEACH_TOP * inland.smoothstep(-0.3, 0.12) * (1.0 - point.abs().max_element().smoothstep(0.8, 1.0));

        let rolling = 0.3 + 0.2 * self.noise(point * 3.7, 3) + 0.06 * self.noise(point * 8.9, 4);
        let crags = 1.0 + 0.16 * self.noise(point * 7.1, 5) + 0.07 * self.noise(point * 19.0, 6);
        let facets = 0.014 * self.noise(point * 37.0, 7);
        (shore, inland.smoothstep(0.03, 0.36) * (rolling + facets + 0.8 * bump(self.peak, 0.23) * crags))
    }

    /// Returns value noise from −1 to 1. Each layer has its own values, on a lattice at its own angle.
    fn noise(&self, point: Vec2, layer: u32) -> f32 {
        let point = Vec2::from_angle(layer as f32).rotate(point);
        let cell = point.floor().as_ivec2().as_uvec2();
        let stream = hash(self.seed, layer);
        let at = |right: u32, down: u32| random(hash(stream, cell.x.wrapping_add(right)), cell.y.wrapping_add(down));
        let Vec2 { x, y } = (point - point.floor()).map(|part| part.smoothstep(0.0, 1.0));
        at(0, 0).lerp(at(1, 0), x).lerp(at(0, 1).lerp(at(1, 1), x), y) * 2.0 - 1.0
    }
}

/// Returns the `index`th number of a random stream, from 0 to 1.
pub fn random(stream: u32, index: u32) -> f32 {
    hash(stream, index) as f32 / u32::MAX as f32
}

/// Hashes two numbers with SplitMix64 (Steele, Lea and Flood, 2014), which is the same on every platform and in every
/// release.
fn hash(a: u32, b: u32) -> u32 {
    let mut bits = (u64::from(a) << 32 | u64::from(b)).wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits >> 32) as u32
}

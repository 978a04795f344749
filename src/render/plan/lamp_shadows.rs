//! Decides how strong each lamp's shadow is, and gives its faces tiles that suit its size on screen.
//!
//! A lamp whose span has just passed the threshold of a size keeps its smaller tiles too, and shaders blend the two
//! shadows. So a change of size does not show, and each tile's view stays the same while the camera moves.

use glam::{Mat3, Mat4, Vec2, Vec3};

use super::atlas::Tile;
use super::culling::{CullPlan, LampCone};
use super::lamp_pools::{LampBudget, TilePool};
use super::lamp_ranks::{Ranking, SeenLamp};
use super::views::View;
use crate::scene::{Aabb, Sphere, facing};
use crate::shader_struct::shader_struct;

/// The factor by which a span must pass the threshold of a size for the smaller tiles to have faded out.
const SIZE_BLEND: f32 = 1.25;
/// The farthest that the filter reads from a position, and that the bias moves a receiver, in texels.
const READ_TEXELS: f32 = 4.0;

shader_struct! {
    /// One face of a lamp's shadow, as the lighting shaders read it.
    pub struct ShadowTile {
        /// The projection from a position relative to the lamp to texels of the atlas and depth.
        atlas_from_lamp: Mat4,
        /// The centre of the tile, in texels.
        center: Vec2,
        /// How far from the centre the filter may be placed and still read only this tile, in texels.
        limit: f32,
        /// The width of a texel at one metre from the lamp, in metres.
        texel: f32,
    }

    /// The shadow of the lamp on a node. `PlacedLamp` describes the other fields.
    pub struct LampShadow {
        node: u32,
        first_tile: u32,
        face_count: u32,
        pub weight: f32,
        pub coarse_weight: f32,
        _padding: [u32; 3],
    }
}

/// One face of a lamp in one tile. Two that are equal draw the same texels of the same casters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LampFace {
    pub tile: Tile,
    /// The sphere within which casters are drawn. The view is from its centre.
    pub bounds: Sphere,
    forward: Vec3,
    /// The tangent of half the field of view, without the tile's border.
    tangent: f32,
}

impl LampFace {
    pub fn view(&self) -> View {
        let axes = Mat3::from_quat(facing(-self.forward, Vec3::Y));
        let near = (self.bounds.radius / 200.0).min(0.05);
        View::perspective(self.bounds.center, axes, Vec2::splat(self.half_width()), near)
    }

    /// Returns whether a caster within any of the boxes could change what shaders read from the tile.
    pub fn sees_any<'a>(&self, boxes: impl IntoIterator<Item = &'a Aabb>) -> bool {
        // The bias may move a receiver beyond the lamp's reach, and the filter reads to the side of that point.
        let reach = self.bounds.radius * (1.0 + READ_TEXELS * self.texel()).powi(2);
        let mut near = boxes.into_iter().filter(|aabb| aabb.distance_to(self.bounds.center) <= reach).peekable();
        if near.peek().is_none() {
            return false;
        }
        let frustum = self.view().frustum();
        near.any(|aabb| !frustum.excludes(aabb))
    }

    fn half_width(&self) -> f32 {
        self.tangent * self.tile.border_factor()
    }

    fn texel(&self) -> f32 {
        2.0 * self.half_width() / self.tile.side as f32
    }

    pub fn for_shaders(&self) -> ShadowTile {
        let center = self.tile.center();
        let half_side = self.tile.side as f32 / 2.0;
        let atlas_from_clip =
            Mat4::from_translation(center.extend(0.0)) * Mat4::from_scale(Vec3::new(half_side, -half_side, 1.0));
        ShadowTile {
            atlas_from_lamp: atlas_from_clip * self.view().clip_from_eye,
            center,
            limit: half_side - READ_TEXELS,
            texel: self.texel(),
        }
    }
}

/// The lamps' shadows in one vantage.
#[derive(Default)]
pub struct LampPlan {
    /// The lamps that have a shadow, in the order of their slots.
    pub shadows: Vec<LampShadow>,
    /// The faces that `shadows` refer to. Each lamp has those in its larger tiles, and then any in its smaller ones.
    pub faces: Vec<LampFace>,
}

/// A lamp that casts, and the pools that it takes tiles from.
struct Choice<'a> {
    seen: &'a SeenLamp<'a>,
    /// The index of the pool with the lamp's larger tiles.
    pool: usize,
    /// The share of the shadow that those tiles give. If it is below 1, the pool before gives the rest.
    share: f32,
    tiles: Vec<Tile>,
}

impl<'a> Choice<'a> {
    /// Chooses the last pool whose threshold the lamp's span passes.
    fn new(seen: &'a SeenLamp<'a>, thresholds: &[f32]) -> Self {
        let pool = thresholds.iter().rposition(|&threshold| seen.span > threshold).unwrap_or(0);
        let share = ramp(seen.span, thresholds[pool], thresholds[pool] * SIZE_BLEND);
        Self { seen, pool, share, tiles: Vec::new() }
    }

    fn uses(&self, pool: usize) -> bool {
        pool == self.pool || (pool + 1 == self.pool && self.share < 1.0)
    }
}

impl LampPlan {
    /// Plans the shadows of the lamps in sight, and tells `culling` how finely each draws its casters.
    pub fn new(lamps: &[SeenLamp<'_>], budget: &LampBudget, pools: &[TilePool], culling: &mut CullPlan) -> Self {
        // A shadow fades between the last lamp at full strength and the first that gets no tiles.
        let by_prominence = Ranking::by(lamps, |seen| seen.prominence);
        let last_full = by_prominence.first_beyond(budget.full_faces.saturating_sub(1));
        let first_cut = by_prominence.first_beyond(budget.faces);
        let thresholds = size_thresholds(&Ranking::by(lamps, |seen| seen.span), pools);
        let casting = lamps.iter().filter(|seen| seen.prominence > first_cut);
        let mut choices: Vec<_> = casting.map(|seen| Choice::new(seen, &thresholds)).collect();
        for (index, pool) in pools.iter().enumerate().rev() {
            let users: Vec<_> = choices.iter_mut().filter(|choice| choice.uses(index)).collect();
            let mut tiles = pool.assign(&Vec::from_iter(users.iter().map(|choice| choice.seen))).into_iter();
            for choice in users {
                choice.tiles.extend(tiles.by_ref().take(choice.seen.lamp.faces().len()));
            }
        }
        let mut plan = Self::default();
        for choice in &choices {
            plan.add(choice, ramp(choice.seen.prominence, first_cut, last_full), culling);
        }
        plan
    }

    fn add(&mut self, choice: &Choice<'_>, strength: f32, culling: &mut CullPlan) {
        let &SeenLamp { lamp, mut bounds, .. } = choice.seen;
        if lamp.light.range.is_none() {
            // This reach follows the intensity. It is rounded up to half an octave, so that a lamp which flickers keeps
            // its views.
            bounds.radius = ((2.0 * bounds.radius.log2()).ceil() / 2.0).exp2();
        }
        let first_tile = self.faces.len();
        for (&tile, &forward) in choice.tiles.iter().zip(lamp.faces().iter().cycle()) {
            self.faces.push(LampFace { tile, bounds, forward, tangent: lamp.tangent() });
        }
        self.shadows.push(LampShadow {
            node: lamp.node,
            first_tile: first_tile as u32,
            face_count: lamp.faces().len() as u32,
            weight: strength * choice.share,
            coarse_weight: strength * (1.0 - choice.share),
            _padding: [0; 3],
        });
        culling.lamps.push(LampCone {
            center: bounds.center,
            radius: choice.seen.bounds.radius,
            axis: if lamp.is_narrow() { lamp.direction } else { Vec3::ZERO },
            tolerance: culling.lamp_tolerance(&self.faces[first_tile]),
            edge: Vec2::from_angle(lamp.light.cone),
            _padding: [0; 2],
        });
    }
}

/// Returns the span above which a lamp takes tiles from each pool.
///
/// A size is wanted once the size below it would have texels larger than a pixel. The threshold is higher if the pool
/// cannot hold all the lamps that want it, and it lies beyond the blend of the size below, so no lamp blends three.
fn size_thresholds(by_span: &Ranking, pools: &[TilePool]) -> Vec<f32> {
    let mut thresholds = vec![0.0];
    let mut threshold = 0.0;
    for pool in pools.iter().skip(1) {
        let wanted = pool.side() as f32 / 2.0;
        threshold = wanted.max(by_span.first_beyond(pool.capacity())).max(threshold * SIZE_BLEND);
        thresholds.push(threshold);
    }
    thresholds
}

/// Returns how far a value, which is above `low`, has come towards `high`. It is 1 from there on.
fn ramp(value: f32, low: f32, high: f32) -> f32 {
    if value >= high { 1.0 } else { (value - low) / (high - low) }
}

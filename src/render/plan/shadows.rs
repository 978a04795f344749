//! Chooses the views that lights draw their shadow maps from, and gives each a tile of the shadow atlas.

use glam::{UVec2, Vec2, Vec3};

use super::atlas::{AtlasAllocator, BORDER, Tile, TileGrid, TileSize};
use super::culling::{Coverage, CullPlan, CulledView, SunSweep};
use super::lamp_pools::LampBudget;
use super::lamp_ranks::SeenLamp;
use super::lamp_shadows::{LampFace, LampPlan};
use super::lights::{CastingLamp, SunLight};
use super::sky_light::{SKY_DEPTH, SkyPlan, sky_depth};
use super::slices;
use super::views::View;
use crate::render::constants::{CASCADE_BLEND, CASCADES, SKY_DIRECTIONS, SKY_MARGIN};
use crate::scene::{Settings, Sphere};
use crate::shader_struct::{padded, shader_struct};

/// How far a cascade reaches towards the sun, in multiples of its width, so that tall casters out of view count.
pub const CASCADE_DEPTH: f32 = 128.0;
/// The sky's tiles grow with `shadow_size` only up to this value, because the sky has many views and each matters
/// little.
const LARGEST_SKY_SHADOW_SIZE: u32 = 2048;

shader_struct! {
    /// One cascade of a sun's shadow, as the lighting shaders read it.
    pub struct Cascade {
        /// The centre of the cascade's sphere, in the sun's axes. A point takes the finest cascade whose sphere holds
        /// it, so every camera makes the same choice.
        center: Vec3,
        radius: f32,
        /// The centre of the cascade's tile, in texels.
        atlas_center: Vec2,
        /// The texels of the atlas for each metre along the sun's X and Y axes.
        atlas_per_metre: Vec2,
        /// The width of a texel, in metres.
        texel: f32,
        depth_per_metre: f32,
        _padding: [u32; 2],
    }
}

/// A view from a light, and the tile that its depth is drawn into.
pub struct ShadowView {
    pub tile: Tile,
    pub view: CulledView,
    /// Whether depth is drawn with a slope-scaled bias, which a wide filter needs. The sky's tiles are not filtered.
    pub has_slope_bias: bool,
}

/// The shadow maps of one vantage, and what the shaders need to read them.
#[derive(Default)]
pub struct ShadowPlan {
    pub atlas_size: UVec2,
    /// Whether casters between a cascade and the sun are clamped to its near plane, which is called pancaking. The
    /// depth range is then short enough for 16 bits, which halves the atlas's memory. It is off if the adapter cannot
    /// clamp depth, or if any lamp casts shadows, since a lamp's depth needs 32 bits.
    pub is_pancaked: bool,
    /// The views that this vantage draws.
    pub views: Vec<ShadowView>,
    /// Whether some lamp's tile is not among `views`, because the atlas still holds it from the vantage before.
    pub keeps_tiles: bool,
    /// The cascades of each sun. One that is not drawn has a radius of zero.
    pub cascades: Vec<[Cascade; CASCADES]>,
    pub lamps: LampPlan,
    pub sky_tiles: TileGrid,
}

/// The inputs from which a vantage's shadows are planned.
pub struct ShadowSources<'a> {
    pub settings: &'a Settings,
    pub camera: &'a View,
    /// The distance from the camera at which the suns' shadows end, in metres.
    pub distance: f32,
    pub sky: Option<&'a SkyPlan>,
    pub suns: &'a [SunLight],
    pub lamps: &'a [CastingLamp],
    pub can_clamp_depth: bool,
}

impl ShadowPlan {
    /// Plans every shadow, and adds the views of the suns and the sky to `culling`. `add_lamp_views` adds the rest.
    pub fn new(sources: &ShadowSources<'_>, culling: &mut CullPlan) -> Self {
        let &ShadowSources { settings, camera, distance, sky, suns, lamps, can_clamp_depth } = sources;

        // The atlas is sized by the scene's lights and not by the view, so no shadow changes as the camera turns.
        let sun_tile_count = suns.iter().filter(|sun| sun.shadows).count() as u32 * settings.shadow_cascades;

        // A lone cascade of the sky has tiles that are twice as wide.
        let sky_cascades = sky.map_or(0, |sky| sky.cascades.len() as u32);
        let sky_columns = if sky_cascades == 1 { 4 } else { 8 };
        let sky_rows = (sky_cascades * SKY_DIRECTIONS as u32).div_ceil(sky_columns);
        let sky_side = 2 * settings.shadow_size.min(LARGEST_SKY_SHADOW_SIZE) / sky_columns;

        // The budget has room for every face, kept or not, so that no shadow depends on what the atlas holds.
        let other_views = sun_tile_count as usize + sky_cascades as usize * SKY_DIRECTIONS;
        let budget = LampBudget::new(lamps, settings.shadow_size, culling.room().saturating_sub(other_views));
        let cell_count = sun_tile_count + budget.cell_count();

        let mut atlas = AtlasAllocator::new(cell_count, settings.shadow_size, sky_rows * sky_side);
        let mut plan = Self { is_pancaked: lamps.is_empty() && can_clamp_depth, ..Self::default() };
        if let Some(sky) = sky {
            plan.sky_tiles = atlas.allocate_rows(sky_side, sky_columns, sky_rows);
            plan.add_sky(sky, culling);
        }
        let has_bounce = sky.is_some_and(|sky| sky.bounce.is_some());
        let slices = slices::of_view(camera, distance, settings.shadow_cascades, has_bounce);
        // A dark sun's tiles are allocated too, so that the lamps' tiles stay put when it lights up.
        let sun_tiles: Vec<_> = (0..sun_tile_count).filter_map(|_| atlas.allocate(TileSize::CELL)).collect();
        plan.add_suns(suns, &slices, &sun_tiles, culling);
        plan.lamps = LampPlan::new(&SeenLamp::all(lamps, camera), &budget, &budget.allocate(&mut atlas), culling);
        plan.atlas_size = atlas.size();
        plan
    }

    /// Gives each sun that casts and shines a cascade for each slice of the camera's view.
    fn add_suns(&mut self, suns: &[SunLight], slices: &[Sphere], tiles: &[Tile], culling: &mut CullPlan) {
        let mut tiles = tiles.iter();
        for sun in suns {
            let slices = if sun.shadows && sun.lux != Vec3::ZERO { slices } else { &[] };
            let mut finer = None;
            let cascades = padded(slices.iter().zip(tiles.by_ref()).filter_map(|(&slice, &tile)| {
                finer = self.add_cascade(sun, slice, finer, tile, culling);
                finer
            }));
            self.cascades.push(cascades);
        }
    }

    /// Adds the cascade that covers `slice`, or returns `None` if culling has no room. `finer` is the cascade before
    /// it, which shaders read in preference.
    fn add_cascade(
        &mut self,
        sun: &SunLight,
        slice: Sphere,
        finer: Option<Cascade>,
        tile: Tile,
        culling: &mut CullPlan,
    ) -> Option<Cascade> {
        let radius = slice.radius / (1.0 - CASCADE_BLEND);
        let half_width = radius * tile.border_factor();
        let texel = 2.0 * half_width / tile.side as f32;
        let caster_depth = 2.0 * radius * CASCADE_DEPTH;
        let drawn_depth = if self.is_pancaked { 2.0 * half_width } else { caster_depth };

        // A sphere keeps its size as the camera turns, and snapping it to whole texels keeps shadow edges still.
        let center = (sun.axes.transpose() * slice.center / texel).round() * texel;
        let view_with_depth = |depth: f32| {
            View::orthographic(sun.axes * center, sun.axes, Vec2::splat(half_width), radius - depth..radius)
        };
        let unblended_part =
            |finer: Cascade| Sphere { center: sun.axes * finer.center, radius: finer.radius * (1.0 - CASCADE_BLEND) };
        let coverage = Coverage {
            outer: Sphere { center: sun.axes * center, radius },
            inner: finer.map(unblended_part),
            sun: Some(SunSweep { toward_sun: sun.axes.z_axis, margin: 2.0 * BORDER * texel }),
        };
        let frustum = view_with_depth(caster_depth).frustum();
        let view = culling.add_light(view_with_depth(drawn_depth), frustum, tile.side, coverage)?;
        self.views.push(ShadowView { tile, view, has_slope_bias: true });
        Some(Cascade {
            center,
            radius,
            atlas_center: tile.center(),
            atlas_per_metre: Vec2::new(1.0, -1.0) / texel,
            texel,
            depth_per_metre: drawn_depth.recip(),
            _padding: [0; 2],
        })
    }

    /// Adds a view for each of the sky's directions in each of its cascades, while culling has room.
    fn add_sky(&mut self, sky: &SkyPlan, culling: &mut CullPlan) {
        for (index, (Sphere { center, radius }, axes)) in (0..).zip(sky.tiles()) {
            let half_width = radius * SKY_MARGIN;
            let view_with_depth = |radii: f32| {
                View::orthographic(center, axes, Vec2::splat(half_width), half_width - radii * radius..half_width)
            };
            let tile = self.sky_tiles.tile(index);
            let drawn = view_with_depth(sky_depth(self.is_pancaked));
            let frustum = view_with_depth(SKY_DEPTH).frustum();
            let coverage = Coverage { outer: Sphere { center, radius }, inner: None, sun: None };
            if let Some(view) = culling.add_light(drawn, frustum, tile.side, coverage) {
                self.views.push(ShadowView { tile, view, has_slope_bias: false });
            }
        }
    }

    /// Adds a view for each of the lamps' faces that the atlas does not hold already.
    pub fn add_lamp_views(&mut self, stale_faces: &[LampFace], culling: &mut CullPlan) {
        self.keeps_tiles = stale_faces.len() < self.lamps.faces.len();
        for face in stale_faces {
            self.views.push(ShadowView { tile: face.tile, view: culling.add_lamp(face), has_slope_bias: true });
        }
    }
}

//! Chooses the views that lights draw their shadow maps from, and gives each a tile of the shadow atlas.

use glam::{Mat3, Mat4, UVec2, Vec2, Vec3};

use super::atlas::{AtlasAllocator, Tile, TileGrid, TileSize};
use super::culling::{Coverage, CullPlan, CulledView, SunSweep};
use super::lights::{CastingLamp, SunLight};
use super::sky_light::{SKY_DEPTH, SkyPlan, sky_depth};
use super::slices;
use super::views::View;
use crate::render::constants::{CASCADE_BLEND, CASCADES, LAMP_TILES, SKY_DIRECTIONS, SKY_MARGIN};
use crate::scene::{Settings, Sphere, facing};
use crate::shader_struct::{padded, shader_struct};

/// How far a cascade reaches towards the sun, in multiples of its width, so that tall casters out of view count.
pub const CASCADE_DEPTH: f32 = 128.0;
/// The border of a tile, in texels, which leaves room for the filter and the normal-offset bias.
const BORDER: f32 = 7.0;
/// The sky's tiles grow with `shadow_size` only up to this value, because the sky has many views and each matters
/// little.
const LARGEST_SKY_SHADOW_SIZE: u32 = 2048;
/// The directions of a cube map's faces, in the order that `lamp_shadow` in `shadows.wgsl` expects.
const CUBE_FACES: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];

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

    /// One face of a lamp's shadow, as the lighting shaders read it.
    pub struct ShadowTile {
        /// The projection from a position relative to the lamp to texels of the atlas and depth.
        atlas_from_lamp: Mat4,
        /// The width of a texel at one metre from the lamp, in metres.
        texel: f32,
        _padding: [u32; 3],
    }

    /// The range of `ShadowTile`s that belongs to the lamp on a node.
    pub struct LampShadow {
        node: u32,
        first_tile: u32,
        tile_count: u32,
        _padding: u32,
    }
}

/// A view from a light, and the tile that its depth is drawn into.
pub struct ShadowView {
    pub tile: Tile,
    pub view: CulledView,
    /// Whether depth is drawn with a slope-scaled bias, which a wide filter needs. The sky's tiles are not filtered.
    pub has_slope_bias: bool,
}

/// The shadow maps of one shot, and what the shaders need to read them.
#[derive(Default)]
pub struct ShadowPlan {
    pub atlas_size: UVec2,
    /// Whether casters between a cascade and the sun are clamped to its near plane, which is called pancaking. The
    /// depth range is then short enough for 16 bits, which halves the atlas's memory. It is off if the adapter cannot
    /// clamp depth, or if any lamp casts shadows, since a lamp's depth needs 32 bits.
    pub is_pancaked: bool,
    pub views: Vec<ShadowView>,
    /// The cascades of each sun. One that is not drawn has a radius of zero.
    pub cascades: Vec<[Cascade; CASCADES]>,
    /// The lamps that have tiles, each with its range of `lamp_tiles`.
    pub lamps: Vec<LampShadow>,
    pub lamp_tiles: Vec<ShadowTile>,
    pub sky_tiles: TileGrid,
}

/// The inputs from which a shot's shadows are planned.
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
    /// Plans every shadow view, and adds each to `culling`.
    pub fn new(sources: &ShadowSources<'_>, culling: &mut CullPlan) -> Self {
        let &ShadowSources { settings, camera, distance, sky, suns, lamps, can_clamp_depth } = sources;

        // The atlas is sized by the scene's lights and not by the view, so no shadow changes as the camera turns.
        let sun_tile_count = suns.iter().filter(|sun| sun.shadows).count() as u32 * settings.shadow_cascades;
        let lamp_tile_count = lamps.iter().map(CastingLamp::face_count).sum::<usize>().min(LAMP_TILES) as u32;
        let lamp_tile_size = TileSize::halved(if lamp_tile_count <= 8 { 1 } else { 2 });
        let cell_count = sun_tile_count + lamp_tile_count.div_ceil(lamp_tile_size.per_cell());

        // A lone cascade of the sky has tiles that are twice as wide.
        let sky_cascades = sky.map_or(0, |sky| sky.cascades.len() as u32);
        let sky_columns = if sky_cascades == 1 { 4 } else { 8 };
        let sky_rows = (sky_cascades * SKY_DIRECTIONS as u32).div_ceil(sky_columns);
        let sky_side = 2 * settings.shadow_size.min(LARGEST_SKY_SHADOW_SIZE) / sky_columns;

        let mut atlas = AtlasAllocator::new(cell_count, settings.shadow_size, sky_rows * sky_side);
        let mut plan = Self { is_pancaked: lamp_tile_count == 0 && can_clamp_depth, ..Self::default() };
        if let Some(sky) = sky {
            plan.sky_tiles = atlas.allocate_rows(sky_side, sky_columns, sky_rows);
            plan.add_sky(sky, culling);
        }
        let has_bounce = sky.is_some_and(|sky| sky.bounce.is_some());
        let slices = slices::of_view(camera, distance, settings.shadow_cascades, has_bounce);
        // A dark sun's tiles are allocated too, so that the lamps' tiles stay put when it lights up.
        let sun_tiles: Vec<_> = (0..sun_tile_count).filter_map(|_| atlas.allocate(TileSize::CELL)).collect();
        plan.add_suns(suns, &slices, &sun_tiles, culling);
        plan.add_lamps(lamps, camera, lamp_tile_size, &mut atlas, culling);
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
        let half_width = radius * border_factor(tile);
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
            atlas_center: center_of(tile),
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

    /// Gives tiles to the lamps in sight, nearest first. A lamp gets a tile for every one of its faces, or none.
    fn add_lamps(
        &mut self,
        lamps: &[CastingLamp],
        camera: &View,
        tile_size: TileSize,
        atlas: &mut AtlasAllocator,
        culling: &mut CullPlan,
    ) {
        let frustum = camera.frustum();
        let shining = lamps.iter().filter_map(|lamp| Some((lamp, lamp.bounds?)));
        let mut in_sight: Vec<_> = shining.filter(|&(_, bounds)| frustum.touches(bounds)).collect();
        in_sight.sort_by(|(_, a), (_, b)| camera.eye.distance(a.center).total_cmp(&camera.eye.distance(b.center)));

        for (lamp, bounds) in in_sight {
            let face_count = lamp.face_count();
            let first_tile = self.lamp_tiles.len();
            let room = (LAMP_TILES - first_tile).min(atlas.room(tile_size) as usize).min(culling.room());
            if face_count > room {
                continue;
            }
            self.lamps.push(LampShadow {
                node: lamp.node,
                first_tile: first_tile as u32,
                tile_count: face_count as u32,
                _padding: 0,
            });
            let tiles = (0..face_count).filter_map(|_| atlas.allocate(tile_size));
            for (tile, cube_face) in tiles.zip(CUBE_FACES) {
                if face_count == 1 {
                    self.add_face(bounds, lamp.direction, lamp.light.cone.tan().max(1e-3), tile, culling);
                } else {
                    self.add_face(bounds, cube_face, 1.0, tile, culling);
                }
            }
        }
    }

    /// Adds one perspective view from the centre of a lamp's `bounds`. `tangent` is that of half its field of view.
    fn add_face(&mut self, bounds: Sphere, forward: Vec3, tangent: f32, tile: Tile, culling: &mut CullPlan) {
        let half_width = tangent * border_factor(tile);
        let axes = Mat3::from_quat(facing(-forward, Vec3::Y));
        let near = (bounds.radius / 200.0).min(0.05);
        let view = View::perspective(bounds.center, axes, Vec2::splat(half_width), near);

        // The projection has no far plane, but nothing beyond the lamp's range needs to be drawn.
        let mut frustum = view.frustum();
        frustum.0[5] = axes.z_axis.extend(bounds.radius - axes.z_axis.dot(bounds.center));
        let coverage = Coverage { outer: bounds, inner: None, sun: None };
        if let Some(view) = culling.add_light(view, frustum, tile.side, coverage) {
            self.views.push(ShadowView { tile, view, has_slope_bias: true });
        }

        let half_side = tile.side as f32 / 2.0;
        let atlas_from_clip = Mat4::from_translation(center_of(tile).extend(0.0))
            * Mat4::from_scale(Vec3::new(half_side, -half_side, 1.0));
        self.lamp_tiles.push(ShadowTile {
            atlas_from_lamp: atlas_from_clip * view.clip_from_eye,
            texel: half_width / half_side,
            _padding: [0; 3],
        });
    }
}

fn center_of(tile: Tile) -> Vec2 {
    tile.corner.as_vec2() + tile.side as f32 / 2.0
}

/// Returns the factor by which a view must be wider than what it covers, to leave the tile its border.
fn border_factor(tile: Tile) -> f32 {
    tile.side as f32 / (tile.side as f32 - 2.0 * BORDER)
}

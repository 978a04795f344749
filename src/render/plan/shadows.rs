//! Which views the lights draw, and where in the one atlas each goes.

use glam::{Mat3, Mat4, UVec2, Vec2, Vec3};

use super::culling::{Coverage, CullPlan, CulledView};
use super::lights::SunLight;
use super::sky_light::{SKY_DEPTH, SkyPlan, SkyTiles, sky_depth};
use super::slices;
use super::views::View;
use crate::id::Slot;
use crate::keys::LightKind;
use crate::limits;
use crate::playback::Playback;
use crate::render::constants::{CASCADE_BLEND, CASCADES, FAINTEST_LUX, LAMP_TILES, SKY_DIRECTIONS, SKY_MARGIN};
use crate::render::frame::Shot;
use crate::render::sample::Sample;
use crate::scene::{LightState, Settings, Sphere, facing};
use crate::shader_struct::{padded, shader_struct};

/// How many times its own width a cascade reaches towards the sun, for tall casters out of view.
pub const CASCADE_DEPTH: f32 = 128.0;
/// Texels left about a tile for the filter and the lift off the surface.
const MARGIN: f32 = 7.0;
/// The sky has many views, and each matters little.
const WIDEST_SKY_CELL: u32 = 2048;
const WIDEST_SPOT: f32 = 62.0;

shader_struct! {
    pub struct Cascade {
        /// In the sun's axes. A cascade is chosen by its sphere, so every view agrees on it.
        center: Vec3,
        radius: f32,
        atlas_center: Vec2,
        atlas_per_metre: Vec2,
        texel: f32,
        depth_per_metre: f32,
        _padding: [u32; 2],
    }

    pub struct ShadowTile {
        atlas_from_lamp: Mat4,
        /// At one metre from the lamp.
        texel: f32,
        _padding: [u32; 3],
    }

    pub struct LampShadow {
        node: u32,
        first_tile: u32,
        tile_count: u32,
        _padding: u32,
    }
}

/// A square of the atlas.
#[derive(Clone, Copy, Debug)]
pub struct Tile {
    pub corner: UVec2,
    pub side: u32,
}

impl Tile {
    fn center(self) -> Vec2 {
        self.corner.as_vec2() + self.side as f32 / 2.0
    }

    /// How much wider a view must be than what it has to cover.
    fn padding(self) -> f32 {
        self.side as f32 / (self.side as f32 - 2.0 * MARGIN)
    }

    /// Square `index` of those that this one splits into, `across` to a row.
    fn split(self, across: u32, index: u32) -> Self {
        let side = self.side / across;
        Self { corner: self.corner + UVec2::new(index % across, index / across) * side, side }
    }
}

#[derive(Default)]
pub struct ShadowPlan {
    pub atlas_size: UVec2,
    /// Casters between a cascade and the sun are pressed flat against its near plane. Depth then has
    /// so short a way to go that 16 bits hold it, which halves the atlas. A lamp's depth needs 32.
    pub is_pancaked: bool,
    pub views: Vec<(Tile, CulledView)>,
    /// For each sun.
    pub cascades: Vec<[Cascade; CASCADES]>,
    pub lamps: Vec<LampShadow>,
    pub lamp_tiles: Vec<ShadowTile>,
    pub sky_tiles: SkyTiles,
}

/// A point or spot light that casts, at the displayed moment.
pub struct CastingLamp {
    node: Slot,
    light: LightState,
    /// `None` if it is hidden or dark.
    reach: Option<Sphere>,
    direction: Vec3,
}

impl CastingLamp {
    pub fn new(playback: &Playback, slot: Slot, shot: &Shot, exposure: f32, sample: Option<Sample>) -> Option<Self> {
        let (node, light) = (playback.slot(slot)?, playback.lights.get(&slot)?.at(shot.moment));
        let world_from_lamp = playback.world_from_node(node, shot.moment, Some(&shot.viewpoint));
        let brightest = light.color.max_element() * light.intensity;
        let radius = light.range.unwrap_or((brightest * exposure / FAINTEST_LUX).sqrt());
        let shines = playback.is_shown(node) && brightest * radius > 0.0;
        let center =
            Vec3::from(world_from_lamp.translation) + sample.map_or(Vec3::ZERO, Sample::in_light) * light.diameter;
        let reach = shines.then_some(Sphere { center, radius });
        Some(Self { node: slot, light, reach, direction: -Vec3::from(world_from_lamp.z_axis) })
    }

    fn faces(&self) -> usize {
        if self.light.kind == LightKind::Spot && self.light.cone <= WIDEST_SPOT.to_radians() { 1 } else { 6 }
    }
}

/// All that the shadows of a shot follow from.
pub struct ShadowSources<'a> {
    pub settings: &'a Settings,
    pub camera: &'a View,
    /// How far the sun's shadows go.
    pub reach: f32,
    pub sky: Option<&'a SkyPlan>,
    pub suns: &'a [SunLight],
    pub lamps: &'a [CastingLamp],
    pub can_clamp_depth: bool,
}

impl ShadowPlan {
    pub fn new(sources: &ShadowSources<'_>, culling: &mut CullPlan) -> Self {
        let (&ShadowSources { settings, camera, reach, sky, suns, lamps, .. }, mut plan) = (sources, Self::default());
        // The layout follows the scene's lights and not the view, so no shadow changes as the camera turns.
        let lamp_tiles = lamps.iter().map(CastingLamp::faces).sum::<usize>().min(LAMP_TILES) as u32;
        plan.is_pancaked = lamp_tiles == 0 && sources.can_clamp_depth;
        let tiles_across: u32 = if lamp_tiles <= 8 { 2 } else { 4 };
        let sun_cells = suns.iter().filter(|sun| sun.shadows).count() as u32 * settings.shadow_cascades;
        let cells = sun_cells + lamp_tiles.div_ceil(tiles_across.pow(2));
        let columns = (cells as f32).sqrt().ceil().max(1.0) as u32;
        let sky_cascades = sky.map_or(0, |sky| sky.cascades.len() as u32);
        // Two rows of four if there is one cascade, and else a row for each.
        let per_row = if sky_cascades == 1 { 4 } else { 8 };
        let sky_rows = (sky_cascades * SKY_DIRECTIONS as u32).div_ceil(per_row);
        let sky_side = 2 * settings.shadow_size.min(WIDEST_SKY_CELL) / per_row;
        let side = settings.shadow_size.min((limits::TEXTURE_SIDE - sky_rows * sky_side) / columns) & !1;
        let cell = |index: u32| Tile { corner: UVec2::ZERO, side: side * columns }.split(columns, index);
        plan.atlas_size = UVec2::new(columns, cells.div_ceil(columns)) * side;

        if let Some(sky) = sky {
            plan.sky_tiles = SkyTiles { top: plan.atlas_size.y, side: sky_side, per_row };
            plan.atlas_size =
                UVec2::new(plan.atlas_size.x.max(per_row * sky_side), plan.atlas_size.y + sky_rows * sky_side);
            plan.add_sky(sky, culling);
        }
        let slices =
            slices::of_view(camera, reach, settings.shadow_cascades, sky.is_some_and(|sky| sky.bounce.is_some()));
        let mut sun_tiles = (0..sun_cells).map(cell);
        for sun in suns {
            let drawn = slices.iter().filter(|_| sun.shadows && sun.lux != Vec3::ZERO).zip(sun_tiles.by_ref());
            let mut finer = None;
            let cascades = padded(drawn.filter_map(|(&slice, tile)| {
                finer = plan.add_cascade(sun, slice, finer, tile, culling);
                finer
            }));
            plan.cascades.push(cascades);
        }
        let per_cell = tiles_across.pow(2);
        let tiles =
            (0..lamp_tiles).map(|index| cell(sun_cells + index / per_cell).split(tiles_across, index % per_cell));
        plan.add_lamps(lamps, camera, &tiles.collect::<Vec<_>>(), culling);
        plan
    }

    fn add_cascade(
        &mut self,
        sun: &SunLight,
        slice: Sphere,
        finer: Option<Cascade>,
        tile: Tile,
        culling: &mut CullPlan,
    ) -> Option<Cascade> {
        let radius = slice.radius / (1.0 - CASCADE_BLEND);
        let half_width = radius * tile.padding();
        let (texel, reach) = (2.0 * half_width / tile.side as f32, 2.0 * radius * CASCADE_DEPTH);
        let depth = if self.is_pancaked { 2.0 * half_width } else { reach };
        // A sphere keeps its size as the camera turns, and moving it by whole texels keeps edges still.
        let center = (sun.axes.transpose() * slice.center / texel).round() * texel;
        let [view, reaching] = [depth, reach].map(|depth| {
            View::orthographic(sun.axes * center, sun.axes, Vec2::splat(half_width), radius - depth..radius)
        });
        let coverage = Coverage {
            outer: Sphere { center: sun.axes * center, radius },
            inner: finer
                .map(|finer| Sphere { center: sun.axes * finer.center, radius: finer.radius * (1.0 - CASCADE_BLEND) }),
            sun: Some((sun.axes.z_axis, 2.0 * MARGIN * texel)),
        };
        self.views.push((tile, culling.add_light(view, reaching.frustum(), tile.side, coverage)?));
        let atlas_per_metre = Vec2::new(1.0, -1.0) / texel;
        Some(Cascade {
            center,
            radius,
            atlas_center: tile.center(),
            atlas_per_metre,
            texel,
            depth_per_metre: depth.recip(),
            _padding: [0; 2],
        })
    }

    fn add_sky(&mut self, sky: &SkyPlan, culling: &mut CullPlan) {
        let SkyTiles { top, side, per_row } = self.sky_tiles;
        for (index, (Sphere { center, radius }, axes)) in (0..).zip(sky.tiles()) {
            let half_width = radius * SKY_MARGIN;
            let [view, reaching] = [sky_depth(self.is_pancaked), SKY_DEPTH].map(|depth| {
                View::orthographic(center, axes, Vec2::splat(half_width), half_width - depth * radius..half_width)
            });
            let tile = Tile { corner: UVec2::new(index % per_row * side, top + index / per_row * side), side };
            let coverage = Coverage { outer: Sphere { center, radius }, inner: None, sun: None };
            self.views.extend(culling.add_light(view, reaching.frustum(), side, coverage).map(|view| (tile, view)));
        }
    }

    /// Gives tiles to the lamps in sight, nearest first, until there are no more.
    fn add_lamps(&mut self, lamps: &[CastingLamp], camera: &View, mut tiles: &[Tile], culling: &mut CullPlan) {
        let frustum = camera.frustum();
        let in_sight =
            lamps.iter().filter_map(|lamp| Some((lamp, lamp.reach.filter(|&reach| frustum.touches(reach))?)));
        let mut in_sight: Vec<_> = in_sight.collect();
        in_sight.sort_by(|(_, a), (_, b)| camera.eye.distance(a.center).total_cmp(&camera.eye.distance(b.center)));

        for (lamp, reach) in in_sight {
            let count = lamp.faces();
            let Some((own, rest)) = tiles.split_at_checked(count).filter(|_| count <= culling.room()) else { continue };
            tiles = rest;
            self.lamps.push(LampShadow {
                node: lamp.node,
                first_tile: self.lamp_tiles.len() as u32,
                tile_count: count as u32,
                _padding: 0,
            });
            let cube = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
            for (&tile, face) in own.iter().zip(cube) {
                let (forward, tangent) =
                    if count == 1 { (lamp.direction, lamp.light.cone.tan().max(1e-3)) } else { (face, 1.0) };
                self.add_face(reach, forward, tangent, tile, culling);
            }
        }
    }

    fn add_face(&mut self, reach: Sphere, forward: Vec3, tangent: f32, tile: Tile, culling: &mut CullPlan) {
        let (half_width, half_side) = (tangent * tile.padding(), tile.side as f32 / 2.0);
        let axes = Mat3::from_quat(facing(-forward, Vec3::Y));
        let view = View::perspective(reach.center, axes, Vec2::splat(half_width), (reach.radius / 200.0).min(0.05));
        let mut frustum = view.frustum();
        frustum.0[5] = axes.z_axis.extend(reach.radius - axes.z_axis.dot(reach.center));
        let coverage = Coverage { outer: reach, inner: None, sun: None };
        self.views.extend(culling.add_light(view, frustum, tile.side, coverage).map(|view| (tile, view)));
        let atlas_from_clip =
            Mat4::from_translation(tile.center().extend(0.0)) * Mat4::from_scale(Vec3::new(half_side, -half_side, 1.0));
        self.lamp_tiles.push(ShadowTile {
            atlas_from_lamp: atlas_from_clip * view.clip_from_eye,
            texel: half_width / half_side,
            _padding: [0; 3],
        });
    }
}

//! Which views the lights draw, and where in the one atlas each goes.

use glam::{Mat3, Mat4, UVec2, Vec2, Vec3};

use super::copy::Route;
use super::kit::{padded, shader_struct};
use super::lighting::SunLight;
use super::passes::clusters::FAINTEST_LUX;
use super::passes::cull::{CulledView, ViewList};
use super::views::View;
use super::{Context, Gpu};
use crate::limits;
use crate::scene::keys::LightKind;
use crate::scene::{Lamp, Sphere, facing};

/// The budget for spot and point lights. A spot takes one tile, and a point light or a wide spot six.
pub const LAMP_TILES: usize = 32;
/// How many times its own width a cascade reaches towards the sun, for tall casters out of view.
pub const CASCADE_DEPTH: f32 = 128.0;
/// Texels left about a tile for the filter and the lift off the surface.
const MARGIN: f32 = 7.0;
/// As in `shadows.wgsl`, where the next cascade takes over in this outer part of a sphere.
const CASCADE_BLEND: f32 = 0.12;
const WIDEST_SPOT: f32 = 62.0;

shader_struct! {
    pub struct Cascade {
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
        texel: f32,
        _padding: [u32; 3],
    }

    pub struct Caster {
        node: u32,
        first_tile: u32,
        tile_count: u32,
        _padding: u32,
    }
}

/// A square of the atlas.
#[derive(Clone, Copy)]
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
    pub draws: Vec<(Tile, CulledView)>,
    /// For each sun.
    pub cascades: Vec<[Cascade; 4]>,
    pub casters: Vec<Caster>,
    pub lamp_tiles: Vec<ShadowTile>,
}

impl ShadowPlan {
    pub fn new(context: &Context<'_>, camera: &View, suns: &[SunLight], views: &mut ViewList, gpu: &Gpu) -> Self {
        let (settings, mut plan) = (context.settings, Self::default());
        if settings.shadow_cascades == 0
            || context.copy.batches.occupied().all(|(_, batch)| batch.traits.route == Route::Sorted)
        {
            return plan;
        }
        // The layout follows the scene's lights and not the view, so no shadow changes as the camera turns.
        let casters = context.copy.lamps.casters.iter().filter(|_| settings.lamp_shadows);
        let lamps = casters.filter_map(|slot| context.stage.lights.get(slot));
        let lamp_tiles = lamps.map(|lamp| faces(&lamp.at(context.moment))).sum::<usize>().min(LAMP_TILES) as u32;
        plan.is_pancaked = lamp_tiles == 0 && gpu.device.features().contains(wgpu::Features::DEPTH_CLIP_CONTROL);
        let tiles_across: u32 = if lamp_tiles <= 8 { 2 } else { 4 };
        let sun_cells = suns.iter().filter(|sun| sun.shadows).count() as u32 * settings.shadow_cascades;
        let cells = sun_cells + lamp_tiles.div_ceil(tiles_across.pow(2));
        let columns = (cells as f32).sqrt().ceil().max(1.0) as u32;
        let side = settings.shadow_size.min(limits::TEXTURE_SIDE / columns) & !1;
        let cell = |index: u32| Tile { corner: UVec2::ZERO, side: side * columns }.split(columns, index);
        plan.atlas_size = UVec2::new(columns, cells.div_ceil(columns)) * side;

        let (slices, mut sun_tiles) = (slices(context, camera), (0..sun_cells).map(cell));
        for sun in suns {
            let drawn = slices.iter().filter(|_| sun.shadows && sun.lux != Vec3::ZERO).zip(sun_tiles.by_ref());
            let cascades = padded(drawn.filter_map(|(&slice, tile)| plan.add_cascade(sun, slice, tile, views)));
            plan.cascades.push(cascades);
        }
        let per_cell = tiles_across.pow(2);
        let tiles =
            (0..lamp_tiles).map(|index| cell(sun_cells + index / per_cell).split(tiles_across, index % per_cell));
        plan.add_lamps(context, camera, &tiles.collect::<Vec<_>>(), views);
        plan
    }

    fn add_cascade(&mut self, sun: &SunLight, slice: Sphere, tile: Tile, views: &mut ViewList) -> Option<Cascade> {
        let radius = slice.radius / (1.0 - CASCADE_BLEND);
        let half_width = radius * tile.padding();
        let (texel, reach) = (2.0 * half_width / tile.side as f32, 2.0 * radius * CASCADE_DEPTH);
        let depth = if self.is_pancaked { 2.0 * half_width } else { reach };
        // A sphere keeps its size as the camera turns, and moving it by whole texels keeps edges still.
        let center = (sun.axes.transpose() * slice.center / texel).round() * texel;
        let [view, culling] = [depth, reach].map(|depth| {
            View::orthographic(sun.axes * center, sun.axes, Vec2::splat(half_width), radius - depth..radius)
        });
        self.draws.push((tile, views.add_cascade(view, culling.frustum(), sun.axes, 2.0 * MARGIN * texel)?));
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

    /// Gives tiles to the lamps in sight, nearest first, until there are no more.
    fn add_lamps(&mut self, context: &Context<'_>, camera: &View, mut tiles: &[Tile], views: &mut ViewList) {
        let (stage, frustum) = (context.stage, camera.frustum());
        let lamps = context.copy.lamps.casters.iter().filter_map(|&slot| {
            let (node, lamp) = (stage.slot(slot)?, stage.lights.get(&slot)?.at(context.moment));
            let (matrix, brightest) = (
                stage.world_from_node(node, context.moment, Some(context.viewpoint)),
                lamp.color.max_element() * lamp.intensity,
            );
            let radius = lamp.range.unwrap_or((brightest * context.exposure / FAINTEST_LUX).sqrt());
            let reach = Sphere { center: matrix.translation.into(), radius };
            (stage.is_shown(node) && brightest * radius > 0.0 && frustum.touches(reach)).then_some((
                slot,
                lamp,
                reach,
                -Vec3::from(matrix.z_axis),
            ))
        });
        let mut lamps: Vec<_> = lamps.collect();
        lamps.sort_by(|a, b| camera.eye.distance(a.2.center).total_cmp(&camera.eye.distance(b.2.center)));

        for (node, lamp, reach, direction) in lamps {
            let count = faces(&lamp);
            let Some((own, rest)) = tiles.split_at_checked(count).filter(|_| count <= views.room()) else { continue };
            tiles = rest;
            self.casters.push(Caster {
                node,
                first_tile: self.lamp_tiles.len() as u32,
                tile_count: count as u32,
                _padding: 0,
            });
            let cube = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
            for (&tile, face) in own.iter().zip(cube) {
                let (forward, tangent) = if count == 1 { (direction, lamp.cone.tan().max(1e-3)) } else { (face, 1.0) };
                self.add_face(reach, forward, tangent, tile, views);
            }
        }
    }

    fn add_face(&mut self, reach: Sphere, forward: Vec3, tangent: f32, tile: Tile, views: &mut ViewList) {
        let (half_width, half_side) = (tangent * tile.padding(), tile.side as f32 / 2.0);
        let axes = Mat3::from_quat(facing(-forward, Vec3::Y));
        let view = View::perspective(reach.center, axes, Vec2::splat(half_width), (reach.radius / 200.0).min(0.05));
        let mut frustum = view.frustum();
        frustum.0[5] = axes.z_axis.extend(reach.radius - axes.z_axis.dot(reach.center));
        self.draws.extend(views.add_light(view, frustum, None).map(|view| (tile, view)));
        let atlas_from_clip =
            Mat4::from_translation(tile.center().extend(0.0)) * Mat4::from_scale(Vec3::new(half_side, -half_side, 1.0));
        self.lamp_tiles.push(ShadowTile {
            atlas_from_lamp: atlas_from_clip * view.clip_from_eye,
            texel: half_width / half_side,
            _padding: [0; 3],
        });
    }
}

fn faces(lamp: &Lamp) -> usize {
    if lamp.kind == LightKind::Spot && lamp.cone <= WIDEST_SPOT.to_radians() { 1 } else { 6 }
}

/// The smallest sphere about each cascade's slice of the camera's view.
fn slices(context: &Context<'_>, camera: &View) -> Vec<Sphere> {
    // A reach that follows the zoom goes in steps, so that shadows do not crawl with it.
    let stepped_reach = || 100.0 * (((context.viewpoint.shadow_reach / 100.0).log2() * 2.0).ceil() / 2.0).exp2();
    let (reach, count) =
        (context.settings.shadow_distance.unwrap_or_else(stepped_reach), context.settings.shadow_cascades);
    // Mostly logarithmic in perspective: Zhang et al. 2006, "Parallel-Split Shadow Maps".
    let split = |index: u32| {
        let even = index as f32 / count as f32;
        reach * (even + (100_f32.powf(even - 1.0) - even) * 0.85 * camera.perspective * f32::from(index > 0))
    };
    let corner = camera.half_extent.length();
    let sphere = |near: f32, far: f32| {
        let middle = (near.midpoint(far) * (1.0 + corner * corner * camera.perspective)).min(far);
        let far_corner = if camera.perspective > 0.0 { corner * far } else { corner };
        Sphere { center: camera.eye + camera.forward * middle, radius: far_corner.hypot(far - middle) }
    };
    (0..count).map(|index| sphere(split(index), split(index + 1))).collect()
}

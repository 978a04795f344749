//! A sample's share of the sky: a few directions, each with views for its shadows and for the light of what casts those.

use std::f32::consts::PI;

use glam::{Mat3, UVec2, Vec2, Vec3, Vec4};

use super::atlas::TileGrid;
use super::batches::Batch;
use super::culling::{CullPlan, CulledView};
use super::slices;
use super::views::View;
use crate::playback::Playback;
use crate::render::constants::{CASCADES, SKY_CASCADES, SKY_DIRECTIONS, SKY_MARGIN};
use crate::render::frame::Shot;
use crate::render::sample::Sample;
use crate::scene::{Moment, Settings, Sphere, facing};
use crate::shader_struct::{padded, shader_struct};

/// How many times its own radius a view reaches towards the sky.
pub const SKY_DEPTH: f32 = 256.0;
/// Texels along a side of a view of bounced light, if there is one cascade and if there are more.
const BOUNCE_SIDES: [u32; 2] = [256, 128];
/// Meshes of a batch that are asked whether the camera is inside them.
const MOST_SHELLS: usize = 64;

shader_struct! {
    pub struct SkyDirection {
        pub right: Vec3,
        _padding_0: u32,
        pub up: Vec3,
        _padding_1: u32,
        pub toward: Vec3,
        /// The share of the sphere that it stands for, in steradians.
        solid_angle: f32,
        /// A panorama's.
        radiance: Vec3,
        _padding_2: u32,
    }

    pub struct SkySample {
        directions: [SkyDirection; SKY_DIRECTIONS],
        /// Spheres, finest first. Those that are not drawn have no radius.
        cascades: [Vec4; SKY_CASCADES],
        camera: Vec3,
        _padding_0: u32,
        atlas_top: f32,
        tile_side: f32,
        tiles_per_row: u32,
        depth_per_radius: f32,
        /// The least roughness whose lobe the frame's directions are enough for.
        smoothest: f32,
        index: u32,
        _padding: [u32; 2],
    }
}

pub struct SkyPlan {
    pub directions: [SkyDirection; SKY_DIRECTIONS],
    /// Finest first.
    pub cascades: Vec<Sphere>,
    pub bounce: Option<BouncePlan>,
    sample: Sample,
    camera: Vec3,
}

/// What the things that hide the sky show to those that they shade.
pub struct BouncePlan {
    /// Every direction of one cascade, and then of the next.
    pub views: Vec<CulledView>,
    pub side: u32,
}

impl SkyPlan {
    /// Call it when the cameras are in the `culling`, and no lights are. It is `None` if there is nothing to do, or no room.
    pub fn new(
        playback: &Playback,
        shot: &Shot,
        camera: &View,
        settings: &Settings,
        sample: Sample,
        culling: &mut CullPlan,
    ) -> Option<Self> {
        let light = playback.atmosphere.at(shot.moment).ambient * settings.exposure.exp2();
        let lists = SKY_DIRECTIONS * (1 + usize::from(settings.bounce) * culling.lists_per_camera as usize);
        // The first sun's cascades come first.
        let count = (culling.room().saturating_sub(CASCADES) / lists).min(SKY_CASCADES);
        if count == 0 || (light == 0.0 && !settings.bounce) {
            return None;
        }
        let (panorama, mut cascades) = (playback.panorama.as_deref(), Vec::new());
        let slices = slices::of_view(camera, slices::shadow_distance(settings, &shot.viewpoint), count as u32, true);
        // One model is all that there is, and often fits one cascade.
        let whole = playback.summary.subject.filter(|_| playback.summary.is_model && !playback.summary.has_logic);
        for slice in slices {
            match whole {
                Some(whole) if whole.radius < 2.0 * slice.radius => {
                    cascades.push(whole);
                    break;
                }
                Some(whole) if whole.center.distance(camera.eye) > 1.5 * whole.radius => {}
                _ => cascades.push(slice),
            }
        }
        let directions = sample.in_sky().map(|point| {
            let (toward, density, radiance) = match panorama {
                Some(panorama) => panorama.importance.sample(point),
                None => (crate::scene::on_sphere(point), 0.25 / PI, Vec3::ZERO),
            };
            let axes = Mat3::from_quat(facing(toward, Vec3::Y));
            SkyDirection {
                right: axes.x_axis,
                up: axes.y_axis,
                toward,
                solid_angle: 1.0 / (SKY_DIRECTIONS as f32 * density),
                radiance: radiance * light,
                ..SkyDirection::default()
            }
        });
        let mut plan = Self { directions, cascades, bounce: None, sample, camera: camera.eye };
        plan.bounce = settings.bounce.then(|| plan.plan_bounce(culling));
        (!plan.cascades.is_empty()).then_some(plan)
    }

    /// Each cascade with each direction's axes, in the order of their tiles.
    pub fn tiles(&self) -> impl Iterator<Item = (Sphere, Mat3)> {
        let axes = self.directions.map(|own| Mat3::from_cols(own.right, own.up, own.toward));
        self.cascades.iter().flat_map(move |&cascade| axes.map(|axes| (cascade, axes)))
    }

    fn plan_bounce(&self, culling: &mut CullPlan) -> BouncePlan {
        let side = BOUNCE_SIDES[usize::from(self.cascades.len() > 1)];
        // It looks towards the sky and keeps the farthest face, which is the inner side of what casts the shadow.
        let views = self.tiles().map(|(Sphere { center, radius }, axes)| {
            let (half_width, looking_out) =
                (radius * SKY_MARGIN, Mat3::from_cols(-axes.x_axis, axes.y_axis, -axes.z_axis));
            let depths = SKY_DEPTH * radius..0.0;
            let view =
                View::orthographic(center - axes.z_axis * half_width, looking_out, Vec2::splat(half_width), depths);
            culling.add_camera(View { size: UVec2::splat(side).as_vec2(), first_slice: radius / 64.0, ..view })
        });
        BouncePlan { views: views.collect(), side }
    }

    /// Returns whether a batch's mesh encloses a volume that the camera is not in. The bounce views then need only
    /// its front faces.
    pub fn is_seen_from_outside(&self, batch: &Batch, playback: &Playback, moment: Moment) -> bool {
        let [low, high] = batch.mesh.corners;
        let holds_camera = |node| {
            let camera = playback.world_from_node(node, moment, None).inverse().transform_point3(self.camera);
            (camera.cmpgt(low) & camera.cmplt(high)).all()
        };
        let mut nodes = batch.instances.iter().take(MOST_SHELLS).filter_map(|instance| playback.slot(instance.slot));
        batch.mesh.encloses && !nodes.any(holds_camera)
    }

    pub fn block(&self, tiles: TileGrid, is_pancaked: bool) -> SkySample {
        SkySample {
            directions: self.directions,
            cascades: padded(self.cascades.iter().map(|cascade| cascade.center.extend(cascade.radius))),
            camera: self.camera,
            _padding_0: 0,
            atlas_top: tiles.corner.y as f32,
            tile_side: tiles.side as f32,
            tiles_per_row: tiles.per_row,
            depth_per_radius: sky_depth(is_pancaked).recip(),
            // A lobe of this roughness takes in a few tens of the frame's directions.
            smoothest: 1.9 / ((SKY_DIRECTIONS as u32 * self.sample.count) as f32).powf(0.25),
            index: self.sample.index,
            _padding: [0; 2],
        }
    }
}

/// Of a shadow view, in radii.
pub fn sky_depth(is_pancaked: bool) -> f32 {
    if is_pancaked { 2.0 * SKY_MARGIN } else { SKY_DEPTH }
}

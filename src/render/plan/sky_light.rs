//! Plans the sky's light for one `Sample` of a picture. The sample takes a few directions of the sky. Each direction
//! gets shadow views, and with `bounce` also lit views of whatever casts those shadows.

use std::f32::consts::PI;

use glam::{Mat3, UVec2, Vec2, Vec3, Vec4};

use super::atlas::TileGrid;
use super::batch::Batch;
use super::culling::{CullPlan, CulledView};
use super::slices;
use super::views::View;
use crate::playback::Playback;
use crate::render::constants::{CASCADES, SKY_CASCADES, SKY_DIRECTIONS, SKY_MARGIN};
use crate::render::frame::Vantage;
use crate::render::sample::Sample;
use crate::scene::{Moment, Settings, Sphere, facing};
use crate::shader_struct::{padded, shader_struct};

/// How far a view reaches towards the sky, in multiples of its cascade's radius.
pub const SKY_DEPTH: f32 = 256.0;
/// The side of a bounce view in texels, first when there is one cascade and then when there are more.
const BOUNCE_SIDES: [u32; 2] = [256, 128];
/// The most instances of a batch that are tested for whether the camera is inside them.
const MOST_ENCLOSURE_TESTS: usize = 64;

shader_struct! {
    /// One direction of the sky, with the axes of its views.
    pub struct SkyDirection {
        pub right: Vec3,
        _padding_0: u32,
        pub up: Vec3,
        _padding_1: u32,
        pub toward: Vec3,
        /// The solid angle that the direction stands for, in steradians.
        solid_angle: f32,
        /// The panorama's exposed radiance in this direction. With no panorama it is zero, and the shader reads the
        /// sky.
        radiance: Vec3,
        _padding_2: u32,
    }

    /// What the lighting shaders need to know about one sample's directions and their tiles.
    pub struct SkySample {
        directions: [SkyDirection; SKY_DIRECTIONS],
        /// The cascades' spheres, finest first, with the radius in `w`. One that is not drawn has a radius of zero.
        cascades: [Vec4; SKY_CASCADES],
        /// The camera's position.
        camera: Vec3,
        _padding_0: u32,
        /// The row of the shadow atlas at which the sky's tiles start.
        atlas_top: f32,
        tile_side: f32,
        tiles_per_row: u32,
        /// The change in a tile's stored depth over one radius of its cascade.
        depth_per_radius: f32,
        /// The lowest roughness whose specular lobe the directions of all the picture's samples can resolve.
        smoothest: f32,
        /// The sample's index among the samples of its picture.
        index: u32,
        _padding: [u32; 2],
    }
}

/// The directions and cascades of one sample.
pub struct SkyPlan {
    pub directions: [SkyDirection; SKY_DIRECTIONS],
    /// The cascades' spheres, finest first.
    pub cascades: Vec<Sphere>,
    pub bounce: Option<BouncePlan>,
    sample: Sample,
    camera: Vec3,
}

/// The lit views of the surfaces that hide the sky. Their light is what bounces onto the surfaces that they shade.
pub struct BouncePlan {
    /// The views of every direction in the first cascade, then of every direction in the next, and so on.
    pub views: Vec<CulledView>,
    /// The side of each view, in texels.
    pub side: u32,
}

impl SkyPlan {
    /// Plans a sample's sky. Returns `None` if there is neither ambient light nor `bounce`, if `culling` has no room,
    /// or if no cascade is needed. The bounce views are cameras, so call this before any light is added to `culling`.
    pub fn new(
        playback: &Playback,
        vantage: &Vantage,
        camera: &View,
        settings: &Settings,
        sample: Sample,
        culling: &mut CullPlan,
    ) -> Option<Self> {
        let light = playback.atmosphere.at(vantage.moment).ambient * settings.exposure.exp2();
        let lists_per_cascade = SKY_DIRECTIONS * (1 + usize::from(settings.bounce) * culling.lists_per_camera as usize);
        // The first sun's cascades matter more than the sky's, so culling lists are left free for them.
        let count = (culling.room().saturating_sub(CASCADES) / lists_per_cascade).min(SKY_CASCADES);
        if count == 0 || (light == 0.0 && !settings.bounce) {
            return None;
        }
        let cascades = cascades(playback, camera, slices::shadow_distance(settings, &vantage.viewpoint), count as u32);
        if cascades.is_empty() {
            return None;
        }
        let directions = sample.in_sky().map(|point| {
            let (toward, density, radiance) = match &playback.panorama {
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
        if settings.bounce {
            plan.bounce = Some(plan.plan_bounce(culling));
        }
        Some(plan)
    }

    /// Returns each cascade paired with each direction's axes, in the order of their tiles.
    pub fn tiles(&self) -> impl Iterator<Item = (Sphere, Mat3)> {
        let axes = self.directions.map(|direction| Mat3::from_cols(direction.right, direction.up, direction.toward));
        self.cascades.iter().flat_map(move |&cascade| axes.map(|axes| (cascade, axes)))
    }

    fn plan_bounce(&self, culling: &mut CullPlan) -> BouncePlan {
        let side = BOUNCE_SIDES[usize::from(self.cascades.len() > 1)];
        // A view looks towards the sky and keeps the farthest face, which is the underside of what casts the shadow.
        let views = self.tiles().map(|(Sphere { center, radius }, axes)| {
            let half_width = radius * SKY_MARGIN;
            let looking_out = Mat3::from_cols(-axes.x_axis, axes.y_axis, -axes.z_axis);
            let depths = SKY_DEPTH * radius..0.0;
            let view =
                View::orthographic(center - axes.z_axis * half_width, looking_out, Vec2::splat(half_width), depths);
            culling.add_camera(View { size: UVec2::splat(side).as_vec2(), first_slice: radius / 64.0, ..view })
        });
        BouncePlan { views: views.collect(), side }
    }

    /// Returns whether a batch's mesh is terrain, or encloses a volume that the camera is not in. The bounce views then
    /// need only its front faces. This is an estimate: it tests only the bounding boxes of the batch's first few
    /// instances.
    pub fn is_seen_from_outside(&self, batch: &Batch, playback: &Playback, moment: Moment) -> bool {
        let [low, high] = batch.mesh.corners;
        let holds_camera = |node| {
            let camera = playback.world_from_node(node, moment, None).inverse().transform_point3(self.camera);
            (camera.cmpgt(low) & camera.cmplt(high)).all()
        };
        let mut nodes =
            batch.instances.iter().take(MOST_ENCLOSURE_TESTS).filter_map(|instance| playback.slot(instance.slot));
        batch.mesh.is_ground || (batch.mesh.encloses && !nodes.any(holds_camera))
    }

    /// Returns the sky's part of the lighting uniform.
    pub fn uniform(&self, tiles: TileGrid, is_pancaked: bool) -> SkySample {
        SkySample {
            directions: self.directions,
            cascades: padded(self.cascades.iter().map(|cascade| cascade.center.extend(cascade.radius))),
            camera: self.camera,
            _padding_0: 0,
            atlas_top: tiles.corner.y as f32,
            tile_side: tiles.side as f32,
            tiles_per_row: tiles.per_row,
            depth_per_radius: sky_depth(is_pancaked).recip(),
            // A lobe of this roughness covers a few tens of the picture's directions.
            smoothest: 1.9 / ((SKY_DIRECTIONS as u32 * self.sample.count) as f32).powf(0.25),
            index: self.sample.index,
            _padding: [0; 2],
        }
    }
}

/// Returns the spheres of up to `count` cascades, finest first, that cover `distance` metres of the camera's view. For
/// a model that was opened by itself with no feed or script, they end at the model's own sphere.
fn cascades(playback: &Playback, camera: &View, distance: f32, count: u32) -> Vec<Sphere> {
    let slices = slices::of_view(camera, distance, count, true);
    let summary = &playback.summary;
    let model = match summary.framing.subject {
        Some(model) if summary.framing.is_model && !summary.logic.has_feed_or_script => model,
        _ => return slices,
    };

    // Nothing exists outside the model, so its own sphere replaces the first slice that is over half its radius, and
    // all later ones. The finer slices before that help only a camera that is nearby.
    let is_camera_far = model.center.distance(camera.eye) > 1.5 * model.radius;
    let mut cascades = Vec::new();
    for slice in slices {
        if model.radius < 2.0 * slice.radius {
            cascades.push(model);
            break;
        }
        if !is_camera_far {
            cascades.push(slice);
        }
    }
    cascades
}

/// Returns the depth range of one of the sky's shadow views, in multiples of its cascade's radius.
pub fn sky_depth(is_pancaked: bool) -> f32 {
    if is_pancaked { 2.0 * SKY_MARGIN } else { SKY_DEPTH }
}

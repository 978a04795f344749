//! Everything that the passes of one shot are told.

use std::sync::Arc;

use glam::UVec2;

use super::batch_key::{Abilities, MaterialKey, Route};
use super::batches::Instance;
use super::culling::{CullPlan, CulledView, Receivers};
use super::draws::{self, CasterDraw, Draw};
use super::index::SceneIndex;
use super::lights::SunLight;
use super::particles::ParticlePlan;
use super::shadows::{CastingLamp, ShadowPlan, ShadowSources};
use super::sky_light::{BouncePlan, SkyPlan};
use super::slices;
use super::sorted::{SortedDraw, SortedItem, runs, sort};
use super::views::View;
use super::waters::Waters;
use crate::playback::Playback;
use crate::render::constants::SORTED_WATERS;
use crate::render::frame::{Frame, Shot, Show};
use crate::render::sample::Sample;
use crate::scene::{Atmosphere, Moment, PICTURE_POINTS, Panorama, Settings, Topology, Viewpoint};

/// What has an outline.
pub struct OutlinePlan {
    pub view: CulledView,
    pub draws: Vec<Draw>,
    /// In points.
    pub widest: f32,
}

/// A view that is shaded forward.
pub struct CameraPlan {
    pub view: CulledView,
    pub opaque: Vec<Draw>,
    pub sorted: Vec<SortedDraw>,
}

pub struct FramePlan {
    pub moment: Moment,
    pub viewpoint: Viewpoint,
    pub settings: Settings,
    pub show: Show,
    pub sample: Option<Sample>,
    /// With supersampling.
    pub size: UVec2,
    /// A factor on all light as it enters the shaders, which keeps it within half floats.
    pub exposure: f32,
    /// The most ancestors that a node has.
    pub tree_depth: u32,
    pub abilities: Abilities,

    pub atmosphere: Atmosphere,
    pub panorama: Option<Arc<Panorama>>,
    pub suns: Vec<SunLight>,
    pub has_casting_lamps: bool,
    pub waters: Waters,
    pub culling: CullPlan,

    pub sky: Option<SkyPlan>,
    pub shadows: ShadowPlan,
    pub casters: Vec<CasterDraw>,
    pub reflection: Option<CameraPlan>,
    /// `None` if nothing is lit from the G-buffer and nothing else reads it.
    pub gbuffer: Option<Vec<Draw>>,
    pub has_deferred: bool,
    pub has_ambient_occlusion: bool,
    pub has_occlusion_culling: bool,
    pub camera: CameraPlan,
    /// What may reach behind a water. It is drawn on both sides of the surface, and cut there.
    pub behind_water: Vec<SortedDraw>,
    /// What glass shows of other transparent things, if there is any glass in view.
    pub behind_glass: Option<Vec<SortedDraw>>,
    /// The instances of all sorted draws.
    pub sorted_instances: Vec<Instance>,
    pub particles: ParticlePlan,

    /// What is see-through and shows as typed. Like strokes and outlines, it goes over the tone-mapped picture.
    pub as_typed: Vec<SortedDraw>,
    pub has_opaque_as_typed: bool,
    pub has_strokes: bool,
    pub outlines: Option<OutlinePlan>,
}

impl FramePlan {
    pub fn new(playback: &Playback, index: &SceneIndex, frame: &Frame, shot: &Shot, abilities: Abilities) -> Self {
        let Abilities { can_clamp_depth, features, .. } = abilities;
        let (&Shot { moment, viewpoint }, settings, batches) = (shot, frame.settings, &index.batches);
        let (size, exposure) = (UVec2::from(frame.size) * settings.supersample, settings.exposure.exp2());

        let (steady, sample) = (View::of_camera(&viewpoint, size), frame.kind.sample());
        let eye = sample.map_or(steady, |sample| steady.sampled(sample, viewpoint.focus));
        let waters = Waters::in_sight(playback, moment, &eye);
        let has_water = !waters.visible.is_empty();
        // Samples would resolve what a level of detail leaves out.
        let lod_error = if abilities.can_draw_levels && sample.is_none() { settings.lod_error } else { 0.0 };
        let mut culling = CullPlan::new(batches, lod_error);
        let camera = culling.add_camera(eye);
        let reflected = waters.reflected_view(&eye, settings.reflection_scale).map(|view| culling.add_camera(view));
        let widest = playback.summary.widest_outline.max(playback.styles.hovered_outline());
        let outlines = (features.outlines && widest > 0.0).then(|| OutlinePlan {
            view: culling.add_outlined(eye),
            draws: draws::culled(batches, |batch| batch.key.geometry.topology == Topology::Triangles),
            widest,
        });

        let has = |wanted: fn(MaterialKey) -> bool| batches.occupied().any(|(_, batch)| wanted(batch.key.material));
        let suns = SunLight::all(playback, &index.lights, shot, exposure, sample);
        let lamps = index.lights.casting_lamps.iter().filter(|_| settings.lamp_shadows);
        let lamps: Vec<_> =
            lamps.filter_map(|&slot| CastingLamp::new(playback, slot, shot, exposure, sample)).collect();
        let has_shadows = settings.shadow_cascades > 0 && has(|material| material.route != Route::Sorted);
        let sky = sample.filter(|_| has_shadows && has(|material| !material.unlit));
        let sky =
            sky.and_then(|sample| SkyPlan::new((playback, batches), shot, &steady, (&settings, sample), &mut culling));
        let sources = ShadowSources {
            settings: &settings,
            camera: &steady,
            reach: slices::reach(&settings, &viewpoint),
            sky: sky.as_ref(),
            suns: &suns,
            lamps: &lamps,
            can_clamp_depth,
        };
        let shadows = if has_shadows { ShadowPlan::new(&sources, &mut culling) } else { ShadowPlan::default() };

        let has_deferred = has(|material| material.route == Route::Deferred);
        // One cascade about a whole model is as fine as the screen.
        let is_sky_fine = sky.as_ref().is_some_and(|sky| sky.cascades.len() == 1 && playback.summary.is_model);
        let has_ambient_occlusion = settings.ambient_occlusion
            && !is_sky_fine
            && has(|material| material.route != Route::Sorted && !material.unlit);
        // Whatever reads the G-buffer must find the opaque forward surfaces in it too.
        let is_read = has_ambient_occlusion || has_water || frame.show != Show::Final;
        let gbuffer =
            (has_deferred || is_read).then(|| draws::opaque(batches, |route| is_read || route == Route::Deferred));

        // A sample's view is skewed, and a line can show through the face that it lies just behind.
        let has_occlusion_culling = settings.occlusion_culling
            && sample.is_none()
            && batches.occupied().all(|(_, batch)| batch.key.geometry.topology == Topology::Triangles);

        let particles = if features.particles { ParticlePlan::new(playback, shot, &eye) } else { Default::default() };
        // A picture of the atlas is easier to read with the ground in it.
        let is_bounded = particles.groups.is_empty() && frame.show != Show::Shadow;
        culling.receivers = Receivers {
            corners: if is_bounded { waters.corners() } else { Receivers::ANYWHERE },
            other_camera: sky.as_ref().is_none_or(|sky| sky.bounce.is_none()).then_some(reflected.is_some().into()),
        };
        let sort = |view: &View| sort(playback, batches, &particles.groups, shot, view, lod_error);
        let (mut sorted, mut instances) = (sort(&eye), Vec::new());
        let as_typed: Vec<_> =
            sorted.extract_if(.., |instance| instance.material.as_typed && instance.material.is_blended()).collect();
        let as_typed = runs(&as_typed, &mut instances);
        let reflection = reflected.map(|view| CameraPlan {
            view,
            opaque: draws::opaque(batches, |_| true),
            sorted: runs(&sort(&view.view), &mut instances),
        });
        let opaque = draws::opaque(batches, |route| route == Route::Forward);
        let camera = CameraPlan { view: camera, opaque, sorted: runs(&sorted, &mut instances) };
        let behind_water =
            runs(sorted.iter().filter(|instance| may_be_behind(instance, &waters, &eye)), &mut instances);
        let has_glass = sorted.iter().any(|instance| instance.material.transmission);
        let behind_glass =
            has_glass.then(|| runs(sorted.iter().filter(|instance| !instance.material.transmission), &mut instances));

        Self {
            moment,
            viewpoint,
            settings,
            show: frame.show,
            sample,
            sky,
            size,
            exposure,
            tree_depth: playback.summary.depth,
            abilities,
            atmosphere: playback.atmosphere.at(moment),
            panorama: playback.panorama.clone(),
            suns,
            has_casting_lamps: !lamps.is_empty(),
            waters,
            culling,
            casters: if shadows.views.is_empty() { Vec::new() } else { draws::casters(batches) },
            shadows,
            reflection,
            gbuffer,
            has_deferred,
            has_ambient_occlusion,
            has_occlusion_culling,
            camera,
            behind_water,
            behind_glass,
            sorted_instances: instances,
            particles,
            as_typed,
            has_opaque_as_typed: has(|material| material.as_typed && !material.is_blended()),
            has_strokes: features.strokes && (!playback.lines.is_empty() || !playback.paths.by_slot.is_empty()),
            outlines,
        }
    }

    /// With supersampling.
    pub fn pixels_per_point(&self) -> f32 {
        self.size.y as f32 / PICTURE_POINTS
    }

    pub fn bounce(&self) -> Option<&BouncePlan> {
        self.sky.as_ref()?.bounce.as_ref()
    }

    pub fn has_display_layer(&self) -> bool {
        !self.as_typed.is_empty() || self.has_strokes || self.outlines.is_some()
    }
}

fn may_be_behind(instance: &SortedItem, waters: &Waters, camera: &View) -> bool {
    let mut levels = waters.visible.iter().take(SORTED_WATERS).map(|plane| plane.center.y);
    levels.any(|level| (instance.bounds.center.y - level) * (camera.eye.y - level).signum() < instance.bounds.radius)
}

//! The plan of one vantage: its views, lights and draws, worked out once for all the passes.

use std::sync::Arc;

use glam::UVec2;

use super::batch_key::{Abilities, Coverage, MaterialKey, Route};
use super::batches::Batches;
use super::culling::{CullPlan, CulledView, Receivers};
use super::decals;
use super::draw_list::{DrawList, Phase};
use super::index::SceneIndex;
use super::lamp_cache::{Conditions, LampCache};
use super::lights::{CastingLamp, SunLight};
use super::particles::ParticlePlan;
use super::shadows::{ShadowPlan, ShadowSources};
use super::sky_light::{BouncePlan, SkyPlan};
use super::slices;
use super::sorted::Sorter;
use super::views::View;
use super::waters::Waters;
use crate::playback::Playback;
use crate::render::frame::{Frame, Show, Vantage};
use crate::render::sample::Sample;
use crate::scene::{
    Atmosphere, Features, Moment, NodeState, OutlineLayer, PICTURE_POINTS, Panorama, Settings, Topology, Viewpoint,
};

/// A figure with this many lines spends more on them than on drawing the depth of its meshes again.
const MANY_ROUTES: usize = 100;

/// What the outline pass needs for one layer.
pub struct OutlinePlan {
    pub layer: OutlineLayer,
    /// The camera's view, culled to the instances that have an outline in the layer.
    pub view: CulledView,
    /// The width of the widest outline, in points.
    pub widest: f32,
}

impl OutlinePlan {
    /// Plans a layer and adds its view to `culling`, unless it has no outline that can be drawn.
    fn new(
        playback: &Playback,
        features: Features,
        layer: OutlineLayer,
        view: View,
        culling: &mut CullPlan,
    ) -> Option<Self> {
        let widest =
            playback.summary.drawing.widest_outlines[layer as usize].max(playback.styles.hovered_outline(layer));
        (features.has_outlines_in(layer) && widest > 0.0).then(|| Self {
            layer,
            view: culling.add_outlined(view, layer),
            widest,
        })
    }
}

/// What the scene holds that another moment or another view could show.
#[derive(Clone, Copy)]
pub struct Prospects {
    pub has_water: bool,
    pub has_glass: bool,
    pub has_decals: bool,
    pub has_many_routes: bool,
    /// Whether any material bypasses tone mapping.
    pub has_as_typed: bool,
}

impl Prospects {
    fn new(playback: &Playback, batches: &Batches) -> Self {
        // Batches that are empty count too, since their instances may come back.
        let has = |wanted: fn(MaterialKey) -> bool| batches.list.iter().any(|batch| wanted(batch.key.material));
        Self {
            has_water: !playback.waters.is_empty(),
            has_glass: has(|material| material.transmission),
            has_decals: !playback.decals.is_empty(),
            has_many_routes: playback.figures().any(|(_, figure)| figure.lines.len() >= MANY_ROUTES),
            has_as_typed: has(|material| material.as_typed),
        }
    }
}

/// Everything that the passes of one vantage need to know, as plain data.
pub struct FramePlan {
    pub moment: Moment,
    pub viewpoint: Viewpoint,
    pub settings: Settings,
    pub show: Show,
    pub sample: Option<Sample>,
    /// The size of the render targets, in pixels, with supersampling included.
    pub size: UVec2,
    /// The number of samples in a pixel of the scene's colour and depth. The G-buffer always has one.
    pub sample_count: u32,
    /// The number of samples in a pixel of the display layer.
    pub layer_sample_count: u32,
    /// A factor that scales all light as it enters the shaders, which keeps it within the range of half floats.
    pub exposure: f32,
    /// The most ancestors that any node has.
    pub tree_depth: u32,
    pub abilities: Abilities,
    pub prospects: Prospects,

    pub atmosphere: Atmosphere,
    pub panorama: Option<Arc<Panorama>>,
    pub suns: Vec<SunLight>,
    pub has_casting_lamps: bool,
    /// Whether a tint fades any node that casts shadows.
    pub has_dithered_shadows: bool,
    pub waters: Waters,
    pub particles: ParticlePlan,

    pub camera: CulledView,
    /// The camera's mirror image in the largest water in view, if that water reflects the scene.
    pub reflection: Option<CulledView>,
    /// The layers that have any outline, in drawing order.
    pub outlines: Vec<OutlinePlan>,
    pub sky: Option<SkyPlan>,
    pub shadows: ShadowPlan,
    pub culling: CullPlan,
    pub draws: DrawList,

    /// Whether the G-buffer is drawn, either to be lit or because another pass reads it.
    pub has_gbuffer: bool,
    /// Whether any material is lit from the G-buffer. None is in a multisampled picture, which is all shaded forward.
    pub has_deferred: bool,
    pub has_ambient_occlusion: bool,
    pub has_occlusion_culling: bool,
    /// Whether a transmissive object is in view, which needs a copy of the picture behind it.
    pub has_glass: bool,
    /// Whether there are particles that blend, and opaque surfaces for them to fade against.
    pub has_soft_particles: bool,
    /// Whether any decal in view, or any material that is not blended, bypasses tone mapping.
    pub has_opaque_as_typed: bool,
    /// Whether there may be lines or trails to draw. An emitter's path counts too, even if it has no trail.
    pub has_strokes: bool,
}

impl FramePlan {
    /// Plans a vantage. If the frame draws the scene, `lamp_cache` takes it that the plan will be encoded.
    pub fn new(
        playback: &Playback,
        index: &SceneIndex,
        lamp_cache: &mut LampCache,
        frame: &Frame,
        vantage: &Vantage,
        abilities: Abilities,
    ) -> Self {
        let &Vantage { moment, viewpoint } = vantage;
        let &Frame { settings, show, .. } = frame;
        let sample = frame.kind.sample();
        let Abilities { can_clamp_depth, can_name_first_instance, features, .. } = abilities;
        let batches = &index.batches;
        let has = |wanted: fn(MaterialKey) -> bool| batches.occupied().any(|(_, batch)| wanted(batch.key.material));
        let size = UVec2::from(frame.size) * settings.supersample;
        let sample_count = frame.multisample_count(features);
        let exposure = settings.exposure.exp2();

        // A dithered fade is a kind of aliasing, and is the cheaper choice in the same way.
        let blends_fades = features.fades && settings.antialias;
        // Shadow views are placed from the camera's view without jitter, so that they cover the same space in every
        // sample.
        let steady_view = View::of_camera(&viewpoint, size).blending_fades(blends_fades);
        let view = sample.map_or(steady_view, |sample| steady_view.sampled(sample, viewpoint.focus));
        let waters = Waters::in_sight(playback, moment, &view);
        let particles =
            if features.particles { ParticlePlan::new(playback, vantage, &view) } else { Default::default() };

        // A sample draws every mesh at its finest level of detail, because many samples would show what a coarser level
        // leaves out.
        let lod_error = if can_name_first_instance && sample.is_none() { settings.lod_error } else { 0.0 };
        let mut culling = CullPlan::new(batches, lod_error);
        let camera = culling.add_camera(view);
        let reflection = waters.reflected_view(&view, settings.reflection_scale).map(|view| culling.add_camera(view));
        let outlines = OutlineLayer::BOTH.map(|layer| OutlinePlan::new(playback, features, layer, view, &mut culling));
        let outlines = Vec::from_iter(outlines.into_iter().flatten());

        let suns = SunLight::all(playback, &index.lights, vantage, exposure, sample);
        let lamps = if settings.lamp_shadows {
            CastingLamp::all(playback, &index.lights, vantage, exposure, sample)
        } else {
            Vec::new()
        };
        let has_shadows = settings.shadow_cascades > 0 && has(|material| material.route != Route::Sorted);
        let sky = match sample {
            Some(sample) if has_shadows && has(|material| !material.unlit) => {
                SkyPlan::new(playback, vantage, &steady_view, &settings, sample, &mut culling)
            }
            _ => None,
        };
        let sources = ShadowSources {
            settings: &settings,
            camera: &steady_view,
            distance: slices::shadow_distance(&settings, &viewpoint),
            sky: sky.as_ref(),
            suns: &suns,
            lamps: &lamps,
            can_clamp_depth,
        };
        let mut shadows = if has_shadows { ShadowPlan::new(&sources, &mut culling) } else { ShadowPlan::default() };
        if show == Show::Shadow {
            // This shows the whole atlas, so no tile that has fallen out of use may be left in it.
            lamp_cache.forget_tiles();
        }
        if frame.kind.draws_scene() {
            let conditions = Conditions { atlas_size: shadows.atlas_size, lod_error, features };
            let stale_faces = lamp_cache.stale_faces(&shadows.lamps.faces, conditions, playback, index);
            shadows.add_lamp_views(&stale_faces, &mut culling);
        }

        // The receivers get no bounds if there are particles, which may be anywhere. They get none for `Show::Shadow`
        // either, because the atlas is easier to read with the ground in it.
        let are_receivers_bounded = particles.groups.is_empty() && show != Show::Shadow;
        let has_bounce = sky.as_ref().is_some_and(|sky| sky.bounce.is_some());
        culling.receivers = Receivers {
            corners: if are_receivers_bounded { waters.corners() } else { Receivers::ANYWHERE },
            other_camera: if has_bounce { None } else { Some(u32::from(reflection.is_some())) },
        };

        // Ambient occlusion is off if the sky has one cascade around a model that was opened by itself. That cascade's
        // shadows are as fine as the screen, so it would add nothing.
        let is_sky_fine = sky.as_ref().is_some_and(|sky| sky.cascades.len() == 1 && playback.summary.framing.is_model);
        let has_ambient_occlusion = settings.ambient_occlusion
            && !is_sky_fine
            && has(|material| material.route != Route::Sorted && !material.unlit);
        // Occlusion culling is off for a sample, whose skewed view the depth pyramid cannot serve. It is also off if
        // any mesh has lines or points, since those can show through a face just in front of them.
        let has_occlusion_culling = settings.occlusion_culling
            && sample.is_none()
            && batches.occupied().all(|(_, batch)| batch.key.geometry.topology == Topology::Triangles);

        let has_soft_particles =
            particles.groups.iter().any(|group| batches.states[group.material as usize].key.is_blended())
                && has(|material| material.route != Route::Sorted);

        let casts = |node: &NodeState| node.cast_shadows && node.parts.is_some();
        let mut plan = Self {
            moment,
            viewpoint,
            settings,
            show,
            sample,
            size,
            sample_count,
            layer_sample_count: sample_count,
            exposure,
            tree_depth: playback.summary.drawing.tree_depth,
            abilities,
            prospects: Prospects::new(playback, batches),
            atmosphere: playback.atmosphere.at(moment),
            panorama: playback.panorama.clone(),
            suns,
            has_casting_lamps: !lamps.is_empty(),
            has_dithered_shadows: index.fades.slots().filter_map(|slot| playback.slot(slot)).any(casts),
            waters,
            particles,
            camera,
            reflection,
            outlines,
            sky,
            shadows,
            culling,
            draws: DrawList::default(),
            has_gbuffer: false,
            has_deferred: sample_count == 1 && has(|material| material.route == Route::Deferred),
            has_ambient_occlusion,
            has_occlusion_culling,
            has_glass: false,
            has_soft_particles,
            has_opaque_as_typed: has(|material| material.as_typed && !material.is_blended()),
            has_strokes: features.strokes && playback.may_have_strokes(),
        };
        plan.add_sorted_draws(playback, index, vantage);
        plan.add_decals(playback, batches, vantage);
        if plan.has_layer_of_many_routes() {
            plan.layer_sample_count = 1;
        }
        plan.add_culled_draws(playback, batches);
        plan.draws.sort();
        plan
    }

    /// Returns whether the display layer holds a table's many routes, and can do with one sample a pixel.
    ///
    /// Strokes smooth their own edges, so more samples would only smooth the few places where a mesh hides one, and would
    /// double their cost. The opaque meshes' depth is then drawn again, so nothing else may have written any.
    /// Call this once the sorted draws are added, and before any others.
    fn has_layer_of_many_routes(&self) -> bool {
        self.prospects.has_many_routes
            && self.outlines.is_empty()
            && self.waters.visible.is_empty()
            && self.draws.is_empty()
    }

    /// Adds the indirect draws, whose instances the GPU culls, and sets `has_gbuffer`.
    fn add_culled_draws(&mut self, playback: &Playback, batches: &Batches) {
        if !self.shadows.views.is_empty() {
            self.draws.add_casters(batches);
        }
        if let Some(sky) = self.sky.as_ref().filter(|sky| sky.bounce.is_some()) {
            self.draws.add_bounce(batches, |batch| sky.is_seen_from_outside(batch, playback, self.moment));
        }
        if self.reflection.is_some() {
            self.draws.add_opaque(Phase::Reflection, batches, |_| true);
        }
        // A pass that reads the G-buffer must find the opaque forward surfaces in it too.
        let is_gbuffer_read = self.has_ambient_occlusion
            || !self.draws.decals.is_empty()
            || !self.waters.visible.is_empty()
            || self.show != Show::Final
            || self.has_soft_particles;
        self.has_gbuffer = self.has_deferred || is_gbuffer_read;
        if self.has_gbuffer {
            self.draws.add_opaque(Phase::GBuffer, batches, |route| is_gbuffer_read || route == Route::Deferred);
        }
        let is_multisampled = self.is_multisampled();
        if is_multisampled {
            self.draws.add_cut_out_depths(batches);
        }
        if self.has_occlusion_culling {
            // A multisampled surface may have holes where the G-buffer has none, so such a surface occludes nothing.
            self.draws.add_batches(Phase::Occluders, batches, |batch| {
                let has_holes = Coverage::of(batch.key.material, batch.key.geometry) != Coverage::Rasterized;
                batch.key.material.route != Route::Sorted && !(is_multisampled && has_holes)
            });
        }
        self.draws.add_opaque(Phase::Forward, batches, |route| is_multisampled || route == Route::Forward);
        if self.has_own_layer_depth() {
            self.draws.add_batches(Phase::LayerDepth, batches, |batch| {
                batch.key.material.route != Route::Sorted && batch.key.geometry.topology == Topology::Triangles
            });
        }
        if !self.outlines.is_empty() {
            self.draws.add_batches(Phase::Outline, batches, |batch| batch.key.geometry.topology == Topology::Triangles);
        }
    }

    /// Adds the draws of the decals in the camera's view.
    fn add_decals(&mut self, playback: &Playback, batches: &Batches, vantage: &Vantage) {
        let decals = decals::in_sight(playback, vantage, &self.camera.view);
        self.has_opaque_as_typed |= decals.iter().any(|decal| batches.states[decal.material as usize].key.as_typed);
        self.draws.add_decals(batches, decals);
    }

    /// Adds the draws of transparent objects, which the CPU culls and sorts, and sets `has_glass`.
    fn add_sorted_draws(&mut self, playback: &Playback, index: &SceneIndex, vantage: &Vantage) {
        let lod_error = self.culling.lod_error;
        let sort = |view| Sorter { playback, index, vantage, view, lod_error }.sort(&self.particles.groups);
        if let Some(reflection) = &self.reflection {
            self.draws.add_sorted(Phase::Reflection, &sort(&reflection.view));
        }
        let camera = &self.camera.view;
        let mut objects = sort(camera);
        let as_typed: Vec<_> = objects.extract_if(.., |object| object.is_in_display_layer()).collect();

        let behind_water = objects.iter().filter(|object| self.waters.may_hide(object.bounds, camera));
        self.draws.add_sorted(Phase::BehindWater, behind_water);
        self.has_glass = objects.iter().any(|object| object.material.transmission);
        self.draws.add_sorted(Phase::Transparent, objects.iter().filter(|object| !object.material.transmission));
        self.draws.add_sorted(Phase::Glass, objects.iter().filter(|object| object.material.transmission));
        self.draws.add_sorted(Phase::AsTyped, &as_typed);
    }

    /// Returns the pixels of the render targets in one point, with supersampling included.
    pub fn pixels_per_point(&self) -> f32 {
        self.size.y as f32 / PICTURE_POINTS
    }

    /// Returns the most pixels by which an outline of this layer passes its node.
    pub fn reach_of(&self, outlines: &OutlinePlan) -> u32 {
        // An edge that lies past its pixel's centre reaches up to half a pixel further.
        let past_center = if self.is_multisampled() { 0.5 } else { 0.0 };
        (outlines.widest * self.pixels_per_point() + past_center).ceil() as u32
    }

    /// Returns the size of a target that has a texel for each 2 by 2 pixels.
    pub fn half_size(&self) -> UVec2 {
        (self.size + 1) / 2
    }

    pub fn is_multisampled(&self) -> bool {
        self.sample_count > 1
    }

    /// Returns whether the display layer has fewer samples than the scene, and so cannot share its depth buffer.
    pub fn has_own_layer_depth(&self) -> bool {
        self.layer_sample_count < self.sample_count
    }

    /// Returns whether lamps light the reflection. At a quarter of the resolution it is too blurred to show their light.
    pub fn reflects_lamps(&self) -> bool {
        self.settings.reflection_scale > 0.25
    }

    pub fn bounce(&self) -> Option<&BouncePlan> {
        self.sky.as_ref()?.bounce.as_ref()
    }

    /// Returns whether other transparent objects are in view with glass, and so are drawn on each side of it.
    pub fn splits_at_glass(&self) -> bool {
        self.has_glass && !self.draws.phase(Phase::Transparent).is_empty()
    }

    /// Returns whether anything is drawn over the tone-mapped picture with the scene's depth.
    pub fn has_display_layer(&self) -> bool {
        !self.draws.phase(Phase::AsTyped).is_empty() || self.has_strokes || !self.outlines.is_empty()
    }
}

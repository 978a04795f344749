//! The registry of pipeline keys. Each key lists its own variants, and this file only names the keys.
//!
//! A window builds these pipelines ahead of their use, except those for samples. A test translates them for every back
//! end.

use super::draw_kind::DrawKind;
use super::{
    accumulate, clusters, cull, decals, deferred, environment, forward, inspect, obstacles, occluders, occlusion,
    outline, overlay, particles, post, resolve, scene_target, shadow, sky, strokes, water,
};
use crate::render::gpu::{PipelineDescriptor, ResampleKey, ScatterKey, Setup, Variants};
use crate::render::resources::PremultiplyKey;

/// Returns the general pipelines that do not depend on materials, for the features that `setup` has. No other moment
/// needs more of them, and no change of settings does, except to samples or to multisampling.
pub fn shared_pipelines(setup: &Setup) -> Vec<PipelineDescriptor> {
    let keys = [
        of::<ScatterKey, _>,
        of::<PremultiplyKey, _>,
        of::<ResampleKey, _>,
        of::<resolve::ResolveKey, _>,
        of::<cull::CullKey, _>,
        of::<occluders::PyramidKey, _>,
        of::<clusters::LampKey, _>,
        of::<environment::EnvironmentKey, _>,
        of::<particles::ParticleKey, _>,
        of::<shadow::ShadowKey, _>,
        of::<shadow::ClearKey, _>,
        of::<occlusion::OcclusionKey, _>,
        of::<deferred::LightKey, _>,
        of::<obstacles::OpaqueKey, _>,
        of::<sky::SkyKey, _>,
        of::<water::WaterKey, _>,
        of::<scene_target::ClipKey, _>,
        of::<outline::GrowKey, _>,
        of::<strokes::StrokeKey, _>,
        of::<accumulate::AccumulateKey, _>,
        of::<post::TonemapKey, _>,
        of::<inspect::InspectKey, _>,
        of::<overlay::OverlayKey, _>,
    ];
    keys.iter().flat_map(|pipelines| pipelines(setup)).collect()
}

/// Returns the general pipelines that one kind of draw needs, over all passes.
pub fn draw_pipelines(kind: &DrawKind) -> Vec<PipelineDescriptor> {
    if kind.geometry.decals {
        return of::<decals::DecalKey, _>(kind);
    }
    let keys = [
        of::<forward::ForwardKey, _>,
        of::<shadow::ShadowKey, _>,
        of::<outline::MaskKey, _>,
        of::<deferred::GBufferKey, _>,
        of::<obstacles::GlassKey, _>,
    ];
    kind.with_each_fade().flat_map(|kind| keys.map(|pipelines| pipelines(&kind))).flatten().collect()
}

fn of<Key: Variants<Scope>, Scope>(scope: &Scope) -> Vec<PipelineDescriptor> {
    Key::variants(scope).iter().map(|key| key.describe().general()).collect()
}

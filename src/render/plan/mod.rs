//! Plans a frame as plain data: its views, shadow tiles, waters and draw list. Nothing here touches a GPU.

mod activity;
mod atlas;
mod batch;
mod batch_bounds;
mod batch_key;
mod batches;
mod caster_changes;
mod cover;
mod culling;
mod decals;
mod draw_list;
mod fades;
mod frame_plan;
mod grounds;
mod index;
mod lamp_cache;
mod lamp_pools;
mod lamp_ranks;
mod lamp_shadows;
mod lights;
mod overlay;
mod particles;
mod shadows;
mod sky_light;
mod slices;
mod sorted;
#[cfg(test)]
mod tests;
mod views;
mod waters;

pub use batch::{Batch, InstanceRange};
pub use batch_key::{
    Abilities, CUTOFF_STEPS, Coverage, Encoding, Fade, GeometryKey, MaterialKey, MaterialState, Route, TextureKey,
    TextureSet,
};
pub use batches::Batches;
#[cfg(test)]
pub use cover::CoverKey;
pub use culling::{CullView, CulledView, LampCone, SunSweep};
pub use decals::DecalInstance;
pub use draw_list::{DrawCommand, DrawList, Instances, Phase};
pub use frame_plan::{FramePlan, OutlinePlan, Prospects};
pub use grounds::Grounds;
pub use index::SceneIndex;
pub use lamp_cache::LampCache;
pub use lamp_shadows::{LampFace, LampShadow, ShadowTile};
pub use lights::SunLight;
pub use overlay::{Annotation, Annotations, Fill, Ink, Overlay, Quad, captions};
pub use particles::PlannedRun;
pub use shadows::{CASCADE_DEPTH, Cascade, ShadowPlan, ShadowView};
pub use sky_light::{BouncePlan, SkySample};
pub use views::View;
pub use waters::reflection_size;

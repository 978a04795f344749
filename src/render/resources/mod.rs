//! The GPU's copy of a scene. It uploads what each tick changes, and almost nothing for a frame between ticks.

mod assets;
mod batches;
mod images;
mod lamps;
mod materials;
mod meshes;
mod models;
mod poses;
mod rigs;
mod scene;
mod shapes;
mod store;
mod strokes;
mod textures;
mod vertices;

pub use assets::GpuAssets;
pub use batches::{BatchRow, InstanceRow};
pub use images::{PremultiplyKey, upload_halves};
pub use lamps::LampSource;
pub use materials::MaterialRow;
pub use meshes::{Indices, MeshBinding};
pub use poses::{Bounds, Group, Transform};
pub use rigs::{BoneSource, ClipLayer, ClipPlayer, WeightSource};
pub use scene::{GpuScene, NodeRow, Scene};
pub use strokes::{Stroke, Strokes};
pub use textures::{DecalMapBindings, MapBindings, sampler};
pub use vertices::{
    DECAL_BUFFERS, DEFORMED_BUFFERS, MATERIAL_BUFFER, PARTICLE_BUFFERS, POSITION_BUFFERS, RIGID_BUFFERS, SLOT_BUFFER,
};

//! What a scene is, on both sides of a tick: the [`World`] that logic changes, the [`Changes`] that
//! it yields, and the [`Stage`] that drawing blends them on.

mod assets;
mod blend;
mod changes;
mod clip;
mod color;
mod fixtures;
pub mod keys;
mod mesh;
mod model;
mod movement;
mod node;
mod player;
mod pose;
mod settings;
mod stage;
mod surface;
#[cfg(test)]
pub mod tests;
mod viewpoint;
mod world;

pub use assets::{AssetId, Assets, Ground, Relief};
pub use blend::{Blend, Gliding, Moment};
pub use changes::{Changes, Summary};
pub use clip::{Clip, Easing, Property, Track};
pub use color::Color;
pub use fixtures::{Air, Lamp, Lens, Surroundings, WaterBody};
pub use mesh::{Mesh, Morph, Sphere, Topology};
pub use model::{Joint, Model, ModelNode, Primitive, Skin};
pub use movement::{Movement, PackedPose};
pub use node::{Extras, Member, NodeId, NodeState, Part, Rig, Slot, SurfaceId};
pub use player::{LAYERS, Layer, Player};
pub use pose::{Pose, facing};
pub use settings::{Quality, Settings};
pub use stage::{DirtySet, Sheet, Stage};
pub use surface::{Factors, Frames, Image, Map, MapKind, Panorama, Sampling, Surface, Wrap};
pub use viewpoint::Viewpoint;
pub use world::World;

//! What a scene is, on both sides of a tick: the [`World`] that logic changes, the [`Changes`] that
//! it yields, and the [`Playback`] that blends them for drawing.

mod assets;
mod behaviour;
mod blend;
mod camera_control;
mod changes;
mod clip;
mod color;
mod components;
mod id;
mod image;
pub mod keys;
mod material;
mod mesh;
mod model;
mod movement;
mod node;
mod playback;
mod player;
mod pose;
mod settings;
mod sphere;
#[cfg(test)]
pub mod tests;
mod viewpoint;
mod world;

pub use assets::{AssetKind, Assets, Ground, Lease, Leased, Relief};
pub use blend::{Blend, Interpolated, Moment};
pub use camera_control::{CameraControl, CameraOverride};
pub use changes::{Changes, Movements, Summary};
pub use clip::{Clip, Easing, Property, Track};
pub use color::Color;
pub use components::{Atmosphere, EnvironmentState, Lens, LightState, WaterBody};
pub use id::{AssetId, MaterialId, NodeId, Slot};
pub use material::{Factors, FlipbookFrames, Map, MapKind, MaterialInstance, Sampling, Wrap};
pub use mesh::{Mesh, Morph, Topology};
pub use model::{Joint, Model, ModelNode, Primitive, Skin};
pub use movement::{Movement, PackedPose};
pub use node::{Extras, Member, NodeState, Part, Rig};
pub use playback::{DirtySet, Hit, Playback, Version, WaterPlane};
pub use player::{LAYERS, Layer, Player};
pub use pose::{Pose, facing};
pub use settings::{Quality, Settings};
pub use sphere::Sphere;
pub use viewpoint::{CameraPose, Viewpoint};
pub use world::World;

pub use self::image::{Image, Panorama, check_size};

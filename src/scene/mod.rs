//! What a scene is, on both sides of a tick: the [`World`] that logic changes, the [`Changes`] that
//! it yields, and the [`Stage`] that drawing blends them on.

mod assets;
mod blend;
mod clip;
mod color;
pub mod keys;
mod mesh;
mod model;
mod pose;
mod settings;
mod surface;

pub use assets::{AssetId, Assets, Ground, Relief};
pub use blend::{Blend, Gliding, Moment};
pub use clip::{Clip, Easing, Property, Track};
pub use color::{Color, linear_from_srgb};
pub use mesh::{Mesh, Morph, Sphere, Topology};
pub use model::{Joint, Model, ModelNode, Primitive, Skin};
pub use pose::{Pose, facing};
pub use settings::{Quality, Settings};
pub use surface::{Factors, Frames, Image, Map, MapKind, Panorama, Sampling, Surface, Wrap};

slotmap::new_key_type! { pub struct NodeId; }

//! A 3D renderer that draws smooth motion from slowly ticking logic.

mod app;
mod cli;
mod error;
mod limits;
mod load;
mod logic;
mod render;
mod scene;
mod time;

pub use cli::App;
pub use error::{Error, ErrorKind, Result};
pub use glam::{Quat, Vec2, Vec3};
pub use logic::{Button, Click, Input, Logic};
pub use scene::keys::{
    Alpha, Animation, Background, Camera, Environment, Filter, Flipbook, FlipbookMode, Fog, Light, LightKind, Material,
    Motion, Node, NodeRef, Rotation, Scale, Shape, Spin, Terrain, Water,
};
pub use scene::{Color, NodeId, Pose, World};

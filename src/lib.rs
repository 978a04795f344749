//! A 3D renderer that draws smooth motion from slowly ticking logic.
//!
//! An [`App`] runs a window or a capture. Give it [`Logic`], which changes the [`World`] ten times
//! a second, and it draws every moment in between.
//!
//! ```
//! use inbetween::{App, Input, Node, Shape, Vec3, World};
//!
//! let logic = |world: &mut World, _: &Input| match world.find("cube") {
//!     Some(cube) => world.turn(cube, Vec3::Y, 18.0),
//!     None => world.spawn(&Node::new().name("cube").mesh(Shape::Cube)).map(drop),
//! };
//! // Without these flags it opens a window.
//! App::new().flags(["--headless", "--duration", "0.3", "--size", "64x64"]).logic(logic).run()?;
//! # Ok::<(), inbetween::Error>(())
//! ```
//!
//! [`Vec2`], [`Vec3`] and [`Quat`] are glam 0.34's. Name them through this crate, and they will match it in every release.

#![deny(missing_docs)]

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

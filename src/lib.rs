//! A 3D renderer that draws smooth motion from slowly ticking logic.
//!
//! An `App` runs a window or a capture. Give it [`Logic`], which changes the [`World`] ten times
//! a second, and it draws every moment in between.
//!
//! ```
//! # #[cfg(feature = "app")] {
//! use inbetween::{App, Input, Node, Shape, Vec3, World};
//!
//! let logic = |world: &mut World, _: &Input| match world.find("cube") {
//!     Some(cube) => world.turn(cube, Vec3::Y, 18.0),
//!     None => world.spawn(&Node::new().name("cube").mesh(Shape::Cube)).map(drop),
//! };
//! // Without these flags it opens a window.
//! App::new().flags(["--headless", "--duration", "0.3", "--size", "64x64"]).logic(logic).run()?;
//! # }
//! # Ok::<(), inbetween::Error>(())
//! ```
//!
//! A program with a loop of its own uses the three parts that `App` is made of. A [`Simulation`] makes
//! ticks, a [`Playback`] blends their [`Changes`], and a [`Renderer`] draws the playback to an image or a window.
//!
//! | cargo feature | adds |
//! |---|---|
//! | `app`, on by default | `App` and the binary, and with them `maps`, `parquet`, `script` and `sound` |
//! | `speaker`, on by default | sound in a window. On Linux it links with ALSA |
//! | `maps` | maps and relief under a table |
//! | `parquet` | tables in Parquet files |
//! | `script` | Luau |
//! | `sound` | reading sound files |
//!
//! [`Vec2`], [`Vec3`] and [`Quat`] are glam 0.34's. Name them through this crate, and they will match it in every
//! release.

#![deny(missing_docs)]
#![cfg_attr(not(feature = "app"), allow(dead_code, unused_imports, reason = "the core has parts that only `App` uses"))]

#[cfg(feature = "app")]
mod app;
#[cfg_attr(not(feature = "speaker"), allow(dead_code, unused_imports, reason = "only a device uses the live mix"))]
mod audio;
#[cfg(feature = "app")]
mod cli;
mod color;
mod error;
mod files;
mod id;
mod keys;
mod limits;
mod load;
mod lock;
mod logic;
mod output;
mod playback;
mod render;
mod scene;
mod shader_struct;
mod terminal;
mod time;
mod tracks;
mod view;
mod weight;
mod world;

#[cfg(feature = "app")]
pub use cli::App;
pub use color::Color;
pub use error::{Error, ErrorKind, Result};
pub use glam::{Quat, Vec2, Vec3};
pub use id::NodeId;
pub use keys::{
    Align, Alpha, Anchor, AngleUnit, Animation, Array, Arrays, Axis, Background, Camera, ColorBar, Colors, Column,
    Controls, Decal, Decimal, Environment, Filter, Flash, Flipbook, FlipbookMode, Flow, Fog, Geometry, Hover, Inset,
    Layer, Layers, Light, LightKind, Line, MapSource, Material, Motion, Node, NodeRef, Numbers, Outline, Palette,
    Panel, Particles, Quality, Render, Rotation, RowTest, Scale, Several, Shape, Sound, Spin, Strays, Terrain, Text,
    TimeUnit, Tonemap, Tracks, Trail, Unit, Up, Water,
};
pub use logic::{Button, Click, Drag, Input, Logic, Simulation, SimulationBuilder};
pub use playback::Playback;
pub use render::Renderer;
pub use scene::{CellValue, Changes, Hit, Image, Pointer, Pose, TableReport, View};
pub use world::World;

/// Runs the manual's Rust as tests.
#[cfg(all(doctest, feature = "app"))]
#[doc = include_str!("../docs/library.md")]
struct Manual;

//! Loads what a scene is made of: scene files, glTF models, images, fonts, shaders, shapes and terrain.

mod cache;
mod excerpt;
mod fallback_fonts;
mod geometry;
mod gltf;
mod images;
mod levels;
mod library;
mod memory;
mod saves;
mod scene_file;
mod shader;
mod shapes;
mod table_scene;
mod terrain;

pub use library::Library;
pub use saves::{SaveMode, Saves};
pub use scene_file::{SceneFile, WindowKeys};
pub use table_scene::{assigned_tracks, table_scene};

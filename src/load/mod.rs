//! From files to what a scene is made of: scene files, glTF models, images, shapes and terrain.

mod cache;
mod excerpt;
mod fallback_fonts;
mod files;
mod geometry;
mod gltf;
mod images;
mod levels;
mod library;
mod memory;
mod not_finite;
mod saves;
mod scene_file;
mod shader;
mod shapes;
mod table_scene;
mod terrain;
pub mod text;

pub use files::{Files, Opened, Stamp, has_extension, is_model, plain};
pub use library::Library;
pub use not_finite::{is_not_finite, replace_not_finite};
pub use saves::{SaveMode, Saves};
pub use scene_file::{SceneFile, WindowKeys};
pub use table_scene::{assigned_tracks, table_scene};
pub use text::{Decoded, decoded, not_text};

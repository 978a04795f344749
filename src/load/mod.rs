//! Loads what a scene is made of: scene files, glTF models, images, fonts, sounds, shaders, shapes and terrain.

mod cache;
mod excerpt;
mod fallback_fonts;
mod geometry;
mod gltf;
mod images;
mod levels;
mod library;
#[cfg_attr(not(feature = "maps"), path = "no_map.rs")]
mod map;
mod memory;
mod saves;
mod scene_file;
mod shader;
mod shapes;
#[cfg_attr(not(feature = "sound"), path = "no_sound.rs")]
mod sound;
mod table_scene;
mod terrain;

pub use fallback_fonts::find as fallback_font;
pub use library::{Library, SharedTables};
pub use saves::{SaveMode, Saves};
pub use scene_file::{SceneFile, ShotList, WindowKeys};
#[cfg(all(test, feature = "sound"))]
pub use sound::tests::wav;
pub use table_scene::{FirstView, TITLE_NAME, TableScene, assigned_keys, printed, title_node, tracks_of};

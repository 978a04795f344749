//! The demo's files, which are compiled in so that the binary runs from any folder.

use crate::files::BuiltInFiles;

macro_rules! assets {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_bytes!(concat!("../../assets/", $path)))),*]
    };
}

/// The scene's path in [`FILES`].
pub const SCENE: &str = "harbour.toml";

/// Every file that the demo reads, by its path in `assets/`.
pub const FILES: BuiltInFiles = assets![
    "harbour.toml",
    "harbour.luau",
    "harbour/beam.glb",
    "harbour/cloud.glb",
    "harbour/flame.png",
    "harbour/glow.png",
    "harbour/grass.png",
    "harbour/gull.glb",
    "harbour/island.glb",
    "harbour/paving.png",
    "harbour/paving_normal.png",
    "harbour/puff.glb",
    "harbour/rock.png",
    "harbour/rock_normal.png",
    "harbour/rowing_boat.glb",
    "harbour/sails.glb",
    "harbour/sand.png",
    "harbour/skerry.glb",
    "harbour/sloop.glb",
    "harbour/trawler.glb",
    "harbour/wheat.png",
    "harbour/wind.wgsl",
];

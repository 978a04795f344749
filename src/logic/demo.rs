//! The demo, compiled in so that the binary runs from any folder.

macro_rules! assets {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_bytes!(concat!("../../assets/", $path)))),*]
    };
}

/// The scene's path in [`FILES`].
pub const SCENE: &str = "harbour.toml";

/// All that the demo reads, by its path in `assets/`.
pub const FILES: &[(&str, &[u8])] = assets!["harbour.toml"];

//! The most that the world and the renderer hold. Input past these is refused.

use crate::{Error, ErrorKind, Result};

/// A node's motion takes 108 bytes, and a storage binding holds 128 MiB.
pub const NODES: usize = 1_200_000;
/// Drawn by all nodes together. The camera, its reflection and four cascades list them in one storage binding.
pub const PRIMITIVES: usize = 3_900_000;
/// Ancestors of one node.
pub const DEPTH: u32 = 1024;
/// Light nodes of every kind.
pub const LIGHTS: usize = 4096;
/// Directional lights that shine at once; later ones stay dark.
pub const SUNS: usize = 4;
/// Water nodes.
pub const WATERS: usize = 64;
/// Materials, those of models included.
pub const MATERIALS: usize = 65_536;
/// Joints in one skin.
pub const JOINTS: usize = 4096;
/// Joints in all copies of models, and morph weights likewise. A joint takes 48 bytes of a storage binding.
pub const WORLD_JOINTS: usize = (128 << 20) / 48;
/// Morph targets of one mesh.
pub const MORPH_TARGETS: usize = 256;
/// Vertices of one mesh, whose widest stream must fit a 256 MiB buffer.
pub const VERTICES: usize = 6_000_000;
/// Indices of one mesh.
pub const INDICES: usize = 60_000_000;
/// Labels and HUD boxes together.
pub const PANELS: usize = 100_000;
/// Bytes of text in one of those.
pub const TEXT_BYTES: usize = 16 << 10;
/// Bytes of text in all of them.
pub const WORLD_TEXT_BYTES: usize = 2 << 20;
/// Bytes in a font file.
pub const FONT_BYTES: u64 = 64 << 20;
/// Curves in the outline of one glyph. Each pixel of the glyph may visit them all.
pub const GLYPH_CURVES: usize = 4096;
/// Points of an outline's width. Drawing one costs each pixel as many reads.
pub const OUTLINE_WIDTH: f32 = 32.0;
/// Points of any other length on the screen.
pub const SCREEN_POINTS: f32 = 100_000.0;
/// Points along all lines.
pub const LINE_POINTS: usize = 4_000_000;
/// Nodes with a trail or particles. Each is sure of 32 of the `PATH_POINTS`.
pub const PATHS: usize = PATH_POINTS / 32;
/// Past positions of all those nodes, at 32 bytes each in a storage binding.
pub const PATH_POINTS: usize = (128 << 20) / 32;
/// Seconds of a trail, or of a particle's life.
pub const PATH_SECONDS: f32 = 86_400.0;
/// Particles alive at once, at 32 bytes each in a storage binding.
pub const PARTICLES: usize = 4_000_000;
/// Changes to one node's `particles` whose particles are still alive.
pub const EMISSIONS: usize = 10_000;
/// Sizes or colours that a particle passes through.
pub const PARTICLE_STOPS: usize = 16;
/// Numbers that a material gives its shader.
pub const SHADER_PARAMS: usize = 8;
/// Bytes in a material's shader.
pub const SHADER_BYTES: u64 = 256 << 10;
/// Shader files that a world has read.
pub const SHADERS: usize = 1024;
/// Pixels along a side of a texture, or of a picture before supersampling is resolved.
pub const TEXTURE_SIDE: u32 = 8192;
/// The most light in a pixel: a little under the largest half float, which is what the GPU keeps it in.
pub const BRIGHTEST: f32 = 60_000.0;
/// Bytes in a name.
pub const NAME_BYTES: usize = 1024;
/// The magnitude of any number in a key, which keeps products of a few of them finite.
pub const MAGNITUDE: f32 = 1e12;
/// Bytes in a scene file.
pub const SCENE_BYTES: u64 = 512 << 20;
/// TOML tokens outside a scene's `[[node]]` tables, which are all parsed at once.
pub const SCENE_TOKENS: usize = 5_000_000;
/// Bytes in an image or panorama file.
pub const IMAGE_BYTES: u64 = 512 << 20;
/// Pixels across and down a texture's or a heightmap's file.
pub const IMAGE_SIZE: [u32; 2] = [16_384; 2];
/// Pixels across and down a panorama file.
pub const PANORAMA_SIZE: [u32; 2] = [16_384, 8192];
/// Bytes in a model's file, or in one of its buffers.
pub const MODEL_BYTES: u64 = 1 << 30;
/// Bytes that a model's JSON, buffers, geometry and images take once unpacked.
pub const MODEL_UNPACKED_BYTES: usize = 2 << 30;
/// Bytes that all of a world's models, images and terrains take once unpacked.
pub const ASSET_BYTES: usize = 2560 << 20;
/// Pairs of triangles that share a vertex, over all the meshes of a model that need tangents made.
pub const MODEL_TANGENT_PAIRS: usize = 2_000_000_000;
/// Bytes of morph offsets and keyframes in all of a world's models, which share a storage binding.
pub const ANIMATION_BYTES: usize = 127 << 20;
/// The same in one model.
pub const MODEL_ANIMATION_BYTES: usize = 100 << 20;
/// Bytes in a line of a feed or of an input file.
pub const FEED_LINE_BYTES: u64 = 256 << 20;
/// Bytes of a live feed that may wait for their ticks before its writer is held back.
pub const LIVE_FEED_BYTES: usize = 64 << 20;
/// Bytes in a table, once unpacked.
pub const TABLE_BYTES: u64 = 8 << 30;
/// Bytes in one of its rows.
pub const TABLE_ROW_BYTES: u64 = 1 << 20;
/// Bytes in a table on standard input, which is kept in memory.
pub const PIPED_TABLE_BYTES: u64 = 1 << 30;
/// Bytes in one item of a JSON table, which may be a whole trip.
pub const TABLE_ITEM_BYTES: usize = 64 << 20;
/// Rows of a table, which take about 50 bytes each while it is read.
pub const TABLE_ROWS: usize = 50_000_000;
/// Columns of a table.
pub const TABLE_COLUMNS: usize = 4096;
/// Objects in a table.
pub const TABLE_OBJECTS: usize = PATHS;
/// The last tick that a line of input or of a feed may name.
pub const LINE_TICKS: u32 = 100_000_000;
/// Points in one `via`.
pub const VIA_POINTS: usize = 4096;
/// Points of `via` that nodes pass in one tick.
pub const TICK_VIA_POINTS: usize = 4_000_000;
/// Clips that fade into each other on one model, or on one part of it. The oldest gives way to another.
pub const CLIP_LAYERS: usize = 256;
/// Bytes in a save.
pub const SAVE_BYTES: u64 = 64 << 20;
/// Bytes of all the saves that a run keeps in memory, where it writes none to the disk.
pub const SAVES_IN_MEMORY_BYTES: usize = 512 << 20;
/// Tables inside each other in a save.
pub const SAVE_DEPTH: usize = 100;
/// Bytes in the name of a save, which with its suffix must fit any file system.
pub const SAVE_NAME_BYTES: usize = 200;
/// Files that a script may require.
pub const SCRIPT_MODULES: usize = 10_000;
/// Bytes in a script file.
pub const SCRIPT_BYTES: u64 = 16 << 20;
/// Bytes that a script's own values take.
pub const SCRIPT_MEMORY_BYTES: usize = 512 << 20;
/// Calls, returns and turns of a loop that a script makes in one tick.
pub const SCRIPT_STEPS: u64 = 100_000_000;
/// Real time that a script's tick may take.
pub const SCRIPT_TICK_TIME: std::time::Duration = std::time::Duration::from_secs(10);
/// Real time that a script's top level and `init` may take.
pub const SCRIPT_INIT_TIME: std::time::Duration = std::time::Duration::from_secs(20);
/// Degrees of a vertical field of view.
pub const FOV: std::ops::RangeInclusive<f32> = 0.01..=179.0;
/// Stops of exposure.
pub const EXPOSURE: std::ops::RangeInclusive<f32> = -32.0..=32.0;
/// Pictures that are averaged into one.
pub const SAMPLES: std::ops::RangeInclusive<u32> = 1..=1024;
/// Ticks a second.
pub const TICK_RATE: std::ops::RangeInclusive<f64> = 0.1..=1000.0;
/// Frames a second, of a capture or as a window's cap.
pub const FPS: std::ops::RangeInclusive<f64> = 0.001..=100_000.0;
/// Players stretch a GIF's delays that are under two centiseconds.
pub const GIF_FPS: f64 = 50.0;
/// World seconds a real second.
pub const SPEED: f64 = 1e6;
/// Seconds in a flag, which is over three years.
pub const SECONDS: f64 = 1e8;
/// Bytes in a file of frame times.
pub const FRAME_TIMES_BYTES: u64 = 64 << 20;

/// Refuses a world that would have `count` of `what`.
pub fn check(count: usize, limit: usize, what: &str) -> Result<()> {
    if count > limit {
        return Err(Error::new(ErrorKind::Limit, format!("a world holds {limit} {what} at most")));
    }
    Ok(())
}

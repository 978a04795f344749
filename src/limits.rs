//! The limits on what the world and the renderer hold. Most input that exceeds a limit is refused. The rest is clamped,
//! scaled down or left out.

use crate::{Error, ErrorKind, Result};

/// The most nodes in a world. A node's movement takes 108 bytes, and a storage binding holds 128 MiB.
pub const NODES: usize = 1_200_000;
/// The most primitives that all nodes draw together. The lists of instances for the camera, its reflection and four
/// cascades must fit one storage binding together.
pub const PRIMITIVES: usize = 3_900_000;
/// The most ancestors of one node.
pub const DEPTH: u32 = 1024;
/// The most light nodes, of all kinds together.
pub const LIGHTS: usize = 4096;
/// The most directional lights that shine at once, counting the default sun and a panorama's. Later ones stay dark.
pub const SUNS: usize = 4;
/// The most water nodes.
pub const WATERS: usize = 64;
/// The most nodes with a decal.
pub const DECALS: usize = 100_000;
/// The most materials, including those of models.
pub const MATERIALS: usize = 65_536;
/// The most layers of one terrain. A splat map weighs three, and the fourth takes what is left.
pub const TERRAIN_LAYERS: usize = 4;
/// The most joints in one skin.
pub const JOINTS: usize = 4096;
/// The most joints in all copies of models, and also the most morph weights. A joint takes 48 bytes of a storage
/// binding.
pub const WORLD_JOINTS: usize = (128 << 20) / 48;
/// The most morph targets of one mesh.
pub const MORPH_TARGETS: usize = 256;
/// The most vertices of one mesh. Its widest vertex stream must fit a 256 MiB buffer.
pub const VERTICES: usize = 6_000_000;
/// The most indices of one mesh.
pub const INDICES: usize = 60_000_000;
/// The most labels and HUD boxes together.
pub const PANELS: usize = 100_000;
/// The most bytes of text in one label or HUD box.
pub const TEXT_BYTES: usize = 16 << 10;
/// The most bytes of text in all labels and HUD boxes.
pub const WORLD_TEXT_BYTES: usize = 2 << 20;
/// The most bytes in a font file.
pub const FONT_BYTES: u64 = 64 << 20;
/// The most curves in the outline of one glyph. Each pixel of the glyph may visit them all.
pub const GLYPH_CURVES: usize = 4096;
/// The greatest width of an outline, in points. The texture reads for each pixel grow with the width.
pub const OUTLINE_WIDTH: f32 = 32.0;
/// The greatest font size, and the greatest width or height of a label or a HUD box, in points.
pub const SCREEN_POINTS: f32 = 100_000.0;
/// The most vertices in all lines together.
pub const LINE_POINTS: usize = 4_000_000;
/// The most nodes with a trail or particles. Each is guaranteed 32 of the `PATH_POINTS`.
pub const PATHS: usize = PATH_POINTS / 32;
/// The most past positions kept for trails and particles, at 32 bytes each in a storage binding.
pub const PATH_POINTS: usize = (128 << 20) / 32;
/// The longest trail or particle life, in seconds.
pub const PATH_SECONDS: f32 = 86_400.0;
/// The most particles alive at once, at 32 bytes each in a storage binding.
pub const PARTICLES: usize = 4_000_000;
/// The most changes to one node's `particles` that still have living particles.
pub const EMISSIONS: usize = 10_000;
/// The most sizes or colours that a particle passes through in its life.
pub const PARTICLE_STOPS: usize = 16;
/// The most numbers that a material passes to its shader.
pub const SHADER_PARAMS: usize = 8;
/// The most bytes in a material's shader.
pub const SHADER_BYTES: u64 = 256 << 10;
/// The most shader files that a world reads.
pub const SHADERS: usize = 1024;
/// The most pixels along a side of a texture, or of a picture before supersampling is resolved.
pub const TEXTURE_SIDE: u32 = 8192;
/// The greatest radiance of a pixel. It is a little under the largest half float, in which the GPU stores light.
pub const BRIGHTEST: f32 = 60_000.0;
/// The most bytes in a name.
pub const NAME_BYTES: usize = 1024;
/// The greatest magnitude of a number in a key. The product of a few such numbers stays finite.
pub const MAGNITUDE: f32 = 1e12;
/// The most bytes in a scene file.
pub const SCENE_BYTES: u64 = 512 << 20;
/// The most TOML tokens that are parsed at once. A scene's `[[node]]` tables are parsed in batches, and the rest of the
/// file is parsed as one piece.
pub const SCENE_TOKENS: usize = 5_000_000;
/// The most bytes in an image or panorama file.
pub const IMAGE_BYTES: u64 = 512 << 20;
/// The greatest width and height of a texture's or a heightmap's file, in pixels.
pub const IMAGE_SIZE: [u32; 2] = [16_384; 2];
/// The greatest width and height of a panorama file, in pixels.
pub const PANORAMA_SIZE: [u32; 2] = [16_384, 8192];
/// The most bytes in a sound's file.
pub const SOUND_BYTES: u64 = 256 << 20;
/// The greatest length of a sound, in seconds.
pub const SOUND_SECONDS: u64 = 4 * 3600;
/// The most packets in a sound's file, each of which takes 64 bytes besides its data.
pub const SOUND_PACKETS: usize = 4_000_000;
/// The range of a sound file's samples a second.
pub const SAMPLE_RATE: std::ops::RangeInclusive<u32> = 1000..=384_000;
/// The range of a sound's `speed`.
pub const SOUND_SPEED: std::ops::RangeInclusive<f64> = 0.01..=16.0;
/// The range of a sound's `volume`, and of the world's.
pub const VOLUME: std::ops::RangeInclusive<f32> = 0.0..=16.0;
/// The most sounds that are heard at once. The quietest of any more are left out.
pub const VOICES: usize = 128;
/// The most bytes in a model's file, or in one of its buffers.
pub const MODEL_BYTES: u64 = 1 << 30;
/// The most bytes that a model's JSON, buffers, geometry and images take once unpacked.
pub const MODEL_UNPACKED_BYTES: usize = 2 << 30;
/// The most bytes that all of a world's models, images and terrains take once unpacked.
pub const ASSET_BYTES: usize = 2560 << 20;
/// The most pairs of triangles that share a vertex, over all the meshes of a model that need tangents generated.
pub const MODEL_TANGENT_PAIRS: usize = 2_000_000_000;
/// The most bytes of morph offsets and keyframes in all of a world's models, which share a storage binding.
pub const ANIMATION_BYTES: usize = 127 << 20;
/// The most bytes of morph offsets and keyframes in one model.
pub const MODEL_ANIMATION_BYTES: usize = 100 << 20;
/// The most bytes in a line of a feed or of an input file.
pub const FEED_LINE_BYTES: u64 = 256 << 20;
/// The most bytes of a live feed that wait for their ticks. Beyond this, its writer is blocked.
pub const LIVE_FEED_BYTES: usize = 64 << 20;
/// The most bytes in a table, once unpacked.
pub const TABLE_BYTES: u64 = 8 << 30;
/// The most bytes in one row of a table.
pub const TABLE_ROW_BYTES: u64 = 1 << 20;
/// The most bytes in a table on standard input, which is kept in memory.
pub const PIPED_TABLE_BYTES: u64 = 1 << 30;
/// The most bytes in one item of a JSON table or one element of a GPX file. An item may hold a whole trajectory.
pub const TABLE_ITEM_BYTES: usize = 64 << 20;
/// The most rows in a table. Each takes about 50 bytes while the table is read.
pub const TABLE_ROWS: usize = 50_000_000;
/// The most columns in a table.
pub const TABLE_COLUMNS: usize = 4096;
/// The most objects in a table.
pub const TABLE_OBJECTS: usize = PATHS;
/// The last tick that a line of input or of a feed may name.
pub const LINE_TICKS: u32 = 100_000_000;
/// The most waypoints in one `via`.
pub const VIA_POINTS: usize = 4096;
/// The most waypoints that all nodes pass in one tick.
pub const TICK_VIA_POINTS: usize = 4_000_000;
/// The most clips that cross-fade on one model, or on one part of it. One more replaces the oldest.
pub const CLIP_LAYERS: usize = 256;
/// The most bytes in a save.
pub const SAVE_BYTES: u64 = 64 << 20;
/// The most bytes in all the saves of a run that keeps them in memory.
pub const SAVES_IN_MEMORY_BYTES: usize = 512 << 20;
/// The deepest nesting of Luau tables in a save.
pub const SAVE_DEPTH: usize = 100;
/// The most bytes in the name of a save. With its extension, the name must fit any file system.
pub const SAVE_NAME_BYTES: usize = 200;
/// The most files that a script may require.
pub const SCRIPT_MODULES: usize = 10_000;
/// The most bytes in a script file.
pub const SCRIPT_BYTES: u64 = 16 << 20;
/// The most bytes that a script's own values take.
pub const SCRIPT_MEMORY_BYTES: usize = 512 << 20;
/// The most calls, returns and loop iterations that a script makes in one tick.
pub const SCRIPT_STEPS: u64 = 100_000_000;
/// The longest real time that a script's tick may take.
pub const SCRIPT_TICK_TIME: std::time::Duration = std::time::Duration::from_secs(10);
/// The longest real time that a script's top level and `init` may take.
pub const SCRIPT_INIT_TIME: std::time::Duration = std::time::Duration::from_secs(20);
/// The range of a vertical field of view, in degrees.
pub const FOV: std::ops::RangeInclusive<f32> = 0.01..=179.0;
/// The range of exposure, in stops.
pub const EXPOSURE: std::ops::RangeInclusive<f32> = -32.0..=32.0;
/// The range of the number of samples that are averaged into one picture.
pub const SAMPLES: std::ops::RangeInclusive<u32> = 1..=1024;
/// The range of the tick rate, in ticks a second.
pub const TICK_RATE: std::ops::RangeInclusive<f64> = 0.1..=1000.0;
/// The range of a capture's frame rate or a window's cap, in frames a second.
pub const FPS: std::ops::RangeInclusive<f64> = 0.001..=100_000.0;
/// The highest frame rate of a GIF. Players lengthen any delay that is under two centiseconds.
pub const GIF_FPS: f64 = 50.0;
/// The highest playback speed, in world seconds a real second.
pub const SPEED: f64 = 1e6;
/// The most seconds that a command-line flag may give, which is over three years.
pub const SECONDS: f64 = 1e8;
/// The most bytes in a file of frame times.
pub const FRAME_TIMES_BYTES: u64 = 64 << 20;

/// Returns an error if a world would hold more than `limit` of `what`.
pub fn check(count: usize, limit: usize, what: &str) -> Result<()> {
    if count > limit {
        return Err(Error::new(ErrorKind::Limit, format!("a world holds {limit} {what} at most")));
    }
    Ok(())
}
/// The most tests in a `where`, layers in a `map`, and tables that are opened together.
pub const LISTED: usize = 256;
/// The most colours in a palette.
pub const PALETTE_COLORS: usize = 4096;
/// The most bytes in the file of a map's tile.
pub const TILE_BYTES: u64 = 8 << 20;
/// The most pixels along a side of a map's tile.
pub const TILE_SIDE: u32 = 2048;
/// The most bytes in a map's GeoJSON file.
pub const GEOJSON_BYTES: usize = 256 << 20;
/// The most shots in a film.
pub const SHOTS: usize = 10_000;
/// The most nodes that a film's shots follow.
pub const SHOT_TARGETS: usize = 256;
/// The most charts of a `plot`.
pub const PLOTS: usize = 4;
/// The most bytes in one of the files that a saved run holds. In base64 it must fit one line.
pub const SAVED_FILE_BYTES: u64 = 128 << 20;
/// The most pixels along a side of a window's icon.
pub const ICON_SIDE: u32 = 4096;
/// The most bytes in the file of a window's icon.
pub const ICON_BYTES: u64 = 64 << 20;
/// The most files and folders in a packed game.
pub const PACKED_FILES: usize = 100_000;
/// The most bytes in a packed game's files.
pub const PACKED_BYTES: u64 = 16 << 30;
/// The most bytes in the program that a game is packed with.
pub const PROGRAM_BYTES: u64 = 2 << 30;

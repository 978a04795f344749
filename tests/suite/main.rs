//! Tests through the binary and the public API. They are one program, since each would take long to link.

mod animation;
mod back_ends;
mod billboards;
mod camera_limits;
mod capture;
mod cli;
mod decals;
#[cfg(target_os = "linux")]
mod desktop;
mod doctor;
mod draws;
mod examples;
mod fades;
mod far;
mod feed;
mod figures;
mod film;
mod flipbooks;
mod framing;
mod game;
mod geometry;
mod gltf;
mod hud_layout;
mod lamp_cache;
mod lamp_shadows;
mod layers;
mod levels;
mod lighting;
mod limits;
mod maps;
mod measure;
mod models;
mod motion;
mod normal_maps;
mod outputs;
#[cfg(target_os = "linux")]
mod packed_games;
#[cfg(unix)]
mod packing;
mod panels;
mod panoramas;
mod particles;
mod passes;
#[cfg(unix)]
mod recordings;
mod references;
mod respond;
mod rewinding;
#[cfg(target_os = "linux")]
mod run_script;
mod samples;
mod saved_runs;
mod script;
#[cfg(unix)]
mod server;
mod set_up;
mod shaders;
mod shimmer;
mod shots;
#[cfg(target_os = "linux")]
mod sound;
mod strokes;
mod styles;
mod support;
mod tables;
mod terrain;
mod textures;
#[cfg(target_os = "linux")]
mod tile_servers;
mod tiling;
mod tunings;
mod water;
#[cfg(target_os = "linux")]
mod window;

//! The handles of the render targets that passes draw to. A target holds memory only while frames ask for it.

use wgpu::TextureFormat;

use crate::render::gpu::{DEPTH, HDR, Target};

/// The scene's light, from the deferred stage until tone mapping.
pub static HDR_COLOR: Target = Target::new("HDR colour", HDR);
/// The camera's depth buffer. In a multisampled picture only the G-buffer uses it.
pub static DEPTH_BUFFER: Target = Target::new("depth buffer", DEPTH);
/// The samples of a multisampled picture. They hold the scene's light until that is resolved, and then the display
/// layer.
pub static COLOR_SAMPLES: Target = Target::multisampled("colour samples", HDR);
pub static DEPTH_SAMPLES: Target = Target::multisampled("depth samples", DEPTH);
/// The mean of a multisampled picture's samples, after each is clipped to white.
pub static CLIPPED_COLOR: Target = Target::new("clipped colour", HDR);
/// The G-buffer's packed surfaces.
pub static SURFACES: Target = Target::new("surfaces", TextureFormat::Rgba32Uint);
/// The G-buffer's linear depths, as the bits of floats, because not every GL driver can draw to 32-bit floats.
pub static DEPTHS: Target = Target::new("depths", TextureFormat::R32Uint);
/// A copy of the picture so far, for water and glass to refract.
pub static BACKDROP: Target = Target::new("backdrop", HDR);
/// The depths of opaque surfaces and of glass, packed as `lib/obstacles.wgsl` describes.
pub static OBSTACLES: Target = Target::new("obstacles", HDR);
/// The display layer, with premultiplied alpha. `display_layer.rs` says what it holds.
pub static DISPLAY_LAYER: Target = Target::new("display layer", HDR);
/// The shadow atlas with 32 bits a texel.
pub static SHADOW_ATLAS: Target = Target::new("shadow atlas", DEPTH);
/// The shadow atlas with 16 bits a texel, which is enough for pancaked cascades.
pub static SHADOW_ATLAS_16: Target = Target::new("shadow atlas", TextureFormat::Depth16Unorm);
/// The scene as the largest water reflects it.
pub static REFLECTION: Target = Target::new("reflection", HDR);
pub static REFLECTION_DEPTH: Target = Target::new("reflection's depth", DEPTH);
/// The tiles of bounced light for one sample.
pub static BOUNCE: Target = Target::new("bounce", HDR);
pub static BOUNCE_DEPTH: Target = Target::new("bounce's depth", DEPTH);
/// Ambient occlusion at half size, before it is smoothed.
pub static NOISY_OCCLUSION: Target = Target::new("noisy occlusion", HDR);
/// The smoothed ambient occlusion, as `lib/occlusion_map.wgsl` lays it out.
pub static OCCLUSION: Target = Target::new("occlusion", HDR);
/// The outlined node that covers each pixel, and its depth.
pub static OUTLINE_MASK: Target = Target::new("outline mask", TextureFormat::Rg32Uint);
/// A depth buffer for a mask that the scene does not hide.
pub static MASK_DEPTH: Target = Target::new("mask's depth", DEPTH);
/// The segment that owns each pixel of the strokes that are drawn as unions.
pub static STROKE_OWNERS: Target = Target::new("stroke owners", TextureFormat::Rg32Uint);
/// The samples that outlined nodes cover in a multisampled picture, and their share of each pixel.
pub static COVERAGE_SAMPLES: Target = Target::multisampled("coverage samples", TextureFormat::R8Unorm);
pub static COVERAGE: Target = Target::new("coverage", TextureFormat::R8Unorm);
/// The pixels on the edge of an outlined node.
pub static OUTLINE_EDGES: Target = Target::new("outline edges", TextureFormat::R32Uint);
/// The edges after they have grown along rows.
pub static OUTLINE_ROWS: Target = Target::new("outline rows", TextureFormat::Rg32Uint);
/// The levels of bloom, which differ by size.
pub static BLOOM: Target = Target::new("bloom", HDR);

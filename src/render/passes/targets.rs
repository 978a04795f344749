//! The handles of the render targets that passes draw to.
//!
//! Targets that are never in use at once share a texture:
//!
//! | texture | deferred stage | forward stage | display layer |
//! |---|---|---|---|
//! | `SPARE_COLOR` | `EMISSION` | `BACKDROP` | `DISPLAY_LAYER` |
//! | `PAIRS` | `SURFACES` | `SURFACES` | `OUTLINE_MASK`, then `STROKE_OWNERS` |
//! | `WORDS` | `DEPTHS` | `DEPTHS` | `OUTLINE_EDGES` |
//! | `HALF_SIZE_COLOR` | `NOISY_OCCLUSION` | | `BLOOM`, after the layer |

use wgpu::TextureFormat;

use crate::render::gpu::{DEPTH, HDR, Target};
use crate::render::plan::FramePlan;

/// The scene's light, from the deferred stage until tone mapping.
pub const HDR_COLOR: &Target = &Target::new("HDR colour", HDR);
/// The camera's depth buffer. In a multisampled picture only the G-buffer uses it.
pub const DEPTH_BUFFER: &Target = &Target::new("depth buffer", DEPTH);
/// The samples of a multisampled picture. They hold the scene's light until that is resolved, and then the display
/// layer.
pub const COLOR_SAMPLES: &Target = &Target::multisampled("colour samples", HDR);
pub const DEPTH_SAMPLES: &Target = &Target::multisampled("depth samples", DEPTH);
/// The mean of a multisampled picture's samples, after each is clipped to white.
pub const CLIPPED_COLOR: &Target = &Target::new("clipped colour", HDR);
/// The G-buffer's packed surfaces.
pub const SURFACES: &Target = PAIRS;
/// The light that the G-buffer's surfaces give off, with their metalness in alpha.
pub const EMISSION: &Target = SPARE_COLOR;
/// The G-buffer's linear depths, as the bits of floats, because not every GL driver can draw to 32-bit floats.
pub const DEPTHS: &Target = WORDS;
/// A copy of the picture so far, for water and glass to refract.
pub const BACKDROP: &Target = SPARE_COLOR;
/// The depths of opaque surfaces and of glass, packed as `lib/obstacles.wgsl` describes.
pub const OBSTACLES: &Target = &Target::new("obstacles", HDR);
/// The display layer, with premultiplied alpha. `display_layer.rs` says what it holds.
pub const DISPLAY_LAYER: &Target = SPARE_COLOR;
/// The shadow atlas with 32 bits a texel.
pub const SHADOW_ATLAS: &Target = &Target::new("shadow atlas", DEPTH);
/// The shadow atlas with 16 bits a texel, which is enough for pancaked cascades.
pub const SHADOW_ATLAS_16: &Target = &Target::new("16-bit shadow atlas", TextureFormat::Depth16Unorm);
/// The scene as the largest water reflects it.
pub const REFLECTION: &Target = &Target::new("reflection", HDR);
pub const REFLECTION_DEPTH: &Target = &Target::new("reflection's depth", DEPTH);
/// The tiles of bounced light for one sample.
pub const BOUNCE: &Target = &Target::new("bounce", HDR);
pub const BOUNCE_DEPTH: &Target = &Target::new("bounce's depth", DEPTH);
/// The mipmaps of `DEPTHS`, side by side.
pub const DEPTH_MIPS: &Target = &Target::new("depth mipmaps", TextureFormat::R32Uint);
/// Ambient occlusion at half size, before it is smoothed.
pub const NOISY_OCCLUSION: &Target = HALF_SIZE_COLOR;
/// The smoothed ambient occlusion, as `lib/occlusion_map.wgsl` lays it out.
pub const OCCLUSION: &Target = &Target::new("occlusion", HDR);
/// The outlined node that covers each pixel, and its depth.
pub const OUTLINE_MASK: &Target = PAIRS;
/// The segment that owns each pixel of the strokes that are drawn as unions.
pub const STROKE_OWNERS: &Target = PAIRS;
/// The samples that outlined nodes cover in a multisampled picture, and their share of each pixel.
pub const COVERAGE_SAMPLES: &Target = &Target::multisampled("coverage samples", TextureFormat::R8Unorm);
pub const COVERAGE: &Target = &Target::new("coverage", TextureFormat::R8Unorm);
/// The pixels on the edge of an outlined node.
pub const OUTLINE_EDGES: &Target = WORDS;
/// The edges after they have grown along rows.
pub const OUTLINE_ROWS: &Target = &Target::new("outline rows", TextureFormat::R32Uint);
/// The first two levels of bloom, and the rest.
pub const BLOOM: &Target = HALF_SIZE_COLOR;
pub const COARSE_BLOOM: &Target = &Target::new("coarse bloom", HDR);

const SPARE_DEPTH: &Target = &Target::new("spare depth", DEPTH);
const SPARE_COLOR: &Target = &Target::new("spare colour", HDR);
const PAIRS: &Target = &Target::new("pairs of words", TextureFormat::Rg32Uint);
const WORDS: &Target = &Target::new("words", TextureFormat::R32Uint);
const HALF_SIZE_COLOR: &Target = &Target::new("half-size colour", HDR);

/// Returns a depth buffer for one pass of one sample a pixel, which must leave the scene's depth as it is.
pub fn spare_depth(plan: &FramePlan) -> &'static Target {
    if plan.layer_sample_count > 1 { DEPTH_BUFFER } else { SPARE_DEPTH }
}

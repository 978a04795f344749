//! The keys of a scene's `[render]` section.

use super::{Quality, Tonemap, Value, key_set};
use crate::limits::{EXPOSURE, SAMPLES, TEXTURE_SIDE};

key_set! {
    /// How the picture is made. The defaults are those of high quality.
    pub struct Render {
        /// A preset for the keys that trade picture for speed. Any key beside it overrides it.
        quality: Quality,
        /// How light is fitted to the screen.
        tonemap: Tonemap = Tonemap::Soft,
        /// The exposure in stops. Each stop doubles the light.
        exposure: f32 = 0.0 => EXPOSURE,
        /// Smooths edges, unless `supersample` is above 1.
        antialias: bool = true,
        /// Whether `antialias` takes four samples a pixel, which keeps fine detail steady. Otherwise it uses SMAA.
        multisample: bool = true,
        /// The number of samples along each side of a pixel.
        supersample: u32 = 1 => 1..=4,
        /// Darkens the light of the sky in corners.
        ambient_occlusion: bool = true,
        /// Spreads very bright light.
        bloom: bool = true,
        /// The number of shadow maps for a sun. 0 turns all shadows off.
        shadow_cascades: u32 = 4 => 0..=4,
        /// The side of a cascade's shadow map, in pixels.
        shadow_size: u32 = 2048 => 64..=TEXTURE_SIDE,
        /// How far the shadows of the sun and the sky reach, in metres. By default it is 100, or is fitted to an
        /// automatic view.
        shadow_distance: f32 => 1e-3..=1e7,
        /// Filters the edges of shadows more widely.
        soft_shadows: bool = true,
        /// Whether point and spot lights may cast shadows.
        lamp_shadows: bool = true,
        /// The size of the water's reflection, as a share of the picture's size. 0 reflects the sky alone.
        reflection_scale: f32 = 0.5 => 0.0..=1.0,
        /// The number of waves that are summed to shape the water.
        water_waves: u32 = 24 => 4..=24,
        /// How far a level of detail may move a silhouette, in pixels. 0 draws every triangle.
        lod_error: f32 = 1.0 => 0.0..=64.0,
        /// Skips what large, near things hide. It pays where they hide most of the scene, and never changes the picture.
        occlusion_culling: bool = false,
        /// The number of pictures averaged into each frame of a capture. By default it is 1, or 16 with `bounce`.
        samples: u32 => SAMPLES,
        /// The share of a frame's time that its samples are spread over.
        shutter: f32 = 0.0 => 0.0..=1.0,
        /// Adds the light that bounces between surfaces, in a picture of many samples.
        bounce: bool = false,
    }
}

impl Render {
    /// Takes in keys that are set later. A later `quality` replaces all the earlier keys that a preset decides.
    pub(crate) fn update(&mut self, later: &Self) {
        if later.quality.get().is_some() {
            let Self { tonemap, exposure, shadow_distance, occlusion_culling, shutter, .. } = self.clone();
            *self = Self { tonemap, exposure, shadow_distance, occlusion_culling, shutter, ..Self::new() };
        }
        self.merge(later);
    }
}

//! How the picture is made: the presets, and a scene's `[render]` keys on top of them.

use crate::keys::{Quality, Render, Tonemap};

/// The `[render]` keys with every default filled in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub tonemap: Tonemap,
    /// The exposure, in stops.
    pub exposure: f32,
    pub antialias: bool,
    /// Whether `antialias` multisamples. Otherwise it uses SMAA.
    pub multisample: bool,
    pub supersample: u32,
    pub ambient_occlusion: bool,
    pub bloom: bool,
    /// The number of cascades of a directional light's shadow. Zero turns all shadows off.
    pub shadow_cascades: u32,
    pub shadow_size: u32,
    /// The metres from the camera at which cascades end. With `None`, the viewpoint decides.
    pub shadow_distance: Option<f32>,
    pub soft_shadows: bool,
    /// Whether point and spot lights may cast shadows.
    pub lamp_shadows: bool,
    /// The resolution of the water's reflection, as a fraction of the picture's. Zero reflects only the sky.
    pub reflection_scale: f32,
    pub water_waves: u32,
    /// The most pixels by which a level of detail may move a silhouette.
    pub lod_error: f32,
    pub occlusion_culling: bool,
    /// The samples in a frame. With `None`, `sample_count` decides.
    pub samples: Option<u32>,
    /// The fraction of a frame's time that its samples are spread over.
    pub shutter: f32,
    pub bounce: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let unset = Render::new();
        let keys = unset.or_default();
        Self {
            tonemap: keys.tonemap(),
            exposure: keys.exposure(),
            antialias: keys.antialias(),
            multisample: keys.multisample(),
            supersample: keys.supersample(),
            ambient_occlusion: keys.ambient_occlusion(),
            bloom: keys.bloom(),
            shadow_cascades: keys.shadow_cascades(),
            shadow_size: keys.shadow_size(),
            shadow_distance: None,
            soft_shadows: keys.soft_shadows(),
            lamp_shadows: keys.lamp_shadows(),
            reflection_scale: keys.reflection_scale(),
            water_waves: keys.water_waves(),
            lod_error: keys.lod_error(),
            occlusion_culling: keys.occlusion_culling(),
            samples: None,
            shutter: keys.shutter(),
            bounce: keys.bounce(),
        }
    }
}

impl Settings {
    /// Applies a preset to the settings that trade picture for speed. It keeps the tone map, the exposure, the shadow
    /// distance and occlusion culling. It keeps the shutter too, unless the preset is `Film`.
    pub fn with_quality(self, quality: Quality) -> Self {
        let Self { tonemap, exposure, shadow_distance, occlusion_culling, shutter, .. } = self;
        let high = Self { tonemap, exposure, shadow_distance, occlusion_culling, shutter, ..Self::default() };
        let medium = Self {
            multisample: false,
            ambient_occlusion: false,
            shadow_cascades: 3,
            shadow_size: 1024,
            water_waves: 16,
            ..high
        };
        match quality {
            Quality::Film => Self { samples: Some(32), shutter: 0.5, bounce: true, ..high },
            Quality::High => high,
            Quality::Medium => medium,
            Quality::Low => Self {
                antialias: false,
                bloom: false,
                shadow_cascades: 1,
                soft_shadows: false,
                lamp_shadows: false,
                reflection_scale: 0.25,
                water_waves: 8,
                lod_error: 2.0,
                ..medium
            },
        }
    }

    /// Returns the samples in a frame. Bounced light needs several, so it raises the default.
    pub fn sample_count(&self) -> u32 {
        self.samples.unwrap_or(if self.bounce { 16 } else { 1 })
    }

    /// Returns the settings with the keys' `quality` applied, and then each other key that is set.
    pub fn with_keys(self, keys: &Render) -> Self {
        keys.quality.get().map_or(self, |&quality| self.with_quality(quality)).with_single_keys(keys)
    }

    fn with_single_keys(self, keys: &Render) -> Self {
        Self {
            tonemap: keys.tonemap.or(self.tonemap),
            exposure: keys.exposure.or(self.exposure),
            antialias: keys.antialias.or(self.antialias),
            multisample: keys.multisample.or(self.multisample),
            supersample: keys.supersample.or(self.supersample),
            ambient_occlusion: keys.ambient_occlusion.or(self.ambient_occlusion),
            bloom: keys.bloom.or(self.bloom),
            shadow_cascades: keys.shadow_cascades.or(self.shadow_cascades),
            shadow_size: keys.shadow_size.or(self.shadow_size),
            shadow_distance: keys.shadow_distance.get().copied().or(self.shadow_distance),
            soft_shadows: keys.soft_shadows.or(self.soft_shadows),
            lamp_shadows: keys.lamp_shadows.or(self.lamp_shadows),
            reflection_scale: keys.reflection_scale.or(self.reflection_scale),
            water_waves: keys.water_waves.or(self.water_waves),
            lod_error: keys.lod_error.or(self.lod_error),
            occlusion_culling: keys.occlusion_culling.or(self.occlusion_culling),
            samples: keys.samples.get().copied().or(self.samples),
            shutter: keys.shutter.or(self.shutter),
            bounce: keys.bounce.or(self.bounce),
        }
    }
}

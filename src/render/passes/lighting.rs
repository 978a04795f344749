//! Gathers all the light of a vantage into the one bind group that every lit pass shares.

use std::f32::consts::PI;
use std::mem::offset_of;

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};

use super::clusters::{PlacedLamp, PlacedLamps};
use super::environment::{EnvironmentMaps, Sky};
use crate::render::constants::{
    CASCADES, LAMP_TILES, SCREEN_BACKDROP, SCREEN_NOTHING, SCREEN_OBSTACLES, SCREEN_OBSTACLES_AND_GLASS,
    SCREEN_OCCLUSION, SKY_BOUNCED, SKY_ESTIMATED, SKY_FOR_BOUNCE, SKY_SHADOWED, SORTED_WATERS, SUNS,
};
use crate::render::gpu::{BindGroup, Context, Overrides, Setup, bindings};
use crate::render::plan::{Cascade, FramePlan, LampFace, ShadowTile, SkySample, SunLight};
use crate::scene::WaterPlane;
use crate::shader_struct::{padded, shader_struct};

/// The metres of fog between the camera and the zenith.
const FOG_HEIGHT: f32 = 25.0;

shader_struct! {
    /// A directional light. `toward` points at it, and with `right` and `up` makes the axes of its shadow maps.
    struct Sun {
        toward: Vec3,
        _padding_0: u32,
        right: Vec3,
        _padding_1: u32,
        up: Vec3,
        _padding_2: u32,
        /// The illuminance times the exposure.
        lux: Vec3,
        /// The share of a pixel's footprint that a multisampled picture filters the shadow over.
        footprint_share: f32,
        /// The cascades, finest first. One that is not drawn has a radius of zero.
        cascades: [Cascade; CASCADES],
    }

    /// The rectangle of a water. Over it, `xz - center` has a dot product within ±1 with each `to_unit` axis.
    struct WaterBounds {
        to_unit_x: Vec2,
        to_unit_z: Vec2,
        center: Vec2,
        /// The height of the still surface.
        level: f32,
        _padding: u32,
    }

    /// The switches that say which parts of the shading a pass needs. The last two are always pipeline constants. A
    /// general pipeline reads the others as uniforms, and a specialised one has them as constants.
    pub struct LightSwitches {
        sun_count: u32,
        cascade_count: u32,
        has_lamps: u32,
        has_lamp_shadows: u32,
        soft_shadows: u32,
        /// One of the `SCREEN_` constants.
        pub screen: u32,
        /// One of the `SKY_` constants that say how a pass gets the sky's light.
        sky_light: u32,
        has_sampled_panorama: u32,
    }

    /// All the uniforms of lighting. They are one block, because Mesa 22's software Vulkan crashes on a stage that
    /// branches on its fourth uniform block.
    struct LightingBlock {
        suns: [Sun; SUNS],
        waters: [WaterBounds; SORTED_WATERS],
        sky: Sky,
        fog_color: Vec3,
        fog_density: f32,
        /// The background's colour and alpha, which glass and water show where nothing else is behind them.
        background: Vec4,
        /// The metres of fog above the camera, for rays that leave the scene.
        fog_height: f32,
        /// The factor on the prefiltered environment.
        ambient: f32,
        /// The number of words in a cluster's bit mask.
        cluster_words: u32,
        water_count: u32,
        switches: LightSwitches,
        sky_sample: SkySample,
        shadow_tiles: [ShadowTile; LAMP_TILES],
    }
}

bindings! {
    pub struct LightingBindings for FRAGMENT {
        lighting: Uniform<LightingBlock>,
        lamps: Storage<PlacedLamp>,
        clusters: Storage,
        shadow_atlas: DepthTexture,
        shadow_sampler: ComparisonSampler,
        environment: Texture,
        bounce: Texture,
        screen: Texture,
        smooth_sampler: Sampler,
    }
}

impl LightSwitches {
    /// Returns switches for each general pipeline of a lit pass: the usual one and, if `setup` has samples, one for
    /// each way in which a sample gets the sky's light.
    pub fn variants(setup: &Setup) -> Vec<Self> {
        let mut sky_lights = vec![SKY_ESTIMATED];
        if setup.has_samples {
            sky_lights.extend([SKY_SHADOWED, SKY_BOUNCED, SKY_FOR_BOUNCE]);
        }
        sky_lights.into_iter().map(|sky_light| Self { sky_light, ..Self::default() }).collect()
    }

    /// Returns cheaper switches, for a pass in which the difference would not show. Only suns cast shadows, and those
    /// are hard. Lamps give no light unless `keeps_lamps` is true.
    pub fn simplified(self, keeps_lamps: bool) -> Self {
        Self { soft_shadows: 0, has_lamp_shadows: 0, has_lamps: self.has_lamps & u32::from(keeps_lamps), ..self }
    }

    /// Returns the constants that only a `Sample` needs, and none for any other frame. They are never read as uniforms,
    /// because their code would then slow every frame.
    pub fn constants(self) -> Overrides {
        let of_samples = [("sky_light", self.sky_light), ("has_sampled_panorama", self.has_sampled_panorama)];
        of_samples.into_iter().filter(|(_, value)| *value != 0).collect()
    }

    /// Returns the constants of a specialised pipeline.
    pub fn specialization(self) -> Overrides {
        vec![
            ("fixed_sun_count", self.sun_count),
            ("fixed_cascade_count", self.cascade_count),
            ("fixed_has_lamps", self.has_lamps),
            ("fixed_has_lamp_shadows", self.has_lamp_shadows),
            ("fixed_soft_shadows", self.soft_shadows),
            ("fixed_screen", self.screen),
        ]
    }
}

/// The screen-sized texture that a lit pass reads.
#[derive(Clone, Copy)]
pub enum Screen<'a> {
    Nothing,
    Occlusion(&'a wgpu::TextureView),
    /// A copy of what is behind water or glass.
    Backdrop(&'a wgpu::TextureView),
    /// The obstacle map. If `splits_at_glass`, a draw keeps only the fragments on one side of the glass.
    Obstacles {
        map: &'a wgpu::TextureView,
        splits_at_glass: bool,
    },
}

/// The bind group for one pass, and the switches that it holds.
pub struct LightingGroup {
    pub group: BindGroup,
    pub switches: LightSwitches,
}

/// The light of one vantage, from which each lit pass gets its bind group.
pub struct Lighting {
    /// The shadow atlas, if any light in sight casts a shadow.
    pub atlas: Option<wgpu::TextureView>,
    pub environment: EnvironmentMaps,
    pub bounce: Option<wgpu::TextureView>,
    /// The obstacle map of the camera's view, if it has one.
    pub obstacles: Option<wgpu::TextureView>,
    /// The switches with everything on that the vantage has. A pass may simplify them.
    pub switches: LightSwitches,
    block: LightingBlock,
    /// The number of the block's bytes to upload, which leaves out what the vantage does not use at the end.
    used_bytes: usize,
    lamps: PlacedLamps,
}

impl Lighting {
    pub fn new(
        plan: &FramePlan,
        atlas: Option<wgpu::TextureView>,
        lamps: PlacedLamps,
        environment: EnvironmentMaps,
    ) -> Self {
        // The switches follow the scene and not the view, so that turning the camera needs no new specialised pipeline.
        let casts = plan.shadows.atlas_size.x > 0;
        let suns_cast = casts && plan.suns.iter().any(|sun| sun.shadows);
        let sky_light = match &plan.sky {
            None => SKY_ESTIMATED,
            Some(sky) if sky.bounce.is_some() => SKY_BOUNCED,
            Some(_) => SKY_SHADOWED,
        };
        let switches = LightSwitches {
            sun_count: plan.suns.len() as u32,
            cascade_count: if suns_cast { plan.settings.shadow_cascades } else { 0 },
            has_lamps: (lamps.words > 0).into(),
            has_lamp_shadows: (casts && plan.has_casting_lamps).into(),
            soft_shadows: plan.settings.soft_shadows.into(),
            screen: SCREEN_NOTHING,
            sky_light,
            has_sampled_panorama: (plan.sky.is_some() && plan.panorama.is_some()).into(),
        };
        let block = block(plan, environment.sky, lamps.words);
        let used_bytes = match plan.shadows.lamps.faces.len() {
            0 if plan.sky.is_none() => offset_of!(LightingBlock, sky_sample),
            tile_count => offset_of!(LightingBlock, shadow_tiles) + tile_count * size_of::<ShadowTile>(),
        };
        Self { atlas, environment, bounce: None, obstacles: None, switches, block, used_bytes, lamps }
    }

    /// Returns the bind group for a pass with these switches.
    pub fn group(&self, cx: &mut Context, switches: LightSwitches, screen: Screen<'_>) -> LightingGroup {
        self.group_of(cx, &self.block, switches, screen)
    }

    /// Returns the bind group for the camera's transparent objects, other than the glass that has a backdrop.
    pub fn group_for_transparent(&self, cx: &mut Context, splits_at_glass: bool) -> LightingGroup {
        let screen = self.obstacles.as_ref().map_or(Screen::Nothing, |map| Screen::Obstacles { map, splits_at_glass });
        self.group(cx, self.switches, screen)
    }

    /// Returns the bind group for the bounce pass. Its views start far from what they light, so it has no fog.
    pub fn group_for_bounce(&self, cx: &mut Context) -> LightingGroup {
        let switches = LightSwitches { sky_light: SKY_FOR_BOUNCE, soft_shadows: 0, ..self.switches };
        self.group_of(cx, &LightingBlock { fog_density: 0.0, ..self.block }, switches, Screen::Nothing)
    }

    fn group_of(
        &self,
        cx: &mut Context,
        block: &LightingBlock,
        switches: LightSwitches,
        screen: Screen<'_>,
    ) -> LightingGroup {
        let (kind, screen) = match screen {
            Screen::Nothing => (SCREEN_NOTHING, &cx.defaults.texture),
            Screen::Occlusion(occlusion) => (SCREEN_OCCLUSION, occlusion),
            Screen::Backdrop(backdrop) => (SCREEN_BACKDROP, backdrop),
            Screen::Obstacles { map, splits_at_glass: false } => (SCREEN_OBSTACLES, map),
            Screen::Obstacles { map, splits_at_glass: true } => (SCREEN_OBSTACLES_AND_GLASS, map),
        };
        let switches = LightSwitches { screen: kind, ..switches };
        let block = LightingBlock { switches, ..*block };
        let group = cx.binder.group(&LightingBindings {
            lighting: &cx.uploads.uniform_prefix(&block, self.used_bytes),
            lamps: &self.lamps.lamps,
            clusters: &self.lamps.clusters,
            shadow_atlas: self.atlas.as_ref().unwrap_or(&cx.defaults.depth),
            shadow_sampler: &cx.defaults.comparison,
            environment: &self.environment.prefiltered,
            bounce: self.bounce.as_ref().unwrap_or(&cx.defaults.texture),
            screen,
            smooth_sampler: &cx.defaults.sampler,
        });
        LightingGroup { group, switches }
    }
}

/// Fills the uniforms for a vantage, all but the switches.
fn block(plan: &FramePlan, sky: Sky, cluster_words: u32) -> LightingBlock {
    let FramePlan { atmosphere, suns, shadows, waters, exposure, .. } = plan;
    let sun_block = |(index, sun): (usize, &SunLight)| Sun {
        toward: sun.axes.z_axis,
        right: sun.axes.x_axis,
        up: sun.axes.y_axis,
        lux: sun.lux,
        // Only the plain filter, whose texels are neighbours, averages a dither out.
        footprint_share: if plan.has_dithered_shadows { 0.0 } else { 1.0 },
        cascades: shadows.cascades.get(index).copied().unwrap_or_default(),
        ..Sun::default()
    };
    // A panorama is prefiltered once, without the exposure, so the exposure is multiplied in here.
    let panorama_ambient = plan.panorama.is_some().then_some(atmosphere.ambient * exposure);
    let block = LightingBlock {
        suns: padded(suns.iter().enumerate().map(sun_block)),
        waters: padded(waters.visible.iter().map(WaterBounds::from)),
        sky,
        fog_color: atmosphere.fog_color * exposure,
        fog_density: atmosphere.fog_density,
        background: atmosphere.background_color(),
        fog_height: FOG_HEIGHT,
        ambient: panorama_ambient.unwrap_or(atmosphere.ambient),
        cluster_words,
        water_count: waters.visible.len().min(SORTED_WATERS) as u32,
        switches: LightSwitches::default(),
        shadow_tiles: padded(shadows.lamps.faces.iter().map(LampFace::for_shaders)),
        sky_sample: plan
            .sky
            .as_ref()
            .map(|sky| sky.uniform(shadows.sky_tiles, shadows.is_pancaked))
            .unwrap_or_default(),
    };
    let Some(water) = waters.overhead else { return block };
    // Under water the water is the fog, lit by what falls on its surface.
    let falling = |sun: &SunLight| sun.lux * sun.axes.z_axis.y.max(0.0) + 0.2 * sun.white_lux * atmosphere.ambient;
    LightingBlock {
        fog_color: water.body.color * (suns.iter().map(falling).sum::<Vec3>() / PI + panorama_ambient.unwrap_or(0.0)),
        fog_density: 0.5 / water.body.clarity,
        fog_height: water.center.y - plan.viewpoint.position.y,
        ..block
    }
}

impl From<&WaterPlane> for WaterBounds {
    fn from(plane: &WaterPlane) -> Self {
        let to_unit_x = plane.axes[0] / plane.half_size.x;
        let to_unit_z = plane.axes[1] / plane.half_size.y;
        Self { to_unit_x, to_unit_z, center: plane.center.xz(), level: plane.center.y, _padding: 0 }
    }
}

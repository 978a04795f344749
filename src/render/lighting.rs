//! All the light in a shot, as the one bind group that every lit pass shares.

use std::f32::consts::PI;

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::Context;
use super::kit::{Bind, Constants, Group, Recorder, Uniform, padded, shader_struct};
use super::passes::clusters::PlacedLamps;
use super::passes::environment::{Sky, Surroundings};
use super::shadow_plan::{Cascade, LAMP_TILES, ShadowPlan, ShadowTile};
use super::waters::Waters;
use crate::limits::SUNS;
use crate::scene::keys::Background;
use crate::scene::{Sheet, facing};

/// Waters that transparent objects are sorted against.
pub const SORTED_SHEETS: usize = 4;
/// Metres of fog between the camera and the zenith.
const FOG_HEIGHT: f32 = 25.0;
/// High, to the left of and behind a camera on +Z.
const DEFAULT_SUN: Vec3 = Vec3::new(-0.35, 0.75, 0.56);

shader_struct! {
    struct Sun {
        toward: Vec3,
        _padding_0: u32,
        right: Vec3,
        _padding_1: u32,
        up: Vec3,
        _padding_2: u32,
        lux: Vec3,
        _padding_3: u32,
        cascades: [Cascade; 4],
    }

    struct WaterSheet {
        to_unit_x: Vec2,
        to_unit_z: Vec2,
        center: Vec2,
        level: f32,
        _padding: u32,
    }

    struct LightingBlock {
        suns: [Sun; SUNS],
        sheets: [WaterSheet; SORTED_SHEETS],
        sky: Sky,
        fog_color: Vec3,
        fog_density: f32,
        background: Vec4,
        fog_height: f32,
        ambient: f32,
        cluster_words: u32,
        sheet_count: u32,
        shadow_tiles: [ShadowTile; LAMP_TILES],
    }
}

/// A directional light at the displayed moment.
pub struct SunLight {
    /// +Z points at the sun. The roll is not the node's, which would turn the shadow's texels.
    pub axes: Mat3,
    /// Exposed.
    pub lux: Vec3,
    /// The same without its colour, which the sky makes for itself.
    pub white_lux: f32,
    pub shadows: bool,
}

impl SunLight {
    pub fn all(context: &Context<'_>) -> Vec<Self> {
        let stage = context.stage;
        let sun = |toward: Vec3, color: Vec3, lux: f32, shadows: bool| {
            let white_lux = lux * context.exposure;
            Self { axes: Mat3::from_quat(facing(toward, Vec3::Y)), lux: color * white_lux, white_lux, shadows }
        };
        let nodes = context.copy.lamps.suns.iter().filter_map(|&slot| {
            let (node, lamp) =
                (stage.slot(slot).filter(|node| stage.is_shown(node))?, stage.lights.get(&slot)?.at(context.moment));
            let toward = stage.world_from_node(node, context.moment, Some(context.viewpoint)).z_axis.into();
            Some(sun(toward, lamp.color, lamp.intensity, lamp.shadows))
        });
        let default = stage.summary.default_sun.then(|| sun(DEFAULT_SUN, Vec3::ONE, PI, true));
        nodes.chain(default).take(SUNS).collect()
    }
}

#[derive(Clone)]
pub struct Lighting {
    pub atlas: Option<wgpu::TextureView>,
    pub surroundings: Surroundings,
    pub background: Background,
    constants: Constants,
    block: Uniform,
    lamps: PlacedLamps,
}

impl Lighting {
    pub fn new(
        recorder: &mut Recorder<'_>,
        context: &Context<'_>,
        suns: &[SunLight],
        (shadows, atlas): (&ShadowPlan, Option<wgpu::TextureView>),
        lamps: PlacedLamps,
        surroundings: Surroundings,
        waters: &Waters,
    ) -> Self {
        let air = context.stage.air.at(context.moment);
        let sun_block = |(index, sun): (usize, &SunLight)| Sun {
            toward: sun.axes.z_axis,
            right: sun.axes.x_axis,
            up: sun.axes.y_axis,
            lux: sun.lux,
            cascades: shadows.cascades.get(index).copied().unwrap_or_default(),
            ..Sun::default()
        };
        let mut block = LightingBlock {
            suns: padded(suns.iter().enumerate().map(sun_block)),
            sheets: padded(waters.visible.iter().map(WaterSheet::from)),
            sky: surroundings.sky,
            fog_color: air.fog_color * context.exposure,
            fog_density: air.fog_density,
            background: background_color(air.background),
            fog_height: FOG_HEIGHT,
            ambient: air.ambient * surroundings.exposure,
            cluster_words: lamps.words,
            sheet_count: waters.visible.len().min(SORTED_SHEETS) as u32,
            shadow_tiles: padded(shadows.lamp_tiles.iter().copied()),
        };
        if let Some(sheet) = waters.overhead {
            // Under water the water is the fog, lit by what falls on its surface.
            let sunlight = suns
                .iter()
                .map(|sun| sun.lux * sun.axes.z_axis.y.max(0.0) + 0.2 * sun.white_lux * air.ambient)
                .sum::<Vec3>()
                / PI;
            let panorama = surroundings.panorama.as_ref().map_or(0.0, |_| block.ambient);
            block.fog_color = sheet.body.color * (sunlight + panorama);
            block.fog_density = 0.5 / sheet.body.clarity;
            block.fog_height = sheet.center.y - context.viewpoint.position.y;
        }

        // These follow the scene and not the view, so that looking about compiles nothing.
        let casts = shadows.atlas_size.x > 0;
        let constants = vec![
            ("sun_count", suns.len() as u32),
            (
                "cascade_count",
                if casts && suns.iter().any(|sun| sun.shadows) { context.settings.shadow_cascades } else { 0 },
            ),
            ("has_lamps", (lamps.words > 0).into()),
            (
                "has_lamp_shadows",
                (casts && context.settings.lamp_shadows && !context.copy.lamps.casters.is_empty()).into(),
            ),
            ("soft_shadows", context.settings.soft_shadows.into()),
        ];
        Self { atlas, surroundings, background: air.background, constants, block: recorder.uniform(&block), lamps }
    }

    /// The same light with hard shadows from suns alone, and perhaps no lamps, for where more would not show.
    pub fn simplified(&self, keeps_lamps: bool) -> Self {
        let kept =
            |name: &str| !matches!(name, "soft_shadows" | "has_lamp_shadows") && (keeps_lamps || name != "has_lamps");
        let constants = self.constants.iter().map(|&(name, value)| (name, if kept(name) { value } else { 0 }));
        Self { constants: constants.collect(), ..self.clone() }
    }

    /// The constants of `shading.wgsl`, with more for the including shader.
    pub fn constants(&self, has_occlusion: bool, more: impl IntoIterator<Item = (&'static str, u32)>) -> Constants {
        self.constants.iter().copied().chain([("has_occlusion", has_occlusion.into())]).chain(more).collect()
    }

    /// `screen` is the ambient occlusion, or the picture behind water and glass.
    pub fn group(&self, recorder: &mut Recorder<'_>, screen: Option<&wgpu::TextureView>) -> Group {
        let stand_ins = recorder.kit.stand_ins.clone();
        recorder.group(&[
            Bind::Value(self.block),
            Bind::Read(&self.lamps.lamps),
            Bind::Read(&self.lamps.clusters),
            Bind::Depth(self.atlas.as_ref().unwrap_or(&stand_ins.depth)),
            Bind::Comparison,
            Bind::Texture(&self.surroundings.prefiltered),
            Bind::Texture(&self.surroundings.albedo_table),
            Bind::Texture(screen.unwrap_or(&stand_ins.texture)),
            Bind::Smooth,
        ])
    }
}

/// Linear, with straight alpha, and clear unless the background is a colour.
pub fn background_color(background: Background) -> Vec4 {
    if let Background::Color(color) = background { color.0 } else { Vec4::ZERO }
}

impl From<&Sheet> for WaterSheet {
    fn from(sheet: &Sheet) -> Self {
        let (to_unit_x, to_unit_z) = (sheet.axes[0] / sheet.half_size.x, sheet.axes[1] / sheet.half_size.y);
        Self { to_unit_x, to_unit_z, center: sheet.center.xz(), level: sheet.center.y, _padding: 0 }
    }
}

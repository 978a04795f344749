//! From light to pixels: bloom, tone mapping, anti-aliasing, and the captions of a comparison.

use std::ops::Range;

use glam::UVec2;
use smaa::{SmaaFrame, SmaaMode, SmaaTarget};

use crate::render::kit::{Bind, HDR, Load, Recipe, Recorder, shader_struct};
use crate::render::lighting::background_color;
use crate::render::{Context, Gpu, shaders};

/// Bloom spreads until a level is about this many texels high, so it looks alike at any size.
const COARSEST_BLOOM: u32 = 12;

shader_struct! {
    struct Caption {
        seam: f32,
        dot_size: f32,
    }
}

/// Where a shot ends up.
pub struct Output<'a> {
    pub view: &'a wgpu::TextureView,
    pub size: UVec2,
    pub columns: Range<u32>,
}

impl Output<'_> {
    /// Runs a shader that includes `display.wgsl` over this shot's columns.
    pub fn fill(&self, recorder: &mut Recorder<'_>, mut recipe: Recipe, binds: &[Bind<'_>]) {
        recipe.constants.push(("target_is_srgb", self.view.texture().format().is_srgb().into()));
        let (group, load) = (recorder.group(binds), if self.columns.start == 0 { Load::Clear } else { Load::Keep });
        let mut pass = recorder.pass("output", &[(self.view, load)], None);
        pass.raw.set_scissor_rect(self.columns.start, 0, self.columns.end - self.columns.start, self.size.y);
        recorder.cover(&mut pass, recipe, &[Some(&group)]);
    }
}

pub fn draw(recorder: &mut Recorder<'_>, context: &Context<'_>, picture: &wgpu::TextureView, output: &Output<'_>) {
    let settings = context.settings;
    let glow =
        if settings.bloom { bloom(recorder, picture, context.size) } else { recorder.kit.stand_ins.texture.clone() };
    let background = recorder.uniform(&background_color(context.stage.air.at(context.moment).background));
    let constants = vec![
        ("curve", settings.tonemap as u32),
        ("supersample", settings.supersample),
        ("has_bloom", settings.bloom.into()),
    ];
    let binds = [Bind::Value(background), Bind::Texels(picture), Bind::Texture(&glow), Bind::Smooth];
    output.fill(recorder, Recipe::screen(&shaders::TONEMAP, "main", constants), &binds);
}

fn bloom(recorder: &mut Recorder<'_>, picture: &wgpu::TextureView, size: UVec2) -> wgpu::TextureView {
    let sizes = std::iter::successors(Some(size / 2), |size| (size.y >= 2 * COARSEST_BLOOM).then(|| size / 2));
    let mut levels: Vec<_> = sizes.map(|size| recorder.target("bloom", size, HDR)).collect();
    recorder.resample(picture, &levels[0], "excess", false);
    levels.windows(2).for_each(|pair| recorder.resample(&pair[0], &pair[1], "blur_down", false));
    levels.windows(2).rev().for_each(|pair| recorder.resample(&pair[1], &pair[0], "blur_up", true));
    levels.swap_remove(0)
}

pub fn caption(recorder: &mut Recorder<'_>, target: &wgpu::TextureView, size: UVec2) {
    let caption = recorder.uniform(&Caption { seam: (size.x / 2) as f32, dot_size: (size.y / 120).max(1) as f32 });
    recorder.filter(
        target,
        Recipe { blended: true, ..Recipe::screen(&shaders::CAPTION, "main", Vec::new()) },
        &[Bind::Value(caption)],
    );
}

/// SMAA, which holds its targets only while it is on.
pub struct Antialiasing {
    format: wgpu::TextureFormat,
    state: Option<(UVec2, SmaaTarget)>,
}

impl Antialiasing {
    pub fn new(format: wgpu::TextureFormat) -> Self {
        Self { format, state: None }
    }

    /// A view to draw to in place of `target`. Dropping it smooths what was submitted into `target`.
    pub fn start<'a>(
        &'a mut self,
        gpu: &'a Gpu,
        size: UVec2,
        enabled: bool,
        target: &'a wgpu::TextureView,
    ) -> Option<SmaaFrame<'a>> {
        if !enabled {
            self.state = None;
            return None;
        }
        let create = || (size, SmaaTarget::new(&gpu.device, &gpu.queue, size.x, size.y, self.format, SmaaMode::Smaa1X));
        let (last_size, smaa) = self.state.get_or_insert_with(create);
        if std::mem::replace(last_size, size) != size {
            smaa.resize(&gpu.device, size.x, size.y);
        }
        Some(smaa.start_frame(&gpu.device, &gpu.queue, target))
    }
}

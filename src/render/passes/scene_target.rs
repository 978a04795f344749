//! The colour and depth that the camera's view is drawn into, with one sample a pixel or with several.

use super::targets;
use crate::render::constants::MULTISAMPLES;
use crate::render::gpu::{
    Attachment, Blend, Context, HDR, PipelineDescriptor, PipelineKey, RasterState, Setup, Shader, Variants,
};
use crate::render::plan::FramePlan;

static CLIP: Shader = Shader { path: "clip", groups: &[] };

/// The pipeline that clips every sample to white.
pub struct ClipKey;

impl PipelineKey for ClipKey {
    fn describe(&self) -> PipelineDescriptor {
        let raster =
            RasterState { blend: Blend::Min, sample_count: MULTISAMPLES, ..RasterState::fullscreen("main", HDR) };
        PipelineDescriptor::render(&CLIP, raster)
    }
}

impl Variants for ClipKey {
    fn variants(setup: &Setup) -> Vec<Self> {
        if setup.features.multisampling { vec![Self] } else { Vec::new() }
    }
}

/// What the passes of the camera's view draw into.
#[derive(Clone)]
pub struct SceneTarget {
    /// The scene's light, with one sample a pixel.
    pub color: wgpu::TextureView,
    /// The depth buffer, with the plan's number of samples.
    pub depth: wgpu::TextureView,
    /// The samples that passes draw to in place of `color`, if the picture is multisampled.
    samples: Option<wgpu::TextureView>,
}

impl SceneTarget {
    pub fn new(cx: &mut Context, plan: &FramePlan) -> Self {
        let mut target = |handle| cx.scratch.target(handle, plan.size);
        let color = target(targets::HDR_COLOR);
        if plan.is_multisampled() {
            Self { color, depth: target(targets::DEPTH_SAMPLES), samples: Some(target(targets::COLOR_SAMPLES)) }
        } else {
            Self { color, depth: target(targets::DEPTH_BUFFER), samples: None }
        }
    }

    /// Returns a target with one sample a pixel, and this depth buffer.
    pub fn with_one_sample(self, depth: wgpu::TextureView) -> Self {
        Self { depth, samples: None, ..self }
    }

    /// Returns the attachment for one of a run of passes that draw `image`, which is `color` or the display layer. The
    /// image is whole once the last of them has ended.
    pub fn attachment<'a>(&'a self, image: &'a wgpu::TextureView, clears: bool, is_last: bool) -> Attachment<'a> {
        match &self.samples {
            None => Attachment::new(image, clears),
            Some(samples) if is_last => Attachment::new(samples, clears).resolved_to(image),
            Some(samples) => Attachment::new(samples, clears),
        }
    }

    /// Returns the attachment for a pass that draws the scene's light, after which `finish_copy` leaves that in `copy`.
    pub fn attachment_for_copy<'a>(&'a self, copy: &'a wgpu::TextureView, clears: bool) -> Attachment<'a> {
        self.attachment(if self.samples.is_some() { copy } else { &self.color }, clears, true)
    }

    /// Copies the scene's light so far into the first level of a texture, unless the last pass has resolved it there.
    pub fn finish_copy(&self, cx: &mut Context, copy: &wgpu::TextureView) {
        if self.samples.is_none() {
            let color = self.color.texture();
            let copy = copy.texture().as_image_copy();
            cx.commands.encoder().copy_texture_to_texture(color.as_image_copy(), copy, color.size());
        }
    }

    /// Clips each sample of the scene's light to white, and returns their mean, or `None` if there are no samples.
    ///
    /// One bright sample can take a pixel's mean past white, which would leave bright edges jagged. Tone mapping each
    /// sample would cure that, but no shader can read one. `tonemap.wgsl` gets nearly the same from this second mean.
    pub fn clipped_mean(&self, cx: &mut Context, plan: &FramePlan) -> Option<wgpu::TextureView> {
        let samples = self.samples.as_ref()?;
        let mean = cx.scratch.target(targets::CLIPPED_COLOR, plan.size);
        let target = Attachment::kept(samples).resolved_to(&mean).discarded_if(true);
        let mut pass = cx.commands.render_pass("clip", &[target], None);
        cx.draw_fullscreen(&mut pass, &ClipKey, &[]);
        Some(mean)
    }
}

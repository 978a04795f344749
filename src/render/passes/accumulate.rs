//! Sums a picture's samples in linear light, and takes their mean.

use glam::UVec2;
use wgpu::TextureFormat;

use super::post::Picture;
use super::targets;
use crate::render::gpu::{
    self, Attachment, Bindings, Context, HDR, PipelineDescriptor, PipelineKey, RasterState, Setup, Shader, Variants,
    bindings,
};
use crate::render::plan::FramePlan;

/// The format of a sum. It holds the bits of 32-bit floats, because not every adapter can draw to those or blend them.
const SUMS: TextureFormat = TextureFormat::Rgba32Uint;

bindings! {
    struct AccumulateBindings for FRAGMENT {
        count: Uniform,
        hdr_color: Texels,
        display_layer: Texels,
        scene_sums: IntegerTexels,
        layer_sums: IntegerTexels,
    }
}

static SHADER: Shader = Shader { path: "accumulate", groups: &[AccumulateBindings::LAYOUT] };

#[derive(Clone, Copy)]
pub enum AccumulateKey {
    AddScene,
    AddLayer,
    SceneMean,
    LayerMean,
}

impl PipelineKey for AccumulateKey {
    fn describe(&self) -> PipelineDescriptor {
        let (entry, format) = match self {
            Self::AddScene => ("add_scene", SUMS),
            Self::AddLayer => ("add_layer", SUMS),
            Self::SceneMean => ("scene_mean", HDR),
            Self::LayerMean => ("layer_mean", HDR),
        };
        PipelineDescriptor::render(&SHADER, RasterState::fullscreen(entry, format))
    }
}

impl Variants for AccumulateKey {
    fn variants(setup: &Setup) -> Vec<Self> {
        if setup.has_samples {
            vec![Self::AddScene, Self::AddLayer, Self::SceneMean, Self::LayerMean]
        } else {
            Vec::new()
        }
    }
}

/// The running sums of one vantage's samples: one of the scene, and one of the display layer.
pub struct Sums {
    size: UVec2,
    /// The number of samples that have been added.
    count: u32,
    /// The scene's sum. Both sums are one transparent texel until something is added to them.
    scene: wgpu::TextureView,
    layer: wgpu::TextureView,
    /// Whether any sample so far has had a display layer, or an opaque material that bypasses tone mapping.
    has_layer: bool,
    /// The texture that the next sum is drawn to, because a pass cannot read and write the same one.
    spare: wgpu::TextureView,
}

impl Sums {
    pub fn new(cx: &Context, size: UVec2) -> Self {
        let nothing = create_sum(cx, UVec2::ONE);
        Self { size, count: 0, scene: nothing.clone(), layer: nothing.clone(), has_layer: false, spare: nothing }
    }

    /// Adds one sample to the sums.
    pub(super) fn add(&mut self, cx: &mut Context, plan: &FramePlan, picture: &Picture) {
        self.has_layer |= picture.display_layer.is_some() || plan.has_opaque_as_typed;
        self.scene = self.added(cx, AccumulateKey::AddScene, picture, self.scene.clone());
        if self.has_layer {
            self.layer = self.added(cx, AccumulateKey::AddLayer, picture, self.layer.clone());
        }
        self.count += 1;
    }

    /// Draws the `old` sum plus the picture to another texture, and returns that. `old` becomes the spare.
    fn added(
        &mut self,
        cx: &mut Context,
        key: AccumulateKey,
        picture: &Picture,
        old: wgpu::TextureView,
    ) -> wgpu::TextureView {
        let spare = std::mem::replace(&mut self.spare, old);
        // The first two samples get new textures, because their spare may be the empty texel that the other sum still
        // reads.
        let spare_size = UVec2::new(spare.texture().width(), spare.texture().height());
        let fits = spare_size == self.size && self.count > 1;
        let target = if fits { spare } else { create_sum(cx, self.size) };
        self.draw(cx, key, Some(picture), &target);
        target
    }

    /// Returns the mean of the samples so far.
    pub(super) fn mean(&self, cx: &mut Context) -> Picture {
        let mut mean = |handle, key| {
            let target = cx.scratch.target(handle, self.size);
            self.draw(cx, key, None, &target);
            target
        };
        let hdr_color = mean(&targets::HDR_COLOR, AccumulateKey::SceneMean);
        let display_layer = self.has_layer.then(|| mean(&targets::DISPLAY_LAYER, AccumulateKey::LayerMean));
        Picture { hdr_color, clipped: None, display_layer }
    }

    fn draw(&self, cx: &mut Context, key: AccumulateKey, picture: Option<&Picture>, target: &wgpu::TextureView) {
        let clear = cx.defaults.texture.clone();
        let bindings = AccumulateBindings {
            count: &cx.uploads.uniform(&(self.count as f32)),
            hdr_color: picture.map_or(&clear, |picture| &picture.hdr_color),
            display_layer: picture.and_then(|picture| picture.display_layer.as_ref()).unwrap_or(&clear),
            scene_sums: &self.scene,
            layer_sums: &self.layer,
        };
        cx.fullscreen_pass(Attachment::cleared(target), &key, &bindings);
    }
}

fn create_sum(cx: &Context, size: UVec2) -> wgpu::TextureView {
    gpu::texture(&cx.gpu.device, "sums", size, SUMS, 1).create_view(&Default::default())
}

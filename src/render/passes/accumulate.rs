//! Sums a picture's samples in linear light, and takes their mean.

use glam::UVec2;
use wgpu::TextureFormat;

use super::post::Picture;
use super::targets;
use crate::render::gpu::{
    Attachment, Bindings, Context, HDR, PipelineDescriptor, PipelineKey, RasterState, Setup, Shader, Target, Variants,
    bindings,
};
use crate::render::plan::FramePlan;

/// The format of a sum. It holds the bits of 32-bit floats, because not every adapter can draw to those or blend them.
const SUMS: TextureFormat = TextureFormat::Rgba32Uint;

/// The three targets that the sums of each vantage take turns in.
static TARGETS: [[Target; 3]; 2] = [
    [Target::new("sums A", SUMS), Target::new("sums B", SUMS), Target::new("sums C", SUMS)],
    [Target::new("sums D", SUMS), Target::new("sums E", SUMS), Target::new("sums F", SUMS)],
];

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
    scene: Sum,
    layer: Sum,
    /// The target that the next sum is drawn to, because a pass cannot read and write the same one.
    spare: &'static Target,
}

#[derive(Clone, Copy)]
struct Sum {
    target: &'static Target,
    is_empty: bool,
}

impl Sums {
    /// Starts the sums of the vantage with this index.
    pub fn new(vantage: usize, size: UVec2) -> Self {
        let [scene, layer, spare] = &TARGETS[vantage];
        let empty = |target| Sum { target, is_empty: true };
        Self { size, count: 0, scene: empty(scene), layer: empty(layer), spare }
    }

    /// Adds one sample to the sums.
    pub(super) fn add(&mut self, cx: &mut Context, plan: &FramePlan, picture: &Picture) {
        // A sum's target is held even while it is empty, since logic can add an outline or a line in any frame.
        for sum in [self.scene, self.layer] {
            cx.scratch.target(sum.target, self.size);
        }
        self.scene = self.added(cx, AccumulateKey::AddScene, picture, self.scene);
        if !self.layer.is_empty || picture.display_layer.is_some() || plan.has_opaque_as_typed {
            self.layer = self.added(cx, AccumulateKey::AddLayer, picture, self.layer);
        }
        self.count += 1;
    }

    /// Draws the `old` sum plus the picture to the spare target, and returns that sum. The old target becomes the spare.
    fn added(&mut self, cx: &mut Context, key: AccumulateKey, picture: &Picture, old: Sum) -> Sum {
        let target = std::mem::replace(&mut self.spare, old.target);
        self.draw(cx, key, Some(picture), target);
        Sum { target, is_empty: false }
    }

    /// Returns the mean of the samples so far.
    pub(super) fn mean(&self, cx: &mut Context) -> Picture {
        let hdr_color = self.draw(cx, AccumulateKey::SceneMean, None, targets::HDR_COLOR);
        let has_layer = !self.layer.is_empty;
        let display_layer = has_layer.then(|| self.draw(cx, AccumulateKey::LayerMean, None, targets::DISPLAY_LAYER));
        Picture { hdr_color, clipped: None, display_layer }
    }

    fn draw(
        &self,
        cx: &mut Context,
        key: AccumulateKey,
        picture: Option<&Picture>,
        target: &'static Target,
    ) -> wgpu::TextureView {
        let [scene_sums, layer_sums] = &[self.scene, self.layer].map(|sum| match sum {
            Sum { is_empty: true, .. } => cx.defaults.integers.clone(),
            Sum { target, .. } => cx.scratch.target(target, self.size),
        });
        let clear = cx.defaults.texture.clone();
        let bindings = AccumulateBindings {
            count: &cx.uploads.uniform(&(self.count as f32)),
            hdr_color: picture.map_or(&clear, |picture| &picture.hdr_color),
            display_layer: picture.and_then(|picture| picture.display_layer.as_ref()).unwrap_or(&clear),
            scene_sums,
            layer_sums,
        };
        let target = cx.scratch.target(target, self.size);
        cx.fullscreen_pass(Attachment::cleared(&target), &key, &bindings);
        target
    }
}

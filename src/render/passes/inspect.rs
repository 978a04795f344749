//! Shows one stage's output in place of the picture, for `--show`. It is black if the stage had nothing to do.

use wgpu::TextureFormat;

use super::deferred::{GBuffer, Opaque};
use super::output::{Output, display_pipeline};
use crate::render::frame::Show;
use crate::render::gpu::{Bindings, Context, PipelineDescriptor, PipelineKey, Setup, Shader, Variants, bindings};
use crate::render::plan::{CASCADE_DEPTH, FramePlan};

bindings! {
    struct InspectBindings for FRAGMENT {
        depth_scale: Uniform,
        surfaces: IntegerTexels,
        depths: IntegerTexels,
        image: Texels,
    }
}

static SHADER: Shader = Shader { path: "inspect", groups: &[InspectBindings::LAYOUT] };

pub struct InspectKey(Show, TextureFormat);

impl PipelineKey for InspectKey {
    fn describe(&self) -> PipelineDescriptor {
        let entry = match self.0 {
            Show::Final | Show::Albedo => "albedo",
            Show::Normal => "normal",
            Show::Depth => "depth",
            Show::Shadow => "shadow",
            Show::Reflection => "reflection",
        };
        display_pipeline(&SHADER, entry, self.1)
    }
}

impl Variants for InspectKey {
    fn variants(setup: &Setup) -> Vec<Self> {
        [Show::Albedo, Show::Normal, Show::Depth, Show::Shadow, Show::Reflection]
            .map(|show| Self(show, setup.format))
            .into()
    }
}

pub fn encode(
    cx: &mut Context,
    plan: &FramePlan,
    opaque: &Opaque,
    atlas: Option<&wgpu::TextureView>,
    reflection: Option<&wgpu::TextureView>,
    output: &Output<'_>,
) {
    let Some(GBuffer { surfaces, depths, .. }) = &opaque.gbuffer else { return };
    let (image, depth_scale) = match plan.show {
        Show::Final | Show::Albedo | Show::Normal => (None, 0.0),
        Show::Depth => (None, 4.0 / plan.viewpoint.shadow_reach),
        Show::Shadow => (atlas, 2.0 * if plan.shadows.is_pancaked { 1.0 } else { CASCADE_DEPTH }),
        Show::Reflection => (reflection, 0.0),
    };
    let depth_scale = &cx.uploads.uniform::<f32>(&depth_scale);
    let image = &image.unwrap_or(&cx.defaults.texture).clone();
    output.fill(cx, &InspectKey(plan.show, output.format()), &InspectBindings { depth_scale, surfaces, depths, image });
}

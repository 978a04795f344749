//! The final target of a vantage, and the pipelines that write to it.

use std::ops::Range;

use wgpu::TextureFormat;

use crate::render::gpu::{Attachment, Bindings, Context, PipelineDescriptor, PipelineKey, RasterState, Shader};

/// The part of a window or an image that one vantage fills.
pub struct Output<'a> {
    pub view: &'a wgpu::TextureView,
    /// The columns of pixels that the vantage covers. That is all of them, unless the picture is a comparison.
    pub columns: Range<u32>,
}

impl Output<'_> {
    pub(super) fn format(&self) -> TextureFormat {
        self.view.texture().format()
    }

    /// Begins a pass that draws only in this vantage's columns.
    pub(super) fn begin(&self, cx: &mut Context, target: Attachment<'_>) -> wgpu::RenderPass<'static> {
        let mut pass = cx.commands.render_pass("output", &[target], None);
        pass.set_scissor_rect(self.columns.start, 0, self.columns.len() as u32, self.view.texture().height());
        pass
    }

    /// Runs a fragment shader over this vantage's columns. The leftmost vantage clears the target first.
    pub(super) fn fill(&self, cx: &mut Context, key: &impl PipelineKey, bindings: &impl Bindings) {
        let group = cx.binder.group(bindings);
        let mut pass = self.begin(cx, Attachment::new(self.view, self.columns.start == 0));
        cx.draw_fullscreen(&mut pass, key, &[&group]);
    }
}

/// Describes a full-screen pipeline whose shader imports `display`, for a target of this format.
pub fn display_pipeline(shader: &'static Shader, entry: &'static str, format: TextureFormat) -> PipelineDescriptor {
    let constants = vec![("target_is_srgb", format.is_srgb().into())];
    PipelineDescriptor { constants, ..PipelineDescriptor::render(shader, RasterState::fullscreen(entry, format)) }
}

//! Where a shot ends up.

use std::ops::Range;

use wgpu::TextureFormat;

use crate::render::gpu::{Attachment, Bindings, Context, PipelineDescriptor, PipelineKey, RasterState, Shader};

pub struct Output<'a> {
    pub view: &'a wgpu::TextureView,
    /// All of them, unless the picture is a comparison.
    pub columns: Range<u32>,
}

impl Output<'_> {
    pub(super) fn format(&self) -> TextureFormat {
        self.view.texture().format()
    }

    /// A pass that draws in this shot's columns alone.
    pub(super) fn begin(&self, cx: &mut Context, target: Attachment<'_>) -> wgpu::RenderPass<'static> {
        let mut pass = cx.commands.render_pass("output", &[target], None);
        pass.set_scissor_rect(self.columns.start, 0, self.columns.len() as u32, self.view.texture().height());
        pass
    }

    /// Runs a shader over them.
    pub(super) fn fill(&self, cx: &mut Context, key: &impl PipelineKey, bindings: &impl Bindings) {
        let group = cx.binder.group(bindings);
        let mut pass = self.begin(cx, Attachment::new(self.view, self.columns.start == 0));
        cx.draw_fullscreen(&mut pass, key, &[&group]);
    }
}

/// A pipeline of a shader that imports `display`.
pub fn display_pipeline(shader: &'static Shader, entry: &'static str, format: TextureFormat) -> PipelineDescriptor {
    let constants = vec![("target_is_srgb", format.is_srgb().into())];
    PipelineDescriptor { constants, ..PipelineDescriptor::render(shader, RasterState::fullscreen(entry, format)) }
}

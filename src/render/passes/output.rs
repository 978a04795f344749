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

    /// Runs a shader over this shot's columns.
    pub(super) fn fill(&self, cx: &mut Context, key: &impl PipelineKey, bindings: &impl Bindings) {
        let (group, Range { start, end }) = (cx.binder.group(bindings), self.columns.clone());
        let mut pass = cx.commands.render_pass("output", &[Attachment::new(self.view, start == 0)], None);
        pass.set_scissor_rect(start, 0, end - start, self.view.texture().height());
        cx.draw_fullscreen(&mut pass, key, &[&group]);
    }
}

/// A pipeline of a shader that imports `display`.
pub fn display_pipeline(shader: &'static Shader, entry: &'static str, format: TextureFormat) -> PipelineDescriptor {
    let constants = vec![("target_is_srgb", format.is_srgb().into())];
    PipelineDescriptor { constants, ..PipelineDescriptor::render(shader, RasterState::fullscreen(entry, format)) }
}

//! Draws labels and the HUD over the finished picture.

use std::ops::Range;

use glam::Vec2;
use wgpu::{BufferUsages, TextureFormat};

use super::output::{Output, display_pipeline};
use crate::Result;
use crate::color::{PackedColor, unorm16};
use crate::render::gpu::{
    Attachment, Bindings, Blend, Context, PipelineDescriptor, PipelineKey, ScratchBuffer, Setup, Shader, Variants,
    VertexBuffers, bindings,
};
use crate::render::plan::{Fill, Overlay, Quad};
use crate::render::resources::GpuAssets;

/// One rectangle, as `overlay.wgsl` reads it from the instance buffer.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct QuadInstance {
    /// The least and the greatest corner, in pixels.
    rect: [Vec2; 2],
    /// The linear colour, with straight alpha.
    color: PackedColor,
    /// The address of a glyph's curves in the store, and their number.
    curves: [u32; 2],
    /// The least and the greatest corner of the pixels that it may show in.
    clip: [Vec2; 2],
    /// The least and the greatest texture coordinates of an image's part.
    part: [Vec2; 2],
}

const BUFFERS: VertexBuffers = &[Some(wgpu::VertexBufferLayout {
    array_stride: size_of::<QuadInstance>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Unorm16x4, 2 => Uint32x2, 3 => Float32x4, 4 => Float32x4],
})];

bindings! {
    struct OverlayBindings for VERTEX_FRAGMENT {
        picture_size: Uniform,
        store: Storage,
        image: Texture,
        image_sampler: Sampler,
    }
}

static SHADER: Shader = Shader { path: "overlay", groups: &[OverlayBindings::LAYOUT] };

static QUADS: ScratchBuffer<QuadInstance> = ScratchBuffer::new("overlay", BufferUsages::VERTEX);

pub struct OverlayKey {
    has_image: bool,
    format: TextureFormat,
}

impl PipelineKey for OverlayKey {
    fn describe(&self) -> PipelineDescriptor {
        let mut pipeline = display_pipeline(&SHADER, if self.has_image { "pictured" } else { "filled" }, self.format);
        if let Some(raster) = &mut pipeline.raster {
            raster.vertex = "corner";
            raster.buffers = BUFFERS;
            raster.blend = Blend::Over;
            raster.primitive.topology = wgpu::PrimitiveTopology::TriangleStrip;
        }
        pipeline
    }
}

impl Variants for OverlayKey {
    fn variants(setup: &Setup) -> Vec<Self> {
        [false, true].map(|has_image| Self { has_image, format: setup.format }).into()
    }
}

/// Consecutive quads that show the same image or none, and so share a draw.
struct Run {
    image: Option<(wgpu::TextureView, wgpu::Sampler)>,
    instances: Range<u32>,
}

/// Draws the overlay, after uploading any glyphs and images that have not been shown before.
pub fn encode(cx: &mut Context, overlay: &Overlay<'_>, assets: &mut GpuAssets, output: &Output<'_>) -> Result<()> {
    if overlay.quads.is_empty() {
        return Ok(());
    }
    let mut instances = Vec::with_capacity(overlay.quads.len());
    let mut runs = Vec::<Run>::new();
    for (index, Quad { rect, clip, fill }) in (0..).zip(&overlay.quads) {
        let (color, curves, image) = match *fill {
            Fill::Solid(color) => (color, [0; 2], None),
            Fill::Glyph(glyph, color) => (color, [assets.shapes.upload(cx, glyph)?, glyph.curves.len() as u32], None),
            Fill::Image(image, _, tint) => (tint, [0; 2], Some(assets.textures.upload_picture(cx, image))),
        };
        let part = if let Fill::Image(_, part, _) = fill { [part.min, part.max] } else { [Vec2::ZERO; 2] };
        let color = unorm16((color.truncate() / color.w).extend(color.w));
        instances.push(QuadInstance { rect: [rect.min, rect.max], color, curves, clip: [clip.min, clip.max], part });
        match runs.last_mut() {
            Some(last) if last.image == image => last.instances.end += 1,
            _ => runs.push(Run { image, instances: index..index + 1 }),
        }
    }
    let buffer = cx.scratch.buffer(&QUADS, instances.len());
    cx.stream(&buffer, 0, &instances);

    let texture = output.view.texture();
    let picture_size = &cx.uploads.uniform(&Vec2::new(texture.width() as f32, texture.height() as f32));
    let store = assets.shapes.store.buffer();
    let blank = (cx.defaults.texture.clone(), cx.defaults.sampler.clone());
    let mut pass = output.begin(cx, Attachment::kept(output.view));
    pass.set_vertex_buffer(0, buffer.slice(..));
    for Run { image, instances } in runs {
        let key = OverlayKey { has_image: image.is_some(), format: output.format() };
        let (image, image_sampler) = image.as_ref().unwrap_or(&blank);
        let group = cx.binder.group(&OverlayBindings { picture_size, store, image, image_sampler });
        if cx.set_pipeline(&mut pass, &key, &[&group]) {
            pass.draw(0..4, instances);
            cx.commands.counts.draw_calls += 1;
        }
    }
    Ok(())
}

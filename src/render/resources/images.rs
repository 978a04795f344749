//! Uploads an image as a texture, and makes its mipmaps.

use glam::UVec2;
use wgpu::TextureFormat;

use crate::render::gpu::{
    self, Bindings, Context, HDR, PipelineDescriptor, PipelineKey, RasterState, Setup, Shader, Variants, bindings,
};
use crate::render::plan::{CUTOFF_STEPS, Encoding};
use crate::scene::{HalfImage, Image};

const SRGB: TextureFormat = TextureFormat::Rgba8UnormSrgb;

bindings! {
    struct PremultiplyBindings for FRAGMENT {
        cutoff: Uniform,
        source: Texels,
    }
}

static SHADER: Shader = Shader { path: "premultiply", groups: &[PremultiplyBindings::LAYOUT] };

pub struct PremultiplyKey;

impl PipelineKey for PremultiplyKey {
    fn describe(&self) -> PipelineDescriptor {
        PipelineDescriptor::render(&SHADER, RasterState::fullscreen("main", SRGB))
    }
}

impl Variants for PremultiplyKey {
    fn variants(_: &Setup) -> Vec<Self> {
        vec![Self]
    }
}

/// Uploads an 8-bit or compressed image, and converts it to `encoding`.
pub fn upload_image(cx: &mut Context, image: &Image, encoding: Encoding) -> wgpu::TextureView {
    let size = UVec2::from(image.size());
    let format = |plain: TextureFormat| if encoding == Encoding::Linear { plain } else { plain.add_srgb_suffix() };
    // An image that still has to be premultiplied gets its mipmaps after that step.
    let is_final = encoding < Encoding::Premultiplied || image.blocks.as_ref().is_some_and(|blocks| !blocks.has_alpha);
    let uploaded = match &image.blocks {
        Some(blocks) if cx.gpu.keeps_textures_compressed() => {
            let format = format(TextureFormat::Bc7RgbaUnorm);
            let texture = gpu::texture(&cx.gpu.device, "image", size, format, blocks.levels.len() as u32);
            for (level, blocks) in (0..).zip(&blocks.levels) {
                cx.uploads.write_texture(&texture, level, blocks);
            }
            texture.create_view(&Default::default())
        }
        Some(blocks) => upload(cx, size, format(TextureFormat::Rgba8Unorm), &blocks.unpacked(), is_final),
        None if !image.mipmaps.is_empty() => {
            let levels = 1 + image.mipmaps.len() as u32;
            let texture = gpu::texture(&cx.gpu.device, "image", size, format(TextureFormat::Rgba8Unorm), levels);
            for (level, pixels) in (0..).zip([&image.pixels].into_iter().chain(&image.mipmaps)) {
                cx.uploads.write_texture(&texture, level, pixels);
            }
            texture.create_view(&Default::default())
        }
        None => upload(cx, size, format(TextureFormat::Rgba8Unorm), image.pixels(), is_final),
    };
    if is_final { uploaded } else { premultiplied(cx, &uploaded, size, encoding) }
}

/// Uploads an image of half floats.
pub fn upload_halves(cx: &mut Context, image: &HalfImage) -> wgpu::TextureView {
    upload(cx, image.size.into(), HDR, bytemuck::cast_slice(&image.texels), true)
}

fn upload(cx: &mut Context, size: UVec2, format: TextureFormat, texels: &[u8], has_mipmaps: bool) -> wgpu::TextureView {
    let texture = gpu::texture(&cx.gpu.device, "image", size, format, if has_mipmaps { all_levels(size) } else { 1 });
    cx.uploads.write_texture(&texture, 0, texels);
    gpu::make_mipmaps(cx, &texture);
    texture.create_view(&Default::default())
}

/// Returns a copy of `source` with premultiplied alpha. A cut-out's mipmaps hold the share of texels that pass.
fn premultiplied(cx: &mut Context, source: &wgpu::TextureView, size: UVec2, encoding: Encoding) -> wgpu::TextureView {
    let texture = gpu::texture(&cx.gpu.device, "image", size, SRGB, all_levels(size));
    let fill_finest = |cx: &mut Context, cutoff: f32| {
        let bindings = PremultiplyBindings { cutoff: &cx.uploads.uniform(&cutoff), source };
        cx.bake(&gpu::level(&texture, 0), &PremultiplyKey, &bindings);
    };
    let cutoff = if let Encoding::CutOut(steps) = encoding { f32::from(steps) / CUTOFF_STEPS } else { 0.0 };
    fill_finest(cx, cutoff);
    gpu::make_mipmaps(cx, &texture);
    if cutoff > 0.0 {
        // The mipmaps were made from thresholded alpha. The finest level gets its own alpha back, so that up close the
        // cut-out's edge can lie between texels.
        fill_finest(cx, 0.0);
    }
    texture.create_view(&Default::default())
}

/// Returns the number of levels in a full chain of mipmaps.
fn all_levels(size: UVec2) -> u32 {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }.max_mips(wgpu::TextureDimension::D2)
}

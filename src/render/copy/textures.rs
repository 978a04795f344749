//! Images on the GPU, with their mipmaps and samplers.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use glam::UVec2;
use half::f16;
use wgpu::{AddressMode, FilterMode, MipmapFilterMode, TextureFormat};

use crate::render::kit::{self, HDR, Recorder};
use crate::scene::keys::Filter;
use crate::scene::{AssetId, Image, Map, Panorama, Sampling, Wrap};

#[derive(Default)]
pub struct Textures {
    images: HashMap<(AssetId, bool), (Weak<Image>, wgpu::TextureView)>,
    samplers: HashMap<Sampling, wgpu::Sampler>,
}

impl Textures {
    pub fn get(&mut self, recorder: &mut Recorder<'_>, map: &Map) -> (wgpu::TextureView, wgpu::Sampler) {
        let key = (map.image.id, map.kind.is_srgb());
        if !self.images.contains_key(&key) {
            self.images.retain(|_, (image, _)| image.strong_count() > 0);
        }
        let (_, view) = self.images.entry(key).or_insert_with(|| {
            let format = if map.kind.is_srgb() { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
            let view = upload(recorder, map.image.pixels.dimensions().into(), format, map.image.pixels.as_raw());
            // Each mipmap is a pass, and Metal loses the device with some two thousand of those unsent.
            recorder.submit_early();
            (Arc::downgrade(&map.image), view)
        });
        let sampler = self.samplers.entry(map.sampling).or_insert_with(|| sampler(recorder, map.sampling));
        (view.clone(), sampler.clone())
    }
}

pub fn upload_panorama(recorder: &mut Recorder<'_>, panorama: &Panorama) -> wgpu::TextureView {
    let texels: Vec<[f16; 4]> =
        panorama.pixels.pixels().map(|pixel| [pixel[0], pixel[1], pixel[2], 1.0].map(f16::from_f32)).collect();
    upload(recorder, panorama.pixels.dimensions().into(), HDR, bytemuck::cast_slice(&texels))
}

fn upload(recorder: &mut Recorder<'_>, size: UVec2, format: TextureFormat, bytes: &[u8]) -> wgpu::TextureView {
    let texture = kit::texture(recorder.device(), "image", size, format, size.max_element().ilog2() + 1);
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(bytes.len() as u32 / size.y), ..Default::default() };
    recorder.kit.gpu.queue.write_texture(texture.as_image_copy(), bytes, layout, texture.size());
    recorder.counts.upload_bytes += bytes.len() as u64;
    recorder.make_mipmaps(&texture);
    texture.create_view(&Default::default())
}

pub fn sampler(recorder: &Recorder<'_>, sampling: Sampling) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = sampling.wrap.map(|wrap| match wrap {
        Wrap::Repeat => AddressMode::Repeat,
        Wrap::Mirror => AddressMode::MirrorRepeat,
        Wrap::Clamp => AddressMode::ClampToEdge,
    });
    let filter = |filter: Filter| if filter == Filter::Linear { FilterMode::Linear } else { FilterMode::Nearest };
    // A software rasteriser pays for anisotropy many times over.
    let anisotropic =
        sampling == Sampling { wrap: sampling.wrap, ..Sampling::default() } && !recorder.kit.gpu.is_software();
    recorder.device().create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: filter(sampling.magnify),
        min_filter: filter(sampling.minify),
        mipmap_filter: if sampling.mipmap == Some(Filter::Linear) {
            MipmapFilterMode::Linear
        } else {
            MipmapFilterMode::Nearest
        },
        // Vulkan's way to say "no mipmaps" while still telling shrinking from magnifying.
        lod_max_clamp: if sampling.mipmap.is_some() { 32.0 } else { 0.25 },
        anisotropy_clamp: if anisotropic { 8 } else { 1 },
        ..Default::default()
    })
}

//! Images on the GPU, with their mipmaps and samplers, and the bind group for each set of them.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use glam::UVec2;
use wgpu::{AddressMode, FilterMode, MipmapFilterMode, TextureFormat};

use crate::render::constants::TEXTURE_SLOTS;
use crate::render::gpu::{self, Bindings, Context, Gpu, HDR, Kind, Layout, Resource};
use crate::render::plan::{TextureKey, TextureSet};
use crate::scene::keys::Filter;
use crate::scene::{AssetId, Image, Map, Panorama, Sampling, Wrap};

/// A material's textures, by slot.
pub struct MapBindings([(wgpu::TextureView, wgpu::Sampler); TEXTURE_SLOTS]);

macro_rules! slots {
    ($($slot:literal)*) => {
        &[$((concat!("texture_", $slot), Kind::Texture), (concat!("sampler_", $slot), Kind::Sampler)),*]
    };
}

impl Bindings for MapBindings {
    const LAYOUT: &'static Layout = &Layout {
        name: "MapBindings",
        stages: wgpu::ShaderStages::FRAGMENT,
        entries: slots!(0 1 2 3 4 5 6 7 8 9 10 11),
    };

    fn resources(&self) -> Vec<wgpu::BindingResource<'_>> {
        self.0.iter().flat_map(|(texture, sampler)| [texture.as_resource(), sampler.as_resource()]).collect()
    }
}

#[derive(Default)]
pub struct Textures {
    /// By identity, and by whether it is read as sRGB.
    images: HashMap<(AssetId, bool), (Weak<Image>, wgpu::TextureView)>,
    samplers: HashMap<Sampling, wgpu::Sampler>,
    groups: HashMap<TextureSet, wgpu::BindGroup>,
}

impl Textures {
    pub fn group(&self, set: &TextureSet) -> Option<&wgpu::BindGroup> {
        self.groups.get(set)
    }

    /// Uploads what is missing of the set that a material's `maps` make.
    pub fn upload(&mut self, cx: &mut Context, set: &TextureSet, maps: &[Map]) {
        if self.groups.contains_key(set) {
            return;
        }
        let slots = std::array::from_fn(|slot| {
            let used = set.get(slot).and_then(|key| Some((key, maps.iter().find(|map| map.image.id == key.image)?)));
            match used {
                Some((key, map)) => self.upload_one(cx, key, &map.image),
                None => (cx.defaults.texture.clone(), cx.defaults.sampler.clone()),
            }
        });
        self.groups.insert(Arc::clone(set), cx.binder.group(&MapBindings(slots)));
    }

    /// For an image that is no material's.
    pub fn upload_picture(&mut self, cx: &mut Context, image: &Arc<Image>) -> (wgpu::TextureView, wgpu::Sampler) {
        if !self.images.contains_key(&(image.id, true)) {
            self.free_unused();
        }
        let sampling = Sampling { wrap: [Wrap::Clamp; 2], ..Sampling::default() };
        self.upload_one(cx, &TextureKey { image: image.id, is_srgb: true, sampling }, image)
    }

    fn upload_one(
        &mut self,
        cx: &mut Context,
        key: &TextureKey,
        image: &Arc<Image>,
    ) -> (wgpu::TextureView, wgpu::Sampler) {
        let (_, view) = self.images.entry((key.image, key.is_srgb)).or_insert_with(|| {
            let format = if key.is_srgb { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
            let view = upload(cx, image.size().into(), format, image.pixels());
            // Each mipmap is a pass, and Metal loses the device with some two thousand of those unsent.
            cx.submit();
            (Arc::downgrade(image), view)
        });
        let sampler = self.samplers.entry(key.sampling).or_insert_with(|| sampler(&cx.gpu, key.sampling));
        (view.clone(), sampler.clone())
    }

    pub fn free_unused(&mut self) {
        let count = self.images.len();
        self.images.retain(|_, (image, _)| image.strong_count() > 0);
        if self.images.len() < count {
            self.groups.retain(|set, _| set.iter().all(|key| self.images.contains_key(&(key.image, key.is_srgb))));
        }
    }
}

pub fn upload_panorama(cx: &mut Context, panorama: &Panorama) -> wgpu::TextureView {
    upload(cx, panorama.size.into(), HDR, bytemuck::cast_slice(&panorama.texels))
}

fn upload(cx: &mut Context, size: UVec2, format: TextureFormat, texels: &[u8]) -> wgpu::TextureView {
    let texture = gpu::texture(&cx.gpu.device, "image", size, format, size.max_element().ilog2() + 1);
    cx.uploads.write_texture(&texture, texels);
    gpu::make_mipmaps(cx, &texture);
    texture.create_view(&Default::default())
}

pub fn sampler(gpu: &Gpu, sampling: Sampling) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = sampling.wrap.map(|wrap| match wrap {
        Wrap::Repeat => AddressMode::Repeat,
        Wrap::MirroredRepeat => AddressMode::MirrorRepeat,
        Wrap::Clamp => AddressMode::ClampToEdge,
    });
    let filter = |filter: Filter| if filter == Filter::Linear { FilterMode::Linear } else { FilterMode::Nearest };
    let is_smooth = sampling == Sampling { wrap: sampling.wrap, ..Sampling::default() };
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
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
        anisotropy_clamp: if is_smooth { gpu.tuning.anisotropy } else { 1 },
        ..Default::default()
    })
}

//! Uploads the textures that are in use, and keeps their samplers and a bind group for each material's set of them.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use wgpu::{AddressMode, FilterMode, MipmapFilterMode};

use super::images::upload_image;
use crate::id::AssetId;
use crate::keys::Filter;
use crate::render::constants::TEXTURE_SLOTS;
use crate::render::gpu::{Bindings, Context, Gpu, Kind, Layout, Resource};
use crate::render::plan::{Encoding, TextureKey, TextureSet};
use crate::scene::{Image, Sampling, Wrap};

/// A material's textures and samplers, by texture slot.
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
        types: &[],
    };

    fn resources(&self) -> Vec<wgpu::BindingResource<'_>> {
        self.0.iter().flat_map(|(texture, sampler)| [texture.as_resource(), sampler.as_resource()]).collect()
    }
}

#[derive(Default)]
pub struct Textures {
    images: HashMap<(AssetId, Encoding), (Weak<Image>, wgpu::TextureView)>,
    samplers: HashMap<Sampling, wgpu::Sampler>,
    groups: HashMap<TextureSet, wgpu::BindGroup>,
}

impl Textures {
    /// Returns the bind group for a set of textures, if the set has been uploaded.
    pub fn group(&self, set: &TextureSet) -> Option<&wgpu::BindGroup> {
        self.groups.get(set)
    }

    /// Uploads the textures of `set` that are new, and makes its bind group. Its images must be among `images`.
    pub fn upload<'a>(
        &mut self,
        cx: &mut Context,
        set: &TextureSet,
        images: impl Iterator<Item = &'a Arc<Image>> + Clone,
    ) {
        if self.groups.contains_key(set) {
            return;
        }
        let slots = std::array::from_fn(|slot| {
            if let Some(key) = set.get(slot)
                && let Some(image) = images.clone().find(|image| image.id == key.image)
            {
                self.upload_one(cx, key, image)
            } else {
                (cx.defaults.texture.clone(), cx.defaults.sampler.clone())
            }
        });
        self.groups.insert(Arc::clone(set), cx.binder.group(&MapBindings(slots)));
    }

    /// Uploads an image that belongs to no material, such as a HUD's, with premultiplied alpha.
    pub fn upload_picture(&mut self, cx: &mut Context, image: &Arc<Image>) -> (wgpu::TextureView, wgpu::Sampler) {
        if !self.images.contains_key(&(image.id, Encoding::Premultiplied)) {
            self.free_unused();
        }
        let sampling = Sampling { wrap: [Wrap::Clamp; 2], ..Sampling::default() };
        self.upload_one(cx, &TextureKey { image: image.id, encoding: Encoding::Premultiplied, sampling }, image)
    }

    fn upload_one(
        &mut self,
        cx: &mut Context,
        key: &TextureKey,
        image: &Arc<Image>,
    ) -> (wgpu::TextureView, wgpu::Sampler) {
        let (_, view) = self.images.entry((key.image, key.encoding)).or_insert_with(|| {
            let view = upload_image(cx, image, key.encoding);
            // Each mipmap takes a render pass, and Metal loses the device once about two thousand are unsubmitted.
            cx.submit();
            (Arc::downgrade(image), view)
        });
        let sampler = self.samplers.entry(key.sampling).or_insert_with(|| sampler(&cx.gpu, key.sampling));
        (view.clone(), sampler.clone())
    }

    /// Frees the textures whose images the CPU has dropped, and the bind groups that hold them.
    pub fn free_unused(&mut self) {
        let count = self.images.len();
        self.images.retain(|_, (image, _)| image.strong_count() > 0);
        if self.images.len() < count {
            self.groups.retain(|set, _| set.iter().all(|key| self.images.contains_key(&(key.image, key.encoding))));
        }
    }
}

pub fn sampler(gpu: &Gpu, sampling: Sampling) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = sampling.wrap.map(|wrap| match wrap {
        Wrap::Repeat => AddressMode::Repeat,
        Wrap::MirroredRepeat => AddressMode::MirrorRepeat,
        Wrap::Clamp => AddressMode::ClampToEdge,
    });
    let filter = |filter: Filter| if filter == Filter::Linear { FilterMode::Linear } else { FilterMode::Nearest };
    // Mesa's software drivers size their anisotropic filter by the coordinates of neighbouring pixels, even when the
    // shader gives gradients. Where those coordinates jump, one read visits millions of texels.
    let has_explicit_gradients = sampling.has_explicit_gradients && !gpu.is_software();
    let is_smooth = sampling == Sampling { wrap: sampling.wrap, has_explicit_gradients, ..Sampling::default() };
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
        // This is how Vulkan turns mipmaps off while it still tells minification from magnification.
        lod_max_clamp: if sampling.mipmap.is_some() { 32.0 } else { 0.25 },
        anisotropy_clamp: if is_smooth { gpu.tuning.anisotropy } else { 1 },
        ..Default::default()
    })
}

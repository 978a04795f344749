//! Uploads the textures that are in use, and keeps their samplers and a bind group for each material's set of them.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};

use wgpu::{AddressMode, FilterMode, MipmapFilterMode};

use super::images::upload_image;
use crate::id::AssetId;
use crate::keys::Filter;
use crate::render::constants::{DECAL_TEXTURE_SLOTS, TEXTURE_SLOTS};
use crate::render::gpu::{BindGroup, Binder, Bindings, Context, Gpu, Kind, Layout, Resource};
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
        resources_of(&self.0)
    }
}

/// The texture slots that a decal has, which are the first of a material's.
pub struct DecalMapBindings([(wgpu::TextureView, wgpu::Sampler); DECAL_TEXTURE_SLOTS]);

impl Bindings for DecalMapBindings {
    const LAYOUT: &'static Layout = &Layout {
        name: "DecalMapBindings",
        entries: MapBindings::LAYOUT.entries.split_at(2 * DECAL_TEXTURE_SLOTS).0,
        ..*MapBindings::LAYOUT
    };

    fn resources(&self) -> Vec<wgpu::BindingResource<'_>> {
        resources_of(&self.0)
    }
}

fn resources_of(slots: &[(wgpu::TextureView, wgpu::Sampler)]) -> Vec<wgpu::BindingResource<'_>> {
    slots.iter().flat_map(|(texture, sampler)| [texture.as_resource(), sampler.as_resource()]).collect()
}

#[derive(Default)]
pub struct Textures {
    images: HashMap<(AssetId, Encoding), (Weak<Image>, wgpu::TextureView)>,
    samplers: HashMap<Sampling, wgpu::Sampler>,
    groups: HashMap<TextureSet, (BindGroup, DecalMapBindings)>,
    /// The images of the patches of ground that are drawn.
    of_patches: HashSet<AssetId>,
}

impl Textures {
    /// Returns the bind group for a set of textures, if the set has been uploaded.
    pub fn group(&self, set: &TextureSet) -> Option<&BindGroup> {
        self.groups.get(set).map(|(group, _)| group)
    }

    /// Returns the bind group with which a decal reads a set of textures, if the set has been uploaded.
    pub fn decal_group(&self, binder: &mut Binder, set: &TextureSet) -> Option<BindGroup> {
        self.groups.get(set).map(|(_, maps)| binder.group(maps))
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
        let mut upload_slot = |cx: &mut Context, slot: usize, may_be_anisotropic: bool| {
            if let Some(&(mut key)) = set.get(slot)
                && let Some(image) = images.clone().find(|image| image.id == key.image)
            {
                key.sampling.is_anisotropic &= may_be_anisotropic;
                self.upload_one(cx, &key, image)
            } else {
                (cx.defaults.texture.clone(), cx.defaults.sampler.clone())
            }
        };
        let maps = MapBindings(std::array::from_fn(|slot| upload_slot(cx, slot, true)));
        // The anisotropic filter of Mesa's software drivers ignores explicit gradients, on which a decal depends.
        let follows_gradients = !cx.gpu.is_software();
        let decal_maps = DecalMapBindings(std::array::from_fn(|slot| upload_slot(cx, slot, follows_gradients)));
        self.groups.insert(Arc::clone(set), (cx.binder.unpooled_group(&maps), decal_maps));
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
            // The new image may replace one that the pool's groups keep alive.
            cx.binder.clear();
            (Arc::downgrade(image), view)
        });
        let sampler = self.samplers.entry(key.sampling).or_insert_with(|| sampler(&cx.gpu, key.sampling));
        (view.clone(), sampler.clone())
    }

    /// Frees the textures of the patches that are no longer drawn. A map keeps more images than it draws at once.
    pub fn follow_patches(&mut self, drawn: HashSet<AssetId>) {
        let gone = &self.of_patches - &drawn;
        self.free_where(|id, _| gone.contains(&id));
        self.of_patches = drawn;
    }

    /// Frees the textures whose images the CPU has dropped.
    pub fn free_unused(&mut self) {
        self.free_where(|_, image| image.strong_count() == 0);
    }

    /// Frees some textures, and the bind groups that hold them.
    fn free_where(&mut self, is_unused: impl Fn(AssetId, &Weak<Image>) -> bool) {
        let count = self.images.len();
        self.images.retain(|&(id, _), (image, _)| !is_unused(id, image));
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

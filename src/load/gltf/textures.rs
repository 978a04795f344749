//! Converts glTF textures and samplers, and measures the images that they name.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, Vec2};
use gltf::json::texture::{MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use serde::Deserialize;

use super::document::extension;
use super::{Reader, invalid};
use crate::Result;
use crate::keys::Filter;
use crate::load::images;
use crate::scene::{Image, Map, MapKind, Sampling, Wrap};

/// The images that a model's materials have asked for.
#[derive(Default)]
pub struct Textures<'a> {
    /// Each image by its glTF index. An image whose file is missing is `None`.
    images: HashMap<usize, Option<Arc<Image>>>,
    /// Each image by its URI, since exporters often list one file as several images.
    images_by_uri: HashMap<&'a str, Arc<Image>>,
}

impl<'a> Textures<'a> {
    /// Converts a material's reference to a texture, or returns `None` if it has no usable image. The map keeps the
    /// file's `texCoord` as its UV set until `assign_uv_sets` renumbers it.
    pub fn map(&mut self, reader: &'a Reader, kind: MapKind, info: TextureInfo) -> Result<Option<Map>> {
        #[derive(Deserialize)]
        struct Alternative {
            source: Option<Index<json::Image>>,
        }

        reader.document.textures.with(info.index, |texture| {
            let extensions = texture.extensions.as_ref().map(|extensions| &extensions.others);
            let of = |name| Ok(extension::<Alternative>(extensions, name)?.and_then(|other| other.source));
            // The `gltf` crate represents an absent source by the largest index.
            let core = Some(texture.source).filter(|source| source.value() != u32::MAX as usize);
            let [basis, webp]: [Result<_>; 2] = ["KHR_texture_basisu", "EXT_texture_webp"].map(of);
            let sources = [basis?, webp?, core];
            if sources.iter().all(Option::is_none) {
                reader.warn("a texture has no PNG, JPEG, WebP or KTX2 image, and is left out");
            }
            let found = sources.into_iter().flatten().find_map(|source| self.image(reader, source).transpose());
            let Some(image) = found.transpose()? else { return Ok(None) };
            let sampler = texture.sampler.map(|sampler| reader.document.samplers.get(sampler)).transpose()?;
            let TextureTransform { offset, rotation, scale, tex_coord } = info.extensions.transform;
            Ok(Some(Map {
                kind,
                image,
                sampling: sampler.map(sampling).unwrap_or_default(),
                uv_set: tex_coord.unwrap_or(info.tex_coord),
                // Counter-clockwise on an image whose V runs down is a negative angle.
                uv_transform: Affine2::from_scale_angle_translation(scale.unwrap_or(Vec2::ONE), -rotation, offset),
            }))
        })
    }

    /// Measures an image, queues it for decoding, and returns an empty placeholder for it. A missing file gives `None`
    /// and a warning, or an error if `Files::is_strict` is set.
    fn image(&mut self, reader: &'a Reader, index: Index<json::Image>) -> Result<Option<Arc<Image>>> {
        if let Some(image) = self.images.get(&index.value()) {
            return Ok(image.clone());
        }
        let image = reader.document.images.with(index, |image| {
            let uri = image.uri.as_deref();
            if let Some(known) = uri.and_then(|uri| self.images_by_uri.get(uri)) {
                return Ok(Some(known.clone()));
            }
            let bytes = match (uri, image.buffer_view) {
                (Some(uri), _) => match reader.fetch(uri) {
                    Err(error) if error.is_not_found() && !reader.files.is_strict => {
                        reader.warn(format!(
                            "images[{index}]: `{uri:.200}` is missing, so the model is drawn without it"
                        ));
                        return Ok(None);
                    }
                    fetched => fetched?,
                },
                (None, Some(view)) => reader.view(view)?.to_vec(),
                (None, None) => return Err(invalid("it has neither a `uri` nor a `bufferView`")),
            };
            // Many images may name one large buffer view, and each keeps its own copy until it is decoded, so the copy
            // counts against the budget if it is larger than the pixels.
            let copied = if uri.is_none() { bytes.len() } else { 0 };
            let (measured, warning) = images::measure_texture(bytes)?;
            if let Some(warning) = warning {
                reader.warn(format!("images[{index}]: {warning}"));
            }
            reader.memory.spend(measured.bytes.max(copied))?;
            let placeholder = Arc::new(Image::from_rgba(Default::default()));
            reader.images.borrow_mut().push((index.value(), placeholder.id, measured));
            self.images_by_uri.extend(uri.map(|uri| (uri, placeholder.clone())));
            Ok(Some(placeholder))
        })?;
        self.images.insert(index.value(), image.clone());
        Ok(image)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TextureInfo {
    index: Index<json::Texture>,
    #[serde(default)]
    tex_coord: u32,
    #[serde(default)]
    extensions: TextureInfoExtensions,
}

#[derive(Default, Deserialize)]
struct TextureInfoExtensions {
    #[serde(default, rename = "KHR_texture_transform")]
    transform: TextureTransform,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TextureTransform {
    offset: Vec2,
    rotation: f32,
    scale: Option<Vec2>,
    tex_coord: Option<u32>,
}

fn sampling(sampler: &Sampler) -> Sampling {
    use Filter::{Linear, Nearest};
    let wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Wrap::MirroredRepeat,
        _ => Wrap::Repeat,
    });
    let (minify, mipmap) = match sampler.min_filter {
        Some(Valid(MinFilter::Nearest)) => (Nearest, None),
        Some(Valid(MinFilter::Linear)) => (Linear, None),
        Some(Valid(MinFilter::NearestMipmapNearest)) => (Nearest, Some(Nearest)),
        Some(Valid(MinFilter::LinearMipmapNearest)) => (Linear, Some(Nearest)),
        Some(Valid(MinFilter::NearestMipmapLinear)) => (Nearest, Some(Linear)),
        _ => (Linear, Some(Linear)),
    };
    let magnify = if sampler.mag_filter == Some(Valid(MagFilter::Nearest)) { Nearest } else { Linear };
    Sampling { wrap, magnify, minify, mipmap, ..Sampling::default() }
}

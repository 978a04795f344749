//! Materials, and the textures and images that they name.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::texture::{MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use serde::Deserialize;
use serde_json::Value;

use super::document::{extension, field};
use super::{Reader, at_most, invalid};
use crate::Result;
use crate::limits::{self, MAGNITUDE};
use crate::load::images;
use crate::scene::keys::{Alpha, Filter};
use crate::scene::{Factors, Image, Map, MapKind, MaterialInstance, Sampling, Wrap};

/// Where in a material each texture is named.
const MAPS: [(MapKind, &str); MapKind::COUNT] = [
    (MapKind::Color, "/pbrMetallicRoughness/baseColorTexture"),
    (MapKind::MetallicRoughness, "/pbrMetallicRoughness/metallicRoughnessTexture"),
    (MapKind::Normal, "/normalTexture"),
    (MapKind::Emissive, "/emissiveTexture"),
    (MapKind::Occlusion, "/occlusionTexture"),
    (MapKind::Transmission, "/extensions/KHR_materials_transmission/transmissionTexture"),
    (MapKind::Clearcoat, "/extensions/KHR_materials_clearcoat/clearcoatTexture"),
    (MapKind::SheenColor, "/extensions/KHR_materials_sheen/sheenColorTexture"),
    (MapKind::SpecularColor, "/extensions/KHR_materials_specular/specularColorTexture"),
    (MapKind::ClearcoatNormal, "/extensions/KHR_materials_clearcoat/clearcoatNormalTexture"),
    (MapKind::ClearcoatRoughness, "/extensions/KHR_materials_clearcoat/clearcoatRoughnessTexture"),
    (MapKind::Thickness, "/extensions/KHR_materials_volume/thicknessTexture"),
    (MapKind::Specular, "/extensions/KHR_materials_specular/specularTexture"),
    (MapKind::SheenRoughness, "/extensions/KHR_materials_sheen/sheenRoughnessTexture"),
    (MapKind::Iridescence, "/extensions/KHR_materials_iridescence/iridescenceTexture"),
    (MapKind::FilmThickness, "/extensions/KHR_materials_iridescence/iridescenceThicknessTexture"),
];

/// An `ior` of 0 stands for infinity. With this one, reflectance is within 0.04% of 1.
const INFINITE_IOR: f32 = 1e4;

/// What a material asks of the geometry that it is on.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    /// The `TEXCOORD_n` that fills each of a mesh's two UV sets.
    pub uv_sets: [u32; 2],
    /// Which of those two a normal map reads.
    pub tangents_for: Option<usize>,
}

/// A model's materials, in the order in which primitives first ask for them.
#[derive(Default)]
pub struct Materials<'a> {
    pub list: Vec<MaterialInstance>,
    pub names: BTreeSet<String>,
    made: HashMap<(Option<usize>, bool), (usize, Needs)>,
    images: HashMap<usize, Arc<Image>>,
    /// Exporters often list one file as several images.
    images_by_uri: HashMap<&'a str, Arc<Image>>,
}

impl<'a> Materials<'a> {
    /// One of the file's materials, or the default one. Geometry that cannot be lit gets an unlit copy.
    pub fn get(
        &mut self,
        reader: &'a Reader,
        index: Option<Index<json::Material>>,
        is_lit: bool,
    ) -> Result<(usize, Needs)> {
        let key = (index.map(|index| index.value()), is_lit);
        if let Some(&made) = self.made.get(&key) {
            return Ok(made);
        }
        at_most(self.list.len() + 1, limits::MATERIALS, "materials")?;
        let mut read = |material| self.material(reader, material, is_lit);
        let mut material = match key.0 {
            Some(index) => reader.document.materials.with(Index::new(index as u32), read)?,
            None => read(&Value::Null)?,
        };
        let made = (self.list.len(), assign_uv_sets(reader, &mut material.maps));
        self.list.push(material);
        self.made.insert(key, made);
        Ok(made)
    }

    fn material(&mut self, reader: &'a Reader, material: &Value, is_lit: bool) -> Result<MaterialInstance> {
        let unlit = !is_lit || material.pointer("/extensions/KHR_materials_unlit").is_some();
        self.names.extend(material["name"].as_str().map(String::from));
        let mut maps = Vec::new();
        for (kind, pointer) in MAPS.into_iter().filter(|&(kind, _)| kind == MapKind::Color || !unlit) {
            if let Some(info) = field(material, pointer)? {
                maps.extend(self.map(reader, kind, info)?);
            }
        }
        let alpha = match field::<String>(material, "/alphaMode")?.as_deref() {
            None | Some("OPAQUE") => Alpha::Opaque,
            Some("MASK") => Alpha::Mask,
            Some("BLEND") => Alpha::Blend,
            Some(other) => return Err(invalid(format!("`{other:.40}` is not an alpha mode"))),
        };
        let mut factors = factors(material)?;
        if unlit {
            factors = Factors { color: factors.color, alpha_cutoff: factors.alpha_cutoff, ..Factors::default() };
        }
        let double_sided = field(material, "/doubleSided")?.unwrap_or(false);
        Ok(MaterialInstance { factors, maps, alpha, unlit, double_sided, ..MaterialInstance::default() })
    }

    /// The map keeps the file's `texCoord` as its UV set until `assign_uv_sets`.
    fn map(&mut self, reader: &'a Reader, kind: MapKind, info: TextureInfo) -> Result<Option<Map>> {
        #[derive(Deserialize)]
        struct Webp {
            source: Option<Index<json::Image>>,
        }

        reader.document.textures.with(info.index, |texture| {
            let extensions = texture.extensions.as_ref().map(|extensions| &extensions.others);
            let webp = extension::<Webp>(extensions, "EXT_texture_webp")?.and_then(|webp| webp.source);
            // The crate marks an absent source with the largest index.
            let Some(source) = webp.or(Some(texture.source).filter(|source| source.value() != u32::MAX as usize))
            else {
                reader.warn("a texture has no PNG, JPEG or WebP image, and is left out");
                return Ok(None);
            };
            let sampler = texture.sampler.map(|sampler| reader.document.samplers.get(sampler)).transpose()?;
            let TextureTransform { offset, rotation, scale, tex_coord } = info.extensions.transform;
            Ok(Some(Map {
                kind,
                image: self.image(reader, source)?,
                sampling: sampler.map(sampling).unwrap_or_default(),
                uv_set: tex_coord.unwrap_or(info.tex_coord),
                // Counter-clockwise on an image whose V runs down is a negative angle.
                uv_transform: Affine2::from_scale_angle_translation(scale.unwrap_or(Vec2::ONE), -rotation, offset),
            }))
        })
    }

    fn image(&mut self, reader: &'a Reader, index: Index<json::Image>) -> Result<Arc<Image>> {
        if let Some(image) = self.images.get(&index.value()) {
            return Ok(image.clone());
        }
        let image = reader.document.images.with(index, |image| {
            let uri = image.uri.as_deref();
            if let Some(known) = uri.and_then(|uri| self.images_by_uri.get(uri)) {
                return Ok(known.clone());
            }
            let bytes = match (uri, image.buffer_view) {
                (Some(uri), _) => reader.fetch(uri)?,
                (None, Some(view)) => reader.view(view)?.to_vec(),
                (None, None) => return Err(invalid("it has neither a `uri` nor a `bufferView`")),
            };
            // Many images may lie in one large view, and each has a copy of it until it is decoded.
            let copied = if uri.is_none() { bytes.len() } else { 0 };
            let measured = images::measure_texture(bytes)?;
            reader.memory.spend(measured.bytes.max(copied))?;
            let stand_in = Arc::new(Image::from_rgba(Default::default()));
            reader.images.borrow_mut().push((index.value(), stand_in.id, measured));
            self.images_by_uri.extend(uri.map(|uri| (uri, stand_in.clone())));
            Ok(stand_in)
        })?;
        self.images.insert(index.value(), image.clone());
        Ok(image)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TextureInfo {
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

/// Fits the `TEXCOORD_n` that the maps name into a mesh's two sets.
fn assign_uv_sets(reader: &Reader, maps: &mut Vec<Map>) -> Needs {
    let mut named: BTreeSet<u32> = maps.iter().map(|map| map.uv_set).collect();
    // A set to spare goes to the usual ones, which a scene's own material may want.
    for usual in [0, 1] {
        if named.len() < 2 {
            named.insert(usual);
        }
    }
    let uv_sets = [(); 2].map(|()| named.pop_first().unwrap_or_default());
    if !named.is_empty() {
        reader.warn("a material reads more than two UV sets; the textures on its later ones are left out");
        maps.retain(|map| uv_sets.contains(&map.uv_set));
    }
    maps.iter_mut().for_each(|map| map.uv_set = u32::from(map.uv_set == uv_sets[1]));
    let normal_map = maps.iter().find(|map| matches!(map.kind, MapKind::Normal | MapKind::ClearcoatNormal));
    Needs { uv_sets, tangents_for: normal_map.map(|map| map.uv_set as usize) }
}

/// Each factor is clamped to the range that its specification gives.
fn factors(material: &Value) -> Result<Factors> {
    let number = |pointer: &str, default: f32, most: f32| -> Result<f32> {
        Ok(field(material, pointer)?.unwrap_or(default).clamp(0.0, most))
    };
    let color = |pointer: &str, default: Vec3, most: f32| -> Result<Vec3> {
        Ok(field(material, pointer)?.unwrap_or(default).clamp(Vec3::ZERO, Vec3::splat(most)))
    };
    let khr = |extension: &str, key: &str| format!("/extensions/KHR_materials_{extension}/{key}");
    let base_color = field(material, "/pbrMetallicRoughness/baseColorFactor")?.unwrap_or(Vec4::ONE);
    let ior = number(&khr("ior", "ior"), 1.5, INFINITE_IOR)?;
    // The floors keep the logarithm of black, and its quotient, finite.
    let attenuation = color(&khr("volume", "attenuationColor"), Vec3::ONE, 1.0)?.max(Vec3::splat(1e-6));
    let distance = number(&khr("volume", "attenuationDistance"), f32::INFINITY, f32::INFINITY)?.max(1e-6);
    Ok(Factors {
        color: base_color.clamp(Vec4::ZERO, Vec4::ONE),
        emissive: color("/emissiveFactor", Vec3::ZERO, 1.0)?
            * number(&khr("emissive_strength", "emissiveStrength"), 1.0, MAGNITUDE)?,
        alpha_cutoff: number("/alphaCutoff", 0.5, MAGNITUDE)?,
        specular_color: color(&khr("specular", "specularColorFactor"), Vec3::ONE, MAGNITUDE)?,
        specular: number(&khr("specular", "specularFactor"), 1.0, 1.0)?,
        sheen_color: color(&khr("sheen", "sheenColorFactor"), Vec3::ZERO, 1.0)?,
        sheen_roughness: number(&khr("sheen", "sheenRoughnessFactor"), 0.0, 1.0)?,
        absorption: attenuation.map(|channel| -channel.ln() / distance),
        thickness: number(&khr("volume", "thicknessFactor"), 0.0, MAGNITUDE)?,
        metallic: number("/pbrMetallicRoughness/metallicFactor", 1.0, 1.0)?,
        roughness: number("/pbrMetallicRoughness/roughnessFactor", 1.0, 1.0)?,
        normal_scale: field(material, "/normalTexture/scale")?.unwrap_or(1.0),
        occlusion_strength: number("/occlusionTexture/strength", 1.0, 1.0)?,
        clearcoat: number(&khr("clearcoat", "clearcoatFactor"), 0.0, 1.0)?,
        clearcoat_roughness: number(&khr("clearcoat", "clearcoatRoughnessFactor"), 0.0, 1.0)?,
        clearcoat_normal_scale: field(material, &khr("clearcoat", "clearcoatNormalTexture/scale"))?.unwrap_or(1.0),
        transmission: number(&khr("transmission", "transmissionFactor"), 0.0, 1.0)?,
        ior: if ior == 0.0 { INFINITE_IOR } else { ior.max(1.0) },
        iridescence: number(&khr("iridescence", "iridescenceFactor"), 0.0, 1.0)?,
        film_ior: number(&khr("iridescence", "iridescenceIor"), 1.3, INFINITE_IOR)?.max(1.0),
        thinnest_film: number(&khr("iridescence", "iridescenceThicknessMinimum"), 100.0, MAGNITUDE)?,
        thickest_film: number(&khr("iridescence", "iridescenceThicknessMaximum"), 400.0, MAGNITUDE)?,
        ..Factors::default()
    })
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
    Sampling { wrap, magnify, minify, mipmap }
}

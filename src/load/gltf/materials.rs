//! Converts glTF materials and their extensions.

use std::collections::{BTreeSet, HashMap};

use glam::{Vec3, Vec4};
use gltf::json::{self, Index};
use serde_json::Value;

use super::document::field;
use super::textures::Textures;
use super::{Reader, at_most, invalid};
use crate::Result;
use crate::keys::Alpha;
use crate::limits::{self, MAGNITUDE};
use crate::scene::{Factors, MapKind, MaterialInstance};

/// The JSON pointer to each kind of texture within a material. `MapKind::Glossiness` is in `GLOSSY_MAPS` instead.
const MAPS: [(MapKind, &str); MapKind::COUNT - 1] = [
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
    (MapKind::Anisotropy, "/extensions/KHR_materials_anisotropy/anisotropyTexture"),
];

const GLOSSY: &str = "/extensions/KHR_materials_pbrSpecularGlossiness";
/// The JSON pointers to the specular-glossiness extension's textures, which replace the core material's.
const GLOSSY_MAPS: [(MapKind, &str); 3] = [
    (MapKind::Color, "/extensions/KHR_materials_pbrSpecularGlossiness/diffuseTexture"),
    (MapKind::SpecularColor, "/extensions/KHR_materials_pbrSpecularGlossiness/specularGlossinessTexture"),
    (MapKind::Glossiness, "/extensions/KHR_materials_pbrSpecularGlossiness/specularGlossinessTexture"),
];

/// The finite value used for an `ior` of 0, which glTF defines as infinity. With it, reflectance is within 0.04% of 1.
const INFINITE_IOR: f32 = 1e4;

/// The vertex attributes that a material needs from its geometry.
#[derive(Clone, Copy, Debug)]
pub struct AttributeNeeds {
    /// The `TEXCOORD_n` that fills each of a mesh's two UV sets.
    pub uv_sets: [u32; 2],
    /// The UV set for which tangents are needed, if any.
    pub tangents_for: Option<usize>,
}

/// A model's materials, in the order in which primitives first ask for them.
#[derive(Default)]
pub struct Materials<'a> {
    pub list: Vec<MaterialInstance>,
    pub names: BTreeSet<String>,
    /// The index in `list` and the needs of each converted material, by its glTF index and by whether it is lit.
    made: HashMap<(Option<usize>, bool), (usize, AttributeNeeds)>,
    textures: Textures<'a>,
}

impl<'a> Materials<'a> {
    /// Returns the index in `list` of one of the file's materials, or of the default one, converting it on first use.
    /// Geometry that cannot be lit gets an unlit copy.
    pub fn get(
        &mut self,
        reader: &'a Reader,
        index: Option<Index<json::Material>>,
        is_lit: bool,
    ) -> Result<(usize, AttributeNeeds)> {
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
        let made = (self.list.len(), assign_uv_sets(reader, &mut material));
        self.list.push(material);
        self.made.insert(key, made);
        Ok(made)
    }

    fn material(&mut self, reader: &'a Reader, material: &Value, is_lit: bool) -> Result<MaterialInstance> {
        let is_unlit = material.pointer("/extensions/KHR_materials_unlit").is_some();
        let unlit = is_unlit || !is_lit;
        let is_glossy = material.pointer(GLOSSY).is_some();
        self.names.extend(material["name"].as_str().map(String::from));
        let mut factors = factors(material)?;
        let mut named = Vec::from(MAPS);
        if is_glossy {
            factors = with_glossiness(factors, material)?;
            named.retain(|(kind, _)| {
                !matches!(kind, MapKind::Color | MapKind::MetallicRoughness | MapKind::SpecularColor)
            });
            named.extend(GLOSSY_MAPS);
        }
        if unlit {
            // `KHR_materials_unlit` turns emission off. Lines and points that are unlit only for lack of normals keep
            // it.
            let emissive = if is_unlit { Vec3::ZERO } else { factors.emissive };
            factors =
                Factors { color: factors.color, alpha_cutoff: factors.alpha_cutoff, emissive, ..Factors::default() };
            named.retain(|&(kind, _)| kind == MapKind::Color || (kind == MapKind::Emissive && !is_unlit));
        }
        let mut maps = Vec::new();
        for (kind, pointer) in named {
            let Some(info) = field(material, pointer)? else { continue };
            // If an image is missing, its factor of one would make the whole surface glow or be a mirror, so the factor
            // is reset.
            match (self.textures.map(reader, kind, info)?, kind) {
                (Some(map), _) => maps.push(map),
                (None, MapKind::Emissive) => factors.emissive = Vec3::ZERO,
                (None, MapKind::MetallicRoughness) => factors.metallic = 0.0,
                (None, MapKind::Glossiness) => {
                    factors.specular_color = Vec3::splat(0.04);
                    factors.roughness = 1.0;
                }
                (None, _) => {}
            }
        }
        let alpha = match field::<String>(material, "/alphaMode")?.as_deref() {
            None | Some("OPAQUE") => Alpha::Opaque,
            Some("MASK") => Alpha::Mask,
            Some("BLEND") => Alpha::Blend,
            Some(other) => return Err(invalid(format!("`{other:.40}` is not an alpha mode"))),
        };
        let double_sided = field(material, "/doubleSided")?.unwrap_or(false);
        Ok(MaterialInstance { factors, maps, alpha, unlit, double_sided, ..MaterialInstance::default() })
    }
}

/// Chooses the two `TEXCOORD_n` that a mesh keeps for this material, and renumbers the maps' UV sets to 0 and 1.
fn assign_uv_sets(reader: &Reader, MaterialInstance { maps, factors, .. }: &mut MaterialInstance) -> AttributeNeeds {
    let mut named: BTreeSet<u32> = maps.iter().map(|map| map.uv_set).collect();
    // If the maps read fewer than two sets, `TEXCOORD_0` and then `TEXCOORD_1` fill the rest, since a scene may replace
    // the material with one that reads them.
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
    let tangents_for = match normal_map {
        Some(map) => Some(map.uv_set as usize),
        None if factors.anisotropy > 0.0 => Some(0),
        None => None,
    };
    AttributeNeeds { uv_sets, tangents_for }
}

/// Reads a material's factors. Those that have a range in their specification are clamped to it.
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
    // The lower bounds keep the logarithm of black, and its quotient by the distance, finite.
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
        anisotropy: number(&khr("anisotropy", "anisotropyStrength"), 0.0, 1.0)?,
        anisotropy_rotation: field(material, &khr("anisotropy", "anisotropyRotation"))?.unwrap_or(0.0),
        dispersion: number(&khr("dispersion", "dispersion"), 0.0, MAGNITUDE)?,
        ..Factors::default()
    })
}

/// Converts a specular-glossiness material. It becomes a dielectric of infinite `ior`, whose reflectance is therefore
/// the specular colour.
fn with_glossiness(factors: Factors, material: &Value) -> Result<Factors> {
    let pointer = |key: &str| format!("{GLOSSY}/{key}Factor");
    Ok(Factors {
        color: field(material, &pointer("diffuse"))?.unwrap_or(Vec4::ONE).clamp(Vec4::ZERO, Vec4::ONE),
        specular_color: field(material, &pointer("specular"))?.unwrap_or(Vec3::ONE).clamp(Vec3::ZERO, Vec3::ONE),
        roughness: 1.0 - field(material, &pointer("glossiness"))?.unwrap_or(1.0_f32).clamp(0.0, 1.0),
        metallic: 0.0,
        specular: 1.0,
        ior: INFINITE_IOR,
        ..factors
    })
}

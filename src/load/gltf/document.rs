//! Extracts a model's JSON from its container, sanitises it, and splits it into lists that check their indices.

use gltf::json::extensions::scene::khr_lights_punctual::Light;
use gltf::json::validation::{Checked, USize64};
use gltf::json::{self, Index};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{Budget, invalid};
use crate::files::text_of;
use crate::keys::in_plain_words;
use crate::limits::MAGNITUDE;
use crate::{Error, Result};

const SUPPORTED_EXTENSIONS: [&str; 22] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// The top-level arrays of a glTF file.
pub struct Document {
    pub accessors: List<json::Accessor>,
    pub animations: List<json::Animation>,
    pub buffers: List<json::Buffer>,
    pub cameras: List<json::Camera>,
    pub images: List<json::Image>,
    pub lights: List<Light>,
    /// The materials stay as raw JSON, so that core and extension properties are read alike.
    pub materials: List<Value>,
    pub meshes: List<json::Mesh>,
    pub nodes: List<json::Node>,
    pub samplers: List<json::texture::Sampler>,
    pub scenes: List<Scene>,
    pub skins: List<json::Skin>,
    pub textures: List<json::Texture>,
    pub variants: List<Variant>,
    pub views: List<json::buffer::View>,
    pub default_scene: Option<Index<Scene>>,
    pub ignored_extensions: Vec<String>,
}

/// A glTF scene. The `gltf` crate's own type requires `nodes`, which the specification does not.
#[derive(Deserialize)]
pub struct Scene {
    #[serde(default)]
    pub nodes: Vec<Index<json::Node>>,
}

/// A named variant of `KHR_materials_variants`.
#[derive(Deserialize)]
pub struct Variant {
    #[serde(default)]
    pub name: String,
}

impl Document {
    pub fn parse(bytes: &[u8], memory: &Budget) -> Result<Self> {
        let text = text_of(bytes).map_err(|error| invalid(format!("not glTF: {error}")))?;
        // The parsed tree is far larger than its text. It has a map for each `{`, and a value after each `[` or `,`.
        let count = |characters: &[u8]| bytes.iter().filter(|byte| characters.contains(byte)).count();
        memory.spend(count(b"{").saturating_mul(768))?;
        memory.spend(count(b"[,").saturating_mul(96))?;
        let mut root: Value = serde_json::from_str(&text).map_err(|error| invalid(format!("not glTF: {error}")))?;
        sanitize(&mut root);
        check_version(&root)?;

        let root = &mut root;
        let unsupported = |name: &String| !SUPPORTED_EXTENSIONS.contains(&name.as_str());
        if let Some(name) = List::take(root, "/extensionsRequired")?.items.into_iter().find(unsupported) {
            return Err(invalid(format!("the model requires the extension {name:.80}, which is not supported")));
        }
        drop_channels_without_nodes(root);
        Ok(Self {
            accessors: List::take(root, "/accessors")?,
            animations: List::take(root, "/animations")?,
            buffers: List::take(root, "/buffers")?,
            cameras: List::take(root, "/cameras")?,
            images: List::take(root, "/images")?,
            lights: List::take(root, "/extensions/KHR_lights_punctual/lights")?,
            materials: List::take(root, "/materials")?,
            meshes: List::take(root, "/meshes")?,
            nodes: List::take(root, "/nodes")?,
            samplers: List::take(root, "/samplers")?,
            scenes: List::take(root, "/scenes")?,
            skins: List::take(root, "/skins")?,
            textures: List::take(root, "/textures")?,
            variants: List::take(root, "/extensions/KHR_materials_variants/variants")?,
            views: List::take(root, "/bufferViews")?,
            default_scene: field(root, "/scene")?,
            ignored_extensions: List::take(root, "/extensionsUsed")?.items.into_iter().filter(unsupported).collect(),
        })
    }
}

/// Returns the JSON of a `.gltf` or `.glb` file, and a GLB file's binary chunk. The `gltf` crate's reader is not used,
/// because it refuses unknown chunks, which are legal, and panics on a length under twelve.
pub fn chunks(file: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    if !file.starts_with(b"glTF") {
        return Ok((file, None));
    }
    let cut_short = || invalid("the GLB file is cut short");
    let word = |offset: usize| file.get(offset..).and_then(<[u8]>::first_chunk).map(|word| u32::from_le_bytes(*word));
    let (version, length) = word(4).zip(word(8)).ok_or_else(cut_short)?;
    if version != 2 {
        return Err(invalid(format!("GLB version {version} is not supported, only 2")));
    }
    let file = file.get(..length as usize).ok_or_else(cut_short)?;
    let chunk = |offset: usize| file.get(offset + 8..)?.get(..word(offset)? as usize);
    let has_type = |offset: usize, kind: &[u8]| file.get(offset + 4..offset + 8) == Some(kind);
    let json = chunk(12).ok_or_else(cut_short)?;
    if !has_type(12, b"JSON") {
        return Err(invalid("the GLB file does not start with a JSON chunk"));
    }
    let second = 20 + json.len();
    let binary = if has_type(second, b"BIN\0") { Some(chunk(second).ok_or_else(cut_short)?) } else { None };
    // Some writers pad the JSON with zeros, where the specification asks for spaces.
    let json_length = json.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    Ok((&json[..json_length], binary))
}

/// Removes `extras`, which may hold anything. Turns a number such as `3.0` into an integer, since JSON Schema counts it
/// as one. Clamps numbers to `MAGNITUDE`, so that no later sum overflows and every float is finite.
fn sanitize(value: &mut Value) {
    match value {
        Value::Object(object) => {
            object.remove("extras");
            object.values_mut().for_each(sanitize);
        }
        Value::Array(array) => array.iter_mut().for_each(sanitize),
        Value::Number(number) => {
            let number = number.as_f64().unwrap_or_default().clamp(-f64::from(MAGNITUDE), MAGNITUDE.into());
            *value = if number.fract() == 0.0 { (number as i64).into() } else { number.into() };
        }
        _ => {}
    }
}

fn check_version(root: &Value) -> Result<()> {
    let version: String = field(root, "/asset/version")?.ok_or_else(|| invalid("not glTF: no `asset.version`"))?;
    if version.split('.').next() != Some("2") {
        return Err(invalid(format!("glTF version {version:.20} is not supported, only 2")));
    }
    match field::<String>(root, "/asset/minVersion")? {
        Some(least) if least != "2.0" => {
            Err(invalid(format!("`minVersion` asks for glTF {least:.20}, and only 2.0 is supported")))
        }
        _ => Ok(()),
    }
}

/// Drops each animation channel that targets no node. Such a channel belongs to an extension like
/// `KHR_animation_pointer`.
fn drop_channels_without_nodes(root: &mut Value) {
    for animation in root.get_mut("animations").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(Value::Array(channels)) = animation.get_mut("channels") {
            channels.retain(|channel| channel.pointer("/target/node").is_some());
        }
    }
}

/// One of the document's top-level arrays.
pub struct List<T> {
    name: &'static str,
    items: Vec<T>,
}

impl<T: DeserializeOwned> List<T> {
    /// Moves the array at a JSON pointer out of the document, and parses its items.
    fn take(root: &mut Value, pointer: &'static str) -> Result<Self> {
        let name = pointer.rsplit('/').next().unwrap_or_default();
        let values = match root.pointer_mut(pointer).map(Value::take) {
            None | Some(Value::Null) => Vec::new(),
            Some(Value::Array(values)) => values,
            Some(_) => return Err(invalid("not an array").at(name)),
        };
        let item =
            |(index, value)| T::deserialize(value).map_err(|error| malformed(&error).at(format!("{name}[{index}]")));
        Ok(Self { name, items: values.into_iter().enumerate().map(item).collect::<Result<_>>()? })
    }
}

impl<T> List<T> {
    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn indices(&self) -> impl Iterator<Item = Index<T>> + use<T> {
        (0..self.len() as u32).map(Index::new)
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.items.iter()
    }

    pub fn get(&self, index: Index<T>) -> Result<&T> {
        self.items.get(index.value()).ok_or_else(|| invalid(format!("{}[{index}] does not exist", self.name)))
    }

    /// Calls `read` on an item, and adds the item's name and index to any error.
    pub fn with<'a, R>(&'a self, index: Index<T>, read: impl FnOnce(&'a T) -> Result<R>) -> Result<R> {
        read(self.get(index)?).map_err(|error| error.at(format!("{}[{index}]", self.name)))
    }
}

/// Parses the value at a JSON pointer, if there is one.
pub fn field<T: DeserializeOwned>(object: &Value, pointer: &str) -> Result<Option<T>> {
    let value = object.pointer(pointer).filter(|value| !value.is_null());
    value.map(T::deserialize).transpose().map_err(|error| malformed(&error).at(pointer[1..].replace('/', ".")))
}

/// Parses the object of an extension that the `gltf` crate leaves as raw JSON.
pub fn extension<T: DeserializeOwned>(extensions: Option<&Map<String, Value>>, name: &str) -> Result<Option<T>> {
    let value = extensions.and_then(|extensions| extensions.get(name));
    value.map(T::deserialize).transpose().map_err(|error| malformed(&error).at(name))
}

/// Returns the value of an enumerated property, or an error if glTF does not define it.
pub fn known<T: Copy>(choice: &Checked<T>, key: &str) -> Result<T> {
    match choice {
        Checked::Valid(choice) => Ok(*choice),
        Checked::Invalid => Err(invalid(format!("`{key}` has a value that glTF does not define"))),
    }
}

/// Converts a size from the file, saturating on a 32-bit machine.
pub fn size(number: USize64) -> usize {
    usize::try_from(number.0).unwrap_or(usize::MAX)
}

fn malformed(error: &serde_json::Error) -> Error {
    invalid(in_plain_words(&error.to_string()))
}

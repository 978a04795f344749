//! Each test builds its own small file, and every model that loads is checked against its invariants.

mod accessors;
mod animation;
mod compression;
mod invariants;
mod materials;
mod meshes;
mod mutations;
mod refusals;
mod scenes;

use std::collections::BTreeSet;
use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use base64_simd::STANDARD;
use bytemuck::Pod;
use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use crate::Result;
use crate::files::Files;
use crate::scene::{Mesh, Model};

const TRIANGLE: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
const PRIMITIVE: &str = "/meshes/0/primitives/0";

trait Component: Pod {
    const CODE: u32;
}

macro_rules! components {
    ($($type:ty = $code:literal),*) => { $(impl Component for $type { const CODE: u32 = $code; })* };
}
components!(i8 = 5120, u8 = 5121, i16 = 5122, u16 = 5123, u32 = 5125, f32 = 5126);

/// A builder of glTF files with one buffer.
#[derive(Clone)]
struct File {
    json: Value,
    buffer: Vec<u8>,
}

impl File {
    /// Returns a file with one scene, node, mesh and primitive. The positions are accessor 0 in view 0.
    fn with_positions<T: Component>(positions: &[T]) -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {}}]}],
        });
        let mut file = Self { json, buffer: Vec::new() };
        file.attribute("POSITION", "VEC3", positions);
        file
    }

    fn triangle() -> Self {
        Self::with_positions(&TRIANGLE)
    }

    /// Sets the value at a JSON pointer, and creates any missing objects along it.
    fn set(&mut self, pointer: &str, value: impl Into<Value>) -> &mut Self {
        *pointer.split('/').skip(1).fold(&mut self.json, |outer, key| match key.parse::<usize>() {
            Ok(index) => &mut outer[index],
            Err(_) => &mut outer[key],
        }) = value.into();
        self
    }

    fn set_primitive(&mut self, key: &str, value: impl Into<Value>) -> &mut Self {
        self.set(&format!("{PRIMITIVE}/{key}"), value)
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let mut items = self.json[list].as_array().cloned().unwrap_or_default();
        items.push(item);
        let index = items.len() - 1;
        self.json[list] = items.into();
        index
    }

    /// Appends bytes to the buffer, and returns a buffer view of them as JSON.
    fn append<T: Pod>(&mut self, data: &[T]) -> Value {
        let offset = self.buffer.len();
        self.buffer.extend_from_slice(bytemuck::cast_slice(data));
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        json!({"buffer": 0, "byteOffset": offset, "byteLength": size_of_val(data)})
    }

    fn view<T: Pod>(&mut self, data: &[T]) -> usize {
        let view = self.append(data);
        self.push("bufferViews", view)
    }

    fn accessor<T: Component>(&mut self, shape: &str, data: &[T]) -> usize {
        let width = match shape {
            "SCALAR" => 1,
            "MAT4" => 16,
            vector => vector[3..].parse().unwrap(),
        };
        let view = self.view(data);
        let count = data.len() / width;
        self.push("accessors", json!({"bufferView": view, "componentType": T::CODE, "type": shape, "count": count}))
    }

    fn normalized<T: Component>(&mut self, shape: &str, data: &[T]) -> usize {
        let accessor = self.accessor(shape, data);
        self.set(&format!("/accessors/{accessor}/normalized"), true);
        accessor
    }

    fn attribute<T: Component>(&mut self, name: &str, shape: &str, data: &[T]) -> &mut Self {
        let accessor = self.accessor(shape, data);
        self.set_primitive(&format!("attributes/{name}"), accessor)
    }

    fn indices<T: Component>(&mut self, indices: &[T]) -> &mut Self {
        let accessor = self.accessor("SCALAR", indices);
        self.set_primitive("indices", accessor)
    }

    /// Adds normals along +Z. With normals the vertices stay as they are stored, whereas generating flat ones would
    /// rebuild them.
    fn facing_z(&mut self) -> &mut Self {
        let count = self.json["accessors"][0]["count"].as_u64().unwrap();
        self.attribute("NORMAL", "VEC3", &[0.0_f32, 0.0, 1.0].repeat(count as usize))
    }

    /// Adds a texture of one pixel.
    fn texture(&mut self, rgba: [u8; 4]) -> usize {
        let view = self.view(&pixel(rgba, image::ImageFormat::Png));
        let source = self.push("images", json!({"bufferView": view}));
        self.push("textures", json!({"source": source}))
    }

    fn material(&mut self, material: Value) -> &mut Self {
        self.set("/materials", json!([material])).set_primitive("material", 0)
    }

    /// Returns the JSON, with this buffer before any others.
    fn json_with(&self, buffer: Value) -> Vec<u8> {
        let mut json = self.json.clone();
        let others = json["buffers"].as_array().cloned().unwrap_or_default();
        json["buffers"] = [buffer].into_iter().chain(others).collect();
        serde_json::to_vec(&json).unwrap()
    }

    fn gltf(&self) -> Vec<u8> {
        let uri = format!("data:application/octet-stream;base64,{}", STANDARD.encode_to_string(&self.buffer));
        self.json_with(json!({"byteLength": self.buffer.len(), "uri": uri}))
    }

    fn glb(&self) -> Vec<u8> {
        let mut json = self.json_with(json!({"byteLength": self.buffer.len()}));
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |length: usize| (length as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + json.len() + self.buffer.len()), word(json.len()), *b"JSON"];
        [header.as_flattened(), &json, &word(self.buffer.len()), b"BIN\0", &self.buffer].concat()
    }

    fn model(&self) -> Model {
        read(&self.glb()).unwrap().0
    }

    fn mesh(&self) -> Arc<Mesh> {
        self.model().meshes[0][0].mesh.clone()
    }

    fn warnings(&self) -> Vec<String> {
        read(&self.glb()).unwrap().1.into_iter().collect()
    }

    #[track_caller]
    fn assert_refused(&self, cause: &str) {
        let message = read(&self.glb()).expect_err(cause).to_string();
        assert!(message.contains(cause), "`{message}` should say `{cause}`");
    }
}

fn read(bytes: &[u8]) -> Result<(Model, BTreeSet<String>)> {
    let (measured, warnings) = super::read(&Files::built_in(&[]), Path::new(""), bytes, usize::MAX)?;
    let model = (measured.decode)()?;
    invariants::check(&model);
    Ok((model, warnings))
}

fn pixel(rgba: [u8; 4], format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(1, 1, image::Rgba(rgba)).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Returns the position at each of a mesh's indices, as a flat list.
fn corners(mesh: &Mesh) -> Vec<f32> {
    mesh.indices.iter().flat_map(|&index| mesh.positions[index as usize].to_array()).collect()
}

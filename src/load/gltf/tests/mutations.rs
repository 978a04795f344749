//! Changes valid files at random. Each must either load with its invariants intact or be refused.

use std::sync::LazyLock;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::animation::{animate, skinned};
use super::compression::{with_draco, with_meshopt};
use super::*;

static VALID: LazyLock<[File; 4]> = LazyLock::new(|| [character(), character(), with_meshopt(), with_draco()]);

/// Returns a file that uses a little of every feature.
fn character() -> File {
    let mut file = skinned();
    let map = json!({"index": file.texture([9; 4]), "extensions": {"KHR_texture_transform": {"rotation": 1}}});
    let volume = json!({"attenuationColor": [1, 1, 1], "attenuationDistance": 1});
    file.material(json!({"normalTexture": map, "alphaMode": "BLEND", "extensions": {"KHR_materials_volume": volume}}));
    file.indices(&[0_u8, 1, 2, 1])
        .attribute("TEXCOORD_0", "VEC2", &TRIANGLE[..6])
        .attribute("COLOR_0", "VEC3", &TRIANGLE);
    let indices = json!({"bufferView": file.view(&[1_u8]), "componentType": 5121});
    let values = json!({"bufferView": 0});
    let sparse = json!({"count": 1, "indices": indices, "values": values});
    let target = file.push("accessors", json!({"componentType": 5126, "type": "VEC3", "count": 3, "sparse": sparse}));
    file.set_primitive("mode", 5).set_primitive("targets", json!([{"POSITION": target}]));
    animate(&mut file, "weights", "CUBICSPLINE", "SCALAR", &[0.5; 6]);
    animate(&mut file, "rotation", "LINEAR", "VEC4", &[0.5; 8]);
    file.set(
        "/extensions/KHR_lights_punctual/lights",
        json!([{"type": "spot", "range": 1, "spot": {"outerConeAngle": 1}}]),
    );
    file.push("cameras", json!({"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}));
    let extensions =
        json!({"KHR_lights_punctual": {"light": 0}, "EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 0}}});
    let matrix = glam::Mat4::from_scale(Vec3::splat(2.0)).to_cols_array();
    file.set("/nodes/2", json!({"mesh": 0, "camera": 0, "matrix": matrix, "extensions": extensions}));
    file.set("/scenes/0/nodes", json!([0, 2]));
    file
}

/// Returns the JSON pointer of everything inside a value.
fn pointers(value: &Value, here: &str) -> Vec<String> {
    let inside: Vec<(String, &Value)> = match value {
        Value::Object(object) => object.iter().map(|(key, value)| (format!("{here}/{key}"), value)).collect(),
        Value::Array(array) => array.iter().enumerate().map(|(i, value)| (format!("{here}/{i}"), value)).collect(),
        _ => Vec::new(),
    };
    inside.into_iter().flat_map(|(pointer, value)| [pointers(value, &pointer), vec![pointer]].concat()).collect()
}

fn replacement() -> impl Strategy<Value = Value> {
    let odd =
        json!([null, true, [], {}, "", "VEC4", "SCALAR", "STEP", -1, 0.5, 1e-40, 1e39, 255, 5120, 5125, u32::MAX]);
    prop_oneof![(0..13).prop_map(Value::from), select(odd.as_array().unwrap().clone())]
}

#[test]
fn the_originals_load() {
    assert!(VALID.iter().all(|file| !file.model().meshes[0].is_empty()));
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn changed_json_is_survived(file in any::<Index>(), edits in vec((any::<Index>(), replacement()), 1..3)) {
        let mut file = file.get(&*VALID).clone();
        for (position, value) in edits {
            let pointers = pointers(&file.json, "");
            *file.json.pointer_mut(position.get::<String>(&pointers)).unwrap() = value;
        }
        prop_assert_eq!(read(&file.glb()).is_ok(), read(&file.gltf()).is_ok());
    }

    #[test]
    fn changed_bytes_are_survived(file in any::<Index>(), edits in vec((any::<Index>(), any::<u8>(), 0..8), 1..5)) {
        let file = file.get(&*VALID);
        let mut glb = file.glb();
        for (position, byte, region) in edits {
            // Most changes go in the buffer, since a change to the text seldom leaves valid JSON.
            let start = if region == 0 { 0 } else { glb.len() - file.buffer.len() };
            *position.get_mut(&mut glb[start..]) = byte;
        }
        prop_assert!(read(&glb).err().is_none_or(|error| !error.to_string().is_empty()));
    }
}

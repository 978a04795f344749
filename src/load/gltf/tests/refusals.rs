use super::animation::{animate, skinned};
use super::*;

#[test]
fn a_fault_is_named_with_the_path_to_it() {
    let message =
        "nodes[0]: meshes[0]: primitives[0]: POSITION: accessors[0]: 48 bytes from 0 run past the 36 of its view";
    File::triangle().set("/accessors/0/count", 4).assert_refused(message);
}

#[test]
fn broken_structure_is_refused() {
    let cases = [
        ("/asset/version", json!("1.0"), "version 1.0"),
        ("/asset/minVersion", json!("2.1"), "asks for glTF 2.1"),
        ("/asset", json!(null), "not glTF"),
        ("/scene", json!(4), "scenes[4] does not exist"),
        ("/nodes/0/mesh", json!(1), "meshes[1] does not exist"),
        ("/nodes/0/skin", json!(0), "skins[0] does not exist"),
        ("/nodes/0/scale", json!("big"), "nodes[0]: found \"big\", expected an array of length 3"),
        ("/nodes/0/children", json!([0]), "cycle"),
        ("/nodes", json!([{"children": [1]}, {"children": [0]}]), "cycle"),
        ("/nodes", json!([{"children": [1, 1]}, {}]), "already a child"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), "accessors[9] does not exist"),
        ("/meshes/0/primitives/0/material", json!(0), "materials[0] does not exist"),
        ("/meshes/0/primitives/0/mode", json!(7), "`mode`"),
        ("/accessors/0/type", json!("VEC2"), "Vec3 is needed"),
        ("/accessors/0/componentType", json!(5124), "`componentType`"),
        ("/accessors/0/byteOffset", json!(u64::MAX), "run past"),
        ("/bufferViews/0/byteStride", json!(4), "overlap"),
        ("/bufferViews/0/byteLength", json!(37), "run past the 36 of buffers[0]"),
    ];
    for (pointer, value, cause) in cases {
        File::triangle().set(pointer, value).assert_refused(cause);
    }
}

#[test]
fn broken_data_is_refused() {
    File::with_positions(&[f32::NAN; 9]).assert_refused("not a finite number");
    File::triangle().indices(&[0_u16, 1, u16::MAX]).assert_refused("index 65535 is past its 3 vertices");
    File::triangle().attribute("NORMAL", "VEC3", &[1.0_f32; 6]).assert_refused("2 elements, where 3 are needed");
    skinned().set("/skins/0/joints", json!([1])).assert_refused("uses joint 1");
    skinned().set("/skins/0/joints", json!([1, 2, 3])).assert_refused("2 elements, where 3 are needed");

    let mut file = File::triangle();
    animate(&mut file, "scale", "CUBICSPLINE", "VEC3", &[1.0; 6]);
    file.assert_refused("2 keys need 6 output elements");
    let backwards = file.accessor("SCALAR", &[1.0_f32, 0.0]);
    file.set("/animations/0/samplers/0", json!({"input": backwards, "output": 2})).assert_refused("backwards");
}

#[test]
fn a_cut_glb_is_refused_at_any_length() {
    let glb = File::triangle().glb();
    assert!((0..glb.len()).all(|length| read(&glb[..length]).is_err()));
    assert!(read(b"glTF\x02\0\0\0\0\0\0\0").is_err());
}

#[test]
fn uris_reach_only_relative_files_and_data() {
    let folder = tempfile::tempdir().unwrap();
    let file = File::triangle();
    let buffer = folder.path().join("a.bin");
    std::fs::write(&buffer, &file.buffer).unwrap();
    let absolute = buffer.to_str().unwrap();
    for uri in
        [absolute.to_owned(), absolute.replace('/', "%2F"), format!("file://{absolute}"), "other:a.bin".to_owned()]
    {
        let files = Files::disk();
        let bytes = file.json_with(json!({"byteLength": 36, "uri": uri}));
        let error = crate::load::gltf::read(&files, folder.path(), &bytes, usize::MAX).err().unwrap();
        assert!(
            error.to_string().contains("neither a relative path nor a data URI") && files.take_touched().is_empty()
        );
    }
}

#[test]
fn small_files_cannot_ask_for_huge_allocations() {
    let zeros = |shape: &str, count: u64| json!({"componentType": 5126, "type": shape, "count": count});
    File::triangle().set("/accessors/0", zeros("VEC3", 4_000_000_000)).assert_refused("indices, and the limit");
    File::triangle()
        .set("/accessors/0", zeros("VEC3", 7_000_000))
        .indices(&[0_u32, 1, 6_999_999])
        .assert_refused("limit");
    File::triangle().set_primitive("targets", vec![json!({}); 257]).assert_refused("257 morph targets");
    skinned().set("/skins/0/joints", vec![1; 4097]).assert_refused("4097 joints");

    let mut file = File::triangle();
    let many = file.push("accessors", zeros("VEC3", 2_000_000));
    file.set("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/SCALE", many).assert_refused("instances");

    let mut file = File::triangle();
    animate(&mut file, "scale", "LINEAR", "VEC3", &[1.0; 6]);
    file.set("/accessors/1", zeros("SCALAR", 7_000_000)).assert_refused("morph targets and keyframes");

    let chain: Vec<Value> = (1..1100).map(|child| json!({"children": [child]})).chain([json!({})]).collect();
    File::triangle().set("/nodes", chain).assert_refused("levels of nodes");
}

#[test]
fn a_heap_of_triangles_on_one_point_cannot_stall_tangent_making() {
    let zeros = |shape: &str| json!({"componentType": 5126, "type": shape, "count": 90_000});
    let mut file = File::triangle();
    let texture = file.texture([0; 4]);
    let uvs = file.push("accessors", zeros("VEC2"));
    file.set("/accessors/0", zeros("VEC3")).set_primitive("attributes/TEXCOORD_0", uvs);
    file.material(json!({"normalTexture": {"index": texture}})).assert_refused("tangents");
}

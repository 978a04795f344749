use super::*;

#[test]
fn both_containers_and_every_index_type_give_the_same_triangle() {
    let files = [
        File::triangle(),
        File::triangle().indices(&[0_u8, 1, 2]).clone(),
        File::triangle().indices(&[0_u16, 1, 2]).clone(),
        File::triangle().indices(&[0_u32, 1, 2]).clone(),
    ];
    for bytes in files.iter().flat_map(|file| [file.glb(), file.gltf()]) {
        assert_eq!(corners(&read(&bytes).unwrap().0.meshes[0][0].mesh), TRIANGLE);
    }
}

#[test]
fn interleaved_elements_are_a_stride_apart() {
    let mut file = File::with_positions(&[9.0_f32, 0., 0., 0., 9., 1., 0., 0., 9., 0., 1., 0.]);
    file.set("/bufferViews/0/byteStride", 16).set("/accessors/0/byteOffset", 4).set("/accessors/0/count", 3);
    assert_eq!(corners(&file.mesh()), TRIANGLE);
}

#[test]
fn integers_are_scaled_only_when_normalised() {
    fn first<T: Component>(position: [T; 3], normalized: bool) -> [f32; 3] {
        File::with_positions(&position.repeat(3)).set("/accessors/0/normalized", normalized).mesh().positions[0].into()
    }
    assert_eq!(first([-128_i8, -127, 127], true), [-1.0, -1.0, 1.0]);
    assert_eq!(first([0_u8, 51, 255], true), [0.0, 0.2, 1.0]);
    assert_eq!(first([-32768_i16, 0, 32767], true), [-1.0, 0.0, 1.0]);
    assert_eq!(first([0_u16, 13107, 65535], true), [0.0, 0.2, 1.0]);
    assert_eq!(first([-300_i16, 0, 7], false), [-300.0, 0.0, 7.0]);
}

#[test]
fn sparse_values_replace_stored_ones_or_zeros() {
    let mut file = File::with_positions(&[7.0_f32; 12]);
    let indices = file.view(&[0_u16, 2, 3]);
    let values = file.view(&TRIANGLE);
    let sparse = json!({
        "count": 3, "indices": {"bufferView": indices, "componentType": 5123}, "values": {"bufferView": values},
    });
    file.set("/accessors/0/sparse", sparse).indices(&[1_u8, 2, 3]);
    assert_eq!(corners(&file.mesh()), [7.0, 7.0, 7.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
    assert_eq!(corners(&file.set("/accessors/0/bufferView", ()).mesh()), TRIANGLE);
    file.set("/accessors/0/count", 3).indices(&[0_u8, 1, 2]).assert_refused("sparse index 3");
}

#[test]
fn untidy_but_legal_files_load() {
    let mut file = File::triangle();
    file.set("/accessors/0/count", 3.0).set("/nodes/0/extras", "text").set_primitive("attributes/_HEAT", 0);
    file.set("/asset/version", "2.1").set("/asset/minVersion", "2.0").push("scenes", json!({}));
    read(&[b"\xef\xbb\xbf", &file.gltf()[..], b"\r\n"].concat()).unwrap();

    let mut glb = [&file.glb()[..], b"\x04\0\0\0WHAT1234"].concat();
    let length = glb.len() as u32;
    glb[8..12].copy_from_slice(&length.to_le_bytes());
    assert_eq!(corners(&read(&glb).unwrap().0.meshes[0][0].mesh), TRIANGLE);
}

#[test]
fn uris_are_percent_decoded_and_relative_to_the_model() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("models/a.gltf");
    std::fs::create_dir(path.parent().unwrap()).unwrap();
    let file = File::triangle();
    std::fs::write(folder.path().join("é è.bin"), &file.buffer).unwrap();
    for uri in ["../%C3%A9%20%C3%A8.bin", "../é è.bin", "..\\é è.bin"] {
        std::fs::write(&path, file.json_with(json!({"byteLength": 36, "uri": uri}))).unwrap();
        let files = Files::disk();
        let measured = crate::load::gltf::measure(&files, &path, usize::MAX).unwrap();
        assert_eq!(corners(&(measured.decode)().unwrap().meshes[0][0].mesh), TRIANGLE);
        assert_eq!(files.take_touched().len(), 2);
    }
}

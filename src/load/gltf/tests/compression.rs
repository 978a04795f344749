use draco_core::{DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, MeshEncoder, PointAttribute};

use super::*;

/// Replaces an accessor's view by one that decompresses from `packed`. Its fallback buffer has no data.
fn pack(file: &mut File, accessor: usize, packed: &[u8], stride: usize, mode: &str, filter: &str) {
    let mut packing = file.append(packed);
    let keys = json!({"byteStride": stride, "count": 3, "mode": mode, "filter": filter});
    packing.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    let view = json!({"buffer": 1, "byteLength": 3 * stride, "extensions": {"EXT_meshopt_compression": packing}});
    let view = file.push("bufferViews", view);
    file.set(&format!("/accessors/{accessor}/bufferView"), view).set("/buffers", json!([{"byteLength": 99}]));
}

/// Returns a meshopt triangle, with its positions in view 4, its normals in view 5 and its indices in view 6.
pub fn with_meshopt() -> File {
    let mut file = File::with_positions(&[9.0_f32; 9]);
    let normals = file.normalized("VEC3", &[0_i8; 9]);
    file.set_primitive("attributes/NORMAL", normals).indices(&[0_u16; 3]).view(&[0_u8]);

    // Each number is a mantissa with an exponent of −1 in its top byte.
    let exponential = TRIANGLE.map(|number| 0xff00_0000 | (2.0 * number) as u32);
    let positions = meshopt::encode_vertex_buffer(exponential.as_chunks::<3>().0).unwrap();
    pack(&mut file, 0, &positions, 12, "ATTRIBUTES", "EXPONENTIAL");
    let octahedral = meshopt::encode_vertex_buffer(&[[127_i8, 0, 127, 0]; 3]).unwrap();
    pack(&mut file, 1, &octahedral, 4, "ATTRIBUTES", "OCTAHEDRAL");
    pack(&mut file, 2, &meshopt::encode_index_buffer(&[0, 1, 2], 3).unwrap(), 2, "TRIANGLES", "NONE");
    file.set("/bufferViews/5/byteStride", 4);
    file
}

pub fn with_draco() -> File {
    let mut mesh = draco_core::Mesh::new();
    mesh.set_num_points(3);
    for (kind, data_type, bytes) in [
        (GeometryAttributeType::Position, DataType::Float32, bytemuck::cast_slice(&TRIANGLE)),
        (GeometryAttributeType::Color, DataType::Uint8, &[51_u8; 9][..]),
    ] {
        let mut attribute = PointAttribute::new();
        attribute.init(kind, 3, data_type, false, 3);
        attribute.buffer_mut().write(0, bytes);
        mesh.add_attribute(attribute);
    }
    mesh.add_face([0, 1, 2].map(draco_core::PointIndex));
    let mut encoder = MeshEncoder::new();
    let mut packed = EncoderBuffer::new();
    encoder.set_mesh(mesh);
    encoder.encode(&EncoderOptions::new(), &mut packed).unwrap();

    let mut file = File::with_positions(&[9.0_f32; 9]);
    let colors = file.push("accessors", json!({"componentType": 5121, "normalized": true, "type": "VEC3", "count": 3}));
    let packing = json!({"bufferView": file.view(packed.data()), "attributes": {"POSITION": 0, "COLOR_0": 1}});
    file.set_primitive("attributes/COLOR_0", colors).set_primitive("extensions/KHR_draco_mesh_compression", packing);
    file
}

#[test]
fn meshopt_views_unpack_through_their_filters() {
    let mut file = with_meshopt();
    assert_eq!((corners(&file.mesh()), file.mesh().normals[0]), (TRIANGLE.to_vec(), Vec3::X));
    pack(&mut file, 2, &meshopt::encode_index_sequence(&[2, 0, 1], 3).unwrap(), 2, "INDICES", "NONE");
    assert_eq!(file.mesh().indices, [2, 0, 1]);
}

#[test]
fn meshopt_is_never_handed_what_it_would_abort_on() {
    let cases = [
        (4, "byteStride", json!(260), "cannot hold"),
        (4, "byteStride", json!(0), "cannot hold"),
        (4, "filter", json!("QUATERNION"), "cannot have a stride of 12"),
        (4, "count", json!(1e11), "once unpacked"),
        (4, "byteLength", json!(5), "corrupt"),
        (6, "count", json!(4), "cannot hold"),
    ];
    for (view, key, value, cause) in cases {
        with_meshopt()
            .set(&format!("/bufferViews/{view}/extensions/EXT_meshopt_compression/{key}"), value)
            .assert_refused(cause);
    }
}

#[test]
fn draco_attributes_mean_what_their_accessors_say() {
    let mesh = with_draco().mesh();
    assert!([Vec3::ZERO, Vec3::X, Vec3::Y].iter().all(|corner| mesh.positions.contains(corner)));
    assert_eq!((mesh.normals[0], mesh.colors[0]), (Vec3::Z, Vec4::new(0.2, 0.2, 0.2, 1.0)));
    with_draco().set("/bufferViews/1/byteLength", 12).assert_refused("Draco");
    with_draco().set_primitive("extensions/KHR_draco_mesh_compression/attributes/POSITION", 7).assert_refused("lacks");
}

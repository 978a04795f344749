use super::*;
use crate::scene::Topology::{Lines, Points, Triangles};

#[test]
fn every_mode_becomes_a_list() {
    let cases: [(_, &[u32]); 7] = [
        (Points, &[0, 1, 2, 3, 4]),
        (Lines, &[0, 1, 2, 3]),
        (Lines, &[0, 1, 1, 2, 2, 3, 3, 4, 4, 0]),
        (Lines, &[0, 1, 1, 2, 2, 3, 3, 4]),
        (Triangles, &[0, 1, 2]),
        (Triangles, &[0, 1, 2, 1, 3, 2, 2, 3, 4]),
        (Triangles, &[1, 2, 0, 2, 3, 0, 3, 4, 0]),
    ];
    for (mode, (topology, indices)) in cases.into_iter().enumerate() {
        let mesh = File::with_positions(&[0.0_f32; 15]).facing_z().set_primitive("mode", mode).mesh();
        assert_eq!((mesh.topology, &mesh.indices[..]), (topology, indices));
    }
}

#[test]
fn lines_are_lit_only_if_they_have_normals() {
    let mut file = File::triangle();
    let primitive = |mode: u32| json!({"attributes": {"POSITION": 0}, "mode": mode, "material": 0});
    file.material(json!({})).set("/meshes/0/primitives", json!([primitive(1), primitive(4)]));
    let unlit = |model: Model| [0, 1].map(|index| model.materials[model.meshes[0][index].material].unlit);
    assert_eq!(unlit(file.model()), [true, false]);
    assert_eq!(unlit(file.facing_z().model()), [false, false]);
}

#[test]
fn missing_normals_are_flat_at_rest_and_under_a_morph() {
    let mut file = File::with_positions(&[&TRIANGLE[..], &[0.0, 0.0, 1.0]].concat());
    // The target lays the first triangle's tip along −Z, which turns that face up.
    let target = file.accessor("VEC3", &[0.0_f32, 0., 0., 0., 0., 0., 0., -1., -1., 0., 0., 0.]);
    let mesh = file.indices(&[0_u8, 1, 2, 0, 1, 3]).set_primitive("targets", json!([{"POSITION": target}])).mesh();
    assert_eq!(mesh.normals, [[Vec3::Z; 3], [Vec3::NEG_Y; 3]].concat());
    assert_eq!(mesh.morphs[0].normals, [[Vec3::Y - Vec3::Z; 3], [Vec3::ZERO; 3]].concat());
}

#[test]
fn made_tangents_point_along_u_with_the_bitangent_up_the_image() {
    // The left of the two triangles has its image mirrored about their shared edge.
    let mut file = File::with_positions(&[&TRIANGLE[..], &[-1.0, 0.0, 0.0]].concat());
    file.facing_z().indices(&[0_u8, 1, 2, 0, 2, 3]);
    file.attribute("TEXCOORD_0", "VEC2", &[0.0_f32, 1., 1., 1., 0., 0., 1., 1.]);
    assert!(file.mesh().tangents.is_empty());

    let texture = file.texture([128, 128, 255, 255]);
    let mesh = file.material(json!({"normalTexture": {"index": texture}})).mesh();
    let tangents: Vec<Vec4> = mesh.indices.iter().map(|&index| mesh.tangents[index as usize]).collect();
    assert_eq!(tangents, [[Vec4::new(1.0, 0.0, 0.0, 1.0); 3], [Vec4::new(-1.0, 0.0, 0.0, -1.0); 3]].concat());

    let given = file.attribute("TANGENT", "VEC4", &[0.0_f32, 2.0, 0.0, -1.0].repeat(4)).mesh();
    assert_eq!(given.tangents, [Vec4::new(0.0, 1.0, 0.0, -1.0); 4]);
}

#[test]
fn colours_have_three_channels_or_four() {
    let mut file = File::triangle();
    assert_eq!(file.attribute("COLOR_0", "VEC3", &[0.5_f32; 9]).mesh().colors[2], Vec4::new(0.5, 0.5, 0.5, 1.0));
    let bytes = file.normalized("VEC4", &[51_u8; 12]);
    assert_eq!(file.set_primitive("attributes/COLOR_0", bytes).mesh().colors[2], Vec4::splat(0.2));
}

#[test]
fn broken_shading_data_is_mended() {
    let mut file = File::triangle();
    file.attribute("NORMAL", "VEC3", &[f32::NAN; 9]).attribute("TEXCOORD_0", "VEC2", &[f32::INFINITY; 6]);
    let mesh = file.attribute("TANGENT", "VEC4", &[0.0_f32; 12]).mesh();
    assert_eq!((mesh.uvs[0][0], mesh.tangents[0].truncate().length()), (Vec2::ZERO, 1.0));
}

#[test]
fn only_the_range_of_vertices_in_use_is_kept() {
    let mut file = File::with_positions(&[&[50.0; 6][..], &TRIANGLE, &[50.0; 3]].concat());
    let mesh = file.facing_z().indices(&[2_u8, 3, 4]).mesh();
    assert_eq!((mesh.positions.len(), corners(&mesh)), (3, TRIANGLE.to_vec()));
}

#[test]
fn primitives_that_differ_in_material_share_geometry() {
    let primitive = |material: u32| json!({"attributes": {"POSITION": 0}, "material": material});
    let mut file = File::triangle();
    file.set("/materials", json!([{}, {}])).set("/meshes/0/primitives", json!([primitive(0), primitive(1)]));
    let model = file.model();
    assert!(Arc::ptr_eq(&model.meshes[0][0].mesh, &model.meshes[0][1].mesh) && model.materials.len() == 2);
}

#[test]
fn a_primitive_without_positions_is_skipped_with_a_warning() {
    let mut file = File::triangle();
    file.set_primitive("attributes", json!({"NORMAL": 0}));
    assert_eq!((file.model().nodes[0].mesh, file.warnings().len()), (None, 1));
}

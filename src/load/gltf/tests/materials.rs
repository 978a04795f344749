use std::f32::consts::FRAC_PI_2;

use super::*;
use crate::keys::{Alpha, Filter};
use crate::scene::{Factors, MapKind, MaterialInstance, Sampling, Wrap};

fn read_material(file: &mut File, material: Value) -> MaterialInstance {
    file.material(material).model().materials.remove(0)
}

#[test]
fn no_material_and_an_empty_one_have_the_defaults() {
    assert_eq!(File::triangle().model().materials[0].factors, Factors::default());
    assert_eq!(read_material(&mut File::triangle(), json!({})).factors, Factors::default());
}

#[test]
fn every_factor_is_read() {
    let material = json!({
        "pbrMetallicRoughness": {"baseColorFactor": [0.1, 0.2, 0.3, 0.4], "metallicFactor": 0.15, "roughnessFactor": 7},
        "emissiveFactor": [1, 0.5, 0], "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true,
        "extensions": {
            "KHR_materials_emissive_strength": {"emissiveStrength": 4},
            "KHR_materials_ior": {"ior": 1.33},
            "KHR_materials_specular": {"specularFactor": 0.35, "specularColorFactor": [2, 1, 0]},
            "KHR_materials_clearcoat": {"clearcoatFactor": 0.45, "clearcoatRoughnessFactor": 0.55},
            "KHR_materials_sheen": {"sheenColorFactor": [0, 1, 0], "sheenRoughnessFactor": 0.65},
            "KHR_materials_transmission": {"transmissionFactor": 0.75},
            "KHR_materials_volume": {"thicknessFactor": 3, "attenuationColor": [1, 0.5, 1], "attenuationDistance": 2},
        },
    });
    let material = read_material(&mut File::triangle(), material);
    let expected = Factors {
        color: Vec4::new(0.1, 0.2, 0.3, 0.4),
        metallic: 0.15,
        emissive: Vec3::new(4.0, 2.0, 0.0),
        alpha_cutoff: 0.25,
        ior: 1.33,
        specular: 0.35,
        specular_color: Vec3::new(2.0, 1.0, 0.0),
        clearcoat: 0.45,
        clearcoat_roughness: 0.55,
        sheen_color: Vec3::Y,
        sheen_roughness: 0.65,
        transmission: 0.75,
        thickness: 3.0,
        absorption: Vec3::Y * std::f32::consts::LN_2 / 2.0,
        ..Factors::default()
    };
    assert_eq!((material.factors, material.alpha, material.double_sided), (expected, Alpha::Mask, true));
}

#[test]
fn an_ior_of_zero_reflects_everything() {
    let ior =
        read_material(&mut File::triangle(), json!({"extensions": {"KHR_materials_ior": {"ior": 0}}})).factors.ior;
    assert!(((ior - 1.0) / (ior + 1.0)).powi(2) > 0.999);
}

#[test]
fn every_texture_reaches_its_map() {
    let mut file = File::triangle();
    let maps: Vec<Value> = (0..17).map(|red| json!({"index": file.texture([red, 0, 0, 255])})).collect();
    let material = json!({
        "pbrMetallicRoughness": {"baseColorTexture": maps[0], "metallicRoughnessTexture": maps[1]},
        "normalTexture": maps[2], "emissiveTexture": maps[3], "occlusionTexture": maps[4],
        "extensions": {
            "KHR_materials_transmission": {"transmissionTexture": maps[5]},
            "KHR_materials_clearcoat":
                {"clearcoatTexture": maps[6], "clearcoatNormalTexture": maps[9], "clearcoatRoughnessTexture": maps[10]},
            "KHR_materials_sheen": {"sheenColorTexture": maps[7], "sheenRoughnessTexture": maps[13]},
            "KHR_materials_specular": {"specularColorTexture": maps[8], "specularTexture": maps[12]},
            "KHR_materials_volume": {"thicknessTexture": maps[11]},
            "KHR_materials_iridescence": {"iridescenceTexture": maps[14], "iridescenceThicknessTexture": maps[15]},
            "KHR_materials_anisotropy": {"anisotropyTexture": maps[16]},
        },
    });
    let maps = read_material(&mut file, material).maps;
    assert_eq!(maps.len(), MapKind::Anisotropy as usize + 1);
    assert!(maps.iter().all(|map| map.image.pixels[(0, 0)][0] == map.kind as u8));

    let unlit = file.set("/materials/0/extensions/KHR_materials_unlit", json!({})).model().materials.remove(0);
    assert_eq!((unlit.unlit, unlit.maps.len()), (true, 1));
}

#[test]
fn an_image_is_decoded_once_and_only_if_used() {
    let mut file = File::triangle();
    file.texture([0; 4]);
    file.push("textures", json!({"source": 0, "sampler": 0}));
    file.push("images", json!({"uri": "unused.png"}));
    file.push("samplers", json!({"wrapS": 33071, "wrapT": 33648, "magFilter": 9728, "minFilter": 9729}));
    let maps =
        read_material(&mut file, json!({"emissiveTexture": {"index": 0}, "occlusionTexture": {"index": 1}})).maps;
    assert!(Arc::ptr_eq(&maps[0].image, &maps[1].image));
    let wrap = [Wrap::Clamp, Wrap::MirroredRepeat];
    let expected = Sampling {
        wrap,
        magnify: Filter::Nearest,
        minify: Filter::Linear,
        mipmap: None,
        is_anisotropic: true,
        has_explicit_gradients: false,
    };
    assert_eq!([maps[0].sampling, maps[1].sampling], [Sampling::default(), expected]);
}

#[test]
fn a_texture_transform_scales_then_turns_then_moves() {
    let mut file = File::triangle();
    file.texture([0; 4]);
    let transform = json!({"offset": [10, 20], "rotation": FRAC_PI_2, "scale": [2, 3], "texCoord": 1});
    let info = json!({"index": 0, "extensions": {"KHR_texture_transform": transform}});
    let map = read_material(&mut file, json!({"emissiveTexture": info})).maps.remove(0);
    assert!(map.uv_transform.transform_point2(Vec2::ONE).abs_diff_eq(Vec2::new(13.0, 18.0), 1e-5));
    assert_eq!(map.uv_set, 1);
}

#[test]
fn any_two_uv_sets_can_be_read() {
    let mut file = File::triangle();
    file.texture([0; 4]);
    for set in 0..4 {
        file.attribute(&format!("TEXCOORD_{set}"), "VEC2", &[set as f32; 6]);
    }
    let on = |set: u32| json!({"index": 0, "texCoord": set});
    let model = file.material(json!({"emissiveTexture": on(3), "occlusionTexture": on(1)})).model();
    let uvs = model.materials[0].maps.iter().map(|map| model.meshes[0][0].mesh.uvs[map.uv_set as usize][0].x);
    assert_eq!(uvs.collect::<Vec<_>>(), [3.0, 1.0]);
    assert_eq!(file.set("/materials/0/normalTexture", on(0)).warnings().len(), 1);
}

#[test]
fn a_webp_source_is_preferred_and_needs_no_fallback() {
    let mut file = File::triangle();
    file.texture([1; 4]);
    let uri = format!("data:image/webp;base64,{}", STANDARD.encode_to_string(pixel([9; 4], image::ImageFormat::WebP)));
    let source = file.push("images", json!({"uri": uri}));
    file.set("/textures/0/extensions/EXT_texture_webp/source", source)
        .material(json!({"emissiveTexture": {"index": 0}}));
    assert_eq!(file.model().materials[0].maps[0].image.pixels[(0, 0)].0, [9; 4]);
    file.json["textures"][0].as_object_mut().unwrap().remove("source");
    assert_eq!(file.model().materials[0].maps.len(), 1);
}

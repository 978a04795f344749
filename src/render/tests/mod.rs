//! Holds the shaders against the Rust structs that fill them, and the GPU's poses against the CPU's.

mod poses;

use std::mem::offset_of;
use std::sync::LazyLock;

use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::shaders::ALL;
use crate::scene::{Factors, Movement, PackedPose};

static MODULES: LazyLock<Vec<naga::Module>> = LazyLock::new(|| {
    let parse = |shader: &&super::shaders::Shader| {
        naga::front::wgsl::parse_str(shader.source)
            .unwrap_or_else(|error| panic!("{}", error.emit_to_string_with_path(shader.source, shader.name)))
    };
    ALL.iter().map(parse).collect()
});

pub fn assert_layout(name: &str, size: usize, fields: &[(&str, usize)]) {
    let mut types = MODULES.iter().flat_map(|module| module.types.iter());
    let (_, found) =
        types.find(|(_, ty)| ty.name.as_deref() == Some(name)).unwrap_or_else(|| panic!("no shader has {name}"));
    let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is not a struct") };
    let in_shader: Vec<_> =
        members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
    let in_rust: Vec<_> = fields.iter().copied().filter(|(field, _)| !field.starts_with('_')).collect();
    assert_eq!((in_rust, size), (in_shader, *span as usize), "{name}");
}

#[test]
fn every_shader_is_valid() {
    let mut validator =
        Validator::new(ValidationFlags::all(), Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32);
    let faults = ALL.iter().zip(MODULES.iter()).filter_map(|(shader, module)| {
        Some(validator.validate(module).err()?.emit_to_string_with_path(shader.source, shader.name))
    });
    let faults: String = faults.collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn the_scenes_own_structs_match_the_shaders() {
    macro_rules! assert_struct {
        ($name:ident: $($field:ident)*) => {
            assert_layout(stringify!($name), size_of::<$name>(), &[$((stringify!($field), offset_of!($name, $field))),*])
        };
    }
    assert_struct!(PackedPose: position rotation scale);
    assert_struct!(Movement: start end turn bend tick);
    assert_struct!(Factors: color emissive alpha_cutoff specular_color specular sheen_color sheen_roughness absorption
        thickness metallic roughness normal_scale occlusion_strength clearcoat clearcoat_roughness
        clearcoat_normal_scale transmission ior iridescence film_ior thinnest_film thickest_film);
}

//! Checks every shader and every pipeline, with no adapter.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use naga::back::{glsl, hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, ImageClass, Module, ScalarKind, ShaderStage, StorageAccess, TypeInner};

use crate::keys::Alpha;
use crate::render::gpu::{self, Canvas, FILES, Kind, Layout, PipelineDescriptor, Setup, Shader, Tuning};
use crate::render::passes::{DrawKind, draw_pipelines, shared_pipelines};
use crate::render::plan::{Abilities, CoverKey, GeometryKey, MaterialKey, MaterialState, Route};
use crate::scene::{Features, MaterialInstance, Topology};
use crate::shader_struct::WgslType;

/// The shared pipelines, and those of a few materials that between them have every feature.
static PIPELINES: LazyLock<Vec<PipelineDescriptor>> = LazyLock::new(|| {
    let plain = MaterialState::of(&MaterialInstance::default()).key;
    let slots = std::array::from_fn(|kind| kind as u8 % 12);
    let mapped =
        MaterialKey { slots, transforms_uvs: true, flipbook: true, premultiplied: true, holds_coverage: true, ..plain };
    let layered =
        MaterialKey { clearcoat: true, sheen: true, iridescence: true, anisotropy: true, dispersion: true, ..mapped };
    let cover = CoverKey { layer_count: 4, filled_slots: 0x1ff, unlit_layers: 1 };
    let materials = [
        (plain, false),
        (MaterialKey { discards: true, ..plain }, false),
        (MaterialKey { cover, ..plain }, false),
        (MaterialKey { alpha: Alpha::Mask, tiled: true, derives_tangents: true, ..mapped }, true),
        (MaterialKey { route: Route::Sorted, alpha: Alpha::Blend, transmission: true, ..layered }, false),
        (MaterialKey { route: Route::Sorted, alpha: Alpha::Add, unlit: true, ..plain }, false),
    ];
    let features = Features {
        styles: true,
        fades: true,
        outlines: true,
        outlines_through: true,
        strokes: true,
        particles: true,
        wires: true,
        multisampling: true,
    };
    let abilities = Abilities { can_clamp_depth: true, can_name_first_instance: true, features, supersample: 2 };
    let mut kinds =
        Vec::from(materials.map(|(material, deformed)| (material, GeometryKey { deformed, ..GeometryKey::RIGID })));
    kinds.push((MaterialKey { shader: Some(0), alpha: Alpha::Mask, ..mapped }, GeometryKey::PARTICLES));
    kinds.push((MaterialKey { alpha: Alpha::Mask, flipbook: true, ..plain }, GeometryKey::DECALS));
    kinds.extend(
        [Topology::Lines, Topology::Points].map(|topology| (plain, GeometryKey { topology, ..GeometryKey::RIGID })),
    );
    let mut pipelines =
        shared_pipelines(&Setup { format: Canvas::FORMAT, can_clamp_depth: true, features, has_samples: true });
    for (material, geometry) in kinds {
        pipelines.extend(draw_pipelines(&DrawKind::new(material, geometry, abilities)));
    }
    pipelines
});

/// Each shader and its parsed module, by path, with the tuning of a GPU.
static MODULES: LazyLock<BTreeMap<&str, (&Shader, Module)>> = LazyLock::new(|| {
    let shaders: BTreeMap<_, _> = PIPELINES.iter().map(|pipeline| (pipeline.shader.path, pipeline.shader)).collect();
    shaders.into_iter().map(|(path, shader)| (path, (shader, parse(shader)))).collect()
});

fn parse(shader: &Shader) -> Module {
    let source = shader.source(Tuning::new(false, None).unwrap(), None);
    naga::front::wgsl::parse_str(&source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string_with_path(&source, shader.path)))
}

fn validate(path: &str, module: &Module) -> ModuleInfo {
    let capabilities = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
    Validator::new(ValidationFlags::all(), capabilities)
        .validate(module)
        .unwrap_or_else(|error| panic!("{path}: {error:?}"))
}

#[test]
fn every_shared_struct_is_laid_out_in_wgsl_as_in_rust() {
    for (shader, module) in MODULES.values() {
        for wgsl in shader.structs() {
            assert_layout(module, wgsl);
        }
    }
}

/// Compares the offsets and the size that rustc gives a struct with those that naga gives its generated WGSL.
fn assert_layout(module: &Module, wgsl: &WgslType) {
    let &WgslType::Struct { name, size, fields } = wgsl else { panic!("{wgsl:?} is not a struct") };
    let (handle, found) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).unwrap();
    let TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is not a struct") };
    let in_shader = members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize));
    let in_shader: Vec<_> = in_shader.filter(|(member, _)| !member.starts_with('_')).collect();
    let in_rust: Vec<_> =
        fields.iter().filter(|field| field.is_member()).map(|field| (field.name, field.offset)).collect();
    // A uniform block that ends in a struct cannot be padded in WGSL, and GL rounds it up to 16 bytes.
    let ends_in_struct =
        members.last().is_some_and(|last| matches!(module.types[last.ty].inner, TypeInner::Struct { .. }));
    let due_size = span.next_multiple_of(if ends_in_struct && is_uniform(module, handle) { 16 } else { 1 });
    assert_eq!((in_rust, size), (in_shader, due_size as usize), "{name}");
}

fn is_uniform(module: &Module, ty: naga::Handle<naga::Type>) -> bool {
    module.global_variables.iter().any(|(_, global)| global.space == AddressSpace::Uniform && global.ty == ty)
}

#[test]
fn every_file_imports_all_that_it_uses_and_every_shader_has_a_pipeline() {
    // A file of `lib/` has no layout of its own, so each file is parsed with the structs of every shader.
    let types = MODULES.values().flat_map(|(shader, _)| shader.structs()).collect::<Vec<_>>().leak();
    let layout = Layout { name: "all structs", stages: wgpu::ShaderStages::NONE, entries: &[], types };
    let groups = &*vec![&*Box::leak(Box::new(layout))].leak();
    for &(path, _) in FILES {
        parse(&Shader { path, groups });
        assert!(path.starts_with("lib/") || MODULES.contains_key(path), "{path}");
    }
}

#[test]
fn every_shader_declares_just_the_resources_of_its_layout() {
    for (path, (shader, module)) in MODULES.iter() {
        let resources = module
            .global_variables
            .iter()
            .filter(|(_, variable)| !matches!(variable.space, AddressSpace::Private | AddressSpace::WorkGroup));
        let declared = resources.map(|(_, variable)| {
            let kind = match (variable.space, &module.types[variable.ty].inner) {
                (AddressSpace::Uniform, _) => Kind::Uniform,
                (AddressSpace::Storage { access: StorageAccess::LOAD }, _) => Kind::Storage,
                (AddressSpace::Storage { .. }, _) => Kind::WritableStorage,
                (_, TypeInner::Image { class: ImageClass::Depth { .. }, .. }) => Kind::DepthTexture,
                (_, TypeInner::Image { class: ImageClass::Sampled { kind: ScalarKind::Uint, .. }, .. }) => {
                    Kind::IntegerTexels
                }
                (_, TypeInner::Image { .. }) => Kind::Texture,
                (_, TypeInner::Sampler { comparison: true }) => Kind::ComparisonSampler,
                _ => Kind::Sampler,
            };
            (variable.name.as_deref().unwrap(), kind)
        });
        // A shader does not say whether it filters a texture.
        let entries = shader.groups.iter().flat_map(|group| group.entries);
        let laid_out = entries.map(|&(name, kind)| (name, if kind == Kind::Texels { Kind::Texture } else { kind }));
        assert_eq!(BTreeMap::from_iter(declared), BTreeMap::from_iter(laid_out), "{path}");
    }
}

/// Returns the size and the alignment that GLSL gives a type, and asserts that each offset and stride is as in WGSL.
///
/// `least` is the least alignment of an array or a struct: 16 under std140, and 1 under std430.
///
/// `least` is the least alignment of an array or a struct: 16 under std140, and 1 under std430.
fn glsl_layout(module: &Module, ty: naga::Handle<naga::Type>, least: u32) -> (u32, u32) {
    let name = module.types[ty].name.as_deref().unwrap_or("an array");
    let vector_alignment = |size: naga::VectorSize| 4 * (size as u32).next_power_of_two();
    match &module.types[ty].inner {
        TypeInner::Scalar(_) | TypeInner::Atomic(_) => (4, 4),
        TypeInner::Vector { size, .. } => (4 * *size as u32, vector_alignment(*size)),
        TypeInner::Matrix { columns, rows, .. } => {
            assert!(vector_alignment(*rows) >= least, "GLSL pads the columns of this matrix");
            (*columns as u32 * vector_alignment(*rows), vector_alignment(*rows))
        }
        TypeInner::Array { base, size, stride } => {
            let (item_size, alignment) = glsl_layout(module, *base, least);
            let alignment = alignment.max(least);
            assert_eq!(item_size.next_multiple_of(alignment), *stride, "{:?}", module.types[*base].name);
            (if let naga::ArraySize::Constant(count) = size { count.get() * stride } else { *stride }, alignment)
        }
        TypeInner::Struct { members, .. } => {
            let mut end = 0_u32;
            let mut alignment = least;
            for member in members {
                let (size, own_alignment) = glsl_layout(module, member.ty, least);
                assert_eq!(end.next_multiple_of(own_alignment), member.offset, "{name}.{:?}", member.name);
                end = member.offset + size;
                alignment = alignment.max(own_alignment);
            }
            (end.next_multiple_of(alignment), alignment)
        }
        other => panic!("{other:?} cannot be in a buffer"),
    }
}

/// naga's GLSL writer drops `@size` and `@align`, so only padding that is a member keeps a layout on GL.
#[test]
fn every_buffer_is_laid_out_in_glsl_as_in_wgsl() {
    for (_, module) in MODULES.values() {
        for (_, variable) in module.global_variables.iter() {
            match variable.space {
                AddressSpace::Uniform => _ = glsl_layout(module, variable.ty, 16),
                AddressSpace::Storage { .. } => _ = glsl_layout(module, variable.ty, 1),
                _ => {}
            }
        }
    }
}

#[test]
fn every_pipeline_translates_for_vulkan_directx_metal_and_gl() {
    let mut modules = BTreeMap::new();
    for pipeline in PIPELINES.iter() {
        let path = pipeline.shader.path;
        let source = || gpu::Module::new(pipeline.shader.source(Tuning::new(false, None).unwrap(), None));
        let whole = modules.entry(path).or_insert_with(source);
        let entries = match &pipeline.raster {
            None => vec![(ShaderStage::Compute, "main")],
            Some(raster) => {
                let fragment = raster.fragment.map(|entry| (ShaderStage::Fragment, entry));
                [(ShaderStage::Vertex, raster.vertex)].into_iter().chain(fragment).collect()
            }
        };
        let overrides = pipeline.overrides().into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        // Only a driver that can shade at each sample gets multisampled pipelines, and OpenGL ES can from 3.2.
        let is_multisampled = pipeline.raster.as_ref().is_some_and(|raster| raster.sample_count > 1);
        let gl = glsl::Version::new_gles(if is_multisampled { 320 } else { 310 });
        for entry in entries {
            let module = whole.pruned(entry, &overrides).unwrap_or_else(|| panic!("{path} {entry:?}"));
            let info = validate(path, &module);
            translate(&module, &info, entry, gl).unwrap_or_else(|error| panic!("{path} {entry:?}: {error:?}"));
        }
    }
}

/// Translates an entry point to the oldest version of each language that wgpu asks for.
fn translate(
    module: &Module,
    info: &ModuleInfo,
    (shader_stage, entry): (ShaderStage, &str),
    gl: glsl::Version,
) -> Result<(), Box<dyn std::error::Error>> {
    let mut text = String::new();
    spv::write_vec(module, info, &spv::Options::default(), None)?;

    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V5_1, ..Default::default() };
    let written = hlsl::Writer::new(&mut text, &options, &Default::default()).write(module, info, None)?;
    written.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;

    let options = msl::Options { lang_version: (2, 1), ..Default::default() };
    let (_, written) = msl::write_string(module, info, &options, &Default::default())?;
    written.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;

    let options = glsl::Options { version: gl, ..Default::default() };
    let entry = glsl::PipelineOptions { shader_stage, entry_point: entry.to_owned(), multiview: None };
    glsl::Writer::new(&mut text, module, info, &options, &entry, Default::default())?.write()?;
    Ok(())
}

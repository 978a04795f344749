//! Assembles the WGSL that wgpu compiles from the files in `shaders/`.
//!
//! The source starts with the shared constants, and with the structs that the shader's bindings name. A line
//! `#import name` brings in `lib/name.wgsl`, or else `name.wgsl`, once. A `var` at the start of a line gets its group
//! and binding from the layout that has its name. An import or a name that is not found is left for the compiler to
//! report.
//!
//! A file with the line `#provides name` takes the place of `lib/name.wgsl`, which is then never brought in.

use std::fmt::Write;

use super::bindings::Layout;
use super::tuning::Tuning;
use crate::render::constants;
use crate::shader_struct::WgslType;

macro_rules! files {
    ($($path:literal)*) => {
        &[$(($path, include_str!(concat!("../../../shaders/", $path, ".wgsl")))),*]
    };
}

/// The path and the text of every shader file.
pub const FILES: &[(&str, &str)] = files![
    "accumulate" "albedo_lut" "clip" "cut_outs" "decal" "deferred" "environment" "forward" "gbuffer" "glass_obstacles"
    "inspect" "occlusion" "opaque_obstacles" "outline" "outline_mask" "overlay" "premultiply" "resample" "shadow"
    "shadow_clear" "shadow_cut_out" "sky" "strokes" "tonemap" "water"
    "resolve/billboards" "resolve/blend" "resolve/bones" "resolve/clusters" "resolve/compact" "resolve/compose"
    "resolve/cull" "resolve/deformed" "resolve/depth_pyramid" "resolve/groups" "resolve/lamps" "resolve/materials"
    "resolve/particles" "resolve/scatter" "resolve/styles" "resolve/tracks" "resolve/weights"
    "lib/ambient" "lib/bounds" "lib/brdf" "lib/clips" "lib/color" "lib/color_map" "lib/cover" "lib/display"
    "lib/filtering" "lib/geometry" "lib/hooks" "lib/lamps" "lib/lights" "lib/lists" "lib/maps" "lib/material" "lib/math"
    "lib/mesh_maps" "lib/nodes" "lib/obstacles" "lib/occlusion_map" "lib/paths" "lib/pyramid" "lib/quaternions"
    "lib/receivers" "lib/sampling" "lib/screen" "lib/segments" "lib/selection" "lib/shading" "lib/shadows" "lib/sky"
    "lib/sky_light" "lib/store" "lib/styles" "lib/surface" "lib/tangents" "lib/time" "lib/transparency" "lib/tuning"
    "lib/view" "lib/visibility" "lib/visible_surface" "lib/wires"
];

/// A shader file, and the bind group layouts of every pipeline that is made from it.
#[derive(Debug)]
pub struct Shader {
    pub path: &'static str,
    pub groups: &'static [&'static Layout],
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path
    }
}

impl Eq for Shader {}

impl std::hash::Hash for Shader {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.path.hash(state);
    }
}

impl Shader {
    /// Returns the shader's whole source. `hooks` is a material's own shader, which replaces `lib/hooks.wgsl`.
    pub fn source(&self, tuning: Tuning, hooks: Option<&str>) -> String {
        let library = |name: &str| match hooks {
            Some(hooks) if name == "hooks" => Some(hooks),
            _ => file(&format!("lib/{name}")).or_else(|| file(name)),
        };
        let mut source = constants::in_wgsl();
        _ = writeln!(source, "const HIDES_UNIFORM_BRANCHES = {};", tuning.hides_uniform_branches);
        _ = writeln!(source, "const GATHERS_ATOMICS = {};", tuning.gathers_atomics);
        source.extend(self.structs().iter().map(|wgsl| wgsl.declaration()));
        let mut files = Vec::from_iter(file(self.path));
        let mut provided = Vec::new();
        let mut next = 0;
        while let Some(&text) = files.get(next) {
            next += 1;
            for line in text.lines() {
                if let Some(name) = line.strip_prefix("#provides ") {
                    provided.extend(library(name));
                    continue;
                }
                match line.strip_prefix("#import ").and_then(library) {
                    Some(imported) if files.contains(&imported) || provided.contains(&imported) => {}
                    Some(imported) => files.push(imported),
                    None => _ = writeln!(source, "{}{line}", self.binding_of(line).unwrap_or_default()),
                }
            }
        }
        source
    }

    /// Returns every struct that the shader's buffers hold, nested ones included.
    pub fn structs(&self) -> Vec<&'static WgslType> {
        let mut structs = Vec::new();
        for wgsl in self.groups.iter().flat_map(|layout| layout.types) {
            wgsl.collect_structs(&mut structs);
        }
        structs
    }

    /// Returns the `@group` and `@binding` attributes for a line that declares a resource.
    fn binding_of(&self, line: &str) -> Option<String> {
        let (before_type, _) = line.strip_prefix("var")?.split_once(':')?;
        let name = before_type.rsplit(' ').next()?;
        self.groups.iter().enumerate().find_map(|(group, layout)| {
            let binding = layout.entries.iter().position(|(entry, _)| *entry == name)?;
            Some(format!("@group({group}) @binding({binding}) "))
        })
    }
}

fn file(path: &str) -> Option<&'static str> {
    FILES.iter().find(|(name, _)| *name == path).map(|(_, text)| *text)
}

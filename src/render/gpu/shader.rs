//! From the files in `shaders/` to WGSL that wgpu takes.
//!
//! A line `#import name` brings in `lib/name.wgsl`, once. A `var` at the start of a line gets its group and
//! binding from the layout that has its name. What is not found is left for the compiler to point at.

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

pub const FILES: &[(&str, &str)] = files![
    "accumulate" "albedo_table" "deferred" "environment" "forward" "gbuffer" "inspect" "occlusion" "outline"
    "outline_mask" "overlay" "premultiply" "resample" "shadow" "shadow_cut_out" "sky" "strokes" "tonemap" "water"
    "resolve/billboards" "resolve/blend" "resolve/bones" "resolve/clusters" "resolve/compact" "resolve/compose" "resolve/cull"
    "resolve/deformed" "resolve/depth_pyramid" "resolve/groups" "resolve/lamps" "resolve/materials" "resolve/particles"
    "resolve/scatter" "resolve/styles" "resolve/tracks" "resolve/weights"
    "lib/ambient" "lib/bounds" "lib/brdf" "lib/clips" "lib/color" "lib/color_map" "lib/display" "lib/geometry"
    "lib/hooks" "lib/lamps" "lib/lights" "lib/lists" "lib/maps" "lib/material" "lib/math" "lib/nodes" "lib/paths"
    "lib/pyramid" "lib/quaternions" "lib/receivers" "lib/sampling" "lib/screen" "lib/selection" "lib/shading" "lib/shadows" "lib/sky"
    "lib/sky_light" "lib/store" "lib/styles" "lib/surface" "lib/time" "lib/tuning" "lib/view" "lib/wires"
];

/// A file, and the layout of every pipeline that is made from it.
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
    /// `hooks` is a material's own shader, which takes the place of `lib/hooks.wgsl`.
    pub fn source(&self, tuning: Tuning, hooks: Option<&str>) -> String {
        let library = |name: &str| hooks.filter(|_| name == "hooks").or_else(|| file(&format!("lib/{name}")));
        let mut source = constants::in_wgsl();
        _ = writeln!(source, "const HIDES_UNIFORM_BRANCHES = {};", tuning.hides_uniform_branches);
        source.extend(self.structs().iter().map(|wgsl| wgsl.declaration()));
        let (mut files, mut next) = (Vec::from_iter(file(self.path)), 0);
        while let Some(&text) = files.get(next) {
            next += 1;
            for line in text.lines() {
                match line.strip_prefix("#import ").and_then(library) {
                    Some(imported) if files.contains(&imported) => {}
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

    /// The attributes for a line that declares a resource.
    fn binding_of(&self, line: &str) -> Option<String> {
        let name = line.strip_prefix("var")?.split_once(':')?.0.rsplit(' ').next()?;
        self.groups.iter().enumerate().find_map(|(group, layout)| {
            let binding = layout.entries.iter().position(|(entry, _)| *entry == name)?;
            Some(format!("@group({group}) @binding({binding}) "))
        })
    }
}

fn file(path: &str) -> Option<&'static str> {
    FILES.iter().find(|(name, _)| *name == path).map(|(_, text)| *text)
}

//! Every shader, as its own file and the library files that it calls.

#[derive(Debug)]
pub struct Shader {
    pub name: &'static str,
    pub source: &'static str,
}

// By name: a key that hashed the source would cost more than the draw that it is for.
impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Shader {}

impl std::hash::Hash for Shader {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

macro_rules! shaders {
    ($($constant:ident = $file:literal with [$($library:literal),*];)*) => {
        $(pub static $constant: Shader = Shader {
            name: $file,
            source: concat!(
                include_str!(concat!("../../shaders/", $file, ".wgsl")),
                include_str!("../../shaders/lib/math.wgsl"),
                $(include_str!(concat!("../../shaders/lib/", $library, ".wgsl")),)*
            ),
        };)*

        #[cfg(test)]
        pub static ALL: &[&Shader] = &[$(&$constant),*];
    };
}

shaders! {
    SCATTER = "resolve/scatter" with [];
    BLEND = "resolve/blend" with ["nodes", "store", "clips"];
    COMPOSE = "resolve/compose" with ["nodes"];
    BONES = "resolve/bones" with ["nodes", "store"];
    WEIGHTS = "resolve/weights" with ["nodes", "store", "clips"];
    CULL = "resolve/cull" with ["nodes", "store", "lists"];
    COMPACT = "resolve/compact" with ["lists"];
    LAMPS = "resolve/lamps" with ["nodes", "lamps"];
    CLUSTERS = "resolve/clusters" with ["view", "lamps"];
    ALBEDO_TABLE = "albedo_table" with ["screen", "brdf", "sampling"];
    ENVIRONMENT = "environment" with ["screen", "brdf", "sampling", "sky"];
    SHADOW = "shadow" with ["view", "nodes", "store", "geometry", "maps", "material", "standard"];
    GBUFFER = "gbuffer" with ["view", "nodes", "store", "geometry", "maps", "material", "standard"];
    OCCLUSION = "occlusion" with ["screen", "view", "standard"];
    DEFERRED = "deferred" with ["screen", "view", "standard", "brdf", "sky", "lamps", "lights", "shadows", "shading", "ambient"];
    SKY = "sky" with ["screen", "view", "sky", "lamps", "lights"];
    WATER = "water" with ["view", "standard", "brdf", "sky", "lamps", "lights", "shadows", "shading", "ambient"];
    FORWARD = "forward" with [
        "view", "nodes", "store", "geometry", "maps", "material", "standard",
        "brdf", "sky", "lamps", "lights", "shadows", "shading", "ambient"
    ];
    RESAMPLE = "resample" with ["screen"];
    TONEMAP = "tonemap" with ["screen", "display"];
    INSPECT = "inspect" with ["screen", "display", "standard"];
    CAPTION = "caption" with ["screen"];
}

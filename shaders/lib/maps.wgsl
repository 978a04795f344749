// A material's textures. There are more kinds of map than GL has slots, so each pipeline is told
// which slot a kind is in, and the compiler drops the rest.

// Four bits for each kind of map, with 15 for none.
override slots_low: u32;
override slots_high: u32;

const COLOR_MAP = 0u;
const METALLIC_ROUGHNESS_MAP = 1u;
const NORMAL_MAP = 2u;
const EMISSIVE_MAP = 3u;
const OCCLUSION_MAP = 4u;
const TRANSMISSION_MAP = 5u;
const CLEARCOAT_MAP = 6u;
const SHEEN_COLOR_MAP = 7u;
const SPECULAR_COLOR_MAP = 8u;
const CLEARCOAT_NORMAL_MAP = 9u;
const CLEARCOAT_ROUGHNESS_MAP = 10u;
const THICKNESS_MAP = 11u;
const SPECULAR_MAP = 12u;
const SHEEN_ROUGHNESS_MAP = 13u;
const IRIDESCENCE_MAP = 14u;
const FILM_THICKNESS_MAP = 15u;

@group(2) @binding(1) var texture_0: texture_2d<f32>;
@group(2) @binding(2) var sampler_0: sampler;
@group(2) @binding(3) var texture_1: texture_2d<f32>;
@group(2) @binding(4) var sampler_1: sampler;
@group(2) @binding(5) var texture_2: texture_2d<f32>;
@group(2) @binding(6) var sampler_2: sampler;
@group(2) @binding(7) var texture_3: texture_2d<f32>;
@group(2) @binding(8) var sampler_3: sampler;
@group(2) @binding(9) var texture_4: texture_2d<f32>;
@group(2) @binding(10) var sampler_4: sampler;
@group(2) @binding(11) var texture_5: texture_2d<f32>;
@group(2) @binding(12) var sampler_5: sampler;
@group(2) @binding(13) var texture_6: texture_2d<f32>;
@group(2) @binding(14) var sampler_6: sampler;
@group(2) @binding(15) var texture_7: texture_2d<f32>;
@group(2) @binding(16) var sampler_7: sampler;
@group(2) @binding(17) var texture_8: texture_2d<f32>;
@group(2) @binding(18) var sampler_8: sampler;
@group(2) @binding(19) var texture_9: texture_2d<f32>;
@group(2) @binding(20) var sampler_9: sampler;
@group(2) @binding(21) var texture_10: texture_2d<f32>;
@group(2) @binding(22) var sampler_10: sampler;
@group(2) @binding(23) var texture_11: texture_2d<f32>;
@group(2) @binding(24) var sampler_11: sampler;

fn slot_of(map: u32) -> u32 {
    return (select(slots_low, slots_high, map >= 8u) >> (map % 8u * 4u)) & 15u;
}

fn sample_slot(slot: u32, uv: vec2f) -> vec4f {
    switch slot {
        case 0u: { return textureSample(texture_0, sampler_0, uv); }
        case 1u: { return textureSample(texture_1, sampler_1, uv); }
        case 2u: { return textureSample(texture_2, sampler_2, uv); }
        case 3u: { return textureSample(texture_3, sampler_3, uv); }
        case 4u: { return textureSample(texture_4, sampler_4, uv); }
        case 5u: { return textureSample(texture_5, sampler_5, uv); }
        case 6u: { return textureSample(texture_6, sampler_6, uv); }
        case 7u: { return textureSample(texture_7, sampler_7, uv); }
        case 8u: { return textureSample(texture_8, sampler_8, uv); }
        case 9u: { return textureSample(texture_9, sampler_9, uv); }
        case 10u: { return textureSample(texture_10, sampler_10, uv); }
        case 11u: { return textureSample(texture_11, sampler_11, uv); }
        default: { return vec4(1.0); }
    }
}

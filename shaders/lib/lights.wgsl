// The bind group that every lit pass shares, and the functions that read the prefiltered environment and the fog.

#import lamps
#import math
#import sky

// The bytes of a `PlacedLamp`, read in half as many loads. Loads are most of what a lamp costs a software rasteriser.
struct LampVectors {
    position_range: vec4f,
    intensity_cone_scale: vec4f,
    direction_cone_offset: vec4f,
    tiles_and_weights: vec4u,
}

var<uniform> lighting: LightingBlock;
var<storage> lamps: array<LampVectors>;
// For each cluster, one bit for each lamp that reaches it.
var<storage> clusters: array<u32>;
var shadow_atlas: texture_depth_2d;
var shadow_sampler: sampler_comparison;
// The prefiltered tiles, and the split-sum lookup texture in the bottom right corner.
var environment: texture_2d<f32>;
// The tiles of bounced light, when this frame is a sample that has them.
var bounce: texture_2d<f32>;
// This holds ambient occlusion while opaque surfaces are drawn, a copy of the picture so far for water and glass, and
// the obstacle map for other transparent things.
var screen: texture_2d<f32>;
var smooth_sampler: sampler;

fn lamp_at(index: u32) -> PlacedLamp {
    let lamp = lamps[index];
    return PlacedLamp(
        lamp.position_range.xyz,
        lamp.position_range.w,
        lamp.intensity_cone_scale.xyz,
        lamp.intensity_cone_scale.w,
        lamp.direction_cone_offset.xyz,
        lamp.direction_cone_offset.w,
        lamp.tiles_and_weights.x,
        lamp.tiles_and_weights.y,
        bitcast<f32>(lamp.tiles_and_weights.z),
        bitcast<f32>(lamp.tiles_and_weights.w),
    );
}

// Samples one prefiltered tile. `across` is a direction in octahedral coordinates.
fn environment_tile(tile: u32, across: vec2f) -> vec3f {
    let left_and_side = sky_tile(tile, lighting.sky.tile_side);
    let texel = vec2(left_and_side.x, 0.0) + 0.5 + (across * 0.5 + 0.5) * (left_and_side.y - 1.0);
    return textureSampleLevel(environment, smooth_sampler, texel / vec2f(textureDimensions(environment)), 0.0).rgb
        * lighting.ambient;
}

// Returns the irradiance over π, which is the radiance of a white matte surface.
fn irradiance(normal: vec3f) -> vec3f {
    return environment_tile(IRRADIANCE_TILE, octahedral_from_direction(normal));
}

// Returns the environment's radiance about a direction, prefiltered for this roughness.
fn blurred_radiance(direction: vec3f, roughness: f32) -> vec3f {
    let across = octahedral_from_direction(direction);
    let step = roughness * f32(ROUGHEST_TILE);
    let tile = min(u32(step), ROUGHEST_TILE - 1u);
    return mix(environment_tile(tile, across), environment_tile(tile + 1u, across), step - f32(tile));
}

// Returns the split-sum factors of f0 and f90 for GGX in x and y, and the albedo of sheen in z.
fn lobe_albedos(n_dot_v: f32, roughness: f32) -> vec3f {
    // The lookup texture lies in the bottom right corner.
    let from_corner = (1.0 - saturate(vec2(n_dot_v, roughness))) * f32(ALBEDO_LUT_SIDE - 1u) + 0.5;
    return textureSampleLevel(environment, smooth_sampler, 1.0 - from_corner / vec2f(textureDimensions(environment)), 0.0).rgb;
}

// Returns the share of light that passes through this many metres of fog.
fn fog_passes(distance: f32) -> f32 {
    return exp(-lighting.fog_density * distance);
}

// Applies fog to the sky. There the fog is a level layer, so that the horizon fades into it and the zenith stays clear.
fn fogged_sky(radiance: vec3f, direction: vec3f) -> vec3f {
    return mix(lighting.fog_color, radiance, fog_passes(lighting.fog_height / max(direction.y, 1e-4)));
}

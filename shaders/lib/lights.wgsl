// The group that every lit pass shares, and the light that arrives from the surroundings.

#import lamps
#import math
#import sky

// A `PlacedLamp` in half as many loads, which are most of what a lamp costs a software rasteriser.
struct LampVectors {
    position_range: vec4f,
    intensity_cone_scale: vec4f,
    direction_cone_offset: vec4f,
    first_tile_tile_count: vec2u,
}

var<uniform> lighting: LightingBlock;
var<storage> lamps: array<LampVectors>;
var<storage> clusters: array<u32>;
var shadow_atlas: texture_depth_2d;
var shadow_sampler: sampler_comparison;
var environment: texture_2d<f32>;
var bounce: texture_2d<f32>;
// Ambient occlusion while opaque surfaces are drawn, and after that the picture so far.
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
        lamp.first_tile_tile_count.x,
        lamp.first_tile_tile_count.y,
    );
}

fn environment_tile(tile: u32, across: vec2f) -> vec3f {
    let place = sky_tile(tile, lighting.sky.tile_side);
    let texel = vec2(place.x, 0.0) + 0.5 + (across * 0.5 + 0.5) * (place.y - 1.0);
    return textureSampleLevel(environment, smooth_sampler, texel / vec2f(textureDimensions(environment)), 0.0).rgb
        * lighting.ambient;
}

// Over π, so that it is what a white matte surface shows.
fn irradiance(normal: vec3f) -> vec3f {
    return environment_tile(IRRADIANCE_TILE, octahedral_from_direction(normal));
}

fn blurred_radiance(direction: vec3f, roughness: f32) -> vec3f {
    let across = octahedral_from_direction(direction);
    let step = roughness * f32(ROUGHEST_TILE);
    let tile = min(u32(step), ROUGHEST_TILE - 1u);
    return mix(environment_tile(tile, across), environment_tile(tile + 1u, across), step - f32(tile));
}

fn lobe_albedos(n_dot_v: f32, roughness: f32) -> vec3f {
    // The table lies in the bottom right corner.
    let from_corner = (1.0 - saturate(vec2(n_dot_v, roughness))) * f32(ALBEDO_TABLE_SIDE - 1u) + 0.5;
    return textureSampleLevel(environment, smooth_sampler, 1.0 - from_corner / vec2f(textureDimensions(environment)), 0.0).rgb;
}

fn fog_passes(distance: f32) -> f32 {
    return exp(-lighting.fog_density * distance);
}

// Fog is a layer to the sky, so that the horizon melts into it and the zenith stays clear.
fn fogged_sky(radiance: vec3f, direction: vec3f) -> vec3f {
    return mix(lighting.fog_color, radiance, fog_passes(lighting.fog_height / max(direction.y, 1e-4)));
}

// The group that every lit pass shares, and the light that arrives from the surroundings.

#import lamps
#import math
#import sky

struct Cascade {
    // In the sun's axes. A cascade is chosen by its sphere, so every view agrees on it.
    center: vec3f,
    radius: f32,
    atlas_center: vec2f,
    atlas_per_metre: vec2f,
    texel: f32,
    depth_per_metre: f32,
}

struct Sun {
    toward: vec3f,
    right: vec3f,
    up: vec3f,
    lux: vec3f,
    // Finest first; those that are not drawn have no radius.
    cascades: array<Cascade, CASCADES>,
}

// Where a water lies: `(xz - center) * to_unit` is within ±1 over it.
struct WaterBounds {
    to_unit_x: vec2f,
    to_unit_z: vec2f,
    center: vec2f,
    level: f32,
    _padding: u32,
}

struct ShadowTile {
    atlas_from_lamp: mat4x4f,
    // At one metre from the lamp.
    texel: f32,
}

// A `PlacedLamp` in half as many loads, which are most of what a lamp costs a software rasteriser.
struct LampVectors {
    position_range: vec4f,
    intensity_cone_scale: vec4f,
    direction_cone_offset: vec4f,
    first_tile_tile_count: vec2u,
}

// Which parts of the shading a pass needs.
struct LightSwitches {
    sun_count: u32,
    cascade_count: u32,
    has_lamps: u32,
    has_lamp_shadows: u32,
    soft_shadows: u32,
    screen: u32,
    sky_light: u32,
    has_sampled_panorama: u32,
}

struct SkyDirection {
    right: vec3f,
    up: vec3f,
    toward: vec3f,
    // The share of the sphere that it stands for, in steradians.
    solid_angle: f32,
    // A panorama's.
    radiance: vec3f,
}

struct SkySample {
    directions: array<SkyDirection, SKY_DIRECTIONS>,
    // Spheres, finest first. Those that are not drawn have no radius.
    cascades: array<vec4f, SKY_CASCADES>,
    camera: vec3f,
    _padding: u32,
    atlas_top: f32,
    tile_side: f32,
    tiles_per_row: u32,
    depth_per_radius: f32,
    // The least roughness whose lobe the frame's directions are enough for.
    smoothest: f32,
    index: u32,
}

// One block, because Mesa 22's Vulkan rasteriser crashes on a stage that branches on a fourth.
struct LightingBlock {
    suns: array<Sun, SUNS>,
    waters: array<WaterBounds, SORTED_WATERS>,
    sky: Sky,
    fog_color: vec3f,
    fog_density: f32,
    // Its colour and alpha, for glass and water to show where nothing else is behind them.
    background: vec4f,
    // How far up the fog goes, for rays that leave the scene.
    fog_height: f32,
    ambient: f32,
    cluster_words: u32,
    water_count: u32,
    switches: LightSwitches,
    shadow_tiles: array<ShadowTile, LAMP_TILES>,
    sky_sample: SkySample,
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

// Prefilters the sky or the panorama into a row of octahedral tiles: one for each step of roughness, and one of
// irradiance for diffuse light. One invocation is one texel of one tile.

#import brdf
#import math
#import sampling
#import screen
#import sky

override has_panorama: bool;
// The number of samples for a texel of the rougher tiles. The sharper tiles take fewer.
override most_samples: u32;

var<uniform> sky: Sky;
var panorama: texture_2d<f32>;
var panorama_sampler: sampler;

// Returns the radiance from a direction. A sample stands for a solid angle, and reads the mip level whose texels are
// about that large. Křivánek and Colbert 2008, "Real-time Shading with Filtered Importance Sampling".
fn radiance(direction: vec3f, solid_angle: f32) -> vec3f {
    if !has_panorama {
        return atmosphere(sky, direction);
    }
    let size = vec2f(textureDimensions(panorama));
    let texel = TAU * PI / (size.x * size.y);
    return textureSampleLevel(panorama, panorama_sampler, panorama_uv(direction), 0.5 * log2(solid_angle / texel)).rgb
        * sky.lighting_scale;
}

// Returns the irradiance over π, summed over every texel of a coarse mip level. Importance samples would hit a small
// lamp from some normals and miss it from others.
fn panorama_irradiance(normal: vec3f) -> vec3f {
    let grid = vec2(64u, 32u);
    let shrunk = vec2f(textureDimensions(panorama)) / vec2f(grid);
    let level = log2(max(shrunk.x, shrunk.y));
    var sum = vec4(0.0);
    for (var i = 0u; i < grid.x * grid.y; i++) {
        let uv = (vec2f(vec2(i % grid.x, i / grid.x)) + 0.5) / vec2f(grid);
        let toward_light = on_hemisphere(cos(PI * uv.y), uv.x).xzy;
        let weight = max(dot(normal, toward_light), 0.0) * length(toward_light.xz);
        sum += vec4(textureSampleLevel(panorama, panorama_sampler, uv, level).rgb, 1.0) * weight;
    }
    return sum.rgb / sum.a * sky.lighting_scale;
}

@fragment
fn main(point: ScreenPoint) -> @location(0) vec4f {
    var tile = 0u;
    while tile < IRRADIANCE_TILE && point.pixel.x >= sky_tile(tile + 1u, sky.tile_side).x {
        tile++;
    }
    let left_and_side = sky_tile(tile, sky.tile_side);
    let side = left_and_side.y;
    // The outermost texels lie on the octahedron's seams, so that filtering needs no wrapping.
    let texel = floor(point.pixel.xy - vec2(left_and_side.x, 0.0));
    if texel.y >= side {
        return vec4(0.0);
    }
    let across = share_of(texel, side - 1.0);
    let normal = direction_from_octahedral(across * 2.0 - 1.0);
    if has_panorama && tile == IRRADIANCE_TILE {
        return vec4(min(panorama_irradiance(normal), vec3(BRIGHTEST)), 1.0);
    }
    let tangent = normalize(cross(select(vec3(0.0, 1.0, 0.0), vec3(1.0, 0.0, 0.0), abs(normal.y) > 0.999), normal));
    let frame = mat3x3f(tangent, cross(normal, tangent), normal);
    let alpha = square(f32(tile) / f32(ROUGHEST_TILE));
    let count = select(most_samples >> (6u - 2u * min(tile + 1u, 3u)), 1u, tile == 0u);

    var sum = vec4(0.0);
    for (var i = 0u; i < count; i++) {
        let random = hammersley(i, count);
        let half_vector = sample_ggx(random, alpha);
        var toward_light = reflect(vec3(0.0, 0.0, -1.0), half_vector);
        var density = ggx_distribution(half_vector.z, max(alpha, 1e-4)) / 4.0;
        var weight = max(toward_light.z, 0.0);
        if tile == IRRADIANCE_TILE {
            toward_light = on_hemisphere(sqrt(1.0 - random.x), random.y);
            density = toward_light.z / PI;
            weight = 1.0;
        }
        let solid_angle = max(1.0 / (f32(count) * density), 4.0 * PI / square(side));
        sum += vec4(radiance(frame * toward_light, solid_angle), 1.0) * weight;
    }
    return vec4(min(sum.rgb / sum.a, vec3(BRIGHTEST)), 1.0);
}

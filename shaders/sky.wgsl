// Draws the sky or the panorama. One invocation is one pixel at which nothing opaque was drawn.

#import lights
#import math
#import screen
#import sky
#import view

override has_panorama: bool;

// The sun's angular radius in radians. It is twice the real one, so that the disc is more than a few pixels wide.
const SUN_RADIUS = 0.009;
// Stars lie on a grid over the octahedral map, with this many cells to a unit.
const STAR_CELLS = 160.0;

var panorama: texture_2d<f32>;
var panorama_sampler: sampler;

// Returns the radiance of the sun's disc, dimmed by the air. `pixel_angle` is a pixel's size in radians.
fn sun_disc(direction: vec3f, pixel_angle: f32) -> vec3f {
    let sky = lighting.sky;
    let inside = saturate((SUN_RADIUS - distance(direction, sky.toward_sun)) / pixel_angle + 0.5);
    return inside * 12.0 * sky.sun_lux * exp(-(AIR + HAZE + OZONE) * sun_air_mass(sky));
}

// Returns the radiance of the stars, which come out as the sun goes below the horizon.
fn stars(direction: vec3f, pixel_angle: f32) -> f32 {
    let point = octahedral_from_direction(direction) * STAR_CELLS;
    let star = direction_from_octahedral((floor(point) + 0.5) / STAR_CELLS);
    // A star is widened towards the size of a pixel, so that it does not blink as the camera turns.
    let radius = clamp(pixel_angle, 0.0012, 0.003);
    let brightness = square(saturate((hash(vec2i(floor(point))) - 0.975) * 40.0));
    return brightness * saturate(1.0 - distance(direction, star) / radius) * 0.5 * saturate(-6.0 * lighting.sky.toward_sun.y);
}

@fragment
fn main(point: ScreenPoint) -> @location(0) vec4f {
    // Parallel rays would all see one colour, so an orthographic view gets the sky of an ordinary lens.
    let across = across_view(point.uv) * mix(0.4 / view.half_extent.y, 1.0, view.perspective);
    let direction = normalize(view.forward + view.right * across.x + view.up * across.y);
    let pixel_angle = length(dpdy(direction));
    var radiance: vec3f;
    if has_panorama {
        let level = log2(pixel_angle * f32(textureDimensions(panorama).y) / PI);
        radiance = textureSampleLevel(panorama, panorama_sampler, panorama_uv(direction), level).rgb * lighting.sky.exposure;
    } else {
        let bodies = sun_disc(direction, pixel_angle) + stars(direction, pixel_angle) * lighting.sky.exposure;
        radiance = atmosphere(lighting.sky, direction) + bodies * saturate(direction.y / pixel_angle);
    }
    return vec4(fogged_sky(min(radiance, vec3(BRIGHTEST)), direction), 1.0);
}

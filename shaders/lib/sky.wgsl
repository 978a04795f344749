// The radiance of the surroundings by direction, from a panorama or from an atmosphere that the sun lights.

#import math

// These are the optical depths straight up, for red, green and blue.
const AIR = vec3(0.046, 0.108, 0.265);
const HAZE = 0.018;
const OZONE = vec3(0.016, 0.036, 0.002);
// This factor stands in for multiple scattering, and keeps the sky bright beside a sunlit white surface.
const SKY_GAIN = 3.4;
const NIGHT = vec3(0.004, 0.007, 0.017);
const GROUND_ALBEDO = vec3(0.13, 0.15, 0.17);

// Prefiltered light is a row of octahedral tiles: one for each step of roughness, then irradiance.
const ROUGHEST_TILE = 6u;
const IRRADIANCE_TILE = 7u;

// Returns a tile's left edge and its side, in texels. The side halves three times, and the later tiles are all alike.
fn sky_tile(tile: u32, first_side: u32) -> vec2f {
    let halvings = min(tile, 3u);
    let side = first_side >> halvings;
    return vec2f(vec2(2u * (first_side - side) + (tile - halvings) * side, side));
}

// Returns the equirectangular texture coordinates of a direction.
fn panorama_uv(direction: vec3f) -> vec2f {
    // atan2(0, 0) is undefined, and at a pole any longitude will do.
    let x = select(direction.x, 1e-9, direction.x == 0.0);
    return vec2(atan2(direction.z, x) / TAU + 0.5, acos(clamp(direction.y, -1.0, 1.0)) / PI);
}

// Returns the air mass towards the sun, as a multiple of that straight up.
fn sun_air_mass(sky: Sky) -> f32 {
    return 1.0 / (max(sky.toward_sun.y, 0.0) + 0.055);
}

// Returns the sky's radiance, by single scattering in closed form for air of one density. A ray scatters in as much as
// it would scatter out, and is lit by sunlight that the air has reddened.
fn atmosphere(sky: Sky, direction: vec3f) -> vec3f {
    let rise = max(direction.y, 0.0);
    let cosine = dot(direction, sky.toward_sun);
    let rayleigh = 0.06 + 0.03 * (1.0 + cosine * cosine);
    let g = 0.72;
    let spread = inverseSqrt(1.0 + g * g - 2.0 * g * cosine);
    let mie = 0.06 + 0.5 * (1.0 - g * g) / (4.0 * PI) * spread * spread * spread;

    // A steep ray scatters high up, where sunlight has crossed less of the air.
    let low_air = 0.12 + 0.75 * square(square(1.0 - rise)) * (0.75 + 0.25 * cosine);
    let sunlight = exp(-sun_air_mass(sky) * ((AIR + HAZE) * low_air + OZONE * 0.8) + 16.0 * min(sky.toward_sun.y, 0.0));
    let scattered = 1.0 - exp(-(AIR + HAZE) / (rise + 0.045));
    // The longer the ray, the more its light has been shared among the colours.
    let above = mix((AIR * rayleigh + HAZE * mie) / (AIR + HAZE), vec3(0.55 * rayleigh + 0.2 * mie), scattered * scattered)
        * scattered * sunlight * (SKY_GAIN * sky.sun_lux)
        + NIGHT * (2.0 - rise) * sky.exposure;

    let ground = GROUND_ALBEDO * (above + sky.sun_lux * max(sky.toward_sun.y, 0.0) / PI);
    return mix(ground, above, 1.0 / (1.0 + square(3.5 * min(direction.y, 0.0))));
}

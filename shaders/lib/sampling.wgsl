// Evenly spread directions for integrating over a hemisphere about +Z.

#import math

fn hammersley(index: u32, count: u32) -> vec2f {
    return vec2((f32(index) + 0.5) / f32(count), f32(reverseBits(index)) / 4294967296.0);
}

fn on_hemisphere(cosine: f32, turn: f32) -> vec3f {
    let angle = TAU * turn - PI;
    return vec3(sqrt(saturate(1.0 - cosine * cosine)) * vec2(cos(angle), sin(angle)), cosine);
}

// A half vector, with density D(h) (n·h).
fn sample_ggx(random: vec2f, alpha: f32) -> vec3f {
    return on_hemisphere(sqrt((1.0 - random.x) / (1.0 + (alpha * alpha - 1.0) * random.x)), random.y);
}

// As `lattice` in `sample.rs`.
fn lattice(index: u32) -> vec2f {
    return fract(vec2f((reverseBits(index) * vec2(1u, LATTICE_GENERATOR)) >> vec2(8u)) / 16777216.0 + 1.0 / 256.0);
}

// A half vector by how much of it the eye sees. Dupuy and Benyoub 2023, "Sampling Visible GGX Normals with Spherical Caps".
fn sample_visible_normal(toward_eye: vec3f, alphas: vec2f, random: vec2f) -> vec3f {
    let stretch = vec3(alphas, 1.0);
    let eye = unit(toward_eye * stretch);
    return unit((on_hemisphere(mix(1.0, -eye.z, random.x), random.y) + eye) * stretch);
}

// The share of the light off such a facet that no other is in the way of: G2 over G1.
fn unshadowed_share(toward_eye: vec3f, toward_light: vec3f, alphas: vec2f) -> f32 {
    let rise = max(toward_light.z, 0.0);
    let seen = length(toward_eye * vec3(alphas, 1.0));
    return rise * (toward_eye.z + seen) / max(rise * seen + toward_eye.z * length(toward_light * vec3(alphas, 1.0)), 1e-7);
}

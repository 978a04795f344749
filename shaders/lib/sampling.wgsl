// Low-discrepancy sequences and importance sampling, for integrating over the hemisphere about +Z.

#import math

// Returns one of `count` Hammersley points in the unit square.
fn hammersley(index: u32, count: u32) -> vec2f {
    return vec2((f32(index) + 0.5) / f32(count), f32(reverseBits(index)) / 4294967296.0);
}

// Returns the direction with this cosine to +Z. `turn` is its azimuth, from 0 to 1.
fn on_hemisphere(cosine: f32, turn: f32) -> vec3f {
    let angle = TAU * turn - PI;
    return vec3(sqrt(saturate(1.0 - cosine * cosine)) * vec2(cos(angle), sin(angle)), cosine);
}

// Returns a GGX half vector, with the density D(h) (n·h).
fn sample_ggx(random: vec2f, alpha: f32) -> vec3f {
    return on_hemisphere(sqrt((1.0 - random.x) / (1.0 + (alpha * alpha - 1.0) * random.x)), random.y);
}

// Returns a point of the extensible lattice that `render/sample.rs` uses too.
fn lattice(index: u32) -> vec2f {
    return fract(vec2f((reverseBits(index) * vec2(1u, LATTICE_GENERATOR)) >> vec2(8u)) / 16777216.0 + 1.0 / 256.0);
}

// Returns a GGX half vector from the distribution of visible normals. Dupuy and Benyoub 2023, "Sampling Visible GGX
// Normals with Spherical Caps".
fn sample_visible_normal(toward_eye: vec3f, alphas: vec2f, random: vec2f) -> vec3f {
    let scale = vec3(alphas, 1.0);
    let eye = unit(toward_eye * scale);
    return unit((on_hemisphere(mix(1.0, -eye.z, random.x), random.y) + eye) * scale);
}

// Returns G2 over G1: the share of a visible microfacet's reflection that no other microfacet blocks.
fn unshadowed_share(toward_eye: vec3f, toward_light: vec3f, alphas: vec2f) -> f32 {
    let rise = max(toward_light.z, 0.0);
    let seen = length(toward_eye * vec3(alphas, 1.0));
    return rise * (toward_eye.z + seen) / max(rise * seen + toward_eye.z * length(toward_light * vec3(alphas, 1.0)), 1e-7);
}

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

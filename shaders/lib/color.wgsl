// The sRGB transfer function of IEC 61966-2-1, and the packed forms in which buffers hold colours.

fn srgb_from_linear(light: vec3f) -> vec3f {
    return select(1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3(0.0031308));
}

fn linear_from_srgb(value: vec3f) -> vec3f {
    return select(pow((value + 0.055) / 1.055, vec3(2.4)), value / 12.92, value <= vec3(0.04045));
}

// Unpacks a `PackedColor`, which has four linear 16-bit channels.
fn unpack_color(color: vec2u) -> vec4f {
    return vec4(unpack2x16unorm(color.x), unpack2x16unorm(color.y));
}

fn premultiplied(color: vec4f) -> vec4f {
    return vec4(color.rgb, 1.0) * color.a;
}

// Converts premultiplied alpha to straight alpha.
fn straight(color: vec4f) -> vec4f {
    return vec4(saturate(color.rgb / max(color.a, 1e-6)), color.a);
}

// Packs a tint as 8-bit sRGB, so that a colour that was typed in hexadecimal is kept exactly.
fn pack_tint(tint: vec4f) -> u32 {
    return pack4x8unorm(vec4(srgb_from_linear(tint.rgb), tint.a));
}

fn unpack_tint(word: u32) -> vec4f {
    let tint = unpack4x8unorm(word);
    return vec4(linear_from_srgb(tint.rgb), tint.a);
}

// Packs a glow as ten bits of each channel's square root. The range goes up to 2, for a glow and a flash together.
fn pack_glow(glow: vec3f) -> u32 {
    let steps = vec3u(round(sqrt(saturate(glow / 2.0)) * 1023.0));
    return steps.r | (steps.g << 10u) | (steps.b << 20u);
}

fn unpack_glow(word: u32) -> vec3f {
    let root = vec3f((vec3(word) >> vec3(0u, 10u, 20u)) & vec3(1023u)) / 1023.0;
    return 2.0 * root * root;
}

// Returns the share of a pixel that skips tone mapping, and so shows in its colour as typed. An alpha above 1 marks it.
fn as_typed_share(alpha: f32) -> f32 {
    return saturate((alpha - 1.0) / (AS_TYPED_ALPHA - 1.0));
}

// Adds bloom, tone maps the scene, and composites it between the background colour and the display layer. One
// invocation is one pixel of the output, which averages all of that pixel's supersamples.

#import color
#import display
#import math
#import screen
#import tuning

const BLOOM_STRENGTH = 0.12;
// The light that a dielectric reflects head on. PBR Neutral takes it off, so that base colours show as they were typed.
const FRESNEL = 0.04;
// The soft curve leaves black at this slope, and is the same as PBR Neutral from `TOE_END` up.
const TOE_SLOPE = 0.6;
const TOE_END = 0.12;

override fixed_curve = NONE;
override fixed_supersample = NONE;
override fixed_has_bloom = NONE;
override fixed_has_layer = NONE;
override fixed_is_multisampled = NONE;

var<uniform> tonemapping: Tonemapping;
var hdr_color: texture_2d<f32>;
var clipped_color: texture_2d<f32>;
var display_layer: texture_2d<f32>;
var bloom: texture_2d<f32>;
var smooth_sampler: sampler;

// Compresses highlights towards white, as Khronos PBR Neutral does.
fn shoulder(color: vec3f) -> vec3f {
    let knee = 0.8 - FRESNEL;
    let peak = max(max3(color), knee);
    let new_peak = 1.0 - square(1.0 - knee) / (peak + 1.0 - 2.0 * knee);
    return mix(vec3(new_peak), color * (new_peak / peak), 1.0 / (0.15 * (peak - new_peak) + 1.0));
}

// Applies the Khronos PBR Neutral curve, by the equations of its specification.
fn neutral(light: vec3f) -> vec3f {
    let darkest = min(light.r, min(light.g, light.b));
    return shoulder(light - select(FRESNEL, darkest - darkest * darkest / (4.0 * FRESNEL), darkest <= 2.0 * FRESNEL));
}

// Applies PBR Neutral with another toe. Neutral's toe takes the darkest channel from all three, so light of one colour
// lowers the others. Here each channel has a toe of its own. It is a cubic Hermite curve that is nearly straight at
// black, so that dark colours keep their hue and saturation.
fn soft(light: vec3f) -> vec3f {
    let t = saturate(light / TOE_END);
    let offset = FRESNEL * t * t * (3.0 - 2.0 * t) + (1.0 - TOE_SLOPE) * TOE_END * t * (1.0 - t) * (1.0 - t);
    return shoulder(light - offset);
}

// Applies Stephen Hill's fit of the ACES reference and output transforms. The matrices are written by rows.
fn aces(light: vec3f) -> vec3f {
    let v = light / 0.6 * mat3x3f(0.59719, 0.35458, 0.04823, 0.07600, 0.90834, 0.01566, 0.02840, 0.13383, 0.83777);
    let fitted = (v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.4329510) + 0.238081);
    return fitted * mat3x3f(1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602);
}

fn tone_mapped(light: vec3f, curve: u32) -> vec3f {
    switch curve {
        case SOFT: { return saturate(soft(light)); }
        case NEUTRAL: { return saturate(neutral(light)); }
        case ACES: { return saturate(aces(light)); }
        default: { return saturate(light); }
    }
}

// Returns nearly what tone mapping each of a pixel's samples would average to. `clipped` is their mean after each is
// clipped to white. It follows the coverage of a bright edge, and lacks only what the curve does besides clipping.
fn tone_mapped_samples(light: vec3f, clipped: vec3f, curve: u32) -> vec3f {
    let whole = saturate(light);
    // This share is 1 unless some samples are past white and others are not.
    let alike = -max3(-(clipped + 1e-6) / (whole + 1e-6));
    return saturate(clipped + (tone_mapped(light, curve) - whole) * min(alike, 1.0));
}

// Returns one supersample's final linear colour, premultiplied. The background is added after the tone curve, so that
// it comes out as it was typed.
fn composite(texel: vec2i, glow: vec3f, curve: u32, has_layer: bool, is_multisampled: bool) -> vec4f {
    let background = tonemapping.background;
    let drawn = textureLoad(hdr_color, texel, 0);
    var clipped = saturate(drawn);
    if is_multisampled {
        clipped = saturate(textureLoad(clipped_color, texel, 0));
    }
    let light = clamp(drawn.rgb + glow, vec3(0.0), vec3(BRIGHTEST));
    // Additive light covers nothing, yet it needs some alpha to be seen over a transparent background.
    let cover = saturate(max(clipped.a, max3(clipped.rgb + glow)));
    let behind = background.a * (1.0 - clipped.a);
    // This share of what is drawn skips tone mapping. It is between 0 and 1 at the edge of a surface that shows as typed,
    // and where something transparent lies in front of one.
    let as_typed = as_typed_share(drawn.a / max(clipped.a, 1e-6));
    let per_cover = 1.0 / max(cover, 1e-6);
    var mapped: vec3f;
    if is_multisampled {
        mapped = tone_mapped_samples(light * per_cover, saturate((clipped.rgb + glow) * per_cover), curve);
    } else {
        mapped = tone_mapped(light * per_cover, curve);
    }
    let color = clipped.rgb * as_typed + mapped * cover * (1.0 - as_typed) + background.rgb * behind;
    let picture = vec4(color, cover + background.a * (1.0 - cover));
    if !has_layer {
        return picture;
    }
    let layer = saturate(textureLoad(display_layer, texel, 0));
    return vec4(layer.rgb + picture.rgb * (1.0 - layer.a), mix(picture.a, 1.0, max(layer.a, max3(layer.rgb))));
}

@fragment
fn main(point: ScreenPoint) -> @location(0) vec4f {
    let pixel = vec2i(point.pixel.xy);
    let curve = fixed_or(fixed_curve, tonemapping.curve, point.pixel.x);
    let supersample = i32(fixed_or(fixed_supersample, tonemapping.supersample, point.pixel.x));
    let has_layer = fixed_or(fixed_has_layer, tonemapping.has_layer, point.pixel.x) != 0u;
    let is_multisampled = fixed_or(fixed_is_multisampled, tonemapping.is_multisampled, point.pixel.x) != 0u;
    var glow = vec3(0.0);
    if fixed_or(fixed_has_bloom, tonemapping.has_bloom, point.pixel.x) != 0u {
        glow = textureSampleLevel(bloom, smooth_sampler, point.uv, 0.0).rgb * BLOOM_STRENGTH;
    }
    var sum = composite(pixel * supersample, glow, curve, has_layer, is_multisampled);
    if supersample > 1 {
        for (var i = 1; i < supersample * supersample; i++) {
            sum += composite(pixel * supersample + vec2(i % supersample, i / supersample), glow, curve, has_layer, is_multisampled);
        }
    }
    let alpha = sum.a / f32(supersample * supersample);
    // The dither is under half a step either way. It breaks up bands, and does not change a colour that eight bits can
    // hold.
    let dither = (hash(pixel) - 0.5) * 0.8 / 255.0;
    return for_target(vec4(srgb_from_linear(saturate(sum.rgb / max(sum.a, 1e-6))) + dither, 1.0) * alpha);
}

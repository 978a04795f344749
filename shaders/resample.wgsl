// Filters one texture into another of a different size, for mipmaps and for the steps of bloom. In every entry point,
// one invocation is one texel of the target.
//
// The bloom filters are from Bjørge 2015, "Bandwidth-Efficient Rendering".

#import math
#import screen

// The most light that a texel adds to bloom. The limit keeps a single glint from flickering as a large blob.
const BRIGHTEST_GLOW = 24.0;

var source: texture_2d<f32>;
var smooth_sampler: sampler;

// Samples the source at an offset in texels.
fn tap(uv: vec2f, texels: vec2f) -> vec4f {
    return textureSampleLevel(source, smooth_sampler, uv + texels / vec2f(textureDimensions(source)), 0.0);
}

// Returns the sum of four diagonal taps.
fn corners(uv: vec2f, texels: f32) -> vec4f {
    return tap(uv, vec2(texels)) + tap(uv, vec2(-texels)) + tap(uv, vec2(texels, -texels)) + tap(uv, vec2(-texels, texels));
}

// Averages four texels, with one bilinear tap between them.
@fragment
fn halve(point: ScreenPoint) -> @location(0) vec4f {
    return tap(point.uv, vec2(0.0));
}

// Keeps only the light beyond white, so that a picture within the screen's range does not bloom.
@fragment
fn excess(point: ScreenPoint) -> @location(0) vec4f {
    // The light is clamped, because additive blending can overflow a half float, and one NaN here would spread over the
    // whole picture.
    let light = min(tap(point.uv, vec2(0.0)).rgb, vec3(BRIGHTEST));
    let peak = max(max3(light), 1.0);
    return vec4(light * (min(square(peak - 1.0) / peak, BRIGHTEST_GLOW) / peak), 0.0);
}

// Blurs into the next smaller level.
@fragment
fn blur_down(point: ScreenPoint) -> @location(0) vec4f {
    return (4.0 * tap(point.uv, vec2(0.0)) + corners(point.uv, 1.0)) / 8.0;
}

// Blurs into the next larger level. The result is alpha-blended over what that level holds, so the glow falls off with
// distance and keeps its energy.
@fragment
fn blur_up(point: ScreenPoint) -> @location(0) vec4f {
    return vec4(corners(point.uv, 0.6).rgb / 4.0, 1.0) * 0.65;
}

// Filters one texture into another of a different size, for mipmaps and for the steps of bloom. In every entry point,
// one invocation is one texel of the target.
//
// The bloom filters are from Bjørge 2015, "Bandwidth-Efficient Rendering".

#import math
#import screen
#import tuning

// The most light that a texel adds to bloom. The limit keeps a single glint from flickering as a large blob.
const BRIGHTEST_GLOW = 24.0;
// The share of each level of bloom that comes from the coarser levels.
const SPREAD = 0.65;

// The number of the source's mip levels to read.
var<uniform> level_count: u32;
var source: texture_2d<f32>;
var smooth_sampler: sampler;

fn tap(uv: vec2f, level: u32) -> vec4f {
    return textureSampleLevel(source, smooth_sampler, uv, f32(level));
}

// Returns the sum of four diagonal taps, which lie this many of a mip level's texels away along each axis.
fn corners(uv: vec2f, texels: f32, level: u32) -> vec4f {
    let down = texels / vec2f(max(textureDimensions(source) >> vec2(level), vec2(1u)));
    let up = vec2(down.x, -down.y);
    return tap(uv + down, level) + tap(uv - down, level) + tap(uv + up, level) + tap(uv - up, level);
}

// Averages four texels, with one bilinear tap between them.
@fragment
fn halve(point: ScreenPoint) -> @location(0) vec4f {
    return tap(point.uv, 0u);
}

// Keeps only the light beyond white, so that a picture within the screen's range does not bloom.
@fragment
fn excess(point: ScreenPoint) -> @location(0) vec4f {
    // The light is clamped, because additive blending can overflow a half float, and one NaN here would spread over the
    // whole picture.
    let light = min(tap(point.uv, 0u).rgb, vec3(BRIGHTEST));
    let peak = max(max3(light), 1.0);
    return vec4(light * (min(square(peak - 1.0) / peak, BRIGHTEST_GLOW) / peak), 0.0);
}

// Blurs into the next smaller level.
@fragment
fn blur_down(point: ScreenPoint) -> @location(0) vec4f {
    return (4.0 * tap(point.uv, 0u) + corners(point.uv, 1.0, 0u)) / 8.0;
}

// Blurs every level of the source into the next larger one, which the result is alpha-blended over. Each level keeps
// what it does not spread to the next, so the glow falls off with distance and keeps its energy.
@fragment
fn blur_up(point: ScreenPoint) -> @location(0) vec4f {
    var level = per_lane(level_count, point.pixel.x);
    var glow = vec3(0.0);
    var kept = 1.0;
    loop {
        level--;
        // The wider taps stand in for the blurs of the levels that are skipped.
        glow = mix(glow, corners(point.uv, select(0.72, 0.6, level == 0u), level).rgb / 4.0, kept);
        kept = 1.0 - SPREAD;
        if level == 0u {
            break;
        }
    }
    return vec4(glow, 1.0) * SPREAD;
}

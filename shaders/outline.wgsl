// Grows each silhouette's edge by its outline's width: along rows, and then along columns.
// Taking the greatest width² − distance² separates exactly (Felzenszwalb and Huttenlocher 2012,
// "Distance Transforms of Sampled Functions").

#import color
#import math
#import screen
#import styles
#import tuning

// A seed is a word: its outline's node plus one, and below that the width in steps.
const WIDTH_BITS = 11u;
const STEPS_PER_POINT = 32.0;

var<uniform> outlining: Outlining;
var mask: texture_2d<u32>;
var seeds: texture_2d<u32>;

fn load(image: texture_2d<u32>, texel: vec2i) -> vec2u {
    return textureLoad(image, clamp(texel, vec2(0), vec2i(textureDimensions(image)) - 1), 0).xy;
}

// In pixels from the seed's centre to that of the first pixel that it leaves clear.
fn radius_of(seed: u32) -> f32 {
    return f32(seed & ((1u << WIDTH_BITS) - 1u)) / STEPS_PER_POINT * outlining.pixels_per_point + 1.0;
}

// Positive floats are in the order of their bits.
fn is_behind(other: vec2u, own: vec2u) -> bool {
    return other.x != own.x && (other.x == 0u || other.y > own.y);
}

@fragment
fn edges(point: ScreenPoint) -> @location(0) u32 {
    let texel = vec2i(point.pixel.xy);
    let own = load(mask, texel);
    let is_edge = is_behind(load(mask, texel + vec2(1, 0)), own) || is_behind(load(mask, texel - vec2(1, 0)), own)
        || is_behind(load(mask, texel + vec2(0, 1)), own) || is_behind(load(mask, texel - vec2(0, 1)), own);
    if own.x == 0u || !is_edge {
        return 0u;
    }
    return (own.x << WIDTH_BITS) | u32(round(styles[own.x - 1u].end.outline_width * STEPS_PER_POINT));
}

// The seed of the row that reaches furthest past the pixel, and how far to the right it is.
@fragment
fn along_rows(point: ScreenPoint) -> @location(0) vec2u {
    let reach = i32(per_lane(outlining.reach, point.pixel.x));
    var best = vec2(0u);
    var most = 0.0;
    for (var x = -reach; x <= reach; x++) {
        let seed = load(seeds, vec2i(point.pixel.xy) + vec2(x, 0)).x;
        let power = square(radius_of(seed)) - f32(x * x);
        if seed != 0u && power > most {
            best = vec2(seed, u32(x));
            most = power;
        }
    }
    return best;
}

@fragment
fn along_columns(point: ScreenPoint) -> @location(0) vec4f {
    let texel = vec2i(point.pixel.xy);
    let own = load(mask, texel);
    let reach = i32(per_lane(outlining.reach, point.pixel.x));
    var toward_best = vec2(0);
    var most = 0.0;
    for (var y = -reach; y <= reach; y++) {
        let seed = load(seeds, texel + vec2(0, y));
        let toward = vec2(i32(seed.y), y);
        let inside = radius_of(seed.x) - length(vec2f(toward));
        if seed.x != 0u && (seed.x >> WIDTH_BITS) != own.x && inside > most {
            toward_best = toward;
            most = inside;
        }
    }
    let edge = load(mask, texel + toward_best);
    if most <= 0.0 || !is_behind(own, edge) {
        discard;
    }
    return premultiplied(unpack_color(styles[edge.x - 1u].end.outline_color)) * saturate(most);
}

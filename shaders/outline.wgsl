// Grows the edge of each silhouette by its outline's width: first along rows, and then along columns. In every entry
// point, one invocation is one pixel.
//
// Taking the greatest width² − distance² is exactly separable (Felzenszwalb and Huttenlocher 2012, "Distance Transforms
// of Sampled Functions").

#import color
#import math
#import screen
#import styles
#import tuning

// A seed is one word for a pixel on an edge. Its low bits hold the outline's width in steps, and the rest hold the slot
// of the outline's node plus one. Zero is no seed.
const WIDTH_BITS = 11u;

var<uniform> outlining: Outlining;
// For each pixel, the slot of the outlined node that covers it plus one, and the bits of its depth.
var mask: texture_2d<u32>;
// The output of the previous entry point.
var seeds: texture_2d<u32>;

fn load(image: texture_2d<u32>, texel: vec2i) -> vec2u {
    return textureLoad(image, clamp(texel, vec2(0), vec2i(textureDimensions(image)) - 1), 0).xy;
}

// Returns the distance in pixels from a seed's centre to the centre of the first pixel that its outline leaves clear.
fn radius_of(seed: u32) -> f32 {
    return f32(seed & ((1u << WIDTH_BITS) - 1u)) / OUTLINE_STEPS_PER_POINT * outlining.pixels_per_point + 1.0;
}

// Returns whether the mask's texel `other` is empty, or shows another node behind `here`. Depths are compared by their
// bits, which are in the same order for positive floats.
fn is_behind(other: vec2u, here: vec2u) -> bool {
    return other.x != here.x && (other.x == 0u || other.y > here.y);
}

// Returns a seed for a pixel on the edge of a silhouette, and zero for any other.
@fragment
fn edges(point: ScreenPoint) -> @location(0) u32 {
    let texel = vec2i(point.pixel.xy);
    let here = load(mask, texel);
    let is_edge = is_behind(load(mask, texel + vec2(1, 0)), here) || is_behind(load(mask, texel - vec2(1, 0)), here)
        || is_behind(load(mask, texel + vec2(0, 1)), here) || is_behind(load(mask, texel - vec2(0, 1)), here);
    if here.x == 0u || !is_edge {
        return 0u;
    }
    return (here.x << WIDTH_BITS) | outline_steps_of(styles[here.x - 1u].end);
}

// Returns the seed in the pixel's row whose outline reaches furthest past the pixel, and how far to the right that is.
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

// Searches the pixel's column for the seed of another node whose outline reaches furthest past the pixel. It returns
// that outline's colour, premultiplied by how much of the pixel it covers, unless an outlined node in front hides it.
@fragment
fn along_columns(point: ScreenPoint) -> @location(0) vec4f {
    let texel = vec2i(point.pixel.xy);
    let here = load(mask, texel);
    let reach = i32(per_lane(outlining.reach, point.pixel.x));
    var toward_best = vec2(0);
    var most = 0.0;
    for (var y = -reach; y <= reach; y++) {
        let seed = load(seeds, texel + vec2(0, y));
        let toward = vec2(i32(seed.y), y);
        let inside = radius_of(seed.x) - length(vec2f(toward));
        if seed.x != 0u && (seed.x >> WIDTH_BITS) != here.x && inside > most {
            toward_best = toward;
            most = inside;
        }
    }
    let edge = load(mask, texel + toward_best);
    if most <= 0.0 || !is_behind(here, edge) {
        discard;
    }
    return premultiplied(unpack_color(styles[edge.x - 1u].end.outline_color)) * saturate(most);
}

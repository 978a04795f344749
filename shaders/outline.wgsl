// Grows the edge of each silhouette by its outline's width: first along rows, and then along columns. Only the
// tiles that the cull pass has marked are drawn, and one invocation of a fragment shader is one pixel of them.
//
// Taking the greatest width² − distance² is exactly separable (Felzenszwalb and Huttenlocher 2012, "Distance Transforms
// of Sampled Functions").

#import color
#import math
#import screen
#import styles
#import tuning

// A seed is one word for a pixel on an edge, and zero is no seed. Its low bits hold the outline's width in steps. The
// rest are one more than its distance from the left end of the span that `along_rows` has searched, or before that one.
const WIDTH_BITS = 11u;

var<uniform> outlining: Outlining;
var<storage> visibility: array<u32>;
// For each pixel, the slot of the outlined node that covers it plus one, and the bits of its depth.
var mask: texture_2d<u32>;
// The output of the previous entry point.
var seeds: texture_2d<u32>;
var coverage: texture_2d<f32>;

// One invocation is one vertex of a rectangle that spans the marked tiles of one row.
@vertex
fn tile_row_corner(@builtin(vertex_index) vertex: u32) -> ScreenPoint {
    let row = vertex / VERTICES_PER_QUAD;
    let marked = visibility[outlining.outline_tiles + row];
    let columns = select(vec2(firstTrailingBit(marked), firstLeadingBit(marked) + 1u), vec2(0u), marked == 0u);
    let corner = quad_corner(vertex);
    return screen_point(vec2(mix(f32(columns.x), f32(columns.y), corner.x), f32(row) + corner.y) / f32(OUTLINE_TILES));
}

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

// What the mask and the coverage hold for one pixel.
struct Masked {
    // The mask's texel, or zero if the scene hides most of it.
    node: vec2u,
    // The share of the pixel that outlined nodes cover.
    share: f32,
}

fn masked_at(texel: vec2i) -> Masked {
    let node = load(mask, texel);
    if per_lane(outlining.has_coverage, f32(abs(texel.x))) == 0u {
        return Masked(node, f32(node.x != 0u));
    }
    let share = textureLoad(coverage, clamp(texel, vec2(0), vec2i(textureDimensions(coverage)) - 1), 0).r;
    return Masked(select(vec2(0u), node, share > 0.4), share);
}

// Returns one over the distance in pixels from the centre of `here` to the silhouette's edge, on the way to a neighbour.
// It is zero if the silhouette goes on.
fn edge_nearness(here: Masked, neighbor: vec2i) -> f32 {
    let other = masked_at(neighbor);
    let to_edge = select(0.5, here.share + other.share - 0.5, other.node.x == 0u);
    return f32(is_behind(other.node, here.node)) / clamp(to_edge, 0.01, 1.0);
}

// Returns a seed for a pixel on the edge of a silhouette, and zero for any other.
@fragment
fn edges(point: ScreenPoint) -> @location(0) u32 {
    let texel = vec2i(point.pixel.xy);
    let here = masked_at(texel);
    let sideways = max(edge_nearness(here, texel + vec2(1, 0)), edge_nearness(here, texel - vec2(1, 0)));
    let upright = max(edge_nearness(here, texel + vec2(0, 1)), edge_nearness(here, texel - vec2(0, 1)));
    if here.node.x == 0u || sideways + upright == 0.0 {
        return 0u;
    }
    // A seed stands for an edge half a pixel away. Its width makes up for one that is nearer or further, so that the
    // outline's far side moves as smoothly as the silhouette does.
    let further = (1.0 / length(vec2(sideways, upright)) - 0.5) * f32(outlining.has_coverage);
    let extra = further / outlining.pixels_per_point * OUTLINE_STEPS_PER_POINT;
    let steps = f32(outline_steps_of(styles[here.node.x - 1u].end)) + round(extra);
    return (1u << WIDTH_BITS) | u32(clamp(steps, 0.0, f32((1u << WIDTH_BITS) - 1u)));
}

// Returns the seed in the pixel's row whose outline reaches furthest past the pixel, and how far to the right that is.
@fragment
fn along_rows(point: ScreenPoint) -> @location(0) u32 {
    let reach = i32(per_lane(outlining.reach, point.pixel.x));
    var best = 0u;
    var most = 0.0;
    for (var x = -reach; x <= reach; x++) {
        let seed = load(seeds, vec2i(point.pixel.xy) + vec2(x, 0)).x;
        let power = square(radius_of(seed)) - f32(x * x);
        if seed != 0u && power > most {
            best = (u32(x + reach + 1) << WIDTH_BITS) | (seed & ((1u << WIDTH_BITS) - 1u));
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
    let masked = masked_at(texel);
    let here = masked.node;
    let reach = i32(per_lane(outlining.reach, point.pixel.x));
    var toward_best = vec2(0);
    var most = 0.0;
    for (var y = -reach; y <= reach; y++) {
        let seed = load(seeds, texel + vec2(0, y)).x;
        let toward = vec2(i32(seed >> WIDTH_BITS) - reach - 1, y);
        let inside = radius_of(seed) - length(vec2f(toward));
        if seed != 0u && inside > most && load(mask, texel + toward).x != here.x {
            toward_best = toward;
            most = inside;
        }
    }
    let edge = load(mask, texel + toward_best);
    var node = edge.x;
    var cover = saturate(most) * select(1.0, 1.0 - masked.share, here.x == 0u);
    if most <= 0.0 || !is_behind(here, edge) {
        // A node's own outline fills the rest of a pixel that the node covers in part.
        node = here.x;
        cover = 1.0 - masked.share;
    }
    if node == 0u || cover <= 0.0 {
        discard;
    }
    return premultiplied(unpack_color(styles[node - 1u].end.outline_color)) * cover;
}

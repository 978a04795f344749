// Draws lines and trails, which are both called strokes. Each segment is a rectangle on the screen, in which a pixel
// measures its distance to the segment.
//
// A pixel that two segments of a transparent stroke both draw comes out too strong, so neighbours divide their joint
// along its bisector. A wide stroke also overlaps segments that are not neighbours, as at a hairpin. It is therefore
// drawn as a union: a first pass finds the one segment that owns each pixel.

#import color
#import math
#import nodes
#import screen
#import segments
#import view

// A segment leaves a pixel to its owner unless it is more than this many of the stroke's widths in front of the owner.
// Then something may stand between the two, and both draw.
const UNION_DEPTH = 4.0;
const DROP_LINE_ALPHA = 0.45;

// Whether any stroke is drawn as a union.
override has_unions = false;

// For each pixel of a union, the index of the segment that owns it plus one, and the bits of the nearest depth at which
// another segment leaves the pixel to it.
var owners: texture_2d<u32>;

struct StrokePoint {
    @builtin(position) @invariant pixel: vec4f,
    // The segment's start and end, in pixels.
    @location(0) @interpolate(flat) ends: vec4f,
    // The far ends of the segments before and after this one.
    @location(1) @interpolate(flat) neighbours: vec4f,
    @location(2) @interpolate(flat) color: vec4f,
    // Half the width in pixels, and the factor on alpha at each end.
    @location(3) @interpolate(flat) radius_and_fades: vec3f,
    // The segment's index among those of all strokes, the index of its stroke's first, and that stroke's number of them.
    @location(4) @interpolate(flat) indices: vec3u,
}

// One invocation is one of the six vertices of a segment's rectangle. A hidden segment is put outside the viewport.
@vertex
fn corner(@builtin(vertex_index) vertex: u32) -> StrokePoint {
    let stroke = stroke_of(vertex / VERTICES_PER_QUAD);
    let index = i32(vertex / VERTICES_PER_QUAD - stroke.first_segment);
    let transform = transforms[stroke.node];
    let segment = projected(stroke, transform.matrix, index);
    let delta = segment.end.xy - segment.start.xy;
    var out: StrokePoint;
    let is_dot = (stroke.flags & (IS_TRAIL | DROPS)) == 0u && stroke.points.count == 1u;
    if !segment.exists || (transform.flags & VISIBLE) == 0u || !(is_dot || length(delta) >= SHORTEST) {
        out.pixel = OUTSIDE_VIEW;
        return out;
    }
    let radius = 0.5 * stroke.width * stroking.pixels_per_point;
    let reach = radius + stroking.margin;
    let along = normalize(select(delta, vec2(1.0, 0.0), is_dot)) * reach;
    let sides = quad_corner(vertex) * 2.0 - 1.0;
    let anchor = select(segment.start, segment.end, sides.x > 0.0);
    let pixel = anchor.xy + along * sides.x + vec2(along.y, -along.x) * sides.y;
    // Depth keeps its slope past the ends, unless that is too steep to trust.
    let depth = anchor.z + (segment.end.z - segment.start.z) * sides.x * min(reach / max(length(delta), SHORTEST), 1.0);
    out.pixel = vec4((pixel / view.size - 0.5) * vec2(2.0, -2.0), saturate(depth), 1.0);
    out.ends = vec4(segment.start.xy, select(segment.end.xy, segment.start.xy, is_dot));
    out.neighbours = vec4(
        beyond(stroke, transform.matrix, index, -1, segment.start.xy),
        beyond(stroke, transform.matrix, index, 1, segment.end.xy),
    );
    out.color = select(unpack_color(stroke.color), unpack_tint(transform.tint), (stroke.flags & TAKES_TINT) != 0u);
    out.color.a *= select(1.0, DROP_LINE_ALPHA, (stroke.flags & DROPS) != 0u);
    let fades = 1.0 - vec2(segment.start.w, segment.end.w) / stroke.seconds;
    out.radius_and_fades = vec3(radius, select(vec2(1.0), fades, (stroke.flags & FADES) != 0u));
    out.indices = vec3(vertex / VERTICES_PER_QUAD, stroke.first_segment, stroke.segment_count);
    return out;
}

fn distance_to_segment(point: vec2f, start: vec2f, end: vec2f) -> f32 {
    let delta = end - start;
    return distance(point, start + delta * saturate(dot(point - start, delta) / dot(delta, delta)));
}

// Returns a positive number if the neighbouring segment is the one to draw this pixel: the pixel is past the bisector
// of their angle, and no further from the neighbour. Beside this segment, the neighbour gets only pixels that are beside
// it too, since it may be cut off square at its far end. In a union it gets none there, as each pixel has its owner.
fn claim_of_neighbour(point: vec2f, joint: vec2f, this_far: vec2f, other_far: vec2f, gap: f32, is_union: bool) -> f32 {
    let this_way = normalize(this_far - joint);
    let other_way = normalize(other_far - joint);
    let is_past_joint = dot(point - joint, this_way) < 0.0;
    let is_short_of_far_end = dot(other_far - point, other_way) > 0.5;
    let is_as_near = any(other_far != joint) && distance_to_segment(point, joint, other_far) <= gap + SHORTEST;
    let may_claim = is_as_near && (is_past_joint || (is_short_of_far_end && !is_union));
    return select(-1.0, dot(point - joint, other_way - this_way), may_claim);
}

// Returns the segment's alpha at the pixel, with its edges antialiased.
fn covered(point: StrokePoint, is_union: bool) -> f32 {
    let pixel = point.pixel.xy;
    let start = point.ends.xy;
    let end = point.ends.zw;
    let whole = distance(start, end);
    if whole == 0.0 {
        return saturate(0.5 + point.radius_and_fades.x - distance(pixel, start)) * point.color.a;
    }
    let direction = (end - start) / whole;
    let along = dot(pixel - start, direction);
    let gap = distance_to_segment(pixel, start, end);
    if claim_of_neighbour(pixel, start, end, point.neighbours.xy, gap, is_union) >= 0.0
        || claim_of_neighbour(pixel, end, start, point.neighbours.zw, gap, is_union) > 0.0 {
        return 0.0;
    }
    // Joints are round, and ends are square and stop at their points.
    let is_joined = vec2(any(point.neighbours.xy != start), any(point.neighbours.zw != end));
    let past = vec2(-along, along - whole);
    let within_ends = select(saturate(0.5 - past), vec2(1.0), is_joined);
    let round_part = select(vec2(0.0), max(past, vec2(0.0)), is_joined);
    let aside = length(vec2(dot(pixel - start, vec2(-direction.y, direction.x)), round_part.x + round_part.y));
    let radius = point.radius_and_fades.x;
    let across = saturate(0.5 + radius - aside) - saturate(0.5 - radius - aside);
    let fade = mix(point.radius_and_fades.y, point.radius_and_fades.z, saturate(along / whole));
    return across * saturate(within_ends.x + within_ends.y - 1.0) * fade * point.color.a;
}

// One invocation is one pixel of a line. It writes depth where the line is opaque, so that a line hides those behind it
// whichever is drawn first.
@fragment
fn solid_depth(point: StrokePoint) {
    if covered(point, true) < SOLID_STROKE_ALPHA {
        discard;
    }
}

struct Bid {
    @location(0) owner: vec2u,
    @builtin(frag_depth) rank: f32,
}

// One invocation is one segment's bid for a pixel of a union, and the depth test keeps the highest. The strongest alpha
// wins, and then the nearest depth. Both are packed into the bits of a positive float, whose order is that of its bits.
@fragment
fn bid(point: StrokePoint) -> Bid {
    let alpha = covered(point, true);
    if alpha <= 0.0 {
        discard;
    }
    let width = 2.0 * point.radius_and_fades.x;
    let owner = vec2(point.indices.x + 1u, bitcast<u32>(nearer(point.pixel.z, UNION_DEPTH * width)));
    // These ten bits, from 8 to 1008, keep the float normal and under one.
    let strength = 8u + u32(round(1000.0 * alpha));
    return Bid(owner, bitcast<f32>((strength << 20u) | (bitcast<u32>(abs(point.pixel.z)) >> 10u)));
}

// One invocation is one pixel of a segment's rectangle. It returns premultiplied colour.
@fragment
fn main(point: StrokePoint) -> @location(0) vec4f {
    var is_union = false;
    var is_left_to_owner = false;
    if has_unions {
        let owner = textureLoad(owners, vec2i(point.pixel.xy), 0).xy;
        // Where another stroke has won the pixel, this one has only its joints' bisectors to go by.
        let is_own_stroke = owner.x - 1u - point.indices.y < point.indices.z;
        is_union = is_own_stroke && point.pixel.z <= bitcast<f32>(owner.y);
        is_left_to_owner = is_union && owner.x - 1u != point.indices.x;
    }
    return vec4(point.color.rgb, 1.0) * select(covered(point, is_union), 0.0, is_left_to_owner);
}

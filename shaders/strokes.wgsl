// Draws lines and trails, which are both called strokes. Each segment is a rectangle on the screen, in which a pixel
// measures its distance to the segment.

#import color
#import math
#import nodes
#import paths
#import store
#import time
#import tuning
#import view

// Segments are clipped at this many times the viewport's extent, which keeps their ends precise in pixels.
const GUARD_BAND = 4.0;
// A stroke's depth is biased towards the camera by this many points plus its width, so that a surface does not cut it.
// A point is 1/720 of the picture's height.
const DEPTH_BIAS = 4.0;
// A segment shorter than this many pixels has no direction that can be trusted.
const SHORTEST = 0.01;

var<uniform> stroking: Stroking;
var<storage> strokes: array<Stroke>;
var<storage> transforms: array<Transform>;

// Each end is a world position with its age in seconds in w, or after projection the result of `on_screen`.
struct Segment {
    start: vec4f,
    end: vec4f,
    exists: bool,
}

// Returns the stroke that owns this segment index, by binary search.
fn stroke_of(segment: u32) -> Stroke {
    var low = 0u;
    var high = per_lane(stroking.stroke_count, f32(i32(segment))) - 1u;
    while low < high {
        let middle = (low + high + 1u) / 2u;
        if strokes[middle].first_segment <= segment {
            low = middle;
        } else {
            high = middle - 1u;
        }
    }
    return strokes[low];
}

// Returns a line's segment in world space. An index beyond either end wraps round, and such a segment exists only if
// the line is closed.
fn line_segment(stroke: Stroke, world_from_node: Affine, index: i32) -> Segment {
    let count = i32(stroke.points.count);
    let ends = stroke.points.first_row + 3u * vec2u((vec2(index, index + 1) + count) % count);
    let exists = (stroke.flags & CLOSED) != 0u || (index >= 0 && index < count - 1);
    let start = vec4(stored3(ends.x), 1.0) * world_from_node;
    return Segment(vec4(start, 0.0), vec4(vec4(stored3(ends.y), 1.0) * world_from_node, 0.0), exists);
}

// Returns a trail's segment in world space, cut where it is too old. A path has points up to the next tick, so the last
// segment ends at the node itself.
fn trail_segment(stroke: Stroke, world_from_node: Affine, index: i32) -> Segment {
    let first = path_point(stroke.points, u32(index));
    let second = path_point(stroke.points, u32(index + 1));
    let start = vec4(first.position, seconds_between(first.time, stroking.now));
    let next = vec4(second.position, seconds_between(second.time, stroking.now));
    let is_head = index + 1 >= i32(stroke.points.count) || next.w < 0.0;
    let end = select(next, vec4(origin_of(world_from_node), 0.0), is_head);
    let is_in_path = index >= 0 && index < i32(stroke.points.count) && (is_head || second.is_break == 0u);
    let too_old = saturate((start.w - stroke.seconds) / max(start.w - end.w, 1e-9));
    return Segment(start + (end - start) * too_old, end, is_in_path && start.w >= 0.0 && end.w < stroke.seconds);
}

// Returns how far a clip-space point is inside the near plane and each side of the guard band.
fn distances_inside(clip: vec4f) -> array<f32, 5> {
    let band = GUARD_BAND * clip.w;
    return array(clip.w - clip.z, band - clip.x, band + clip.x, band - clip.y, band + clip.y);
}

// Projects a clip-space position. It returns the pixel in xy, the value for the depth buffer in z, and the age in w.
// `bias` is in pixels.
fn on_screen(clip: vec4f, age: f32, bias: f32) -> vec4f {
    let share = 2.0 * bias * view.half_extent.y / view.size.y;
    let orthographic = clip.z - share * (view.clip_from_eye * vec4(view.forward, 0.0)).z;
    let depth = select(orthographic, clip.z / (clip.w * (1.0 - min(share, 0.5))), view.perspective > 0.0);
    return vec4((clip.xy / clip.w * vec2(0.5, -0.5) + 0.5) * view.size, min(depth, 1.0), age);
}

// Returns a segment with its ends on the screen, clipped as in Liang and Barsky 1984, "A New Concept and Method for
// Line Clipping".
fn projected(stroke: Stroke, world_from_node: Affine, index: i32) -> Segment {
    var segment: Segment;
    if (stroke.flags & IS_TRAIL) != 0u {
        segment = trail_segment(stroke, world_from_node, index);
    } else {
        segment = line_segment(stroke, world_from_node, index);
    }
    let start = clip_position(segment.start.xyz);
    let end = clip_position(segment.end.xyz);
    let of_start = distances_inside(start);
    let of_end = distances_inside(end);
    // `cut` holds the fraction of the segment that is cut off each end.
    var cut = vec2(0.0);
    for (var plane = 0; plane < 5; plane++) {
        let inside = vec2(of_start[plane], of_end[plane]);
        cut = max(cut, -inside / max(inside.yx - inside, vec2(1e-20)));
    }
    let bias = (DEPTH_BIAS + stroke.width) * stroking.pixels_per_point + 1.0;
    let first = on_screen(start + (end - start) * cut.x, mix(segment.start.w, segment.end.w, cut.x), bias);
    let second = on_screen(end + (start - end) * cut.y, mix(segment.end.w, segment.start.w, cut.y), bias);
    return Segment(first, second, segment.exists && cut.x + cut.y < 1.0);
}

// Returns the far end of the segment that continues from a joint, or the joint itself if there is none. It skips one
// segment of no length.
fn beyond(stroke: Stroke, world_from_node: Affine, index: i32, step: i32, joint: vec2f) -> vec2f {
    var far = joint;
    for (var other = index + step; abs(other - index) <= 2 && all(far == joint); other += step) {
        let segment = projected(stroke, world_from_node, other);
        let ends = select(vec4(segment.end.xy, segment.start.xy), vec4(segment.start.xy, segment.end.xy), step > 0);
        if !segment.exists || distance(ends.xy, joint) > 0.5 {
            break;
        }
        far = select(joint, ends.zw, distance(ends.zw, joint) >= SHORTEST);
    }
    return far;
}

struct StrokePoint {
    @builtin(position) @invariant pixel: vec4f,
    // The segment's start and end, in pixels.
    @location(0) @interpolate(flat) ends: vec4f,
    // The far ends of the segments before and after this one.
    @location(1) @interpolate(flat) neighbours: vec4f,
    @location(2) @interpolate(flat) color: vec4f,
    // Half the width in pixels, and the factor on alpha at each end.
    @location(3) @interpolate(flat) radius_and_fades: vec3f,
}

// One invocation is one of the six vertices of a segment's rectangle. A hidden segment is put outside the viewport.
@vertex
fn corner(@builtin(vertex_index) vertex: u32) -> StrokePoint {
    let stroke = stroke_of(vertex / VERTICES_PER_SEGMENT);
    let index = i32(vertex / VERTICES_PER_SEGMENT - stroke.first_segment);
    let transform = transforms[stroke.node];
    let segment = projected(stroke, transform.matrix, index);
    let delta = segment.end.xy - segment.start.xy;
    var out: StrokePoint;
    let is_dot = (stroke.flags & IS_TRAIL) == 0u && stroke.points.count == 1u;
    if !segment.exists || (transform.flags & VISIBLE) == 0u || !(is_dot || length(delta) >= SHORTEST) {
        out.pixel = vec4(2.0, 2.0, 0.0, 1.0);
        return out;
    }
    let radius = 0.5 * stroke.width * stroking.pixels_per_point;
    let along = normalize(select(delta, vec2(1.0, 0.0), is_dot)) * (radius + 1.0);
    // The rectangle is two triangles. The first mask has a bit set for each vertex at the segment's end, and the second
    // for each vertex on its left side.
    let sides = vec2f((vec2(0x32u, 0x2cu) >> vec2(vertex % VERTICES_PER_SEGMENT)) & vec2(1u)) * 2.0 - 1.0;
    let anchor = select(segment.start, segment.end, sides.x > 0.0);
    let pixel = anchor.xy + along * sides.x + vec2(along.y, -along.x) * sides.y;
    // Depth keeps its slope past the ends, unless that is too steep to trust.
    let depth = anchor.z + (segment.end.z - segment.start.z) * sides.x * min((radius + 1.0) / max(length(delta), SHORTEST), 1.0);
    out.pixel = vec4((pixel / view.size - 0.5) * vec2(2.0, -2.0), saturate(depth), 1.0);
    out.ends = vec4(segment.start.xy, select(segment.end.xy, segment.start.xy, is_dot));
    out.neighbours = vec4(
        beyond(stroke, transform.matrix, index, -1, segment.start.xy),
        beyond(stroke, transform.matrix, index, 1, segment.end.xy),
    );
    out.color = select(unpack_color(stroke.color), unpack_tint(transform.tint), (stroke.flags & TAKES_TINT) != 0u);
    let fades = 1.0 - vec2(segment.start.w, segment.end.w) / stroke.seconds;
    out.radius_and_fades = vec3(radius, select(vec2(1.0), fades, (stroke.flags & FADES) != 0u));
    return out;
}

fn distance_to_segment(point: vec2f, start: vec2f, end: vec2f) -> f32 {
    let delta = end - start;
    return distance(point, start + delta * saturate(dot(point - start, delta) / dot(delta, delta)));
}

// Returns a positive number if the neighbouring segment is the one to draw this pixel: the pixel is past the bisector
// of their angle, and no further from the neighbour. If both drew it, a transparent stroke would have a dot at each
// joint.
fn claim_of_neighbour(point: vec2f, joint: vec2f, this_far: vec2f, other_far: vec2f, this_distance: f32) -> f32 {
    let is_as_near = any(other_far != joint) && distance_to_segment(point, joint, other_far) <= this_distance + SHORTEST;
    return select(-1.0, dot(point - joint, normalize(other_far - joint) - normalize(this_far - joint)), is_as_near);
}

// Returns the stroke's alpha at the pixel, with its edges antialiased.
fn covered(point: StrokePoint) -> f32 {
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
    if claim_of_neighbour(pixel, start, end, point.neighbours.xy, gap) >= 0.0
        || claim_of_neighbour(pixel, end, start, point.neighbours.zw, gap) > 0.0 {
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
    if covered(point) < 0.99 {
        discard;
    }
}

// One invocation is one pixel of a segment's rectangle. It returns premultiplied colour.
@fragment
fn main(point: StrokePoint) -> @location(0) vec4f {
    return vec4(point.color.rgb, 1.0) * covered(point);
}

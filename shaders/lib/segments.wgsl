// Finds the segments of lines and trails, which are both called strokes, and projects them to the screen.

#import math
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
    let axes = axes_of(world_from_node);
    let scale = max(vec3(length(axes[0]), length(axes[1]), length(axes[2])), vec3(1e-20));
    let factor = select(vec3(1.0), 1.0 / scale, (stroke.flags & UNSCALED) != 0u);
    let start = vec4(stored3(ends.x) * factor, 1.0) * world_from_node;
    return Segment(vec4(start, 0.0), vec4(vec4(stored3(ends.y) * factor, 1.0) * world_from_node, 0.0), exists);
}

// Returns a drop line's only segment in world space, from its node down to the level of its point.
fn drop_segment(stroke: Stroke, world_from_node: Affine, index: i32) -> Segment {
    let world_from_group = transforms[stroke.group].matrix;
    let up = unit(axes_of(world_from_group)[1]);
    let top = origin_of(world_from_node);
    let height = dot(top - vec4(stored3(stroke.points.first_row), 1.0) * world_from_group, up);
    return Segment(vec4(top, 0.0), vec4(top - up * height, 0.0), index == 0);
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

// Returns the depth buffer's value for a point that is brought nearer by the length of this many pixels.
fn nearer(depth: f32, pixels: f32) -> f32 {
    let share = 2.0 * pixels * view.half_extent.y / view.size.y;
    let orthographic = depth - share * (view.clip_from_eye * vec4(view.forward, 0.0)).z;
    return min(select(orthographic, depth / (1.0 - min(share, 0.5)), view.perspective > 0.0), 1.0);
}

// Projects a clip-space position. It returns the pixel in xy, the value for the depth buffer in z, and the age in w.
// `bias` is in pixels.
fn on_screen(clip: vec4f, age: f32, bias: f32) -> vec4f {
    return vec4((clip.xy / clip.w * vec2(0.5, -0.5) + 0.5) * view.size, nearer(clip.z / clip.w, bias), age);
}

// Returns a segment with its ends on the screen, clipped as in Liang and Barsky 1984, "A New Concept and Method for
// Line Clipping".
fn projected(stroke: Stroke, world_from_node: Affine, index: i32) -> Segment {
    var segment: Segment;
    if (stroke.flags & IS_TRAIL) != 0u {
        segment = trail_segment(stroke, world_from_node, index);
    } else if (stroke.flags & DROPS) != 0u {
        segment = drop_segment(stroke, world_from_node, index);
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

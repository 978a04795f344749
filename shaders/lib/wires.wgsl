// A model's lines and points are one pixel of the picture wide. With supersampling each is drawn several times, shifted.

#import math
#import view

override is_lines = false;
override is_points = false;

fn wire_position(position: vec3f) -> vec4f {
    // Half a pixel nearer, to show on a face that has no slope to be pushed back by.
    let pixel = 2.0 * view.half_extent.y * abs(spread(depth_of(position))) * view.supersample / view.size.y;
    let clip = clip_position(position - unit(ray_to(position)) * 0.5 * pixel);
    var shift = view.wire_offset;
    if is_points {
        let sample = (clip.xy / max(clip.w, 1e-9) * 0.5 + 0.5) * view.size;
        shift += (floor(sample / view.supersample) + 0.5) * view.supersample - sample;
    }
    return vec4(clip.xy + shift * 2.0 / view.size * clip.w, clip.zw);
}

// A line is drawn shifted along both axes, and keeps the draws along the one that it runs across.
fn is_redundant_wire_offset(position: vec3f, start: vec3f) -> bool {
    let here = clip_position(position);
    let along = view.clip_from_eye * vec4(position - start, 0.0);
    let heading = abs(along.xy * here.w - here.xy * along.w) * view.size;
    return is_lines && select(view.wire_offset.y, view.wire_offset.x, heading.x >= heading.y) != 0.0;
}

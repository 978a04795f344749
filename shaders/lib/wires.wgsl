// Wires are a model's lines and points, which are one pixel of the final picture wide. The rasteriser makes them one
// supersample wide, so with supersampling each is drawn several times, at different values of `view.wire_offset`.

#import math
#import view

override is_lines = false;
override is_points = false;

// Returns the clip position of a wire's vertex, shifted by this draw's offset.
fn wire_position(position: vec3f) -> vec4f {
    // The vertex moves towards the eye by half a pixel's size, so that a wire shows on a face that it lies in. Faces
    // are pushed back by their slope, but that does nothing for one that faces the camera squarely.
    let pixel = 2.0 * view.half_extent.y * abs(spread(depth_of(position))) * view.supersample / view.size.y;
    let clip = clip_position(position - unit(ray_to(position)) * 0.5 * pixel);
    var shift = view.wire_offset;
    // A point is snapped to the middle of its pixel, so that its draws fill exactly that pixel's supersamples.
    if is_points {
        let sample = (clip.xy / max(clip.w, 1e-9) * 0.5 + 0.5) * view.size;
        shift += (floor(sample / view.supersample) + 0.5) * view.supersample - sample;
    }
    return vec4(clip.xy + shift * 2.0 / view.size * clip.w, clip.zw);
}

// Returns whether a line's fragment comes from a draw that the line does not need. A line is drawn shifted along both
// axes, and keeps only the shifts that go across it.
fn is_redundant_wire_offset(position: vec3f, start: vec3f) -> bool {
    let here = clip_position(position);
    let along = view.clip_from_eye * vec4(position - start, 0.0);
    let heading = abs(along.xy * here.w - here.xy * along.w) * view.size;
    return is_lines && select(view.wire_offset.y, view.wire_offset.x, heading.x >= heading.y) != 0.0;
}

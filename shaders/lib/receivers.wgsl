// Finds the casters whose shadow from a sun can fall on something in view, after Bittner et al. 2011, "Shadow Caster
// Culling for Efficient Shadow Mapping".
//
// A caster is swept away from the sun. A span is the interval of that sweep, in metres, over which the caster may shade
// a receiver, and each test narrows it. A span whose start is past its end is empty.

#import bounds
#import math

// Narrows a span to the distances `t` at which `room - t * closing` is not negative, for four planes at once.
fn clipped(span: vec2f, room: vec4f, closing: vec4f) -> vec2f {
    let rate = select(closing, vec4(1e-9), abs(closing) < vec4(1e-9));
    let t = clamp(room, vec4(-1e20), vec4(1e20)) / rate;
    let starts = select(vec4(span.x), t, rate < vec4(0.0));
    let ends = select(vec4(span.y), t, rate > vec4(0.0));
    return vec2(max(max3(starts.xyz), max(starts.w, span.x)), min(-max3(-ends.xyz), min(ends.w, span.y)));
}

// Returns the span over which a caster, grown by `margin`, overlaps the box from `low` to `high`.
fn span_in_box(caster: Bounds, toward_sun: vec3f, low: vec3f, high: vec3f, margin: f32) -> vec2f {
    let extent = caster.extent + margin;
    let above_low = clipped(vec2(0.0, 3e38), vec4(caster.center + extent - low, 1e20), vec4(toward_sun, 0.0));
    let span = clipped(above_low, vec4(high - caster.center + extent, 1e20), vec4(-toward_sun, 0.0));
    // While the sun is above the horizon, a caster that lies below every receiver shades none. This test leaves out a
    // flat ground, which would fill every cascade.
    let is_under_all = toward_sun.y > 0.0 && caster.center.y + caster.extent.y <= low.y;
    return select(span, vec2(1.0, 0.0), is_under_all);
}

// Narrows a span to where the swept sphere touches a frustum.
fn span_in_frustum(span: vec2f, sphere: vec4f, toward_sun: vec3f, planes: array<vec4f, 6>) -> vec2f {
    let center = vec4(sphere.xyz, 1.0);
    let sides = mat4x4f(planes[0], planes[1], planes[2], planes[3]);
    let ends = mat4x4f(planes[4], planes[5], planes[4], planes[5]);
    let within_sides = clipped(span, center * sides + sphere.w, vec4(toward_sun, 0.0) * sides);
    return clipped(within_sides, center * ends + sphere.w, vec4(toward_sun, 0.0) * ends);
}

// Returns whether, within the span, the swept sphere touches the part of a cascade that is read: inside its `outer`
// sphere, and not wholly inside the `inner` one, where a finer cascade is read instead.
fn reaches_shell(span: vec2f, sphere: vec4f, toward_sun: vec3f, outer: vec4f, inner: vec4f) -> bool {
    let offset = sphere.xyz - outer.xyz;
    let nearest = dot(offset, toward_sun);
    let across = offset - nearest * toward_sun;
    let radius = max(outer.w + sphere.w, 0.0);
    let squared = radius * radius - dot(across, across);
    let half_chord = sqrt(max(squared, 0.0));
    let within = vec2(max(span.x, nearest - half_chord), min(span.y, nearest + half_chord));
    let from_inner = sphere.xyz - inner.xyz;
    let farthest = max(length(from_inner - within.x * toward_sun), length(from_inner - within.y * toward_sun));
    return squared > 0.0 && within.x <= within.y && farthest + sphere.w > inner.w;
}

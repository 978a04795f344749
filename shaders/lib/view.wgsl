// Converts between world positions, clip space and the screen, for the view of a camera or of a light.

// A clip position that no view sees. A primitive whose vertices are all here draws nothing.
const OUTSIDE_VIEW = vec4(2.0, 2.0, 2.0, 1.0);

var<uniform> view: View;

fn clip_position(position: vec3f) -> vec4f {
    return view.clip_from_eye * vec4(position - view.eye, 1.0);
}

// Returns a position's depth, which is its distance in metres along the view's forward axis. This is not the value that
// a depth buffer holds.
fn depth_of(position: vec3f) -> f32 {
    return dot(position - view.eye, view.forward);
}

// Returns how many times wider than `half_extent` the view is at a depth.
fn spread(depth: f32) -> f32 {
    return mix(1.0, depth, view.perspective);
}

// Returns the height of a pixel at a depth, in metres.
fn pixel_size(depth: f32) -> f32 {
    return 2.0 * view.half_extent.y * spread(depth) / view.size.y;
}

// Returns the value that a camera's depth buffer holds for a depth in metres.
fn buffer_depth(depth: f32) -> f32 {
    let clip = view.clip_from_eye * vec4(view.forward * depth, 1.0);
    return saturate(clip.z / max(clip.w, 1e-20));
}

// Returns a screen point's offset from the view's axis, in the units of `half_extent`.
fn across_view(uv: vec2f) -> vec2f {
    return vec2(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0) * view.half_extent + view.shift;
}

// Returns the world position at a screen point and a depth.
fn position_at(uv: vec2f, depth: f32) -> vec3f {
    let across = across_view(uv) * spread(depth);
    return view.eye + view.right * across.x + view.up * across.y + view.forward * depth;
}

fn uv_of(position: vec3f) -> vec2f {
    let clip = clip_position(position);
    return clip.xy / max(clip.w, 1e-9) * vec2(0.5, -0.5) + 0.5;
}

// Returns the vector from the start of the view ray through a position to that position.
fn ray_to(position: vec3f) -> vec3f {
    return mix(view.forward * depth_of(position), position - view.eye, view.perspective);
}

// A point as the camera sees it. Every member is linear in the position, so a vertex shader can work it out.
struct ViewRay {
    position: vec3f,
    ray: vec3f,
    depth: f32,
}

// A camera, or a light's own view of the scene.

var<uniform> view: View;

fn clip_position(position: vec3f) -> vec4f {
    return view.clip_from_eye * vec4(position - view.eye, 1.0);
}

// Metres ahead of the camera, which is what "depth" means in every shader.
fn depth_of(position: vec3f) -> f32 {
    return dot(position - view.eye, view.forward);
}

// How much wider the view is at a depth than `half_extent` says.
fn spread(depth: f32) -> f32 {
    return mix(1.0, depth, view.perspective);
}

fn across_view(uv: vec2f) -> vec2f {
    return vec2(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0) * view.half_extent + view.shift;
}

fn position_at(uv: vec2f, depth: f32) -> vec3f {
    let across = across_view(uv) * spread(depth);
    return view.eye + view.right * across.x + view.up * across.y + view.forward * depth;
}

fn uv_of(position: vec3f) -> vec2f {
    let clip = clip_position(position);
    return clip.xy / max(clip.w, 1e-9) * vec2(0.5, -0.5) + 0.5;
}

// From the start of the ray that sees a position to the position itself.
fn ray_to(position: vec3f) -> vec3f {
    return mix(view.forward * depth_of(position), position - view.eye, view.perspective);
}

// A point as the camera sees it. All of it is linear, so a vertex shader can work it out.
struct ViewRay {
    position: vec3f,
    ray: vec3f,
    depth: f32,
}

// A camera, or a light's own view of the scene.

struct View {
    // Takes positions relative to `eye`, which keeps it precise far from the origin.
    clip_from_eye: mat4x4f,
    eye: vec3f,
    // 1 in perspective and 0 without.
    perspective: f32,
    right: vec3f,
    // Which transparent fragments to keep: 1 those behind water, -1 the others, 0 all.
    water_side: f32,
    up: vec3f,
    first_cluster: u32,
    forward: vec3f,
    // The depth at which the first slice of clusters ends.
    first_slice: f32,
    // Half the width and height: at one metre in perspective, and anywhere without.
    half_extent: vec2f,
    size: vec2f,
    // For a material's shader.
    time: f32,
    // For lines and points: the samples along a pixel's side, and by how many this draw is shifted.
    supersample: f32,
    wire_offset: vec2f,
    // For one of many samples: where the middle of the view is, as `half_extent` measures; how far patterns
    // over the pixels are moved on, from 0 to 1; and how many levels coarser textures are read.
    shift: vec2f,
    dither: f32,
    mip_bias: f32,
}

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

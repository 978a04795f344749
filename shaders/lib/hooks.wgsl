// What a material's own shader sees, and what stands in for a function that it leaves out.
// `load/shader.rs` makes a file like this one from each such shader.

struct Vertex {
    // In the world, as is the normal.
    position: vec3f,
    normal: vec3f,
    local: vec3f,
    uv: vec2f,
    time: f32,
    params: array<vec4f, 2>,
}

struct Fragment {
    position: vec3f,
    normal: vec3f,
    local: vec3f,
    uv: vec2f,
    time: f32,
    params: array<vec4f, 2>,
}

struct Paint {
    color: vec4f,
    emissive: vec3f,
    metallic: f32,
    roughness: f32,
    normal: vec3f,
}

fn displace(at: Vertex) -> vec3f {
    return vec3(0.0);
}

fn paint(at: Fragment, paint: Paint) -> Paint {
    return paint;
}

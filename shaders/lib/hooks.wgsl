// The types that a material's own shader sees, and the default for a function that it leaves out.
//
// `load/shader.rs` makes a file like this one from each such shader. It finds the items here by their first words, so
// put no comment above one.

struct Vertex {
    // The position and the normal are in world space, and `local` is the position in the mesh.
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

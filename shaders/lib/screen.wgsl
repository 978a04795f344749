// The triangle that full-screen passes draw, and the vertex stage that most of them use for it.

struct ScreenPoint {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
}

// Returns a point of the viewport, at the far plane.
fn screen_point(uv: vec2f) -> ScreenPoint {
    return ScreenPoint(vec4(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

// Returns a corner of one triangle that covers the whole viewport.
fn screen_corner(corner: u32) -> ScreenPoint {
    return screen_point(vec2(f32(corner & 1u), f32(corner >> 1u)) * 2.0);
}

// One invocation is one of the triangle's three corners.
@vertex
fn cover_screen(@builtin(vertex_index) corner: u32) -> ScreenPoint {
    return screen_corner(corner);
}

// Returns the corner of the unit square for a vertex in a list of rectangles, each of which is two triangles.
fn quad_corner(vertex: u32) -> vec2f {
    // The masks have a bit set for each of the six vertices whose x is 1, and for each whose y is 1.
    return vec2f((vec2(0x32u, 0x2cu) >> vec2(vertex % VERTICES_PER_QUAD)) & vec2(1u));
}

// The triangle that full-screen passes draw, and the vertex stage that most of them use for it.

struct ScreenPoint {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
}

// Returns a corner of one triangle that covers the whole viewport, at the far plane.
fn screen_corner(corner: u32) -> ScreenPoint {
    let uv = vec2(f32(corner & 1u), f32(corner >> 1u)) * 2.0;
    return ScreenPoint(vec4(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

// One invocation is one of the triangle's three corners.
@vertex
fn cover_screen(@builtin(vertex_index) corner: u32) -> ScreenPoint {
    return screen_corner(corner);
}

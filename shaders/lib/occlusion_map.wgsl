// The layout of the ambient occlusion map, which has a cell for each 2 by 2 pixels.
//
// Its left half holds each cell's mean blocked direction in xyz, and the blocked share of its hemisphere in w. Its right
// half holds each cell's depth. They share a texture, because GL has no slot left for another.

#import view

// Returns the number of cells across and down.
fn cell_count() -> vec2i {
    return (vec2i(view.size) + 1) / 2;
}

// Splits the bits of a depth into three whole numbers, which half floats hold exactly.
fn pack_depth(depth: f32) -> vec4f {
    return vec4(vec3f((vec3(bitcast<u32>(depth)) >> vec3(0u, 11u, 22u)) & vec3(2047u)), 0.0);
}

fn unpack_depth(texel: vec4f) -> f32 {
    let parts = vec3u(texel.xyz) << vec3(0u, 11u, 22u);
    return bitcast<f32>(parts.x | parts.y | parts.z);
}

// The tangent plane of a surface, which decides how much the cells near it count.
struct Plane {
    point: vec3f,
    // The normal, divided by the distance from the plane at which a cell counts for a quarter.
    gradient: vec3f,
}

fn plane_at(position: vec3f, normal: vec3f, depth: f32) -> Plane {
    return Plane(position, normal / (3.0 * pixel_size(depth)));
}

// Returns a weight that falls with a cell's distance from a plane, and is zero for a cell with no surface.
fn nearness(plane: Plane, cell: vec2i, cell_depth: f32) -> f32 {
    let position = position_at((vec2f(2 * cell) + 0.5) / view.size, cell_depth);
    let off_plane = dot(position - plane.point, plane.gradient);
    let falloff = 1.0 + off_plane * off_plane;
    return f32(cell_depth > 0.0) / (falloff * falloff);
}

// Tangent frames for normal maps. As in glTF, a tangent points to a picture's right, and its bitangent to the top.

#import math

// Returns the matrix from tangent space to the space of `normal`. The handedness is in `tangent.w`.
fn tangent_frame(normal: vec3f, tangent: vec4f) -> mat3x3f {
    return mat3x3f(tangent.xyz, cross(normal, tangent.xyz) * tangent.w, normal);
}

// Returns the unit direction nearest to `direction` that is perpendicular to a unit normal.
fn along_surface(direction: vec3f, normal: vec3f) -> vec3f {
    return unit(direction - normal * dot(direction, normal));
}

// Returns a fragment's tangent and handedness, from how its position and texture coordinates change across the screen.
// The tangent is zero where the coordinates do not change, and a normal map then has no effect.
fn derived_tangent(position: vec3f, uv: vec2f, normal: vec3f) -> vec4f {
    let steps = mat2x3f(dpdx(position), dpdy(position));
    let across = dpdx(uv);
    let down = dpdy(uv);
    // These are the columns of the inverse of the coordinates' Jacobian, up to a positive factor.
    let orientation = sign(across.x * down.y - across.y * down.x);
    let along_u = steps * vec2(down.y, -across.y) * orientation;
    let along_v = steps * vec2(-down.x, across.x) * orientation;
    let tangent = along_surface(along_u, normal);
    // V runs down a picture, and the bitangent runs up it.
    return vec4(tangent, select(1.0, -1.0, dot(cross(normal, tangent), along_v) > 0.0));
}

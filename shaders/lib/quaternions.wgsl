// Unit quaternions, stored as (x, y, z, w).

// Interpolates between two rotations along the shorter arc.
fn slerp(start: vec4f, end: vec4f, t: f32) -> vec4f {
    let cosine = dot(start, end);
    let angle = acos(min(abs(cosine), 1.0));
    // For nearly equal rotations both sines are about zero, and linear weights are as good.
    let weights = select(sin(vec2(1.0 - t, t) * angle), vec2(1.0 - t, t), abs(cosine) > 0.9999);
    return normalize(start * weights.x + select(end, -end, cosine < 0.0) * weights.y);
}

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

// Returns the matrix that scales and then rotates.
fn scaled_axes(rotation: vec4f, scale: vec3f) -> mat3x3f {
    return mat3x3f(
        rotate(rotation, vec3(scale.x, 0.0, 0.0)),
        rotate(rotation, vec3(0.0, scale.y, 0.0)),
        rotate(rotation, vec3(0.0, 0.0, scale.z)),
    );
}

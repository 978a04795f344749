// The world-space bounds of an instance, or of a culling group.

#import lists
#import math

// Returns the most by which a matrix scales any direction. This is Gershgorin's bound, which is exact without shear and
// conservative with it.
fn largest_scale(matrix: Affine) -> f32 {
    let gram = transpose(axes_of(matrix)) * axes_of(matrix);
    return sqrt(max3(abs(gram[0]) + abs(gram[1]) + abs(gram[2])));
}

// Returns the bounds of an instance that is not deformed, with room for its material's shader to move vertices.
fn rigid_bounds(batch: BatchRow, world_from_mesh: Affine) -> Bounds {
    let axes = axes_of(world_from_mesh);
    let extent = mat3x3f(abs(axes[0]), abs(axes[1]), abs(axes[2])) * batch.extent;
    let scale = largest_scale(world_from_mesh);
    let center = vec4(batch.center, 1.0) * world_from_mesh;
    return Bounds(center, batch.radius * scale + batch.reach, extent + batch.reach, scale);
}

// Returns the bounds of a box, given its lowest and highest corners.
fn bounds_between(low: vec3f, high: vec3f, scale: f32) -> Bounds {
    return Bounds(0.5 * (low + high), 0.5 * distance(low, high), 0.5 * (high - low), scale);
}

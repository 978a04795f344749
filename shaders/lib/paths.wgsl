// Where nodes have been in the world.

#import time

struct PathPoint {
    position: vec3f,
    is_break: u32,
    up: vec2u,
    time: Instant,
}

struct Ring {
    first_row: u32,
    capacity: u32,
    start: u32,
    count: u32,
}

var<storage> path_points: array<PathPoint>;

// The oldest is 0.
fn path_point(ring: Ring, index: u32) -> PathPoint {
    return path_points[ring.first_row + ((ring.start + index) & (ring.capacity - 1u))];
}

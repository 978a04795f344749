// Where nodes have been in the world.

#import time

var<storage> path_points: array<PathPoint>;

// The oldest is 0.
fn path_point(ring: Ring, index: u32) -> PathPoint {
    return path_points[ring.first_row + ((ring.start + index) & (ring.capacity - 1u))];
}

// Reads paths, which are the past world positions of nodes. Each path is a ring buffer within `path_points`.

#import time

var<storage> path_points: array<PathPoint>;

// Returns a point of a path. Index 0 is the oldest.
fn path_point(ring: Ring, index: u32) -> PathPoint {
    return path_points[ring.first_row + ((ring.start + index) & (ring.capacity - 1u))];
}

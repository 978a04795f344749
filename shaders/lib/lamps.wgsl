// Point and spot lights, and the grid of clusters that says which of them reach where.

const CLUSTERS = vec3(CLUSTER_COLUMNS, CLUSTER_ROWS, CLUSTER_SLICES);
// 24 slices then span a factor of 2^11 in depth; the last has no end.
const SLICES_PER_OCTAVE = 2.0;

fn cluster_index(cell: vec3u) -> u32 {
    return (cell.z * CLUSTERS.y + cell.y) * CLUSTERS.x + cell.x;
}

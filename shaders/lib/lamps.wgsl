// The grid of clusters, which records the lamps that reach each part of a view. A lamp is a point or a spot light.

const CLUSTERS = vec3(CLUSTER_COLUMNS, CLUSTER_ROWS, CLUSTER_SLICES);
// With two slices to an octave, 24 slices span a factor of 2^11 in depth. The last slice has no far end.
const SLICES_PER_OCTAVE = 2.0;

fn cluster_index(cell: vec3u) -> u32 {
    return (cell.z * CLUSTERS.y + cell.y) * CLUSTERS.x + cell.x;
}

// Point and spot lights, and the grid of clusters that says which of them reach where.

const CLUSTERS = vec3(CLUSTER_COLUMNS, CLUSTER_ROWS, CLUSTER_SLICES);
// 24 slices then span a factor of 2^11 in depth; the last has no end.
const SLICES_PER_OCTAVE = 2.0;

struct PlacedLamp {
    position: vec3f,
    range: f32,
    // Candela, exposed.
    intensity: vec3f,
    // The spot's falloff is `cosine * cone_scale + cone_offset`, as in KHR_lights_punctual.
    cone_scale: f32,
    direction: vec3f,
    cone_offset: f32,
    // Its first tile in the shadow atlas, or NONE.
    first_tile: u32,
    tile_count: u32,
}

fn cluster_index(cell: vec3u) -> u32 {
    return (cell.z * CLUSTERS.y + cell.y) * CLUSTERS.x + cell.x;
}

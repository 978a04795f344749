// Blends the factors of each material that this tick changes, into its row of the table.

// Every factor is a float that blends alike, so both tables are read as vectors.
override factor_vectors: u32;
override row_vectors: u32;

var<uniform> blending: MaterialBlending;
// For each: the factors at the start, those at the end, and a vector that starts with the material's number.
var<storage> blends: array<vec4u>;
var<storage, read_write> materials: array<vec4f>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= blending.blend_count {
        return;
    }
    let source = id.x * (2u * factor_vectors + 1u);
    let row = blends[source + 2u * factor_vectors].x * row_vectors;
    for (var i = 0u; i < factor_vectors; i++) {
        let start = bitcast<vec4f>(blends[source + i]);
        let end = bitcast<vec4f>(blends[source + factor_vectors + i]);
        materials[row + i] = start + (end - start) * blending.blend;
    }
}

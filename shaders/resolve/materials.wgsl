// Blends the factors of each material that this tick changes, and writes them into the material's row.

// Every factor is a float that blends linearly, so both buffers are read as arrays of four-component vectors. These are
// the numbers of vectors in `Factors` and in a `MaterialRow`.
override factor_vectors: u32;
override row_vectors: u32;

var<uniform> blending: MaterialBlending;
// Each entry holds the factors at the tick's start, those at its end, and a vector that starts with the material's id.
var<storage> blends: array<vec4u>;
var<storage, read_write> materials: array<vec4f>;

// One invocation blends one material.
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

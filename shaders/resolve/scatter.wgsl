// Copies the changed elements of a `RowBuffer`, which are called rows, to their places in it. One invocation copies one
// row.

#import tuning

var<uniform> scatter: Scatter;
// The rows' indices, and then the rows.
var<storage> changes: array<u32>;
var<storage, read_write> row_buffer: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= scatter.rows {
        return;
    }
    let source = scatter.rows + id.x * scatter.words_per_row;
    let destination = changes[id.x] * scatter.words_per_row;
    for (var word = 0u; word < per_lane(scatter.words_per_row, f32(i32(id.x))); word++) {
        row_buffer[destination + word] = changes[source + word];
    }
}

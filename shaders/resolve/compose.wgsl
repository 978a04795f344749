// One round of pointer jumping: each transform takes in those of its next few ancestors, so a tree
// of depth d needs log(d) rounds and no sorting by level.

#import nodes

var<uniform> node_count: u32;
var<storage> partial: array<Transform>;
var<storage, read_write> composed: array<Transform>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= node_count {
        return;
    }
    var transform = partial[id.x];
    for (var hop = 0u; hop < HOPS && transform.ancestor != NONE; hop++) {
        transform = composed_with(transform, partial[transform.ancestor]);
    }
    composed[id.x] = transform;
}

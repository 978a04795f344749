// Composes the tree by pointer jumping. One invocation concatenates one selected node's transform with those of its next
// HOPS ancestors, so a tree of depth d needs log(d) rounds and no sorting by level.

#import nodes
#import selection

var<storage> partial: array<Transform>;
var<storage, read_write> composed: array<Transform>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let slot = selected_slot(id.x);
    if slot == NONE {
        return;
    }
    var transform = partial[slot];
    for (var hop = 0u; hop < HOPS && transform.ancestor != NONE; hop++) {
        transform = composed_with(transform, partial[transform.ancestor]);
    }
    composed[slot] = transform;
}

// One round of pointer jumping: each placement takes in those of its next few ancestors, so a tree
// of depth d needs log(d) rounds and no sorting by level.

override hops: u32;

@group(0) @binding(0) var<uniform> node_count: u32;
@group(0) @binding(1) var<storage> partial: array<Placement>;
@group(0) @binding(2) var<storage, read_write> composed: array<Placement>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= node_count {
        return;
    }
    var placement = partial[id.x];
    for (var hop = 0u; hop < hops && placement.ancestor != NONE; hop++) {
        placement = lifted(placement, partial[placement.ancestor]);
    }
    composed[id.x] = placement;
}

// Computes the bounds of each culling group in which something has changed. A group is INSTANCES_PER_GROUP consecutive
// entries of the instance buffer. The other groups keep their bounds from earlier frames.

#import bounds
#import nodes

// The indices of the groups to update.
var<storage> stale: array<u32>;
var<storage> transforms: array<Transform>;
var<storage, read_write> groups: array<Group>;

// One invocation bounds one stale group.
@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= culling.stale_count {
        return;
    }
    let first = INSTANCES_PER_GROUP * stale[id.x];
    var batch = batch_of(first, false);
    let range = batches[batch].range;
    let bit = range.first_bit + first - range.first_instance;
    // The group's bits can be set at once only if they are exactly one word of one list. That needs instances of one
    // batch, with one level of detail, of which none may be mirrored.
    var fills_one_word = batches[batch].level_count == 1u
        && bit % 32u == 0u
        && first + INSTANCES_PER_GROUP <= range.first_instance + range.capacity;
    var group = Group();
    var low = vec3(3e38);
    var high = vec3(-3e38);
    for (var offset = 0u; offset < INSTANCES_PER_GROUP; offset++) {
        let slot = instances[first + offset].slot;
        if slot == NONE || (transforms[slot].flags & VISIBLE) == 0u {
            continue;
        }
        while first + offset >= batches[batch].range.first_instance + batches[batch].range.capacity {
            batch++;
        }
        let transform = transforms[slot];
        let bounds = rigid_bounds(batches[batch], transform.matrix);
        // This test fails for NaN too, so an instance with no finite position cannot spoil its neighbours' box.
        if all(abs(bounds.center) + bounds.extent < vec3(1e18)) {
            low = min(low, bounds.center - bounds.extent);
            high = max(high, bounds.center + bounds.extent);
            group.shown |= 1u << offset;
            group.casting |= u32((transform.flags & CASTS_SHADOWS) != 0u) << offset;
        }
        fills_one_word = fills_one_word && (transform.flags & MAY_BE_MIRRORED) == 0u;
    }
    let word = select(NONE, bit / 32u, fills_one_word);
    groups[first / INSTANCES_PER_GROUP] = Group(bounds_between(low, high, 1.0), group.shown, group.casting, word);
}

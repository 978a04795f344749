// Bounds each group in which something has changed. The others keep what they had.

#import bounds
#import nodes

var<storage> stale: array<u32>;
var<storage> transforms: array<Transform>;
var<storage, read_write> groups: array<Group>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= culling.stale_count {
        return;
    }
    let first = INSTANCES_PER_GROUP * stale[id.x];
    var index = batch_of(first, false);
    let range = batches[index].range;
    let bit = range.first_bit + first - range.first_instance;
    var is_uniform = batches[index].level_count == 1u && bit % 32u == 0u && first + INSTANCES_PER_GROUP <= range.first_instance + range.capacity;
    var group = Group();
    var low = vec3(3e38);
    var high = vec3(-3e38);
    for (var offset = 0u; offset < INSTANCES_PER_GROUP; offset++) {
        let slot = instances[first + offset].slot;
        if slot == NONE || (transforms[slot].flags & VISIBLE) == 0u {
            continue;
        }
        while first + offset >= batches[index].range.first_instance + batches[index].range.capacity {
            index++;
        }
        let transform = transforms[slot];
        let bounds = rigid_bounds(batches[index], transform.matrix);
        // Written so that an instance that is nowhere leaves its neighbours' box alone.
        if all(abs(bounds.center) + bounds.extent < vec3(1e18)) {
            low = min(low, bounds.center - bounds.extent);
            high = max(high, bounds.center + bounds.extent);
            group.shown |= 1u << offset;
            group.casting |= u32((transform.flags & CASTS_SHADOWS) != 0u) << offset;
        }
        is_uniform = is_uniform && (transform.flags & MAY_BE_MIRRORED) == 0u;
    }
    groups[first / INSTANCES_PER_GROUP] = Group(bounds_between(low, high, 1.0), group.shown, group.casting, select(NONE, bit / 32u, is_uniform));
}

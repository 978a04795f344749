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
    let first = GROUP_ITEMS * stale[id.x];
    var index = batch_of(first, false);
    let own = batches[index].own;
    let mark = own.first_mark + first - own.first_place;
    var is_uniform = batches[index].level_count == 1u && mark % 32u == 0u && first + GROUP_ITEMS <= own.first_place + own.place_count;
    var group = Group();
    var low = vec3(3e38);
    var high = vec3(-3e38);
    for (var item = 0u; item < GROUP_ITEMS; item++) {
        let slot = items[first + item].slot;
        if slot == NONE || (transforms[slot].flags & VISIBLE) == 0u {
            continue;
        }
        while first + item >= batches[index].own.first_place + batches[index].own.place_count {
            index++;
        }
        let transform = transforms[slot];
        let bounds = rigid_bounds(batches[index], transform.matrix);
        // Written so that an item that is nowhere leaves its neighbours' box alone.
        if all(abs(bounds.center) + bounds.extent < vec3(1e18)) {
            low = min(low, bounds.center - bounds.extent);
            high = max(high, bounds.center + bounds.extent);
            group.shown |= 1u << item;
            group.casting |= u32((transform.flags & CASTS_SHADOWS) != 0u) << item;
        }
        is_uniform = is_uniform && (transform.flags & MAY_BE_MIRRORED) == 0u;
    }
    groups[first / GROUP_ITEMS] = Group(bounds_between(low, high, 1.0), group.shown, group.casting, select(NONE, mark / 32u, is_uniform));
}

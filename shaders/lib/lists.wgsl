// An instance is one primitive of one node, at a place in its batch's range of `instances`. A list is the instances
// that one view draws with one winding. `visibility` has, for each list, a bit for each place and level of
// detail, and then a count for each run of words.

#import tuning

struct Culling {
    instance_capacity: u32,
    // Deformed meshes have the first places.
    deformed_capacity: u32,
    batch_count: u32,
    // These three are of one list: its draws, the words of its bits, and those with its counts.
    draw_count: u32,
    word_count: u32,
    words_per_list: u32,
    // A run is two to this many words.
    run_shift: u32,
    // If there are two, the second is of mirrored instances.
    lists_per_camera: u32,
    first_light_list: u32,
    // The groups in which something has changed.
    stale_count: u32,
}

// The places that one draw call covers. Its marks are all of level 0, then all of level 1, and so on.
struct InstanceRange {
    first_instance: u32,
    capacity: u32,
    first_bit: u32,
}

struct BatchRow {
    center: vec3f,
    radius: f32,
    // Half the sides of the mesh's box.
    extent: vec3f,
    // Metres that its material may move a vertex.
    reach: f32,
    // Of levels 1 and up. Those that it lacks are huge.
    errors: array<vec4f, 2>,
    range: InstanceRange,
    // With all the batches that share its draw in a shadow pass.
    caster_range: InstanceRange,
    level_count: u32,
    first_draw: u32,
    base_vertex: u32,
    first_index: u32,
    first_mirrored_index: u32,
    first_caster_index: u32,
    joint_count: u32,
    morph_count: u32,
    // In `store`: a sphere about the vertices of each joint, and then the longest offset of each morph.
    joint_spheres: u32,
    // In `store`: where each level's indices start among the mesh's, and where the last's end.
    level_starts: u32,
}

struct InstanceRow {
    // NONE at a spare place.
    slot: u32,
    material: u32,
}

var<uniform> culling: Culling;
var<storage> batches: array<BatchRow>;
var<storage> instances: array<InstanceRow>;

// The batch that has a place, or else a mark.
fn batch_of(at: u32, is_bit: bool) -> u32 {
    var low = 0u;
    var high = per_lane(culling.batch_count, f32(i32(at))) - 1u;
    while low < high {
        let middle = (low + high + 1u) / 2u;
        var first = 0u;
        if is_bit {
            first = batches[middle].range.first_bit;
        } else {
            first = batches[middle].range.first_instance;
        }
        if first <= at {
            low = middle;
        } else {
            high = middle - 1u;
        }
    }
    return low;
}

fn range_in(list: u32, batch: BatchRow) -> InstanceRange {
    let own = vec3(batch.range.first_instance, batch.range.capacity, batch.range.first_bit);
    let casters = vec3(batch.caster_range.first_instance, batch.caster_range.capacity, batch.caster_range.first_bit);
    let chosen = select(own, casters, list >= culling.first_light_list);
    return InstanceRange(chosen.x, chosen.y, chosen.z);
}

fn word_address(list: u32, word: u32) -> u32 {
    return list * culling.words_per_list + word;
}

fn run_address(list: u32, word: u32) -> u32 {
    return word_address(list, culling.word_count + (word >> culling.run_shift));
}

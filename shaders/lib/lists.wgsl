// An item is one primitive of one node, at a place in its batch's stretch of `items`. A list is the items
// that one view draws with one winding. `marks` has, for each list, a bit for each place and level of
// detail, and then a count for each run of words.

#import tuning

struct Culling {
    place_count: u32,
    // Deformed meshes have the first places.
    deformed_places: u32,
    batch_count: u32,
    // These three are of one list: its draws, the words of its bits, and those with its counts.
    draw_count: u32,
    word_count: u32,
    marks_per_list: u32,
    // A run is two to this many words.
    run_shift: u32,
    // If there are two, the second is of mirrored items.
    lists_per_camera: u32,
    first_light_list: u32,
    // The groups in which something has changed.
    stale_count: u32,
}

// The places that one draw call covers. Its marks are all of level 0, then all of level 1, and so on.
struct Stretch {
    first_place: u32,
    place_count: u32,
    first_mark: u32,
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
    own: Stretch,
    // With all the batches that share its draw in a shadow pass.
    casters: Stretch,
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

struct ItemRow {
    // NONE at a spare place.
    slot: u32,
    material: u32,
}

var<uniform> culling: Culling;
var<storage> batches: array<BatchRow>;
var<storage> items: array<ItemRow>;

// The batch that has a place, or else a mark.
fn batch_of(at: u32, is_mark: bool) -> u32 {
    var low = 0u;
    var high = per_lane(culling.batch_count, f32(i32(at))) - 1u;
    while low < high {
        let middle = (low + high + 1u) / 2u;
        var first = 0u;
        if is_mark {
            first = batches[middle].own.first_mark;
        } else {
            first = batches[middle].own.first_place;
        }
        if first <= at {
            low = middle;
        } else {
            high = middle - 1u;
        }
    }
    return low;
}

fn stretch_in(list: u32, batch: BatchRow) -> Stretch {
    let own = vec3(batch.own.first_place, batch.own.place_count, batch.own.first_mark);
    let casters = vec3(batch.casters.first_place, batch.casters.place_count, batch.casters.first_mark);
    let chosen = select(own, casters, list >= culling.first_light_list);
    return Stretch(chosen.x, chosen.y, chosen.z);
}

fn word_address(list: u32, word: u32) -> u32 {
    return list * culling.marks_per_list + word;
}

fn run_address(list: u32, word: u32) -> u32 {
    return word_address(list, culling.word_count + (word >> culling.run_shift));
}

// An item is one primitive of one node, at a place in its batch's stretch of `items`. A list is the items
// that one view draws with one winding. `marks` has, for each list, a bit a place and then a count for
// each run of words.

#import tuning

struct Culling {
    place_count: u32,
    batch_count: u32,
    marks_per_list: u32,
    // If there are two, the second is of mirrored items.
    lists_per_camera: u32,
    first_light_list: u32,
}

struct BatchRow {
    center: vec3f,
    radius: f32,
    // The first and the end: of its own, and of all the batches that share its draw in a shadow pass.
    places: vec2u,
    caster_places: vec2u,
    index_count: u32,
    base_vertex: u32,
    first_index: u32,
    first_mirrored_index: u32,
    first_caster_index: u32,
    joint_count: u32,
    morph_count: u32,
    // In `store`: a sphere about the vertices of each joint, and then the longest offset of each morph.
    joint_spheres: u32,
    // Metres that its material may move a vertex.
    @size(16) reach: f32,
}

struct ItemRow {
    // NONE at a spare place.
    slot: u32,
    material: u32,
}

var<uniform> culling: Culling;
var<storage> batches: array<BatchRow>;
var<storage> items: array<ItemRow>;

fn batch_of(place: u32) -> u32 {
    var low = 0u;
    var high = per_lane(culling.batch_count, f32(i32(place))) - 1u;
    while low < high {
        let middle = (low + high) / 2u;
        if batches[middle].places.y <= place {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low;
}

fn word_address(list: u32, word: u32) -> u32 {
    return list * culling.marks_per_list + word;
}

fn run_address(list: u32, word: u32) -> u32 {
    return word_address(list, culling.place_count / 32u + word / WORDS_PER_RUN);
}

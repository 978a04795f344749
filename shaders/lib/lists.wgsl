// An item is one node in one batch, and a list is the items that one view draws with one winding.
// `marks` has, for each list, a bit an item and then a count for each run of 32 words. The including
// shader binds `culling` and `batches`.

struct Culling {
    item_count: u32,
    batch_count: u32,
    @size(8) marks_per_list: u32,
}

// Batches start at multiples of 32 items, so a word of marks belongs to just one.
struct BatchRange {
    center: vec3f,
    radius: f32,
    first_item: u32,
    end_item: u32,
    index_count: u32,
    joint_count: u32,
    // In `store`: a sphere about the vertices of each joint, and the longest offset of each morph.
    joint_spheres: u32,
    morph_reaches: u32,
    morph_count: u32,
}

fn batch_of(item: u32) -> u32 {
    var low = 0u;
    var high = per_lane(culling.batch_count, f32(i32(item))) - 1u;
    while low < high {
        let middle = (low + high) / 2u;
        if batches[middle].end_item <= item {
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
    return word_address(list, culling.item_count / 32u + word / 32u);
}

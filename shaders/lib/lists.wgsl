// The buffers that the culling shaders share.
//
// An instance is one primitive of one node. `instances` holds them all, and each batch owns a range of it. A list is
// the set of instances that one view draws with one winding. For each list, the `visibility` buffer holds a bit for
// each instance at each level of detail. It then holds a count of the set bits in each run of words, which makes a
// prefix sum quick.
//
//     instances:  | batch 0 | batch 1 | ...
//     one list:   | batch 0, level 0 | batch 0, level 1 | batch 1, level 0 | ... | run counts |
//                 |<---------------------- culling.word_count ------------------>|

#import tuning

var<uniform> culling: Culling;
var<storage> batches: array<BatchRow>;
var<storage> instances: array<InstanceRow>;

// Returns the batch that owns this instance index or, if `is_bit`, this visibility bit.
fn batch_of(index: u32, is_bit: bool) -> u32 {
    var low = 0u;
    var high = per_lane(culling.batch_count, f32(i32(index))) - 1u;
    while low < high {
        let middle = (low + high + 1u) / 2u;
        var first = 0u;
        if is_bit {
            first = batches[middle].range.first_bit;
        } else {
            first = batches[middle].range.first_instance;
        }
        if first <= index {
            low = middle;
        } else {
            high = middle - 1u;
        }
    }
    return low;
}

// Returns the range that a batch's draw covers in a list. In a light's list, several batches can share one range.
fn range_in(list: u32, batch: BatchRow) -> InstanceRange {
    let own_range = vec3(batch.range.first_instance, batch.range.capacity, batch.range.first_bit);
    let casters = vec3(batch.caster_range.first_instance, batch.caster_range.capacity, batch.caster_range.first_bit);
    let chosen = select(own_range, casters, list >= culling.first_light_list);
    return InstanceRange(chosen.x, chosen.y, chosen.z);
}

// Returns the address in `visibility` of one word of a list's bits.
fn word_address(list: u32, word: u32) -> u32 {
    return list * culling.words_per_list + word;
}

// Returns the address in `visibility` of the count for the run that holds a word.
fn run_address(list: u32, word: u32) -> u32 {
    return word_address(list, culling.word_count + (word >> culling.run_shift));
}

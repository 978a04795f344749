// An instance is one primitive of one node, at a place in its batch's range of `instances`. A list is the instances
// that one view draws with one winding. `visibility` has, for each list, a bit for each place and level of
// detail, and then a count for each run of words.

#import tuning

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

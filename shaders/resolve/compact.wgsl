// Packs each draw's marked instances to the front of its places, by level and then in their order, and writes
// a draw for each level.

#import lists
#import store

struct IndirectDraw {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: u32,
    first_instance: u32,
}

var<storage> visibility: array<u32>;
var<storage, read_write> slots: array<u32>;
var<storage, read_write> materials: array<u32>;
var<storage, read_write> draws: array<IndirectDraw>;

fn count_before_in_word(list: u32, bit: u32) -> u32 {
    return countOneBits(visibility[word_address(list, bit / 32u)] & ((1u << (bit % 32u)) - 1u));
}

fn count_between(list: u32, first: u32, end: u32) -> u32 {
    let run = 1u << culling.run_shift;
    var count = count_before_in_word(list, end) - count_before_in_word(list, first);
    var word = first / 32u;
    while word < end / 32u {
        let whole_run = (word & (run - 1u)) == 0u && word + run <= end / 32u;
        let value = visibility[select(word_address(list, word), run_address(list, word), whole_run)];
        count += select(countOneBits(value), value, whole_run);
        word += select(1u, run, whole_run);
    }
    return count;
}

fn pack_word(list: u32, word: u32) {
    var remaining = visibility[word_address(list, word)];
    // One level of one draw at a time.
    while remaining != 0u {
        let first = word * 32u + firstTrailingBit(remaining);
        let range = range_in(list, batches[batch_of(first, true)]);
        let level_start = first - (first - range.first_bit) % range.capacity;
        let own = remaining & (NONE >> (32u - min(level_start + range.capacity - word * 32u, 32u)));
        var output = list * culling.instance_capacity + range.first_instance + count_between(list, range.first_bit, first);
        for (var rest = own; rest != 0u; rest &= rest - 1u) {
            let instance = instances[range.first_instance + word * 32u + firstTrailingBit(rest) - level_start];
            slots[output] = instance.slot;
            materials[output] = instance.material;
            output++;
        }
        remaining ^= own;
    }
}

fn write_draws(list: u32, index: u32) {
    let batch = batches[index];
    let range = range_in(list, batch);
    // Of batches that share a draw, the first has it.
    if range.first_instance != batch.range.first_instance {
        return;
    }
    let of_camera = select(batch.first_index, batch.first_mirrored_index, list % culling.lists_per_camera == 1u);
    let first_index = select(of_camera, batch.first_caster_index, list >= culling.first_light_list);
    var level_offset = 0u;
    for (var level = 0u; level < batch.level_count; level++) {
        let first_bit = range.first_bit + level * range.capacity;
        let count = count_between(list, first_bit, first_bit + range.capacity);
        let start = store[batch.level_starts + level];
        let index_count = store[batch.level_starts + level + 1u] - start;
        draws[list * culling.draw_count + batch.first_draw + level] = IndirectDraw(index_count, count, first_index + start, batch.base_vertex, level_offset);
        level_offset += count;
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < culling.word_count {
        pack_word(id.y, id.x);
    }
    if id.x < culling.batch_count {
        write_draws(id.y, id.x);
    }
}

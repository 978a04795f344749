// Stream compaction, which is the last step of culling. It packs each draw's visible instances to the front of its
// range, sorted by level of detail and then by instance index, and writes an indirect draw for each level.

#import lists
#import store

override writes_draws: bool;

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

// Returns the number of set bits that come before `bit` in its word.
fn count_before_in_word(list: u32, bit: u32) -> u32 {
    return countOneBits(visibility[word_address(list, bit / 32u)] & ((1u << (bit % 32u)) - 1u));
}

// Returns the number of set bits from `first` up to `end`. It uses a run's count wherever it can skip the whole run.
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

// Writes out the instances whose visibility bits are set in one word.
fn pack_word(list: u32, word: u32) {
    var remaining = visibility[word_address(list, word)];
    // A word can span several draws and levels. Each iteration handles one level of one draw.
    while remaining != 0u {
        let first = word * 32u + firstTrailingBit(remaining);
        let range = range_in(list, batches[batch_of(first, true)]);
        let level_start = first - (first - range.first_bit) % range.capacity;
        let level_end_in_word = min(level_start + range.capacity - word * 32u, 32u);
        let level_bits = remaining & (NONE >> (32u - level_end_in_word));
        let packed_before = count_between(list, range.first_bit, first);
        var output = list * culling.instance_capacity + range.first_instance + packed_before;
        for (var rest = level_bits; rest != 0u; rest &= rest - 1u) {
            let instance = instances[range.first_instance + word * 32u + firstTrailingBit(rest) - level_start];
            slots[output] = instance.slot;
            materials[output] = instance.material;
            output++;
        }
        remaining ^= level_bits;
    }
}

// Writes a batch's indirect draws, one for each level of detail.
fn write_draws(list: u32, index: u32) {
    let batch = batches[index];
    let range = range_in(list, batch);
    // When batches share a shadow draw, only the first of them writes it.
    if range.first_instance != batch.range.first_instance {
        return;
    }
    let is_mirrored = list % culling.lists_per_camera == 1u;
    let camera_index = select(batch.first_index, batch.first_mirrored_index, is_mirrored);
    let first_index = select(camera_index, batch.first_caster_index, list >= culling.first_light_list);
    var first_instance = range.first_instance * culling.names_first_instance;
    for (var level = 0u; level < batch.level_count; level++) {
        let first_bit = range.first_bit + level * range.capacity;
        let count = count_between(list, first_bit, first_bit + range.capacity);
        let start = store[batch.level_starts + level];
        let index_count = store[batch.level_starts + level + 1u] - start;
        let draw = IndirectDraw(index_count, count, first_index + start, batch.base_vertex, first_instance);
        draws[list * culling.draw_count + batch.first_draw + level] = draw;
        first_instance += count;
    }
}

// One invocation works on list `id.y`. It writes the draws of batch `id.x`, or else packs word `id.x` of the visibility
// bits.
@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if writes_draws && id.x < culling.batch_count {
        write_draws(id.y, id.x);
    }
    if !writes_draws && id.x < culling.word_count {
        pack_word(id.y, id.x);
    }
}

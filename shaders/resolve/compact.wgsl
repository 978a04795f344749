// Packs each batch's marked items to the front of its range, in slot order, and writes its draw.

struct IndirectDraw {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: i32,
    first_instance: u32,
}

@group(0) @binding(0) var<uniform> culling: Culling;
@group(0) @binding(1) var<storage> batches: array<BatchRange>;
@group(0) @binding(2) var<storage> items: array<u32>;
@group(0) @binding(3) var<storage> marks: array<u32>;
@group(0) @binding(4) var<storage, read_write> instances: array<u32>;
@group(0) @binding(5) var<storage, read_write> draws: array<IndirectDraw>;

fn marks_between(list: u32, first_word: u32, end_word: u32) -> u32 {
    var count = 0u;
    var word = first_word;
    while word < end_word {
        let whole_run = word % 32u == 0u && word + 32u <= end_word;
        let value = marks[select(word_address(list, word), run_address(list, word), whole_run)];
        count += select(countOneBits(value), value, whole_run);
        word += select(1u, 32u, whole_run);
    }
    return count;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let word = id.x;
    let list = id.y;
    if word * 32u >= culling.item_count {
        return;
    }
    let index = batch_of(word * 32u);
    let batch = batches[index];
    let ends_batch = (word + 1u) * 32u == batch.end_item;
    var marked = marks[word_address(list, word)];
    if marked == 0u && !ends_batch {
        return;
    }
    var count = marks_between(list, batch.first_item / 32u, word);
    for (; marked != 0u; marked &= marked - 1u) {
        instances[list * culling.item_count + batch.first_item + count] = items[word * 32u + firstTrailingBit(marked)];
        count++;
    }
    if ends_batch {
        draws[list * culling.batch_count + index] = IndirectDraw(batch.index_count, count, 0u, 0, 0u);
    }
}

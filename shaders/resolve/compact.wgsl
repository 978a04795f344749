// Packs each draw's marked items to the front of its places, in their order, and writes the draw.

#import lists

struct IndirectDraw {
    index_count: u32,
    instance_count: u32,
    first_index: u32,
    base_vertex: u32,
    first_instance: u32,
}

var<storage> marks: array<u32>;
var<storage, read_write> slots: array<u32>;
var<storage, read_write> materials: array<u32>;
var<storage, read_write> draws: array<IndirectDraw>;

fn marks_before_in_word(list: u32, place: u32) -> u32 {
    return countOneBits(marks[word_address(list, place / 32u)] & ((1u << (place % 32u)) - 1u));
}

fn marks_between(list: u32, first: u32, end: u32) -> u32 {
    var count = marks_before_in_word(list, end) - marks_before_in_word(list, first);
    var word = first / 32u;
    while word < end / 32u {
        let whole_run = word % WORDS_PER_RUN == 0u && word + WORDS_PER_RUN <= end / 32u;
        let value = marks[select(word_address(list, word), run_address(list, word), whole_run)];
        count += select(countOneBits(value), value, whole_run);
        word += select(1u, WORDS_PER_RUN, whole_run);
    }
    return count;
}

// The places that one draw covers.
fn drawn_places(list: u32, batch: u32) -> vec2u {
    return select(batches[batch].places, batches[batch].caster_places, list >= culling.first_light_list);
}

fn pack_word(list: u32, word: u32) {
    var places = vec2(0u);
    var instance = 0u;
    for (var marked = marks[word_address(list, word)]; marked != 0u; marked &= marked - 1u) {
        let place = word * 32u + firstTrailingBit(marked);
        if place >= places.y {
            places = drawn_places(list, batch_of(place));
            instance = list * culling.place_count + places.x + marks_between(list, places.x, place);
        }
        let item = items[place];
        slots[instance] = item.slot;
        materials[instance] = item.material;
        instance++;
    }
}

fn write_draw(list: u32, index: u32) {
    let batch = batches[index];
    let places = drawn_places(list, index);
    // Of batches that share a draw, the first has it.
    if places.x != batch.places.x {
        return;
    }
    let of_camera = select(batch.first_index, batch.first_mirrored_index, list % culling.lists_per_camera == 1u);
    let first_index = select(of_camera, batch.first_caster_index, list >= culling.first_light_list);
    let count = marks_between(list, places.x, places.y);
    draws[list * culling.batch_count + index] = IndirectDraw(batch.index_count, count, first_index, batch.base_vertex, 0u);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < culling.place_count / 32u {
        pack_word(id.y, id.x);
    }
    if id.x < culling.batch_count {
        write_draw(id.y, id.x);
    }
}

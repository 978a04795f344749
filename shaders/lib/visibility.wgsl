// Sets the visibility bits that `lists.wgsl` lays out.
//
// The instances of a workgroup are neighbours, so in each view their bits fall in a few words. With GATHERS_ATOMICS those
// words are gathered in a small hash table in workgroup memory, and each then reaches the buffer once.

#import lists

var<storage, read_write> visibility: array<atomic<u32>>;

// The word that each entry of the table gathers, counted over all lists, or NONE for a free entry.
var<workgroup> gathered_words: array<atomic<u32>, WORKGROUP>;
var<workgroup> gathered_bits: array<atomic<u32>, WORKGROUP>;

// Sets bits in one word of a list, and adds them to their run's count. None of them may be set already.
fn set_visible(list: u32, word: u32, bits: u32) {
    atomicOr(&visibility[word_address(list, word)], bits);
    atomicAdd(&visibility[run_address(list, word)], countOneBits(bits));
}

// Empties the table. Every invocation of the workgroup must call this, with its own index.
fn start_gathering(lane: u32) {
    if GATHERS_ATOMICS {
        atomicStore(&gathered_words[lane], NONE);
        atomicStore(&gathered_bits[lane], 0u);
        workgroupBarrier();
    }
}

// Sets one bit of a list. It goes straight to the buffer if another word has taken its entry of the table.
fn gather_visible(list: u32, bit: u32) {
    let word = bit / 32u;
    let mask = 1u << (bit % 32u);
    if GATHERS_ATOMICS {
        let key = list * culling.word_count + word;
        // This is Fibonacci hashing, which keeps the top bits of a product with 2³² over the golden ratio.
        let entry = (key * 0x9e3779b9u) / (NONE / WORKGROUP + 1u);
        let claim = atomicCompareExchangeWeak(&gathered_words[entry], NONE, key);
        if claim.exchanged || claim.old_value == key {
            atomicOr(&gathered_bits[entry], mask);
            return;
        }
    }
    set_visible(list, word, mask);
}

// Writes the table to the buffer. Every invocation of the workgroup must call this, with its own index.
fn finish_gathering(lane: u32) {
    if GATHERS_ATOMICS {
        workgroupBarrier();
        let key = atomicLoad(&gathered_words[lane]);
        if key != NONE {
            set_visible(key / culling.word_count, key % culling.word_count, atomicLoad(&gathered_bits[lane]));
        }
    }
}

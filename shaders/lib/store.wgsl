// Reads the store, which holds data that is uploaded once. An address is the index of a 32-bit word.

var<storage> store: array<u32>;

fn stored(address: u32) -> f32 {
    return bitcast<f32>(store[address]);
}

fn stored4(address: u32) -> vec4f {
    return vec4(stored(address), stored(address + 1u), stored(address + 2u), stored(address + 3u));
}

fn stored3(address: u32) -> vec3f {
    return vec3(stored(address), stored(address + 1u), stored(address + 2u));
}

// The layout of the obstacle map, which tells transparent fragments the depths of what they can meet.
//
// A texel holds the nearest opaque surface's depth in xy, and the nearest glass's in zw. A depth is zero where there is
// none. The map has half floats so that it can be bound as `screen`, since GL has no slot left for another texture.

// Splits the upper 22 bits of a depth into two whole numbers, which half floats hold exactly.
fn pack_obstacle(depth: f32) -> vec2f {
    return vec2f((vec2(bitcast<u32>(depth)) >> vec2(9u, 20u)) & vec2(2047u));
}

fn unpack_obstacle(channels: vec2f) -> f32 {
    let parts = vec2u(channels) << vec2(9u, 20u);
    return bitcast<f32>(parts.x | parts.y);
}

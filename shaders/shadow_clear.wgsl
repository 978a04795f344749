// Clears some tiles of the shadow atlas, by drawing a rectangle at the far plane over each.

// The top left corner of each tile is in xy and its bottom right in zw, as shares of the atlas's size.
var<uniform> tiles: array<vec4f, MOST_VIEWS>;

// One invocation is one corner of one tile, which is a triangle strip.
@vertex
fn tile_corner(@builtin(vertex_index) corner: u32, @builtin(instance_index) index: u32) -> @builtin(position) vec4f {
    let uv = select(tiles[index].xy, tiles[index].zw, vec2(corner >> 1u, corner & 1u) == vec2(1u));
    return vec4(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0);
}

// A depth pyramid in a buffer. A cell has the bits of the farthest depth in a square of PYRAMID_TILE pixels, or of
// twice that on each level up. Every level has the room of the first.

fn pyramid_tiles(size: vec2u) -> vec2u {
    return (size + PYRAMID_TILE - 1u) / PYRAMID_TILE;
}

// Of the cell that holds a tile.
fn pyramid_address(size: vec2u, level: u32, tile: vec2u) -> u32 {
    let tiles = pyramid_tiles(size);
    return (level * tiles.y + (tile.y >> level)) * tiles.x + (tile.x >> level);
}

// The layout of the depth pyramid, which is kept in a buffer. A cell of level 0 holds the bits of the farthest depth in
// a tile of PYRAMID_TILE pixels a side, and each level above doubles that side. Every level takes as much room as the
// first.

// Returns the number of tiles across and down a picture of this size.
fn pyramid_tiles(size: vec2u) -> vec2u {
    return (size + PYRAMID_TILE - 1u) / PYRAMID_TILE;
}

// Returns the address of the cell that covers a tile at a level.
fn pyramid_address(size: vec2u, level: u32, tile: vec2u) -> u32 {
    let tiles = pyramid_tiles(size);
    return (level * tiles.y + (tile.y >> level)) * tiles.x + (tile.x >> level);
}

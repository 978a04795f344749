// Builds the depth pyramid for occlusion culling, in one dispatch. A workgroup reduces a block of tiles in its own
// memory, so only one invocation writes each cell that the block touches.

#import pyramid
#import surface

var depths: texture_2d<u32>;
var<storage, read_write> pyramid: array<atomic<u32>>;

// The bits of the farthest depth in each tile of the block, row by row.
var<workgroup> block: array<u32, WORKGROUP>;

fn farthest_in_tile(tile: vec2u, size: vec2u) -> f32 {
    var farthest = 0.0;
    for (var i = 0u; i < PYRAMID_TILE * PYRAMID_TILE; i++) {
        let pixel = PYRAMID_TILE * tile + vec2(i % PYRAMID_TILE, i / PYRAMID_TILE);
        let depth = stored_depth(depths, vec2i(min(pixel, size - 1u)));
        // A pixel with no surface has a depth of zero, and counts as infinitely far.
        farthest = max(farthest, select(3e38, depth, depth > 0.0));
    }
    return farthest;
}

// One invocation finds the farthest depth in one tile. It then writes each cell that has the tile at its top left
// corner, or at that of the cell's part within the block.
@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) workgroup_id: vec3u, @builtin(local_invocation_index) index: u32) {
    let size = textureDimensions(depths);
    let tiles = pyramid_tiles(size);
    let in_block = vec2(index % PYRAMID_BLOCK, index / PYRAMID_BLOCK);
    let tile = PYRAMID_BLOCK * workgroup_id.xy + in_block;
    var farthest = bitcast<u32>(farthest_in_tile(tile, size));
    block[index] = farthest;
    workgroupBarrier();
    if any(tile >= tiles) {
        return;
    }
    for (var level = 0u; level <= firstLeadingBit(max(tiles.x, tiles.y)); level++) {
        let side = 1u << level;
        if any(in_block % side != vec2(0u)) {
            break;
        }
        for (var i = 1u; side <= PYRAMID_BLOCK && i < side * side; i++) {
            farthest = max(farthest, block[index + i % side + i / side * PYRAMID_BLOCK]);
        }
        atomicMax(&pyramid[pyramid_address(size, level, tile)], farthest);
    }
}

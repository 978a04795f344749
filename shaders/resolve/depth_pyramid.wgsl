// Builds the depth pyramid for occlusion culling, in one dispatch.

#import pyramid
#import surface

var depths: texture_2d<u32>;
var<storage, read_write> pyramid: array<atomic<u32>>;

// One invocation finds the farthest depth in one tile, and raises the cell that covers it at every level to that depth.
@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(depths);
    let tiles = pyramid_tiles(size);
    if id.x >= tiles.x {
        return;
    }
    var farthest = 0.0;
    for (var i = 0u; i < PYRAMID_TILE * PYRAMID_TILE; i++) {
        let pixel = PYRAMID_TILE * id.xy + vec2(i % PYRAMID_TILE, i / PYRAMID_TILE);
        let depth = stored_depth(depths, vec2i(min(pixel, size - 1u)));
        // A pixel with no surface has a depth of zero, and counts as infinitely far.
        farthest = max(farthest, select(3e38, depth, depth > 0.0));
    }
    for (var level = 0u; level <= firstLeadingBit(max(tiles.x, tiles.y)); level++) {
        atomicMax(&pyramid[pyramid_address(size, level, id.xy)], bitcast<u32>(farthest));
    }
}

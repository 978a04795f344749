// The tables that the resolve stage fills and reads.

#import math

struct NodeRow {
    parent: u32,
    flags: u32,
    player: u32,
    index_in_model: u32,
    first_bone: u32,
    first_weight: u32,
    flipbook_start: vec2u,
}

// A node in the space of an ancestor. Once that is NONE, the space is the world.
struct Transform {
    matrix: Affine,
    ancestor: u32,
    // The node's own, except that VISIBLE covers every node up to the ancestor. With OUTLINED, the bits
    // from OUTLINE_SHIFT up are the slot of the node whose outline it has.
    flags: u32,
    // White and dark, until the style pass packs them.
    tint: u32,
    glow: u32,
}

// A transform in the space that its ancestor's own transform is in.
fn composed_with(transform: Transform, ancestor: Transform) -> Transform {
    let flags = transform.flags & (ancestor.flags | ~VISIBLE);
    return Transform(concatenate(ancestor.matrix, transform.matrix), ancestor.ancestor, flags, NONE, 0u);
}

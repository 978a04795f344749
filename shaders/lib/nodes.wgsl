// The tables that the resolve stage fills and reads.

const VISIBLE = 1u;
const CASTS_SHADOWS = 2u;
const BILLBOARD = 4u;

// World time in two parts, so that differences stay exact for a century.
struct Instant {
    seconds: u32,
    fraction: f32,
}

struct Node {
    parent: u32,
    flags: u32,
    player: u32,
    index_in_model: u32,
    first_bone: u32,
    first_weight: u32,
    flipbook_start: vec2u,
}

// A node in the space of an ancestor. Once that is NONE, the space is the world.
struct Placement {
    matrix: Affine,
    ancestor: u32,
    // The node's own, except that VISIBLE covers every node up to the ancestor.
    flags: u32,
}

// A placement in the space that its ancestor's own placement is in.
fn lifted(placement: Placement, ancestor: Placement) -> Placement {
    let flags = placement.flags & (ancestor.flags | ~VISIBLE);
    return Placement(concatenate(ancestor.matrix, placement.matrix), ancestor.ancestor, flags);
}

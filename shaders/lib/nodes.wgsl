// The tables that the resolve stage fills and reads.

#import math

// A transform in the space that its ancestor's own transform is in.
fn composed_with(transform: Transform, ancestor: Transform) -> Transform {
    let flags = transform.flags & (ancestor.flags | ~VISIBLE);
    return Transform(concatenate(ancestor.matrix, transform.matrix), ancestor.ancestor, flags, NONE, 0u);
}

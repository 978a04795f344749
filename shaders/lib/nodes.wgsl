// Functions on the node transforms that the resolve stage computes.

#import math

// Composes a transform with its ancestor's. The result is relative to the ancestor's own ancestor, and is visible only
// if both are.
fn composed_with(transform: Transform, ancestor: Transform) -> Transform {
    let flags = transform.flags & (ancestor.flags | ~VISIBLE);
    return Transform(concatenate(ancestor.matrix, transform.matrix), ancestor.ancestor, flags, NONE, 0u);
}

// Draws the mask that outlines grow from. One invocation is one visible fragment of an outlined mesh.

#import geometry
#import maps

override is_blended: bool;

// Returns the slot of the outline's node plus one, and the bits of the depth in metres.
@fragment
fn main(fragment: Interpolants, @builtin(front_facing) front: bool) -> @location(0) vec2u {
    // A blended surface's silhouette is where its colour map is at least half opaque, however transparent the material
    // is as a whole.
    let is_outside = is_blended && sample_color_map(fragment).a < 0.5;
    if is_cut_away(painted(fragment, front).alpha, fragment) || is_outside {
        discard;
    }
    return vec2(outline_of(fragment) + 1u, bitcast<u32>(fragment.depth));
}

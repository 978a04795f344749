// Draws the mask that outlines grow from. One invocation is one visible fragment of an outlined mesh.

#import geometry
#import maps

override is_blended: bool;

fn is_outside_silhouette(fragment: Interpolants, front: bool) -> bool {
    // A blended surface's silhouette is where its colour map is at least half opaque, however transparent the material
    // is as a whole.
    let is_clear = is_blended && sample_color_map(fragment).a < 0.5;
    return is_cut_away(painted(fragment, front).alpha, fragment) || is_clear;
}

// Returns the slot of the outline's node plus one, and the bits of the depth in metres.
@fragment
fn main(fragment: Interpolants, @builtin(front_facing) front: bool) -> @location(0) vec2u {
    if is_outside_silhouette(fragment, front) {
        discard;
    }
    return vec2(outline_of(fragment) + 1u, bitcast<u32>(fragment.depth));
}

// Marks the fragment's samples as covered.
@fragment
fn covered(fragment: Interpolants, @builtin(front_facing) front: bool) -> @location(0) f32 {
    if is_outside_silhouette(fragment, front) {
        discard;
    }
    return 1.0;
}

// Draws opaque and cut-out surfaces into the G-buffer, so that each pixel is lit only once.

#import geometry
#import maps
#import surface

struct GBuffer {
    @location(0) surface: vec4u,
    // The bits of the depth in metres, or zero for no surface. Unlike the depth buffer, this can be read by a pass that
    // also tests depth.
    @location(1) depth: u32,
}

// One invocation evaluates the material of one fragment, and packs it.
@fragment
fn main(fragment: Interpolants, @builtin(front_facing) front: bool) -> GBuffer {
    let textured = painted(fragment, front);
    if is_cut_away(textured.alpha, fragment) || is_left_out(fragment) {
        discard;
    }
    return GBuffer(pack_surface(textured.surface), pack_stored_depth(fragment.depth, (fragment.instance.w & SKINNED) != 0u));
}

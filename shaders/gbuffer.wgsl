// Draws opaque and cut-out surfaces into the G-buffer, so that each pixel is lit only once.

#import geometry
#import maps
#import surface

// Whether the forward stage shades this material, so that it is here only for other passes to read.
override is_lit_forward: bool;

struct GBuffer {
    @location(0) surface: vec2u,
    // The bits of the depth in metres, or zero for no surface. Unlike the depth buffer, this can be read by a pass that
    // also tests depth.
    @location(1) depth: u32,
    @location(2) emission: vec4f,
}

// One invocation evaluates the material of one fragment, and packs it.
@fragment
fn main(fragment: Interpolants, @builtin(front_facing) front: bool) -> GBuffer {
    let textured = painted(fragment, front);
    if is_cut_away(textured.alpha, fragment) || is_left_out(fragment) {
        discard;
    }
    let depth = pack_stored_depth(fragment.depth, (fragment.instance.w & SKINNED) != 0u);
    let emission = select(pack_emission(textured.surface), LIT_FORWARD, is_lit_forward);
    return GBuffer(pack_surface(textured.surface), depth, emission);
}

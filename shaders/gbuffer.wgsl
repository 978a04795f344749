// Opaque and cut-out surfaces, stored to be lit once a pixel.

#import geometry
#import maps
#import surface

struct GBuffer {
    @location(0) surface: vec4u,
    // In metres, with zero for nothing. Unlike the depth buffer it can be read while that is attached.
    @location(1) depth: u32,
}

@fragment
fn main(fragment: Interpolants, @builtin(front_facing) front: bool) -> GBuffer {
    let own = painted(fragment, front);
    if is_cut_away(own.alpha, fragment) || is_left_out(fragment) {
        discard;
    }
    return GBuffer(pack_surface(own.surface), bitcast<u32>(fragment.depth));
}

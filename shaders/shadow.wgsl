// Depth from a light, of a mesh whose material cannot change its shadow.

#import geometry
#import view

// The common case, which needs nothing of a vertex but where it is.
@vertex
fn rigid_position(@location(0) slot: u32, @location(1) position: vec3f) -> @builtin(position) vec4f {
    return clip_position(vec4(position, 1.0) * transforms[slot].matrix);
}

// Only once some node fades.
@fragment
fn main(fragment: Interpolants) {
    if is_faded(fragment) {
        discard;
    }
}

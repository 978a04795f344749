// Draws into the shadow atlas the depth of a caster whose material cannot change its shadow.

#import geometry
#import view

// One invocation is one vertex of one rigid instance, in a pipeline without fading. This is the common case, and it
// reads no vertex attribute but the position. That is invariant, since a lamp's tile is kept when a fade elsewhere
// changes its casters' pipeline.
@vertex
fn rigid_position(@location(0) slot: u32, @location(1) position: vec3f) -> @builtin(position) @invariant vec4f {
    return clip_position(vec4(position, 1.0) * transforms[slot].matrix);
}

// One invocation is one texel of a caster. A pipeline has this stage only for a draw in which an instance fades.
@fragment
fn main(fragment: Interpolants) {
    if is_faded(fragment) {
        discard;
    }
}

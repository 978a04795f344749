// Draws into the shadow atlas the depth of a caster whose material is alpha-tested or has a shader of its own.

#import geometry
#import maps

// One invocation is one texel of a caster, which it discards where the material has a hole.
@fragment
fn main(fragment: Interpolants, @builtin(front_facing) front: bool) {
    if is_cut_away(painted(fragment, front).alpha, fragment) || is_faded(fragment) {
        discard;
    }
}

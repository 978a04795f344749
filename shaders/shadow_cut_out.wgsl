// Draws into the shadow atlas the depth of a caster whose material is alpha-tested or has a shader of its own.

#import geometry
#import maps

// One invocation is one texel of a caster, which is discarded if it fails the alpha test or if a fading tint dithers it
// away.
@fragment
fn main(fragment: Interpolants, @builtin(front_facing) front: bool) {
    if is_cut_away(painted(fragment, front).alpha, fragment) || is_faded(fragment) {
        discard;
    }
}

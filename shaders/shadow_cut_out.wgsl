// Depth from a light, of a mesh whose material cuts holes in it or has a shader.

#import geometry
#import maps

@fragment
fn main(fragment: Interpolants, @builtin(front_facing) front: bool) {
    if is_cut_away(painted(fragment, front).alpha, fragment) || is_faded(fragment) {
        discard;
    }
}

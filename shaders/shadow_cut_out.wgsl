// Depth from a light, of a mesh whose material cuts holes in it.

#import geometry
#import maps

@fragment
fn main(fragment: Fragment) {
    if is_cut_away(base_color(fragment).a, fragment) {
        discard;
    }
}

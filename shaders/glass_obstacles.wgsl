// Draws the depth of glass into the obstacle map. One invocation is one fragment of a transmissive mesh.

#import geometry
#import maps
#import obstacles

@fragment
fn main(fragment: Interpolants) -> @location(0) vec4f {
    return vec4(vec2(0.0), pack_obstacle(fragment.depth));
}

// Copies the G-buffer's depths into the obstacle map. One invocation is one pixel.

#import obstacles
#import screen
#import surface

var depths: texture_2d<u32>;

// The output's alpha is zero, so blending adds it to the map and leaves the depth of glass as it is.
@fragment
fn main(point: ScreenPoint) -> @location(0) vec4f {
    return vec4(pack_obstacle(stored_depth(depths, vec2i(point.pixel.xy))), vec2(0.0));
}

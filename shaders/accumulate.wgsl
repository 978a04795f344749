// Adds up a picture's samples, and takes their mean. In every entry point, one invocation is one pixel.
//
// There are two sums. The layer's sum holds all that skips tone mapping, and so shows in its colour "as typed": the
// display layer (outlines, lines and trails) and surfaces marked by AS_TYPED_ALPHA. The scene's sum holds the lit
// picture, weighted by the share of the pixel that those leave uncovered.

#import color
#import screen

// The number of samples in the sums.
var<uniform> count: f32;
var hdr_color: texture_2d<f32>;
var display_layer: texture_2d<f32>;
// Both sums hold the bits of 32-bit floats.
var scene_sums: texture_2d<u32>;
var layer_sums: texture_2d<u32>;

// Returns the pixel's texel in an image of this size. An absent image is one transparent texel, so the index is
// clamped.
fn texel_in(size: vec2u, point: ScreenPoint) -> vec2u {
    return min(vec2u(point.pixel.xy), size - 1u);
}

fn sum_of(sums: texture_2d<u32>, point: ScreenPoint) -> vec4f {
    return bitcast<vec4f>(textureLoad(sums, texel_in(textureDimensions(sums), point), 0));
}

// Returns this sample's light. It can be negative, because a sample may subtract too much blocked sky light, which the
// other samples then make up for.
fn drawn_at(point: ScreenPoint) -> vec4f {
    return clamp(textureLoad(hdr_color, vec2u(point.pixel.xy), 0), vec4(-BRIGHTEST), vec4(BRIGHTEST));
}

// Returns this sample's display layer, over any opaque surface that shows as typed.
fn layer_at(point: ScreenPoint) -> vec4f {
    let drawn = drawn_at(point);
    let layer = saturate(textureLoad(display_layer, texel_in(textureDimensions(display_layer), point), 0));
    let as_typed = as_typed_share(drawn.a);
    return layer + vec4(saturate(drawn.rgb), 1.0) * as_typed * (1.0 - layer.a);
}

// Adds this sample to the scene's sum.
@fragment
fn add_scene(point: ScreenPoint) -> @location(0) vec4u {
    let drawn = drawn_at(point);
    return bitcast<vec4u>(sum_of(scene_sums, point) + vec4(drawn.rgb, saturate(drawn.a)) * (1.0 - layer_at(point).a));
}

// Adds this sample to the layer's sum.
@fragment
fn add_layer(point: ScreenPoint) -> @location(0) vec4u {
    return bitcast<vec4u>(sum_of(layer_sums, point) + layer_at(point));
}

// Returns the scene's mean light over the share of the pixel that the layer left uncovered.
@fragment
fn scene_mean(point: ScreenPoint) -> @location(0) vec4f {
    let mean = sum_of(scene_sums, point) / max(count - sum_of(layer_sums, point).a, 1e-3);
    return clamp(mean, vec4(0.0), vec4(vec3(BRIGHTEST), 1.0));
}

// Returns the layer's mean, with premultiplied alpha.
@fragment
fn layer_mean(point: ScreenPoint) -> @location(0) vec4f {
    return sum_of(layer_sums, point) / count;
}

// Adds up a frame's samples. What shows as typed is summed in the display layer, and the scene by the share that it leaves.

#import color
#import screen

var<uniform> count: f32;
var hdr_color: texture_2d<f32>;
var display_layer: texture_2d<f32>;
var scene_sums: texture_2d<u32>;
var layer_sums: texture_2d<u32>;

// An image that is not there is one clear texel.
fn texel_in(size: vec2u, point: ScreenPoint) -> vec2u {
    return min(vec2u(point.pixel.xy), size - 1u);
}

fn sum_of(sums: texture_2d<u32>, point: ScreenPoint) -> vec4f {
    return bitcast<vec4f>(textureLoad(sums, texel_in(textureDimensions(sums), point), 0));
}

// One sample's light can be negative, where it takes away more of the sky than the others do.
fn drawn_at(point: ScreenPoint) -> vec4f {
    return clamp(textureLoad(hdr_color, vec2u(point.pixel.xy), 0), vec4(-BRIGHTEST), vec4(BRIGHTEST));
}

fn layer_at(point: ScreenPoint) -> vec4f {
    let drawn = drawn_at(point);
    let layer = saturate(textureLoad(display_layer, texel_in(textureDimensions(display_layer), point), 0));
    let as_typed = as_typed_share(drawn.a);
    return layer + vec4(saturate(drawn.rgb), 1.0) * as_typed * (1.0 - layer.a);
}

@fragment
fn add_scene(point: ScreenPoint) -> @location(0) vec4u {
    let drawn = drawn_at(point);
    return bitcast<vec4u>(sum_of(scene_sums, point) + vec4(drawn.rgb, saturate(drawn.a)) * (1.0 - layer_at(point).a));
}

@fragment
fn add_layer(point: ScreenPoint) -> @location(0) vec4u {
    return bitcast<vec4u>(sum_of(layer_sums, point) + layer_at(point));
}

@fragment
fn scene_mean(point: ScreenPoint) -> @location(0) vec4f {
    let mean = sum_of(scene_sums, point) / max(count - sum_of(layer_sums, point).a, 1e-3);
    return clamp(mean, vec4(0.0), vec4(vec3(BRIGHTEST), 1.0));
}

@fragment
fn layer_mean(point: ScreenPoint) -> @location(0) vec4f {
    return sum_of(layer_sums, point) / count;
}

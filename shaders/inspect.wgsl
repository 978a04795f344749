// A stage's own output, in place of the picture.

#import color
#import display
#import screen
#import surface

var<uniform> depth_scale: f32;
var surfaces: texture_2d<u32>;
var depths: texture_2d<u32>;
// The shadow atlas or the reflection.
var image: texture_2d<f32>;

fn image_at(uv: vec2f) -> vec4f {
    return textureLoad(image, vec2i(uv * vec2f(textureDimensions(image))), 0);
}

fn surface_at(uv: vec2f) -> Surface {
    return unpack_surface(textureLoad(surfaces, vec2i(uv * vec2f(textureDimensions(surfaces))), 0));
}

fn depth_at(uv: vec2f) -> f32 {
    return stored_depth(depths, vec2i(uv * vec2f(textureDimensions(depths))));
}

fn where_drawn(uv: vec2f, encoded: vec3f) -> vec4f {
    return for_target(vec4(select(vec3(0.0), encoded, depth_at(uv) > 0.0), 1.0));
}

@fragment
fn albedo(point: ScreenPoint) -> @location(0) vec4f {
    return where_drawn(point.uv, srgb_from_linear(surface_at(point.uv).color));
}

@fragment
fn normal(point: ScreenPoint) -> @location(0) vec4f {
    return where_drawn(point.uv, surface_at(point.uv).normal * 0.5 + 0.5);
}

// Nearer is lighter, here and in the atlas.
@fragment
fn depth(point: ScreenPoint) -> @location(0) vec4f {
    return where_drawn(point.uv, vec3(1.0 / (1.0 + depth_at(point.uv) * depth_scale)));
}

@fragment
fn shadow(point: ScreenPoint) -> @location(0) vec4f {
    return for_target(vec4(vec3(1.0 - exp2(-image_at(point.uv).r * depth_scale)), 1.0));
}

// It is drawn flipped left to right.
@fragment
fn reflection(point: ScreenPoint) -> @location(0) vec4f {
    return for_target(vec4(srgb_from_linear(saturate(image_at(vec2(1.0 - point.uv.x, point.uv.y)).rgb)), 1.0));
}

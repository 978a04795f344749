// Shows one stage's output in place of the picture. Each entry point serves one value of `--show`, and one invocation
// is one pixel.

#import color
#import display
#import screen
#import surface

// The factor that brings depths into a range that shows well as grey.
var<uniform> depth_scale: f32;
var surfaces: texture_2d<u32>;
var depths: texture_2d<u32>;
// The shadow atlas or the reflection.
var image: texture_2d<f32>;

fn image_at(uv: vec2f) -> vec4f {
    return textureLoad(image, vec2i(uv * vec2f(textureDimensions(image))), 0);
}

fn surface_at(uv: vec2f) -> Surface {
    return unpack_surface(textureLoad(surfaces, vec2i(uv * vec2f(textureDimensions(surfaces))), 0).xy);
}

fn depth_at(uv: vec2f) -> f32 {
    return stored_depth(depths, vec2i(uv * vec2f(textureDimensions(depths))));
}

// Returns an sRGB colour where the G-buffer has a surface, and black elsewhere.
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

// Shows depth as grey. Nearer is lighter, both here and in `shadow`.
@fragment
fn depth(point: ScreenPoint) -> @location(0) vec4f {
    return where_drawn(point.uv, vec3(1.0 / (1.0 + depth_at(point.uv) * depth_scale)));
}

@fragment
fn shadow(point: ScreenPoint) -> @location(0) vec4f {
    return for_target(vec4(vec3(1.0 - exp2(-image_at(point.uv).r * depth_scale)), 1.0));
}

// The reflection is drawn flipped left to right, so this flips it back.
@fragment
fn reflection(point: ScreenPoint) -> @location(0) vec4f {
    return for_target(vec4(srgb_from_linear(saturate(image_at(vec2(1.0 - point.uv.x, point.uv.y)).rgb)), 1.0));
}

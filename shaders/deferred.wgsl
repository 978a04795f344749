// Lights the G-buffer.

@group(0) @binding(0) var<uniform> view: View;
@group(2) @binding(0) var surfaces: texture_2d<u32>;
@group(2) @binding(1) var depths: texture_2d<u32>;

@fragment
fn main(point: ScreenPoint) -> @location(0) vec4f {
    let texel = vec2i(point.pixel.xy);
    let surface = unpack_surface(textureLoad(surfaces, texel, 0));
    let position = position_at(point.uv, stored_depth(depths, texel));
    // Every material with another index of refraction than 1.5 is drawn forward.
    let shading = prepare(surface, position, Fresnel(vec3(0.04), 1.0, surface.color));
    return vec4(fogged(shade(shading, surface, point.pixel.xy), position), 1.0);
}

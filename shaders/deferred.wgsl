// The deferred lighting pass, which shades the G-buffer with one full-screen triangle.

#import ambient
#import screen
#import shading
#import surface
#import view

var surfaces: texture_2d<u32>;
var depths: texture_2d<u32>;
var emission: texture_2d<f32>;

// The view ray through a pixel. A surface lies at `start + per_metre_of_depth * depth`.
struct PixelRay {
    @builtin(position) pixel: vec4f,
    @location(0) start: vec3f,
    @location(1) per_metre_of_depth: vec3f,
}

// One invocation is one corner of the full-screen triangle.
@vertex
fn cast_rays(@builtin(vertex_index) corner: u32) -> PixelRay {
    let point = screen_corner(corner);
    let across = mat2x3f(view.right, view.up) * across_view(point.uv);
    let start = view.eye + across * (1.0 - view.perspective);
    return PixelRay(point.pixel, start, view.forward + across * view.perspective);
}

// One invocation lights one pixel that a surface covers.
@fragment
fn main(ray: PixelRay) -> @location(0) vec4f {
    let texel = vec2i(ray.pixel.xy);
    let emitted = textureLoad(emission, texel, 0);
    if emitted.a == LIT_FORWARD.a {
        return vec4(0.0);
    }
    var surface = unpack_surface(textureLoad(surfaces, texel, 0).xy);
    surface.emissive = emitted.rgb;
    surface.metallic = emitted.a;
    let depth = stored_depth(depths, texel);
    let view_ray = ViewRay(ray.start + ray.per_metre_of_depth * depth, ray.per_metre_of_depth * depth, depth);
    // The reflectance is that of an index of refraction of 1.5. A material with any other is drawn forward.
    let shading = prepare(surface, ray.pixel.xy, view_ray, Fresnel(vec3(0.04), 1.0, surface.color));
    return vec4(fogged(shade(shading, surface), view_ray), 1.0);
}

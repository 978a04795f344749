// Filters shading over a pixel. Multisampling smooths the edges of triangles, but shades each pixel of one only once, so
// a highlight or a shadow that is finer than a pixel would still sparkle.

#import brdf
#import math
#import view

override is_multisampled = false;
// Whether neighbouring invocations shade the same surface, so that their normals can be compared.
override has_normal_derivatives = true;

// The variance of the pixel's filter, in square pixels, and the most that it may add to a squared GGX alpha.
const PIXEL_VARIANCE = 0.16;
const MOST_ADDED_VARIANCE = 0.18;
// A surface that is seen at a lower angle than this sine gets no longer a footprint.
const LOWEST_ANGLE = 0.1;

// Returns a roughness that is widened by the spread of the normals within the pixel. Tokuyoshi and Kaplanyan 2019,
// "Improved Geometric Specular Antialiasing".
fn filtered_roughness(roughness: f32, normal: vec3f) -> f32 {
    if !is_multisampled || !has_normal_derivatives {
        return roughness;
    }
    let across = dpdx(normal);
    let down = dpdy(normal);
    let added = min(PIXEL_VARIANCE * (dot(across, across) + dot(down, down)), MOST_ADDED_VARIANCE);
    return sqrt(sqrt(saturate(square(square(roughness)) + added)));
}

// Returns the share of a highlight's energy to keep when its roughness is widened to `filtered`.
//
// Most of a sharp glint lies past white, where no screen shows it. Spreading all of that over the pixel would make small,
// glossy things far brighter than they are up close. Under a light that makes matte white look white, a GGX lobe peaks at
// f0 / 4α², and (2√peak − 1) / peak of its energy lies below white.
fn highlight_share(roughness: f32, filtered: f32, f0: f32) -> f32 {
    let alpha_squared = square(square(max(roughness, SMOOTHEST)));
    let peak = max(f0 / (4.0 * alpha_squared), 1.0);
    let visible = (2.0 * sqrt(peak) - 1.0) / peak;
    return mix(visible, 1.0, saturate(alpha_squared / max(square(square(filtered)), 1e-12)));
}

// Returns a pixel's footprint on a surface: the steps in the world from one side of the pixel to the other, and from its
// bottom to its top. They come from the normal, because derivatives are poor at the edges of triangles.
fn pixel_footprint(normal: vec3f, toward_eye: vec3f, depth: f32) -> mat2x3f {
    let slide = toward_eye / max(dot(normal, toward_eye), LOWEST_ANGLE);
    return mat2x3f(view.right - slide * dot(normal, view.right), view.up - slide * dot(normal, view.up)) * pixel_size(depth);
}

// Rebuilds from the G-buffer the surface that a pixel shows, with its slope, and finds the edges within a pixel.

#import filtering
#import math
#import surface
#import view

var surfaces: texture_2d<u32>;
var depths: texture_2d<u32>;

// The depth in metres that stands for a texel in which nothing was drawn.
const BACKGROUND_DEPTH = 1e30;

// The surface in one texel of the G-buffer, as a plane that can be followed into the pixels around it.
struct VisibleSurface {
    texel: vec2i,
    depth: f32,
    // The change in depth from one pixel to the next, across and down the screen.
    slope: vec2f,
}

fn depth_at(texel: vec2i) -> f32 {
    let depth = stored_depth(depths, clamp(texel, vec2(0), vec2i(view.size) - 1));
    return select(BACKGROUND_DEPTH, depth, depth > 0.0);
}

fn surface_at(texel: vec2i) -> Surface {
    return unpack_surface(textureLoad(surfaces, texel, 0).xy);
}

// Returns the surface in a texel. Of the two differences along each axis, its slope is the smaller, or zero if their
// signs differ. That is the minmod limiter, and it never reaches across a silhouette as a derivative would.
fn visible_surface(texel: vec2i) -> VisibleSurface {
    let depth = depth_at(texel);
    let forward = vec2(depth_at(texel + vec2(1, 0)), depth_at(texel + vec2(0, 1))) - depth;
    let backward = depth - vec2(depth_at(texel - vec2(1, 0)), depth_at(texel - vec2(0, 1)));
    // At the picture's border only one of the differences exists.
    let ahead = select(forward, backward, texel + 1 >= vec2i(view.size));
    let behind = select(backward, forward, texel <= vec2(0));
    return VisibleSurface(texel, depth, clamp(vec2(0.0), min(ahead, behind), max(ahead, behind)));
}

// Returns the depth that a surface's plane has at the centre of any pixel.
fn depth_on(visible: VisibleSurface, pixel: vec2i) -> f32 {
    return visible.depth + dot(visible.slope, vec2f(pixel - visible.texel));
}

// Returns the vector from the eye to where a surface's plane meets the ray through the centre of a pixel.
fn offset_on(visible: VisibleSurface, pixel: vec2i) -> vec3f {
    let depth = depth_on(visible, pixel);
    let across = across_view((vec2f(pixel) + 0.5) / view.size) * spread(depth);
    return view.right * across.x + view.up * across.y + view.forward * depth;
}

// Returns the most metres by which a neighbouring depth may leave a surface's plane, and still belong to that surface.
fn depth_tolerance(visible: VisibleSurface) -> f32 {
    return dot(abs(visible.slope), vec2(0.75)) + 2.0 * pixel_size(visible.depth);
}

// Returns the steps along a surface's tangent plane from one pixel to the next, across and down the screen. They come
// from its normal, which holds beside a crease, where the differences of its depth do not.
fn tangent_steps(visible: VisibleSurface, normal: vec3f) -> mat2x3f {
    let toward_eye = -unit(mix(view.forward, offset_on(visible, visible.texel), view.perspective));
    let footprint = pixel_footprint(normal, toward_eye, visible.depth);
    return mat2x3f(footprint[0], -footprint[1]);
}

// Returns the texel around a surface's own that lies farthest from its tangent plane. If another surface shares the
// pixel, that texel most likely shows it.
fn farthest_from_plane(visible: VisibleSurface, normal: vec3f) -> vec2i {
    let plane = VisibleSurface(visible.texel, visible.depth, view.forward * tangent_steps(visible, normal));
    var found = visible.texel;
    var greatest = 0.0;
    for (var i = 0; i < 9; i++) {
        let texel = clamp(visible.texel + vec2(i % 3, i / 3) - 1, vec2(0), vec2i(view.size) - 1);
        let gap = abs(depth_at(texel) - depth_on(plane, texel));
        found = select(found, texel, gap > greatest);
        greatest = max(greatest, gap);
    }
    return found;
}

// Returns the distance in pixels from one texel's centre to the line in which its tangent plane meets another's. It is
// negative if the line does not pass between the two.
fn pixels_to_crease(own: VisibleSurface, own_normal: vec3f, other: VisibleSurface, other_normal: vec3f) -> f32 {
    let height = dot(offset_on(own, own.texel) - offset_on(other, other.texel), other_normal);
    let rise = other_normal * tangent_steps(own, own_normal);
    let height_at_other = height + dot(rise, vec2f(other.texel - own.texel));
    return select(-1.0, abs(height) / max(length(rise), 1e-20), sign(height) != sign(height_at_other));
}

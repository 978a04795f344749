// Draws labels and the HUD, as rectangles that are filled or that show an image or a glyph. A glyph's coverage of a
// pixel is integrated from its curves, so it is equally sharp at any size and position.

#import color
#import display
#import store

var<uniform> picture_size: vec2f;
var image: texture_2d<f32>;
var image_sampler: sampler;

struct QuadPoint {
    @builtin(position) pixel: vec4f,
    // The rectangle's least and greatest corner, in pixels.
    @location(0) @interpolate(flat) rect: vec4f,
    // The colour in sRGB, with straight alpha.
    @location(1) @interpolate(flat) color: vec4f,
    // The address of a glyph's curves in `store`, and their number. A filled rectangle has none.
    @location(2) @interpolate(flat) curves: vec2u,
    // The least and the greatest texture coordinates of an image's part.
    @location(3) @interpolate(flat) part: vec4f,
    // The same colour in linear light, which multiplies an image.
    @location(4) @interpolate(flat) tint: vec4f,
}

// One invocation is one corner of one rectangle. The corner moves out to a whole pixel, so that edges can be smoothed.
@vertex
fn corner(
    @builtin(vertex_index) index: u32,
    @location(0) rect: vec4f,
    @location(1) color: vec4f,
    @location(2) curves: vec2u,
    @location(3) clip_rect: vec4f,
    @location(4) part: vec4f,
) -> QuadPoint {
    let is_far = vec2((index & 1u) != 0u, index > 1u);
    let pixel = clamp(select(floor(rect.xy), ceil(rect.zw), is_far), clip_rect.xy, clip_rect.zw);
    let clip = vec4((pixel / picture_size - 0.5) * vec2(2.0, -2.0), 0.0, 1.0);
    return QuadPoint(clip, rect, vec4(srgb_from_linear(color.rgb), color.a), curves, part, color);
}

// Returns the two parameters, lesser first, at which a monotonic quadratic passes 0 and 1 or comes nearest to them.
fn crossings(start: f32, control: f32, end: f32) -> vec2f {
    let rises = clamp(vec2(0.0, 1.0), vec2(min(start, end)), vec2(max(start, end))) - start;
    let slope = control - start;
    let roots = sqrt(max(slope * slope + (end - 2.0 * control + start) * rises, vec2(0.0)));
    // This form of the root does not fail where the curve is straight.
    let t = saturate(abs(rises) / max(abs(slope) + roots, vec2(1e-12)));
    return vec2(min(t.x, t.y), max(t.x, t.y));
}

// Returns the signed area of the unit square that lies to the right of a quadratic curve.
fn area_right_of(start: vec2f, control: vec2f, end: vec2f) -> f32 {
    let in_row = crossings(start.y, control.y, end.y);
    let in_square = clamp(crossings(start.x, control.x, end.x), in_row.xx, in_row.yy);
    let t = vec4(in_row.x, in_square, in_row.y);
    let slope = 2.0 * (control - start);
    let bend = end - 2.0 * control + start;
    let x = saturate(start.x + (slope.x + bend.x * t) * t);
    let y = saturate(start.y + (slope.y + bend.y * t) * t);
    let under_chords = dot(y.yzw - y.xyz, 1.0 - 0.5 * (x.yzw + x.xyz));
    // The last term is Archimedes' area between a parabola and its chord.
    let span = t.z - t.y;
    return under_chords - (slope.x * bend.y - slope.y * bend.x) * span * span * span / 6.0;
}

// Returns the share of a pixel that a glyph covers. `corner` and `size` give the glyph's box, relative to the pixel.
fn glyph_cover(corner: vec2f, size: vec2f, curves: vec2u) -> f32 {
    var area = 0.0;
    for (var address = curves.x; address < curves.x + 3u * curves.y; address += 3u) {
        let start = corner + unpack2x16unorm(store[address]) * size;
        let end = corner + unpack2x16unorm(store[address + 2u]) * size;
        if min(start.y, end.y) >= 1.0 {
            break;
        }
        if max(start.y, end.y) > 0.0 && min(start.x, end.x) < 1.0 {
            let control = corner + unpack2x16unorm(store[address + 1u]) * size;
            area += area_right_of(start, clamp(control, min(start, end), max(start, end)), end);
        }
    }
    return saturate(abs(area));
}

// Returns the share of the pixel that the rectangle covers.
fn rect_cover(point: QuadPoint) -> f32 {
    let inside = saturate(point.rect - floor(point.pixel.xyxy));
    return (inside.z - inside.x) * (inside.w - inside.y);
}

// One invocation is one pixel of a glyph or of a filled rectangle.
@fragment
fn filled(point: QuadPoint) -> @location(0) vec4f {
    let of_glyph = glyph_cover(point.rect.xy - floor(point.pixel.xy), point.rect.zw - point.rect.xy, point.curves);
    let cover = select(of_glyph, rect_cover(point), point.curves.y == 0u);
    return for_target(vec4(point.color.rgb, 1.0)) * point.color.a * cover;
}

// One invocation is one pixel of an image.
@fragment
fn pictured(point: QuadPoint) -> @location(0) vec4f {
    let across = (point.pixel.xy - point.rect.xy) / (point.rect.zw - point.rect.xy);
    let uv = mix(point.part.xy, point.part.zw, across);
    // A sample stays half a texel inside its part, so that a stretched part takes no colour from its neighbours.
    let margin = min(0.5 / vec2f(textureDimensions(image)), 0.5 * (point.part.zw - point.part.xy));
    let inside = min(max(uv, point.part.xy + margin), point.part.zw - margin);
    let texel = straight(textureSampleGrad(image, image_sampler, inside, dpdx(uv), dpdy(uv))) * point.tint;
    return for_target(vec4(srgb_from_linear(texel.rgb), 1.0)) * texel.a * rect_cover(point);
}

// Draws decals over the lit opaque surfaces. A decal is drawn as the back faces of its box, so the camera may be inside
// it. Each fragment rebuilds the surface under it from the G-buffer, and lights the decal's material there.
//
// The G-buffer has one surface a pixel, but a multisampled pixel at a silhouette shows two. So each decal is drawn twice,
// and the depth test gives each draw the samples on one side of a depth between those surfaces.

#provides mesh_maps

#import color_map
#import filtering
#import forward
#import geometry
#import maps
#import material
#import math
#import surface
#import tangents
#import view
#import visible_surface

// A decal fades out between slopes of 70° and 80°, which have these cosines.
const STEEP_FADE = vec2(0.174, 0.342);
// The box is drawn this many pixels larger, to hold the outer half of its smooth edge.
const MARGIN_PIXELS = 2.0;
// The box is this much higher, as a share of its height, so that it holds a floor that lies exactly at its bottom.
const HEIGHT_SLACK = 1e-3;

// Whether the material's own alpha is ignored.
override is_opaque: bool;
// Whether this is the second draw, which covers the nearer surface at a silhouette.
override is_foreground: bool;

// The derivatives of this fragment's texture coordinates.
var<private> decal_gradients: mat2x2f;

// Returns derivatives that follow the surface's plane. Those between pixels would jump at a silhouette, and choose the
// coarsest mip level there.
fn uv_gradients(fragment: Interpolants) -> mat2x2f {
    return decal_gradients;
}

// A decal gives the last two texture slots to the G-buffer.
fn sample_last_slots(slot: u32, at: MapPoint) -> vec4f {
    return vec4(1.0);
}

struct DecalInstance {
    @location(0) size: vec3f,
    @location(1) slot: u32,
    @location(2) material: u32,
    @location(3) flipbook_start: vec2u,
}

struct BoxPoint {
    @builtin(position) pixel: vec4f,
    // These are the rows of the matrix that takes an offset from the eye into the box, which goes from -0.5 to 0.5.
    @location(0) @interpolate(flat) to_x: vec4f,
    @location(1) @interpolate(flat) to_y: vec4f,
    @location(2) @interpolate(flat) to_z: vec4f,
    // These two are as in `Interpolants`.
    @location(3) @interpolate(flat) cell: vec4f,
    @location(4) @interpolate(flat) instance: vec4u,
}

// One invocation is one of the fourteen vertices of a box's triangle strip.
@vertex
fn box_corner(@builtin(vertex_index) index: u32, decal: DecalInstance) -> BoxPoint {
    let transform = transforms[decal.slot];
    let node_axes = axes_of(transform.matrix);
    let axes = mat3x3f(node_axes[0] * decal.size.x, node_axes[1] * decal.size.y, node_axes[2] * decal.size.z);
    let center = origin_of(transform.matrix) - view.eye;
    let volume = determinant(axes);
    let rows = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])) * (1.0 / volume);
    let eye = -center * rows;

    let farthest = dot(center, view.forward) + dot(abs(view.forward * axes), vec3(0.5));
    let margin = MARGIN_PIXELS * pixel_size(max(farthest, 0.0)) * vec3(length(rows[0]), length(rows[1]), length(rows[2]));
    // Each number has a bit for each vertex, which says whether it is on the positive side along one axis.
    let sides = vec3f((vec3(0x287au, 0x02afu, 0x31e3u) >> vec3(index)) & vec3(1u)) * 2.0 - 1.0;
    // A mirrored box takes the opposite corners, which keeps the winding of its faces.
    let corner = center + axes * (sides * (0.5 + HEIGHT_SLACK + margin) * sign(volume));

    var out: BoxPoint;
    out.pixel = select(OUTSIDE_VIEW, view.clip_from_eye * vec4(corner, 1.0), abs(volume) > 1e-30);
    out.to_x = vec4(rows[0], eye.x);
    out.to_y = vec4(rows[1], eye.y);
    out.to_z = vec4(rows[2], eye.z);
    out.instance = vec4(decal.material, transform.tint, transform.glow, 0u);
    if has_flipbook {
        let book = materials[decal.material].flipbook;
        out.cell = flipbook_cell(book, frames_since(book, decal.flipbook_start));
    }
    return out;
}

// The surface that one draw covers in a pixel.
struct Receiver {
    visible: VisibleSurface,
    // The depth in metres that the pixel's samples are tested against.
    split: f32,
    // The share of the decal that the samples which pass are to show.
    share: f32,
}

// Returns the share of a decal that a surface takes. `up` is the decal's +Y.
fn share_taken(visible: VisibleSurface, normal: vec3f, up: vec3f) -> f32 {
    let takes_none = visible.depth == BACKGROUND_DEPTH || is_skinned(depths, visible.texel);
    return select(smoothstep(STEEP_FADE.x, STEEP_FADE.y, dot(normal, up)), 0.0, takes_none);
}

fn receiver_at(pixel: vec2i, up: vec3f) -> Receiver {
    let own = visible_surface(pixel);
    let own_normal = surface_at(pixel).normal;
    let own_share = share_taken(own, own_normal, up);
    // The depth test spares the samples of any nearer thing that is too thin to be in the G-buffer.
    let whole_pixel = Receiver(own, own.depth - depth_tolerance(own), select(own_share, 0.0, is_foreground));
    if !is_multisampled {
        return whole_pixel;
    }

    let other = visible_surface(farthest_from_plane(own, own_normal));
    let other_normal = surface_at(other.texel).normal;
    let other_share = share_taken(other, other_normal, up);
    let to_crease = pixels_to_crease(own, own_normal, other, other_normal);
    if to_crease >= 0.0 && pixels_to_crease(other, other_normal, own, own_normal) >= 0.0 {
        // No depth lies between the two sides of a crease, so there the decal's alpha follows their areas.
        let other_area = saturate(0.5 - to_crease);
        let shares = vec2(own_share * (1.0 - other_area), other_share * other_area) * f32(!is_foreground);
        let split = min(whole_pixel.split, other.depth - depth_tolerance(other));
        if shares.x >= shares.y {
            return Receiver(own, split, shares.x + shares.y);
        }
        return Receiver(other, split, shares.x + shares.y);
    }
    if abs(other.depth - depth_on(own, other.texel)) <= depth_tolerance(own) {
        return whole_pixel;
    }
    let split = 0.5 * (own.depth + other.depth);
    if (own.depth < other.depth) == is_foreground {
        return Receiver(own, split, own_share);
    }
    return Receiver(other, split, other_share);
}

// Returns the share of a pixel that lies within the box. `steps` has the changes in `local` from one pixel to the next.
fn box_coverage(local: vec3f, steps: mat2x3f) -> f32 {
    let width = max(sqrt(steps[0] * steps[0] + steps[1] * steps[1]), vec3(1e-6));
    let half_size = vec3(0.5, 0.5 + HEIGHT_SLACK, 0.5);
    let inside = saturate((half_size - local) / width + 0.5) - saturate((-half_size - local) / width + 0.5);
    return inside.x * inside.y * inside.z;
}

// Returns the share of a pixel that passes a cut-out's alpha test.
fn cut_out_coverage(alpha: f32, fragment: Interpolants) -> f32 {
    let cutoff = materials[material_of(fragment)].factors.alpha_cutoff;
    if slot_of(COLOR_MAP) == NO_SLOT {
        return f32(alpha >= cutoff);
    }
    var across = fragment;
    across.uvs += decal_gradients[0].xyxy;
    var down = fragment;
    down.uvs += decal_gradients[1].xyxy;
    let here = sample_color_map(fragment).a;
    let change = length(vec2(sample_color_map(across).a, sample_color_map(down).a) - here);
    let magnified = saturate((alpha - cutoff) / max(change, 1e-4) + 0.5);
    // Beyond the first mip level, the texture's alpha already is that share.
    let level = mip_level(point_of(COLOR_MAP, fragment).gradients, vec2f(textureDimensions(texture_0)));
    return mix(magnified, here, saturate(level));
}

// Returns a decal's colour with premultiplied alpha. `under` is the surface that it lies on.
fn decal_color(fragment: Interpolants, under: Surface, coverage: f32) -> vec4f {
    var textured = painted(fragment, true);
    textured.surface.occlusion = under.occlusion;
    if is_cut_out {
        textured.alpha = cut_out_coverage(textured.alpha, fragment);
    }
    textured.alpha = select(saturate(textured.alpha), 1.0, is_opaque) * coverage;
    return shaded(textured, fragment, true);
}

struct DecalFragment {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

// One invocation is one pixel of one decal's box.
@fragment
fn shade_decal(point: BoxPoint) -> DecalFragment {
    let pixel = vec2i(point.pixel.xy);
    let receiver = receiver_at(pixel, unit(point.to_y.xyz));
    let visible = receiver.visible;
    let offset = offset_on(visible, pixel);
    let to_box = Affine(point.to_x, point.to_y, point.to_z);
    let local = vec4(offset, 1.0) * to_box;
    let steps = axes_of(to_box) * mat2x3f(
        offset_on(visible, pixel + vec2(1, 0)) - offset,
        offset_on(visible, pixel + vec2(0, 1)) - offset,
    );
    let coverage = box_coverage(local, steps) * receiver.share;
    if receiver.share == 0.0 || !(coverage > 0.0) {
        discard;
    }

    // The material is given the fragment that a `plane` would have, if it were draped over the surface.
    let under = surface_at(visible.texel);
    var fragment: Interpolants;
    fragment.pixel = point.pixel;
    fragment.position = view.eye + offset;
    fragment.normal = under.normal;
    let tangent = along_surface(point.to_x.xyz, under.normal);
    fragment.tangent = vec4(tangent, select(1.0, -1.0, dot(cross(under.normal, tangent), point.to_z.xyz) > 0.0));
    fragment.uvs = saturate(local.xzxz + 0.5);
    fragment.color = vec4(1.0);
    fragment.cell_or_start = point.cell;
    fragment.local_and_scale = vec4(local, 1.0);
    fragment.depth = depth_on(visible, pixel);
    fragment.ray = ray_to(fragment.position);
    fragment.instance = point.instance;
    decal_gradients = mat2x2f(steps[0].xz, steps[1].xz);
    return DecalFragment(decal_color(fragment, under, coverage), buffer_depth(receiver.split));
}

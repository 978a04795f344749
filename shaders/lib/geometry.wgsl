// The vertex shaders for meshes and particles, and the first bind group of every pass that draws them.

#import color
#import hooks
#import material
#import math
#import nodes
#import store
#import view
#import wires

// Whether nodes' tints, glows and outlines are read.
override has_styles = true;
// Whether fragments are dithered away by the alpha of the node's tint.
override dithers_fades = false;
// Whether the pipeline blends the instances of an opaque material that a tint fades, and draws no others.
override blends_fades = false;
// Whether the material has a shader of its own.
override has_shader = false;
// The number of layers, if the material is a terrain's cover.
override layer_count = 0u;

var<storage> transforms: array<Transform>;
var<storage> nodes: array<NodeRow>;
var<storage> bones: array<Affine>;
var<storage> weights: array<f32>;

// One vertex of one instance. `slot` and `material` belong to the instance.
struct MeshVertex {
    @location(0) slot: u32,
    @location(1) position: vec3f,
    @location(2) material: u32,
    @location(3) normal: vec3f,
    @location(4) tangent: vec4f,
    @location(5) uvs: vec4f,
    @location(6) color: vec4f,
}

struct Deformation {
    @location(7) joints: vec4u,
    @location(8) weights: vec4f,
    // The address in `store` of this vertex's offsets, one morph after another.
    @location(9) morphs: u32,
    // The number of morphs, and the words in each: 3 for a position, 6 with a normal, or 9 with a tangent too.
    @location(10) morph_shape: vec2u,
}

// A software rasteriser pays for each location at each vertex, used or not, so small values share one.
struct Interpolants {
    // The position is invariant because the forward pass draws again over the depth that the G-buffer pass left.
    @builtin(position) @invariant pixel: vec4f,
    // A multisampled triangle may miss its pixel's centre. Values at the centroid of its samples stay within their range,
    // but give poor derivatives. So whatever a texture or a pattern may go by is taken at the centre.
    @location(0) position: vec3f,
    @location(1) @interpolate(perspective, centroid) normal: vec3f,
    // The tangent and its handedness. Under a terrain's cover it is the node's X axis, and the signed length of its Z.
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) @interpolate(perspective, centroid) color: vec4f,
    // A flipbook's cell for a triangle, the world position of a line's first vertex, or a covered terrain's Y axis.
    @location(5) @interpolate(flat) cell_or_start: vec4f,
    // The position in the mesh's space, and the instance's mean scale.
    @location(6) local_and_scale: vec4f,
    @location(7) @interpolate(perspective, centroid) depth: f32,
    @location(8) @interpolate(perspective, centroid) ray: vec3f,
    // The instance's material, and then the tint, glow and flags of its `Transform`.
    @location(9) @interpolate(flat) instance: vec4u,
}

fn material_of(fragment: Interpolants) -> u32 {
    return fragment.instance.x;
}

fn tint_of(fragment: Interpolants) -> vec4f {
    return select(vec4(1.0), unpack_tint(fragment.instance.y), has_styles);
}

fn glow_of(fragment: Interpolants) -> vec3f {
    return select(vec3(0.0), unpack_glow(fragment.instance.z), has_styles);
}

// Returns the slot of the node whose outline this fragment has.
fn outline_of(fragment: Interpolants) -> u32 {
    return fragment.instance.w >> OUTLINE_SHIFT;
}

// Returns whether a fading tint dithers this fragment away. The pattern is Bayer's 8 by 8 matrix.
fn is_faded(fragment: Interpolants) -> bool {
    let cell = vec2u(fragment.pixel.xy) & vec2(7u);
    let bits = vec2(cell.x ^ cell.y, cell.y);
    let apart = ((bits & vec2(1u)) << vec2(4u)) | ((bits & vec2(2u)) << vec2(1u)) | (bits >> vec2(2u));
    let threshold = (2u * apart.x + apart.y + u32(64.0 * view.dither)) % 64u;
    return dithers_fades && tint_of(fragment).a * 64.0 < f32(threshold) + 0.5;
}

// Returns whether a fragment is discarded for a reason other than its material: a fading tint, or a redundant draw of a
// line.
fn is_left_out(fragment: Interpolants) -> bool {
    return is_faded(fragment) || is_redundant_wire_offset(fragment.position, fragment.cell_or_start.xyz);
}

// Transforms a vertex to world and clip space, and applies the material's own displacement.
fn transform_vertex(vertex: MeshVertex, world_from_mesh: Affine) -> Interpolants {
    let axes = axes_of(world_from_mesh);
    // The cofactor matrix is the inverse transpose up to a factor, and still exists when an axis is scaled to zero.
    let cofactors = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    let handedness = select(1.0, -1.0, dot(axes[0], cofactors[0]) < 0.0);

    var out: Interpolants;
    out.position = vec4(vertex.position, 1.0) * world_from_mesh;
    out.normal = unit(cofactors * vertex.normal) * handedness;
    if has_shader {
        let params = materials[vertex.material].factors.params;
        out.position += displace(Vertex(out.position, out.normal, vertex.position, vertex.uvs.xy, view.time, params));
    }
    out.pixel = clip_position(out.position);
    if is_lines || is_points {
        out.pixel = wire_position(out.position);
        out.cell_or_start = vec4(out.position, 0.0);
    }
    out.ray = ray_to(out.position);
    out.depth = depth_of(out.position);
    out.tangent = vec4(unit(axes * vertex.tangent.xyz), vertex.tangent.w * handedness);
    if layer_count > 0u {
        out.tangent = vec4(axes[0], length(axes[2]) * handedness);
        out.cell_or_start = vec4(axes[1], 0.0);
    }
    out.instance = vec4(vertex.material, NONE, 0u, 0u);
    out.uvs = vertex.uvs;
    out.color = vertex.color;
    out.local_and_scale = vec4(vertex.position, (length(axes[0]) + length(axes[1]) + length(axes[2])) / 3.0);
    return out;
}

// Returns whether this pipeline draws an instance of an opaque material whose tint has this alpha. In a view that blends
// fades, an instance belongs to its batch's usual draw while it is opaque, and to a blended draw while it fades.
fn draws_with_alpha(alpha: f32) -> bool {
    let is_fading = alpha < 254.5 / 255.0;
    if blends_fades {
        return is_fading && alpha > 0.0;
    }
    return !(dithers_fades && is_fading && view.blends_fades != 0u);
}

// Transforms a vertex, and adds its node's flipbook cell and style.
fn transform_node_vertex(vertex: MeshVertex, world_from_mesh: Affine) -> Interpolants {
    var out = transform_vertex(vertex, world_from_mesh);
    if has_flipbook {
        let book = materials[vertex.material].flipbook;
        out.cell_or_start = flipbook_cell(book, frames_since(book, nodes[vertex.slot].flipbook_start));
    }
    if has_styles {
        let transform = transforms[vertex.slot];
        out.instance = vec4(vertex.material, transform.tint, transform.glow, transform.flags);
        if !draws_with_alpha(unpack4x8unorm(transform.tint).a) {
            out.pixel = OUTSIDE_VIEW;
        }
    }
    return out;
}

// One invocation is one vertex of one instance of a mesh that has no skin and no morphs.
@vertex
fn rigid(vertex: MeshVertex) -> Interpolants {
    return transform_node_vertex(vertex, transforms[vertex.slot].matrix);
}

// One invocation is one vertex of one instance of a mesh that has a skin or morphs.
@vertex
fn deformed(rest: MeshVertex, deformation: Deformation) -> Interpolants {
    return deform_vertex(rest, deformation);
}

// Applies the morph targets and then the skin, and transforms the vertex.
fn deform_vertex(rest: MeshVertex, deformation: Deformation) -> Interpolants {
    let node = nodes[rest.slot];
    var vertex = rest;
    let stride = deformation.morph_shape.y;
    for (var morph = 0u; morph < deformation.morph_shape.x; morph++) {
        let weight = weights[node.first_weight + morph];
        let offsets = deformation.morphs + morph * stride;
        if weight != 0.0 {
            vertex.position += weight * stored3(offsets);
            vertex.normal += select(vec3(0.0), weight * stored3(offsets + 3u), stride > 3u);
            vertex.tangent += vec4(select(vec3(0.0), weight * stored3(offsets + 6u), stride > 6u), 0.0);
        }
    }
    var world_from_mesh = transforms[vertex.slot].matrix;
    let total = dot(deformation.weights, vec4(1.0));
    if node.first_bone != NONE && total > 0.0 {
        let joints = node.first_bone + deformation.joints;
        // The weights are normalised. Quantised ones do not sum to exactly one, and far from the origin that error
        // would move a vertex a long way.
        let share = deformation.weights / total;
        world_from_mesh = bones[joints.x] * share.x + bones[joints.y] * share.y
            + bones[joints.z] * share.z + bones[joints.w] * share.w;
    }
    var out = transform_node_vertex(vertex, world_from_mesh);
    out.instance.w |= select(0u, SKINNED, node.first_bone != NONE);
    return out;
}

// One corner of one particle, which is a triangle strip that is parallel to the screen.
struct ParticleCorner {
    @builtin(vertex_index) index: u32,
    @location(0) center_and_size: vec4f,
    @location(1) color: vec4f,
    @location(2) material_and_frames: vec2u,
}

// One invocation is one corner of one particle.
@vertex
fn particle(corner: ParticleCorner) -> Interpolants {
    return transform_corner(corner);
}

fn transform_corner(corner: ParticleCorner) -> Interpolants {
    let uv = vec2f(vec2(corner.index >> 1u, corner.index & 1u));
    let local = vec3(uv.x - 0.5, 0.5 - uv.y, 0.0);
    let normal = vec3(0.0, 0.0, 1.0);
    let tangent = vec4(1.0, 0.0, 0.0, 1.0);
    let vertex = MeshVertex(0u, local, corner.material_and_frames.x, normal, tangent, uv.xyxy, vec4(1.0));
    let axes = mat3x3f(view.right, view.up, -view.forward) * corner.center_and_size.w;
    var out = transform_vertex(vertex, affine(axes, corner.center_and_size.xyz));
    out.instance.y = pack_tint(corner.color);
    if has_flipbook {
        out.cell_or_start = flipbook_cell(materials[vertex.material].flipbook, corner.material_and_frames.y);
    }
    return out;
}

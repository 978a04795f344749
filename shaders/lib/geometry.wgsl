// The vertex stage of every mesh, and the group that every pass over the scene starts with.

#import material
#import math
#import nodes
#import store
#import view

var<storage> transforms: array<Transform>;
var<storage> nodes: array<NodeRow>;
var<storage> bones: array<Affine>;
var<storage> weights: array<f32>;

struct Vertex {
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
    // In `store`: this vertex's offsets, one morph after another.
    @location(9) morphs: u32,
    // How many morphs, and the numbers in each: 3 for position, 6 with normal, 9 with tangent.
    @location(10) morph_shape: vec2u,
}

struct Fragment {
    // The forward pass draws again over the depth that the G-buffer pass left.
    @builtin(position) @invariant pixel: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
    // The cell that shows, and how many there are across and down.
    @location(5) @interpolate(flat) flipbook: vec4f,
    @location(6) @interpolate(flat) scale: f32,
    @location(7) depth: f32,
    @location(8) ray: vec3f,
    @location(9) @interpolate(flat) material: u32,
}

fn place(vertex: Vertex, world_from_mesh: Affine) -> Fragment {
    let axes = axes_of(world_from_mesh);
    // The inverse transpose up to a factor, which is still there when an axis is scaled to zero.
    let cofactors = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    let handedness = select(1.0, -1.0, dot(axes[0], cofactors[0]) < 0.0);

    var out: Fragment;
    out.position = vec4(vertex.position, 1.0) * world_from_mesh;
    out.pixel = clip_position(out.position);
    out.ray = ray_to(out.position);
    out.depth = depth_of(out.position);
    out.normal = unit(cofactors * vertex.normal) * handedness;
    out.tangent = vec4(unit(axes * vertex.tangent.xyz), vertex.tangent.w * handedness);
    out.material = vertex.material;
    out.uvs = vertex.uvs;
    out.color = vertex.color;
    out.scale = (length(axes[0]) + length(axes[1]) + length(axes[2])) / 3.0;
    if has_flipbook {
        let book = materials[vertex.material].flipbook;
        out.flipbook = vec4(flipbook_cell(book, nodes[vertex.slot].flipbook_start), vec2f(book.cells));
    }
    return out;
}

@vertex
fn rigid(vertex: Vertex) -> Fragment {
    return place(vertex, transforms[vertex.slot].matrix);
}

@vertex
fn deformed(rest: Vertex, deformation: Deformation) -> Fragment {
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
        // Rounding leaves the sum a little off one, which far from the origin is a long way.
        let share = deformation.weights / total;
        world_from_mesh = bones[joints.x] * share.x + bones[joints.y] * share.y
            + bones[joints.z] * share.z + bones[joints.w] * share.w;
    }
    return place(vertex, world_from_mesh);
}

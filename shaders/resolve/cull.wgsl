// Marks the items that each view can see. Marking is the same in any order, unlike appending.
//
// Cameras go first, and note how far their items reach in the sun's axes. The cascades then leave out
// casters whose shadows fall beyond that, after Bittner et al. 2011, "Shadow Caster Culling for
// Efficient Shadow Mapping".

#import lists
#import math
#import nodes
#import store
#import tuning

override has_deformers = true;
override notes_receivers: bool;
override reads_receivers: bool;

struct CullPass {
    sun_right: vec3f,
    first_view: u32,
    sun_up: vec3f,
    end_view: u32,
    toward_sun: vec3f,
    // Where the reach is, after the lists of `marks`: to the sun's right, left, top and bottom, and away from it.
    first_side: u32,
}

struct CullView {
    // Facing inwards.
    planes: array<vec4f, 6>,
    list: u32,
    mirrored_list: u32,
    required_flags: u32,
    // How far from a receiver its shadow may be read; negative keeps every caster.
    receiver_margin: f32,
}

var<uniform> views: array<CullView, MOST_VIEWS>;
var<storage> transforms: array<Transform>;
var<storage> nodes: array<NodeRow>;
var<storage> bones: array<Affine>;
var<storage> weights: array<f32>;
var<storage, read_write> marks: array<atomic<u32>>;
var<uniform> own: CullPass;

// A sphere is its centre, with the radius in w.
fn transform_sphere(matrix: Affine, sphere: vec4f) -> vec4f {
    // Gershgorin's bound on the largest stretch: exact without shear, and safe with it.
    let gram = transpose(axes_of(matrix)) * axes_of(matrix);
    let stretch = sqrt(max3(abs(gram[0]) + abs(gram[1]) + abs(gram[2])));
    return vec4(vec4(sphere.xyz, 1.0) * matrix, sphere.w * stretch);
}

fn deformed_bounds(batch: BatchRow, node: NodeRow, world_from_node: Affine) -> vec4f {
    var reach = vec4(0.0);
    for (var morph = 0u; morph < batch.morph_count; morph++) {
        reach.w += abs(weights[node.first_weight + morph]) * stored(batch.joint_spheres + 4u * batch.joint_count + morph);
    }
    if node.first_bone == NONE || batch.joint_count == 0u {
        return transform_sphere(world_from_node, vec4(batch.center, batch.radius) + reach);
    }
    // A skinned vertex is an average of points in its joints' spheres, so their box holds it.
    var low = vec3(3e38);
    var high = vec3(-3e38);
    for (var joint = 0u; joint < batch.joint_count; joint++) {
        let rest = stored4(batch.joint_spheres + 4u * joint);
        if rest.w >= 0.0 {
            let sphere = transform_sphere(bones[node.first_bone + joint], rest + reach);
            low = min(low, sphere.xyz - sphere.w);
            high = max(high, sphere.xyz + sphere.w);
        }
    }
    return vec4(0.5 * (low + high), 0.5 * distance(low, high));
}

fn sees(view: CullView, sphere: vec4f) -> bool {
    let center = vec4(sphere.xyz, 1.0);
    let sides = center * mat4x4f(view.planes[0], view.planes[1], view.planes[2], view.planes[3]);
    let ends = center * mat2x4f(view.planes[4], view.planes[5]);
    return all(sides >= vec4(-sphere.w)) && all(ends >= vec2(-sphere.w));
}

// A float as bits that are in the same order, and all above zero.
fn ordered(value: f32) -> u32 {
    let bits = bitcast<u32>(value);
    return select(bits | 0x80000000u, ~bits, bits >= 0x80000000u);
}

fn toward_sides(point: vec3f) -> array<f32, RECEIVER_SIDES> {
    let local = point * mat3x3f(own.sun_right, own.sun_up, own.toward_sun);
    return array(local.x, -local.x, local.y, -local.y, -local.z);
}

fn note_receiver(sphere: vec4f) {
    let along = toward_sides(sphere.xyz);
    for (var side = 0u; side < RECEIVER_SIDES; side++) {
        let reach = ordered(along[side] + sphere.w);
        // Few items set a record, and the rest need not queue to write.
        if reach > atomicLoad(&marks[own.first_side + side]) {
            atomicMax(&marks[own.first_side + side], reach);
        }
    }
}

// From a sphere to the receivers' box, which is open towards the sun. Negative where they meet.
fn gap_to_receivers(sphere: vec4f) -> f32 {
    let along = toward_sides(sphere.xyz);
    var gap = -3e38;
    for (var side = 0u; side < RECEIVER_SIDES; side++) {
        let reach = atomicLoad(&marks[own.first_side + side]);
        let bits = select(~reach, reach & 0x7fffffffu, reach >= 0x80000000u);
        gap = max(gap, select(along[side] - sphere.w - bitcast<f32>(bits), 3e38, reach == 0u));
    }
    return gap;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let place = id.x;
    let slot = items[place].slot;
    if place >= culling.place_count || slot == NONE {
        return;
    }
    let transform = transforms[slot];
    let batch = batches[batch_of(place)];
    var sphere = transform_sphere(transform.matrix, vec4(batch.center, batch.radius));
    if has_deformers {
        sphere = deformed_bounds(batch, nodes[slot], transform.matrix);
    }
    sphere.w += batch.reach;
    let mirrored = (transform.flags & MAY_BE_MIRRORED) != 0u && determinant(axes_of(transform.matrix)) < 0.0;
    var gap = 0.0;
    if reads_receivers {
        gap = gap_to_receivers(sphere);
    }
    var is_seen = false;
    for (var i = own.first_view; i < per_lane(own.end_view, sphere.w); i++) {
        let view = views[i];
        let matters = view.receiver_margin < 0.0 || gap <= view.receiver_margin;
        if matters && (transform.flags & view.required_flags) == view.required_flags && sees(view, sphere) {
            is_seen = true;
            let list = select(view.list, view.mirrored_list, mirrored);
            atomicOr(&marks[word_address(list, place / 32u)], 1u << (place % 32u));
            atomicAdd(&marks[run_address(list, place / 32u)], 1u);
        }
    }
    if notes_receivers && is_seen {
        note_receiver(sphere);
    }
}

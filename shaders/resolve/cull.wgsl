// Marks the instances that each view needs, at the level of detail that it needs. Marking is the same in any order,
// unlike appending. Cameras go first and note a box about what they see, for a sun's cascades to read.

#import bounds
#import nodes
#import pyramid
#import receivers
#import tuning

// A thing is an occluder if it is this share of the picture across.
const LEAST_OCCLUDER = 0.1;
// More than a depth buffer can mistake, GL's included.
const DEPTH_SLACK = 1.01;

override has_deformed = true;
override has_occlusion_culling = true;
// What a thread has: CULL_INSTANCE, CULL_GROUP or CULL_SPLIT_INSTANCE.
override cull_unit: u32;
override notes_receivers: bool;
override reads_receivers: bool;

var<uniform> views: array<CullView, MOST_VIEWS>;
var<uniform> cull_pass: CullPass;
var<storage> transforms: array<Transform>;
var<storage> deformed: array<Bounds>;
var<storage> groups: array<Group>;
var<storage> pyramid: array<u32>;
var<storage, read_write> visibility: array<atomic<u32>>;

// A float as bits that are in the same order, and all above zero.
fn ordered(value: vec3f) -> vec3u {
    let bits = bitcast<vec3u>(value);
    return select(bits | vec3(0x80000000u), ~bits, bits >= vec3(0x80000000u));
}

fn noted_sides(first: u32) -> vec3u {
    return vec3(atomicLoad(&visibility[first]), atomicLoad(&visibility[first + 1u]), atomicLoad(&visibility[first + 2u]));
}

fn raise_sides(first: u32, to: vec3f) {
    let bits = ordered(to);
    // Few instances set a record, and the rest need not queue to write.
    let is_record = bits > noted_sides(first);
    for (var axis = 0u; axis < 3u; axis++) {
        if is_record[axis] {
            atomicMax(&visibility[first + axis], bits[axis]);
        }
    }
}

fn note_receiver(bounds: Bounds) {
    raise_sides(cull_pass.first_side, bounds.center + bounds.extent);
    raise_sides(cull_pass.first_side + 3u, bounds.extent - bounds.center);
}

fn sides(first: u32, least: vec3f) -> vec3f {
    let bits = max(noted_sides(first), ordered(least));
    return bitcast<vec3f>(select(~bits, bits & vec3(0x7fffffffu), bits >= vec3(0x80000000u)));
}

// The metres from a caster over which its shadow may fall on something that is seen.
fn shadow_span(caster: Bounds) -> vec2f {
    if !reads_receivers {
        return vec2(0.0);
    }
    let low = -sides(cull_pass.first_side + 3u, -cull_pass.low);
    let span = span_in_box(caster, cull_pass.toward_sun, low, sides(cull_pass.first_side, cull_pass.high), cull_pass.margin);
    let sphere = vec4(caster.center, caster.radius + cull_pass.margin);
    let first = span_in_frustum(span, sphere, cull_pass.toward_sun, views[0].planes);
    let other = span_in_frustum(span, sphere, cull_pass.toward_sun, views[cull_pass.other_camera % MOST_VIEWS].planes);
    let both = vec2(min(first.x, other.x), max(first.y, other.y));
    let seen = select(select(both, first, other.x > other.y), other, first.x > first.y);
    return select(seen, span, cull_pass.other_camera == NONE);
}

// With a negative radius, it says whether the view needs all that is in the sphere.
fn needs(view: CullView, bounds: Bounds, span: vec2f) -> bool {
    let center = vec4(bounds.center, 1.0);
    let extent = vec4(bounds.extent, 0.0);
    let p = view.planes;
    let to_sides = min(vec4(bounds.radius), extent * mat4x4f(abs(p[0]), abs(p[1]), abs(p[2]), abs(p[3])));
    let is_inside = all(center * mat4x4f(p[0], p[1], p[2], p[3]) >= -to_sides) && all(center * mat2x4f(p[4], p[5]) >= vec2(-bounds.radius));
    if !reads_receivers {
        return is_inside;
    }
    let sphere = vec4(bounds.center, bounds.radius + view.margin);
    return is_inside && (view.margin < 0.0 || reaches_shell(span, sphere, cull_pass.toward_sun, view.outer, view.inner));
}

// Whether occlusion culling leaves a thing in view 0.
fn is_kept(bounds: Bounds) -> bool {
    if !has_occlusion_culling || cull_pass.keeps == KEEPS_ALL {
        return true;
    }
    let view = views[0];
    let center = (bounds.center - view.eye) * mat3x3f(cull_pass.right, cull_pass.down, view.forward);
    let extent = bounds.extent * mat3x3f(abs(cull_pass.right), abs(cull_pass.down), abs(view.forward));
    let nearest = center.z - extent.z;
    if !(nearest > 1e-6) {
        return true;
    }
    let divisors = select(vec2(1.0), vec2(nearest, center.z + extent.z), view.corner > 0.0);
    let size = vec2f(cull_pass.size);
    let low = min((center.xy - extent.xy) / divisors.x, (center.xy - extent.xy) / divisors.y) + 0.5 * size;
    let high = max((center.xy + extent.xy) / divisors.x, (center.xy + extent.xy) / divisors.y) + 0.5 * size;
    if cull_pass.keeps == KEEPS_OCCLUDERS {
        return any(high - low > vec2(LEAST_OCCLUDER * size.y));
    }
    let first = vec2u(clamp(low - 1.0, vec2(0.0), size - 1.0)) / PYRAMID_TILE;
    let last = vec2u(clamp(high + 1.0, vec2(0.0), size - 1.0)) / PYRAMID_TILE;
    // On this level it covers five cells a side at most.
    let level = firstLeadingBit(max(last.x - first.x, last.y - first.y) | 2u) - 1u;
    var farthest = 0u;
    for (var y = first.y >> level; y <= last.y >> level; y++) {
        for (var x = first.x >> level; x <= last.x >> level; x++) {
            farthest = max(farthest, pyramid[pyramid_address(cull_pass.size, level, vec2(x, y) << vec2(level))]);
        }
    }
    // A pyramid is all zero until its pipeline is built.
    return farthest == 0u || nearest <= bitcast<f32>(farthest) * DEPTH_SLACK;
}

// The metres that any part of a thing may move without its image moving by more than the view allows.
fn tolerance(view: CullView, bounds: Bounds) -> f32 {
    let offset = bounds.center - view.eye;
    let ahead = dot(offset, view.forward) - min(bounds.radius, dot(abs(view.forward), bounds.extent));
    let gap = length(max(abs(offset) - bounds.extent, vec3(0.0)));
    let depth = max(max(ahead, gap / max(view.corner, 1.0)), 1e-20);
    // Away from the middle, a projection stretches things.
    let slant = clamp((length(offset) + bounds.radius) / depth, 1.0, max(view.corner, 1.0));
    return view.tolerance * select(1.0, depth / slant, view.corner > 0.0);
}

fn set_visible(list: u32, word: u32, bits: u32) {
    atomicOr(&visibility[word_address(list, word)], bits);
    atomicAdd(&visibility[run_address(list, word)], countOneBits(bits));
}

fn cull_instance(index: u32) {
    let slot = instances[index].slot;
    if slot == NONE {
        return;
    }
    let transform = transforms[slot];
    let batch = batches[batch_of(index, false)];
    var bounds = rigid_bounds(batch, transform.matrix);
    if has_deformed && index < culling.deformed_capacity {
        bounds = deformed[index];
    }
    let mirrored = (transform.flags & MAY_BE_MIRRORED) != 0u && determinant(axes_of(transform.matrix)) < 0.0;
    let span = shadow_span(bounds);
    let of_camera = tolerance(views[0], bounds);
    let is_in_first = cull_pass.first_view > 0u || is_kept(bounds);
    var is_seen = false;
    for (var i = cull_pass.first_view; i < per_lane(cull_pass.end_view, bounds.radius); i++) {
        let view = views[i];
        if (transform.flags & view.required_flags) == view.required_flags && (i > 0u || is_in_first) && needs(view, bounds, span) {
            is_seen = true;
            // A caster that is finer than what the camera draws would shade that.
            let is_receiver = distance(bounds.center, view.outer.xyz) <= view.outer.w + bounds.radius;
            let allowed = vec4(max(tolerance(view, bounds), select(0.0, of_camera, is_receiver)) / max(bounds.scale, 1e-20));
            let level = dot(vec4u(batch.errors[0] < allowed) + vec4u(batch.errors[1] < allowed), vec4(1u));
            let list = select(view.list, view.mirrored_list, mirrored);
            let range = range_in(list, batch);
            let bit = range.first_bit + min(level, batch.level_count - 1u) * range.capacity + index - range.first_instance;
            set_visible(list, bit / 32u, 1u << (bit % 32u));
        }
    }
    if notes_receivers && is_seen {
        note_receiver(bounds);
    }
}

// Marks a group at once if each view needs all or none of it. Otherwise it says that the group is split.
fn cull_group(index: u32) -> bool {
    if INSTANCES_PER_GROUP * index < culling.deformed_capacity {
        return true;
    }
    let group = groups[index];
    let core = Bounds(group.bounds.center, -group.bounds.radius, group.bounds.extent, 1.0);
    let span = shadow_span(group.bounds);
    let core_span = shadow_span(core);
    let end_view = select(cull_pass.end_view, 0u, group.shown == 0u);
    let tests_occlusion = has_occlusion_culling && cull_pass.keeps != KEEPS_ALL;
    var is_needed = false;
    var is_split = false;
    for (var i = cull_pass.first_view; i < end_view; i++) {
        if needs(views[i], group.bounds, span) {
            is_needed = true;
            is_split = is_split || (i == 0u && tests_occlusion) || group.word == NONE || (views[i].required_flags & OUTLINED) != 0u || !needs(views[i], core, core_span);
        }
    }
    for (var i = cull_pass.first_view; i < select(0u, end_view, is_needed && !is_split); i++) {
        if needs(views[i], group.bounds, span) {
            set_visible(views[i].list, group.word, select(group.shown, group.casting, (views[i].required_flags & CASTS_SHADOWS) != 0u));
        }
    }
    if notes_receivers && is_needed && !is_split {
        note_receiver(group.bounds);
    }
    return is_split;
}

fn list_split(group: u32) {
    let index = atomicAdd(&visibility[cull_pass.split_header + 3u], 1u);
    atomicStore(&visibility[cull_pass.first_split + index], group);
    atomicMax(&visibility[cull_pass.split_header], index * INSTANCES_PER_GROUP / WORKGROUP + 1u);
    atomicStore(&visibility[cull_pass.split_header + 1u], 1u);
    atomicStore(&visibility[cull_pass.split_header + 2u], 1u);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if cull_unit == CULL_GROUP {
        if id.x < culling.instance_capacity / INSTANCES_PER_GROUP && cull_group(id.x) {
            list_split(id.x);
        }
    } else if cull_unit == CULL_SPLIT_INSTANCE {
        if id.x / INSTANCES_PER_GROUP < atomicLoad(&visibility[cull_pass.split_header + 3u]) {
            cull_instance(INSTANCES_PER_GROUP * atomicLoad(&visibility[cull_pass.first_split + id.x / INSTANCES_PER_GROUP]) + id.x % INSTANCES_PER_GROUP);
        }
    } else if id.x < culling.instance_capacity {
        cull_instance(id.x);
    }
}

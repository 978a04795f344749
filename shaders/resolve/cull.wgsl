// Frustum, occlusion and shadow-caster culling. It sets a visibility bit for each instance that a view needs, at the
// level of detail that the view needs. Setting bits gives the same result in any order, which appending to an array
// would not. A group here is INSTANCES_PER_GROUP consecutive instances, which `groups.wgsl` has bounded together.
//
// Cameras are culled first, and grow a box around the instances that they see. A sun's cascades then keep only the
// casters whose shadows can reach that box.
//
// A round has at least one view, so the loops over views test at the bottom. With a test at the top, a rasteriser that
// masks lanes runs the body once more.

#import bounds
#import nodes
#import pyramid
#import receivers
#import tuning
#import visibility

// An instance is an occluder if its bounds are wider or taller on the screen than this share of the picture's height.
const LEAST_OCCLUDER = 0.1;
// An instance is hidden only if its nearest depth exceeds the pyramid's by this factor. The slack is more than any
// depth buffer's error, even GL's.
const DEPTH_SLACK = 1.01;

override has_deformed = true;
override has_occlusion_culling = true;
override has_casting_lamps = true;
override has_outlines = true;
// What one invocation tests: CULL_INSTANCE, CULL_GROUP or CULL_SPLIT_INSTANCE.
override cull_unit: u32;
// Whether this dispatch grows the receivers' box.
override writes_receivers: bool;
// Whether this dispatch tests casters against the receivers' box.
override reads_receivers: bool;

var<uniform> views: array<CullView, MOST_VIEWS>;
var<uniform> cull_pass: CullPass;
var<storage> transforms: array<Transform>;
var<storage> deformed: array<Bounds>;
var<storage> groups: array<Group>;
var<storage> pyramid: array<u32>;
// The three workgroup counts of each round's indirect dispatch, which tests the instances of split groups.
var<storage, read_write> split_dispatches: array<atomic<u32>>;

// Maps floats to integers that are in the same order and above zero, so that `atomicMax` can act on a cleared buffer.
fn ordered_bits(value: vec3f) -> vec3u {
    let bits = bitcast<vec3u>(value);
    return select(bits | vec3(0x80000000u), ~bits, bits >= vec3(0x80000000u));
}

fn load_corner_bits(first: u32) -> vec3u {
    return vec3(
        atomicLoad(&visibility[first]),
        atomicLoad(&visibility[first + 1u]),
        atomicLoad(&visibility[first + 2u]),
    );
}

// Raises each coordinate of the corner at the address `first` to at least that of `to`.
fn raise_corner(first: u32, to: vec3f) {
    let bits = ordered_bits(to);
    // Few instances grow the box, so testing first spares the rest a contended write.
    let is_higher = bits > load_corner_bits(first);
    for (var axis = 0u; axis < 3u; axis++) {
        if is_higher[axis] {
            atomicMax(&visibility[first + axis], bits[axis]);
        }
    }
}

// Grows the receivers' box to hold `bounds`.
fn add_receiver(bounds: Bounds) {
    raise_corner(cull_pass.receiver_box, bounds.center + bounds.extent);
    raise_corner(cull_pass.receiver_box + 3u, bounds.extent - bounds.center);
}

// Returns the corner at the address `first`, with each coordinate raised to at least that of `least`.
fn load_corner(first: u32, least: vec3f) -> vec3f {
    let bits = max(load_corner_bits(first), ordered_bits(least));
    return bitcast<vec3f>(select(~bits, bits & vec3(0x7fffffffu), bits >= vec3(0x80000000u)));
}

// Returns the interval of distances from a caster, in metres, over which its shadow may fall on something in view.
fn shadow_span(caster: Bounds) -> vec2f {
    if !reads_receivers {
        return vec2(0.0);
    }
    let low = -load_corner(cull_pass.receiver_box + 3u, -cull_pass.low);
    let high = load_corner(cull_pass.receiver_box, cull_pass.high);
    let span = span_in_box(caster, cull_pass.toward_sun, low, high, cull_pass.margin);
    let sphere = vec4(caster.center, caster.radius + cull_pass.margin);
    let first = span_in_frustum(span, sphere, cull_pass.toward_sun, views[0].planes);
    let other = span_in_frustum(span, sphere, cull_pass.toward_sun, views[cull_pass.other_camera % MOST_VIEWS].planes);
    let both = vec2(min(first.x, other.x), max(first.y, other.y));
    let seen = select(select(both, first, other.x > other.y), other, first.x > first.y);
    return select(seen, span, cull_pass.other_camera == NONE);
}

// Returns whether a view needs anything within `bounds`. If the radius is negated, it returns whether the view needs
// everything within them.
fn is_needed_by(view: CullView, bounds: Bounds, span: vec2f) -> bool {
    let center = vec4(bounds.center, 1.0);
    let extent = vec4(bounds.extent, 0.0);
    let p = view.planes;
    let to_sides = min(vec4(bounds.radius), extent * mat4x4f(abs(p[0]), abs(p[1]), abs(p[2]), abs(p[3])));
    let is_inside = all(center * mat4x4f(p[0], p[1], p[2], p[3]) >= -to_sides)
        && all(center * mat2x4f(p[4], p[5]) >= vec2(-bounds.radius));
    if !reads_receivers {
        return is_inside;
    }
    let sphere = vec4(bounds.center, bounds.radius + view.margin);
    return is_inside
        && (view.margin < 0.0 || reaches_shell(span, sphere, cull_pass.toward_sun, view.outer, view.inner));
}

// A box as view 0 sees it.
struct ScreenBounds {
    // The top left and the bottom right corner, in pixels. They mean nothing unless `is_ahead`.
    low: vec2f,
    high: vec2f,
    // The depth of the box's nearest point, in metres.
    nearest: f32,
    is_ahead: bool,
}

fn screen_bounds(bounds: Bounds) -> ScreenBounds {
    let view = views[0];
    let center = (bounds.center - view.eye) * mat3x3f(cull_pass.right, cull_pass.down, view.forward);
    let extent = bounds.extent * mat3x3f(abs(cull_pass.right), abs(cull_pass.down), abs(view.forward));
    let nearest = center.z - extent.z;
    let divisors = select(vec2(1.0), vec2(nearest, center.z + extent.z), view.corner > 0.0);
    let low = min((center.xy - extent.xy) / divisors.x, (center.xy - extent.xy) / divisors.y);
    let high = max((center.xy + extent.xy) / divisors.x, (center.xy + extent.xy) / divisors.y);
    return ScreenBounds(low + cull_pass.middle, high + cull_pass.middle, nearest, nearest > 1e-6);
}

fn draws_outlines(view: CullView) -> bool {
    return (view.required_flags & (OUTLINED | OUTLINED_THROUGH)) != 0u;
}

// Sets the bit of each tile of the picture that the outline of something within `bounds` may reach.
fn mark_outline_tiles(bounds: Bounds) {
    let on_screen = screen_bounds(bounds);
    // The margin covers the pixel that a silhouette partly covers, and the one that its outline does.
    let reach = cull_pass.outline_reach + 2.0;
    let corners = vec4(on_screen.low - reach, on_screen.high + reach) / vec2f(cull_pass.size).xyxy;
    let shares = select(vec4(0.0, 0.0, 1.0, 1.0), saturate(corners), on_screen.is_ahead);
    let tiles = min(vec4u(shares * f32(OUTLINE_TILES)), vec4(OUTLINE_TILES - 1u));
    let bits = (NONE << tiles.x) & (NONE >> (OUTLINE_TILES - 1u - tiles.z));
    for (var row = cull_pass.outline_tiles + tiles.y; row <= cull_pass.outline_tiles + tiles.w; row++) {
        if (atomicLoad(&visibility[row]) & bits) != bits {
            atomicOr(&visibility[row], bits);
        }
    }
}

// Returns whether occlusion culling keeps these bounds in view 0.
fn survives_occlusion(bounds: Bounds) -> bool {
    if !has_occlusion_culling || cull_pass.keeps == KEEPS_ALL {
        return true;
    }
    let on_screen = screen_bounds(bounds);
    if !on_screen.is_ahead {
        return true;
    }
    let size = vec2f(cull_pass.size);
    let low = on_screen.low;
    let high = on_screen.high;
    if cull_pass.keeps == KEEPS_OCCLUDERS {
        return any(high - low > vec2(LEAST_OCCLUDER * size.y));
    }
    let first = vec2u(clamp(low - 1.0, vec2(0.0), size - 1.0)) / PYRAMID_TILE;
    let last = vec2u(clamp(high + 1.0, vec2(0.0), size - 1.0)) / PYRAMID_TILE;
    // At this level the bounds cover at most five cells along each side.
    let level = firstLeadingBit(max(last.x - first.x, last.y - first.y) | 2u) - 1u;
    var farthest = 0u;
    for (var y = first.y >> level; y <= last.y >> level; y++) {
        for (var x = first.x >> level; x <= last.x >> level; x++) {
            let tile = vec2(x, y) << vec2(level);
            farthest = max(farthest, pyramid[pyramid_address(cull_pass.size, level, tile)]);
        }
    }
    // A pyramid that nothing was written to is all zero, and hides nothing.
    return farthest == 0u || on_screen.nearest <= bitcast<f32>(farthest) * DEPTH_SLACK;
}

// Returns the distance from a point to the box of `bounds`.
fn gap_to(point: vec3f, bounds: Bounds) -> f32 {
    return length(max(abs(bounds.center - point) - bounds.extent, vec3(0.0)));
}

// Returns how many metres any point within `bounds` may move without its image moving by more than the view allows.
fn tolerance(view: CullView, bounds: Bounds) -> f32 {
    let offset = bounds.center - view.eye;
    let ahead = dot(offset, view.forward) - min(bounds.radius, dot(abs(view.forward), bounds.extent));
    let gap = gap_to(view.eye, bounds);
    let depth = max(max(ahead, gap / max(view.corner, 1.0)), 1e-20);
    // A perspective projection magnifies what is away from the middle of the view.
    let slant = clamp((length(offset) + bounds.radius) / depth, 1.0, max(view.corner, 1.0));
    return view.tolerance * select(1.0, depth / slant, view.corner > 0.0);
}

// Returns the least error that any of the first `count` lamps allows a caster within `bounds`, in metres.
fn finest_for_lamps(bounds: Bounds, count: u32) -> f32 {
    var finest = 3e38;
    for (var i = 0u; i < count; i++) {
        let lamp = cull_pass.lamps[i];
        let offset = bounds.center - lamp.center;
        let outside_cone = length(cross(offset, lamp.axis)) * lamp.edge.x - dot(offset, lamp.axis) * lamp.edge.y;
        let gap = gap_to(lamp.center, bounds);
        if gap <= lamp.radius && outside_cone <= bounds.radius {
            finest = min(finest, lamp.tolerance * gap);
        }
    }
    return finest;
}

// Returns the error that an instance's level of detail may have in a view, in metres.
//
// A caster that is finer than what the camera draws would cast shadows on it. A sun therefore draws a caster that also
// receives its shadows no finer than the camera does. A lamp's tiles are kept as the camera moves and cannot follow it,
// so there the camera follows the lamp.
fn allowed_error(view: CullView, bounds: Bounds, camera_error: f32, lamp_error: f32) -> f32 {
    let own = tolerance(view, bounds);
    let is_receiver = distance(bounds.center, view.outer.xyz) <= view.outer.w + bounds.radius;
    let for_sun = max(own, select(0.0, camera_error, is_receiver));
    if !has_casting_lamps {
        // A camera's `outer` sphere touches nothing, so this is its own error too.
        return for_sun;
    }
    let for_lamp = view.tolerance * gap_to(view.eye, bounds);
    let is_light = (view.required_flags & CASTS_SHADOWS) != 0u;
    return select(min(own, lamp_error), select(for_sun, for_lamp, view.corner > 0.0), is_light);
}

// Tests one instance against each view of this dispatch.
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
    var lamp_error = 3e38;
    if has_casting_lamps {
        lamp_error = finest_for_lamps(bounds, select(0u, cull_pass.lamp_count, batch.level_count > 1u));
    }
    let camera_error = min(tolerance(views[0], bounds), lamp_error);
    let passes_occlusion = cull_pass.first_view > 0u || survives_occlusion(bounds);
    var is_seen = false;
    var is_outlined = false;
    var i = per_lane(cull_pass.first_view, bounds.radius);
    loop {
        let view = views[i];
        let has_flags = (transform.flags & view.required_flags) == view.required_flags;
        if has_flags && (i > 0u || passes_occlusion) && is_needed_by(view, bounds, span) {
            is_seen = true;
            let allowed = vec4(allowed_error(view, bounds, camera_error, lamp_error) / max(bounds.scale, 1e-20));
            let level = dot(vec4u(batch.errors[0] < allowed) + vec4u(batch.errors[1] < allowed), vec4(1u));
            let list = select(view.list, view.mirrored_list, mirrored);
            let range = range_in(list, batch);
            let level_start = range.first_bit + min(level, batch.level_count - 1u) * range.capacity;
            let bit = level_start + index - range.first_instance;
            gather_visible(list, bit);
            is_outlined = is_outlined || draws_outlines(view);
        }
        i++;
        if i >= cull_pass.end_view {
            break;
        }
    }
    if writes_receivers && is_seen {
        add_receiver(bounds);
    }
    if has_outlines && is_outlined {
        mark_outline_tiles(bounds);
    }
}

// Sets a whole group's bits at once, if each view needs either all of the group or none of it. Otherwise it returns
// true: the group is split, and its instances must be tested one by one. A group is also split if it is deformed, if
// its bits are not one word, or if a view that needs it tests occlusion, draws outlines or is past the round's 32nd.
fn cull_group(index: u32) -> bool {
    if INSTANCES_PER_GROUP * index < culling.deformed_capacity {
        return true;
    }
    let group = groups[index];
    let core = Bounds(group.bounds.center, -group.bounds.radius, group.bounds.extent, 1.0);
    let span = shadow_span(group.bounds);
    let core_span = shadow_span(core);
    let tests_occlusion = has_occlusion_culling && cull_pass.keeps != KEEPS_ALL;
    // This has a bit for each view that needs the group, from the round's first view on.
    var needing = 0u;
    var is_split = false;
    var i = per_lane(cull_pass.first_view, group.bounds.radius);
    loop {
        let view = views[i];
        if group.shown != 0u && is_needed_by(view, group.bounds, span) {
            let place = i - cull_pass.first_view;
            needing |= 1u << (place % 32u);
            let is_tested_singly = (i == 0u && tests_occlusion) || draws_outlines(view) || place >= 32u;
            is_split = is_split || is_tested_singly || group.word == NONE || !is_needed_by(view, core, core_span);
        }
        i++;
        if i >= cull_pass.end_view {
            break;
        }
    }
    let needing_all = select(needing, 0u, is_split);
    for (var rest = needing_all; rest != 0u; rest &= rest - 1u) {
        let needer = cull_pass.first_view + firstTrailingBit(rest);
        let is_light = (views[needer].required_flags & CASTS_SHADOWS) != 0u;
        set_visible(views[needer].list, group.word, select(group.shown, group.casting, is_light));
    }
    if writes_receivers && needing_all != 0u {
        add_receiver(group.bounds);
    }
    return is_split;
}

// Adds a group to the list of split groups, and grows the indirect dispatch that tests their instances.
fn append_split_group(group: u32) {
    let index = atomicAdd(&visibility[cull_pass.split_counts + cull_pass.round_index], 1u);
    atomicStore(&visibility[cull_pass.first_split + index], group);
    let first_invocation = index * INSTANCES_PER_GROUP;
    if first_invocation % WORKGROUP == 0u {
        atomicAdd(&split_dispatches[3u * cull_pass.round_index], 1u);
    }
    if index == 0u {
        atomicStore(&split_dispatches[3u * cull_pass.round_index + 1u], 1u);
        atomicStore(&split_dispatches[3u * cull_pass.round_index + 2u], 1u);
    }
}

// Returns the index of the instance that an invocation tests, or NONE if it has none.
fn instance_of(invocation: u32) -> u32 {
    if cull_unit == CULL_INSTANCE {
        return select(NONE, invocation, invocation < culling.instance_capacity);
    }
    let index = invocation / INSTANCES_PER_GROUP;
    if index >= atomicLoad(&visibility[cull_pass.split_counts + cull_pass.round_index]) {
        return NONE;
    }
    return INSTANCES_PER_GROUP * atomicLoad(&visibility[cull_pass.first_split + index]) + invocation % INSTANCES_PER_GROUP;
}

// One invocation tests one instance, one group, or one instance of a split group, as `cull_unit` says.
@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    if cull_unit == CULL_GROUP {
        if id.x < culling.instance_capacity / INSTANCES_PER_GROUP && cull_group(id.x) {
            append_split_group(id.x);
        }
        return;
    }
    start_gathering(lane);
    let index = instance_of(id.x);
    if index != NONE {
        cull_instance(index);
    }
    finish_gathering(lane);
}

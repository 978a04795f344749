// Computes each living particle from its number, its age, and where its emitter was when it was emitted. A particle
// keeps no state between frames.

#import math
#import paths
#import sampling
#import store
#import time
#import tuning

// The tolerance on a particle's age. When a burst and a teleport come in one tick, it keeps rounding from placing the
// burst where the emitter was before.
const AGE_SLACK = 1e-5;

var<uniform> emitting: Emitting;
var<storage> spans: array<ParticleSpan>;
var<storage, read_write> particles: array<ParticleInstance>;

// Returns the span that holds a particle, by binary search. A span is consecutive particles of one emitter, whose ages
// are evenly spaced.
fn span_of(instance: u32) -> ParticleSpan {
    var low = 0u;
    var high = per_lane(emitting.span_count, f32(i32(instance))) - 1u;
    while low < high {
        let middle = (low + high + 1u) / 2u;
        if spans[middle].first_instance <= instance {
            low = middle;
        } else {
            high = middle - 1u;
        }
    }
    return spans[low];
}

// Returns the emitter's +Y axis at a point of its path.
fn up_of(point: PathPoint) -> vec3f {
    return vec3(unpack2x16snorm(point.up.x), unpack2x16snorm(point.up.y).x);
}

// Returns the emitter's position and its +Y axis as they were `age` seconds ago.
fn emitter_at(path: Ring, age: f32) -> mat2x3f {
    var low = 0u;
    var high = max(path.count, 1u) - 1u;
    while low < high {
        let middle = (low + high + 1u) / 2u;
        if seconds_between(path_point(path, middle).time, emitting.now) >= age - AGE_SLACK * max(age, 1.0) {
            low = middle;
        } else {
            high = middle - 1u;
        }
    }
    let before = path_point(path, low);
    let after = path_point(path, min(low + 1u, path.count - 1u));
    let since_before = seconds_between(before.time, emitting.now) - age;
    let t = saturate(since_before / max(seconds_between(before.time, after.time), 1e-9));
    return mat2x3f(before.position + (after.position - before.position) * t, unit(mix(up_of(before), up_of(after), t)));
}

// Returns a direction that is uniformly distributed within a cone around `axis`. The basis is from Duff et al. 2017,
// "Building an Orthonormal Basis, Revisited".
fn within_cone(axis: vec3f, least_cosine: f32, random: vec2f) -> vec3f {
    let cosine = mix(1.0, least_cosine, random.x);
    let across = on_hemisphere(cosine, random.y).xy;
    let side = select(-1.0, 1.0, axis.z >= 0.0);
    let a = -1.0 / (side + axis.z);
    let b = axis.x * axis.y * a;
    let tangent = vec3(1.0 + side * axis.x * axis.x * a, side * b, -side * axis.x);
    return tangent * across.x + vec3(b, side + axis.y * axis.y * a, -axis.y) * across.y + axis * cosine;
}

// Returns the indices of the two gradient stops around a share of a particle's life, and the blend between them.
fn stops_around(count: u32, share: f32) -> vec3f {
    let position = share * f32(count - 1u);
    return vec3(floor(position), min(floor(position) + 1.0, f32(count - 1u)), fract(position));
}

// One invocation computes one particle, and writes it as an instance for the vertex shader.
@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= emitting.particle_count {
        return;
    }
    let span = span_of(id.x);
    let index = id.x - span.first_instance;
    let age = max(span.oldest_age - f32(index) * span.age_step, 0.0);
    let gravity_life = stored4(span.kind);
    let emitter = emitter_at(span.path, age);
    let number = i32(span.first_number + index);
    let random = vec2(hash(vec2(number, i32(2u * span.seed + 1u))), hash(vec2(number, i32(2u * span.seed + 2u))));
    let velocity = within_cone(emitter[1], stored(span.kind + 5u), random) * stored(span.kind + 4u);
    let position = emitter[0] + (velocity + 0.5 * gravity_life.xyz * age) * age;

    let share = saturate(age / gravity_life.w);
    let sizes = span.kind + 8u;
    let colors = sizes + store[span.kind + 6u];
    let size_stops = stops_around(store[span.kind + 6u], share);
    let color_stops = stops_around(store[span.kind + 7u], share);
    let size = mix(stored(sizes + u32(size_stops.x)), stored(sizes + u32(size_stops.y)), size_stops.z);
    let color_before = stored4(colors + 4u * u32(color_stops.x));
    let color_after = stored4(colors + 4u * u32(color_stops.y));
    let color = mix(color_before, color_after, color_stops.z);
    let packed = vec2(pack2x16unorm(color.rg), pack2x16unorm(color.ba));
    let frames = u32((age + AGE_SLACK) * span.frames_per_second);
    particles[id.x] = ParticleInstance(position, size, packed, span.material, frames);
}

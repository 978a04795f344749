// Assigns lamps to the clusters of one camera. Each cluster has a bit for every lamp, so it has room for any number of
// them.

#import lamps
#import view

var<uniform> lamp_count: u32;
var<storage> lamps: array<PlacedLamp>;
var<storage, read_write> clusters: array<u32>;

// Returns the depth at which a slice of clusters ends, in metres.
fn slice_end(slice: f32) -> f32 {
    return view.first_slice * exp2(slice / SLICES_PER_OCTAVE);
}

fn in_view_axes(v: vec3f) -> vec3f {
    return v * mat3x3f(view.right, view.up, view.forward);
}

// Returns whether a sphere lies wholly outside a spot's cone. `toward` goes from the lamp to the sphere's centre, in
// the view's axes.
fn outside_cone(lamp: PlacedLamp, toward: vec3f, radius: f32) -> bool {
    let cosine = -lamp.cone_offset / max(lamp.cone_scale, 1e-9);
    let along = dot(toward, in_view_axes(lamp.direction));
    let aside = sqrt(max(dot(toward, toward) - along * along, 0.0));
    return lamp.cone_scale > 0.0 && cosine * aside - sqrt(max(1.0 - cosine * cosine, 0.0)) * along > radius;
}

// One invocation tests cluster `id.x` against the 32 lamps of word `id.y`.
@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec3(id.x % CLUSTERS.x, id.x / CLUSTERS.x % CLUSTERS.y, id.x / (CLUSTERS.x * CLUSTERS.y));
    if cell.z >= CLUSTERS.z {
        return;
    }
    let near = select(slice_end(f32(cell.z) - 1.0), 0.0, cell.z == 0u);
    let far = select(slice_end(f32(cell.z)), 1e9, cell.z == CLUSTERS.z - 1u);
    let first = across_view(vec2f(cell.xy + vec2(0u, 1u)) / vec2f(CLUSTERS.xy));
    let last = across_view(vec2f(cell.xy + vec2(1u, 0u)) / vec2f(CLUSTERS.xy));
    let low = vec3(min(first * spread(near), first * spread(far)), near);
    let high = vec3(max(last * spread(near), last * spread(far)), far);
    // A box is a loose fit around a slanted cluster, so the cluster's side planes are tested as well.
    let slants = inverseSqrt(1.0 + vec4(first * first, last * last) * view.perspective);

    let word = id.y;
    var bits = 0u;
    for (var bit = 0u; bit < min(lamp_count - word * 32u, 32u); bit++) {
        let lamp = lamps[word * 32u + bit];
        let center = in_view_axes(lamp.position - view.eye);
        let beyond_sides = vec4(first * spread(center.z) - center.xy, center.xy - last * spread(center.z)) * slants;
        if distance(center, clamp(center, low, high)) < lamp.range
            && all(beyond_sides < vec4(lamp.range))
            && !outside_cone(lamp, 0.5 * (low + high) - center, 0.5 * distance(low, high)) {
            bits |= 1u << bit;
        }
    }
    clusters[(view.first_cluster + id.x) * ((lamp_count + 31u) / 32u) + word] = bits;
}

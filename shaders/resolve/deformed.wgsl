// Computes the world-space bounds of each instance that has a skin or morph targets.

#import bounds
#import nodes
#import store

var<storage> transforms: array<Transform>;
var<storage> nodes: array<NodeRow>;
var<storage> bones: array<Affine>;
var<storage> weights: array<f32>;
var<storage, read_write> deformed: array<Bounds>;

// Returns the bounds of a skinned instance. `morph_distance` is the farthest that its morphs move any vertex.
fn skinned_bounds(batch: BatchRow, first_bone: u32, morph_distance: f32) -> Bounds {
    // A skinned vertex is a weighted mean of points in its joints' spheres, so a box around the spheres holds it.
    var low = vec3(3e38);
    var high = vec3(-3e38);
    var largest = 0.0;
    for (var joint = 0u; joint < batch.joint_count; joint++) {
        let rest = stored4(batch.joint_spheres + 4u * joint);
        if rest.w >= 0.0 {
            let bone = bones[first_bone + joint];
            let center = vec4(rest.xyz, 1.0) * bone;
            let scale = largest_scale(bone);
            let radius = (rest.w + morph_distance) * scale + batch.reach;
            low = min(low, center - radius);
            high = max(high, center + radius);
            largest = max(largest, scale);
        }
    }
    return bounds_between(low, high, largest);
}

// One invocation bounds one deformed instance.
@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let slot = instances[id.x].slot;
    if id.x >= culling.deformed_capacity || slot == NONE {
        return;
    }
    var batch = batches[batch_of(id.x, false)];
    let node = nodes[slot];
    var morph_distance = 0.0;
    for (var morph = 0u; morph < batch.morph_count; morph++) {
        let longest_offset = stored(batch.joint_spheres + 4u * batch.joint_count + morph);
        morph_distance += abs(weights[node.first_weight + morph]) * longest_offset;
    }
    if node.first_bone != NONE && batch.joint_count > 0u {
        deformed[id.x] = skinned_bounds(batch, node.first_bone, morph_distance);
    } else {
        batch.radius += morph_distance;
        batch.extent += morph_distance;
        deformed[id.x] = rigid_bounds(batch, transforms[slot].matrix);
    }
}

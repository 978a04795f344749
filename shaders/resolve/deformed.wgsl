// The bounds of each instance that a skin or a morph has moved.

#import bounds
#import nodes
#import store

var<storage> transforms: array<Transform>;
var<storage> nodes: array<NodeRow>;
var<storage> bones: array<Affine>;
var<storage> weights: array<f32>;
var<storage, read_write> deformed: array<Bounds>;

fn skinned_bounds(batch: BatchRow, first_bone: u32, morphing: f32) -> Bounds {
    // A skinned vertex is an average of points in its joints' spheres, so their box holds it.
    var low = vec3(3e38);
    var high = vec3(-3e38);
    var largest = 0.0;
    for (var joint = 0u; joint < batch.joint_count; joint++) {
        let rest = stored4(batch.joint_spheres + 4u * joint);
        if rest.w >= 0.0 {
            let bone = bones[first_bone + joint];
            let center = vec4(rest.xyz, 1.0) * bone;
            let scale = largest_scale(bone);
            let radius = (rest.w + morphing) * scale + batch.reach;
            low = min(low, center - radius);
            high = max(high, center + radius);
            largest = max(largest, scale);
        }
    }
    return bounds_between(low, high, largest);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let slot = instances[id.x].slot;
    if id.x >= culling.deformed_capacity || slot == NONE {
        return;
    }
    var batch = batches[batch_of(id.x, false)];
    let node = nodes[slot];
    var morphing = 0.0;
    for (var morph = 0u; morph < batch.morph_count; morph++) {
        morphing += abs(weights[node.first_weight + morph]) * stored(batch.joint_spheres + 4u * batch.joint_count + morph);
    }
    if node.first_bone != NONE && batch.joint_count > 0u {
        deformed[id.x] = skinned_bounds(batch, node.first_bone, morphing);
    } else {
        batch.radius += morphing;
        batch.extent += morphing;
        deformed[id.x] = rigid_bounds(batch, transforms[slot].matrix);
    }
}

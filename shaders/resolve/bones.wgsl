// Computes skinning matrices. One invocation multiplies one joint's world transform by its inverse bind matrix, for one
// copy of a model.

#import math
#import nodes
#import store

var<uniform> bone_count: u32;
var<storage> sources: array<BoneSource>;
var<storage> transforms: array<Transform>;
var<storage, read_write> bones: array<Affine>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= bone_count {
        return;
    }
    let source = sources[id.x];
    let rows = source.joint_from_mesh;
    let joint_from_mesh = Affine(stored4(rows), stored4(rows + 4u), stored4(rows + 8u));
    bones[id.x] = concatenate(transforms[source.joint].matrix, joint_from_mesh);
}

// The matrix that each joint of each skinned copy moves its vertices by.

struct BoneSource {
    joint: u32,
    // In `store`: the rows of the inverse bind matrix.
    joint_from_mesh: u32,
}

@group(0) @binding(0) var<uniform> bone_count: u32;
@group(0) @binding(1) var<storage> sources: array<BoneSource>;
@group(0) @binding(2) var<storage> placements: array<Placement>;
@group(0) @binding(3) var<storage> store: array<u32>;
@group(0) @binding(4) var<storage, read_write> bones: array<Affine>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= bone_count {
        return;
    }
    let source = sources[id.x];
    let rows = source.joint_from_mesh;
    let joint_from_mesh = Affine(stored4(rows), stored4(rows + 4u), stored4(rows + 8u));
    bones[id.x] = concatenate(placements[source.joint].matrix, joint_from_mesh);
}

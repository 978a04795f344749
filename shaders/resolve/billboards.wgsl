// Turns billboards to face the camera. One invocation copies one selected node's local transform. A billboard's rotation
// is in world space, so its invocation first composes it with all of its ancestors.

#import math
#import nodes
#import quaternions
#import selection

var<uniform> camera_rotation: vec4f;
var<storage> partial: array<Transform>;
var<storage, read_write> composed: array<Transform>;

// Gives a world transform the camera's rotation, and keeps its position, its scale and its handedness.
fn facing_camera(world_from_node: Affine) -> Affine {
    let axes = axes_of(world_from_node);
    let handedness = select(1.0, -1.0, determinant(axes) < 0.0);
    let scale = vec3(length(axes[0]) * handedness, length(axes[1]), length(axes[2]));
    return affine(scaled_axes(camera_rotation, scale), origin_of(world_from_node));
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let slot = selected_slot(id.x);
    if slot == NONE {
        return;
    }
    var transform = partial[slot];
    if (transform.flags & BILLBOARD) != 0u {
        while transform.ancestor != NONE {
            transform = composed_with(transform, partial[transform.ancestor]);
        }
        transform.matrix = facing_camera(transform.matrix);
    }
    composed[slot] = transform;
}

// Turns billboards to face the camera, and shrinks markers that would be too wide on the screen. One invocation copies one
// selected node's local transform. Both changes are in world space, so the invocation of such a node first composes it
// with all of its ancestors.

#import math
#import nodes
#import quaternions
#import selection

var<uniform> camera: FacedCamera;
var<storage> partial: array<Transform>;
var<storage, read_write> composed: array<Transform>;

// Gives a world transform the camera's rotation, and keeps its position, its scale and its handedness.
fn facing_camera(world_from_node: Affine) -> Affine {
    let axes = axes_of(world_from_node);
    let handedness = select(1.0, -1.0, determinant(axes) < 0.0);
    let scale = vec3(length(axes[0]) * handedness, length(axes[1]), length(axes[2]));
    return affine(scaled_axes(camera.rotation, scale), origin_of(world_from_node));
}

// Shrinks a world transform about its origin, if it is wider than a marker may be at its distance.
fn fitting_screen(world_from_node: Affine) -> Affine {
    let axes = axes_of(world_from_node);
    let widest = camera.marker_width + camera.marker_spread * distance(origin_of(world_from_node), camera.eye);
    let width = max3(vec3(length(axes[0]), length(axes[1]), length(axes[2])));
    return affine(axes * select(1.0, widest / width, width > widest), origin_of(world_from_node));
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let slot = selected_slot(id.x);
    if slot == NONE {
        return;
    }
    var transform = partial[slot];
    if (transform.flags & (BILLBOARD | FITS_SCREEN)) != 0u {
        while transform.ancestor != NONE {
            transform = composed_with(transform, partial[transform.ancestor]);
        }
        if (transform.flags & BILLBOARD) != 0u {
            transform.matrix = facing_camera(transform.matrix);
        }
        if (transform.flags & FITS_SCREEN) != 0u {
            transform.matrix = fitting_screen(transform.matrix);
            transform.flags &= ~FITS_SCREEN;
        }
    }
    composed[slot] = transform;
}

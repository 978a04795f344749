// Each node's pose at the displayed moment, in its parent's space.

#import clips
#import math
#import nodes
#import selection
#import store
#import time

override has_players = true;
override has_billboards = true;
override has_waypoints = true;

struct Pose {
    position: vec3f,
    rotation: vec4f,
    scale: vec3f,
}

var<uniform> resolve: Resolve;
var<storage> nodes: array<NodeRow>;
var<storage> movements: array<Movement>;
var<storage> waypoints: array<vec4f>;
var<storage, read_write> transforms: array<Transform>;

fn vector(packed: array<f32, 3>) -> vec3f {
    return vec3(packed[0], packed[1], packed[2]);
}

fn unpack(pose: PackedPose) -> Pose {
    let rotation = vec4(pose.rotation[0], pose.rotation[1], pose.rotation[2], pose.rotation[3]);
    return Pose(vector(pose.position), rotation, vector(pose.scale));
}

// Written so that equal ends give exactly that value, however large.
fn mix_poses(start: Pose, end: Pose, t: f32) -> Pose {
    return Pose(
        start.position + (end.position - start.position) * t,
        slerp(start.rotation, end.rotation, t),
        start.scale + (end.scale - start.scale) * t,
    );
}

fn turned(rotation: vec4f, turn: vec3f) -> vec4f {
    let half_angle = 0.5 * length(turn);
    // GPUs promise an accurate sine only from -π to π.
    let wrapped = half_angle - TAU * round(half_angle / TAU);
    let by = vec4(unit(turn) * sin(wrapped), cos(wrapped));
    return vec4(
        rotation.w * by.xyz + by.w * rotation.xyz + cross(rotation.xyz, by.xyz),
        rotation.w * by.w - dot(rotation.xyz, by.xyz),
    );
}

// Each waypoint has in w the share of the tick at which it is reached.
fn along(first: u32, end: u32, t: f32) -> vec3f {
    var low = first + 1u;
    var high = end - 1u;
    while low < high {
        let middle = (low + high) / 2u;
        if waypoints[middle].w <= t {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    let before = waypoints[low - 1u];
    let way = waypoints[low] - before;
    return before.xyz + way.xyz * saturate((t - before.w) / max(way.w, 1e-20));
}

fn moved(movement: Movement) -> Pose {
    let end = unpack(movement.end);
    if movement.bend[0] == IS_TIMED {
        let elapsed = seconds_between(Instant(movement.tick, movement.bend[1]), resolve.now);
        let pose = mix_poses(unpack(movement.start), end, saturate(elapsed / movement.bend[2]));
        return Pose(pose.position, normalize(pose.rotation), pose.scale);
    }
    if movement.tick != resolve.approaching_tick {
        return end;
    }
    let t = resolve.blend;
    let turn = vector(movement.turn);
    let pose = mix_poses(unpack(movement.start), Pose(end.position, turned(end.rotation, -turn), end.scale), t);
    let bend = vector(movement.bend);
    var position = pose.position + bend * (0.5 * t * (t - 1.0));
    if has_waypoints && bend.x == HAS_WAYPOINTS {
        position = along(u32(bend.y), u32(bend.z), t);
    }
    return Pose(position, normalize(turned(pose.rotation, turn * t)), pose.scale);
}

fn animated(node: NodeRow, rest: Pose) -> Pose {
    let player = players[node.player];
    let rank = store[player.ranks + node.index_in_model];
    var pose = rest;
    var beneath = rest;
    for (var i = 0u; i < player.layer_count; i++) {
        let layer = layers[player.first_layer + i];
        if !covers(layer, rank) {
            continue;
        }
        if layer.starts_part != 0u {
            beneath = pose;
        }
        var sampled = beneath;
        if layer.channels != NONE {
            let time = seconds_into_clip(layer, resolve.now);
            sampled = Pose(
                sample_clip(layer, node.index_in_model, POSITION, 0u, time, vec4(rest.position, 0.0)).xyz,
                sample_clip(layer, node.index_in_model, ROTATION, 0u, time, rest.rotation),
                sample_clip(layer, node.index_in_model, SCALE, 0u, time, vec4(rest.scale, 0.0)).xyz,
            );
        }
        pose = mix_poses(pose, sampled, layer_weight(layer, resolve.now));
    }
    return pose;
}

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

fn matrix_of(pose: Pose) -> Affine {
    let axes = mat3x3f(
        rotate(pose.rotation, vec3(pose.scale.x, 0.0, 0.0)),
        rotate(pose.rotation, vec3(0.0, pose.scale.y, 0.0)),
        rotate(pose.rotation, vec3(0.0, 0.0, pose.scale.z)),
    );
    return affine(axes, pose.position);
}

fn in_parent(slot: u32) -> Transform {
    let node = nodes[slot];
    var pose = moved(movements[slot]);
    if has_players && node.player != NONE {
        pose = animated(node, pose);
    }
    return Transform(matrix_of(pose), node.parent, node.flags, NONE, 0u);
}

fn facing_camera(world_from_node: Affine) -> Affine {
    let axes = axes_of(world_from_node);
    let handedness = select(1.0, -1.0, determinant(axes) < 0.0);
    let scale = vec3(length(axes[0]) * handedness, length(axes[1]), length(axes[2]));
    return matrix_of(Pose(origin_of(world_from_node), resolve.camera_rotation, scale));
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let slot = selected_slot(id.x);
    if slot == NONE {
        return;
    }
    var transform = in_parent(slot);
    // A billboard's rotation is in the world, so it goes all the way to the world on its own.
    if has_billboards && (transform.flags & BILLBOARD) != 0u {
        while transform.ancestor != NONE {
            transform = composed_with(transform, in_parent(transform.ancestor));
        }
        transform.matrix = facing_camera(transform.matrix);
    }
    transforms[slot] = transform;
}

// Blends poses. One invocation samples one selected node's movement and clips at the displayed moment, and writes its
// transform in its parent's space.

#import clips
#import math
#import nodes
#import quaternions
#import selection
#import store
#import time

override has_players = true;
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

// Interpolates between two poses. It avoids `mix`, so that equal ends give exactly that value, however large it is.
fn mix_poses(start: Pose, end: Pose, t: f32) -> Pose {
    return Pose(
        start.position + (end.position - start.position) * t,
        slerp(start.rotation, end.rotation, t),
        start.scale + (end.scale - start.scale) * t,
    );
}

// Applies a turn in the node's own space. The turn is an axis scaled by its angle in radians.
fn turned(rotation: vec4f, turn: vec3f) -> vec4f {
    let half_angle = 0.5 * length(turn);
    // The angle is wrapped, because GPUs promise an accurate sine only from -π to π.
    let wrapped = half_angle - TAU * round(half_angle / TAU);
    let by = vec4(unit(turn) * sin(wrapped), cos(wrapped));
    return vec4(
        rotation.w * by.xyz + by.w * rotation.xyz + cross(rotation.xyz, by.xyz),
        rotation.w * by.w - dot(rotation.xyz, by.xyz),
    );
}

// Returns the position on a range of waypoints. Each waypoint's w is the fraction of the tick at which it is reached.
fn along_waypoints(first: u32, end: u32, t: f32) -> vec3f {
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
    let segment = waypoints[low] - before;
    return before.xyz + segment.xyz * saturate((t - before.w) / max(segment.w, 1e-20));
}

// Samples a movement at the displayed moment, as `Movement::pose_at` does.
fn sample_movement(movement: Movement) -> Pose {
    let end = unpack(movement.end);
    if (movement.tick_and_flag & TICK_BITS) != (resolve.approaching_tick & TICK_BITS) {
        return end;
    }
    let t = resolve.blend;
    let turn = vector(movement.turn);
    let pose = mix_poses(unpack(movement.start), Pose(end.position, turned(end.rotation, -turn), end.scale), t);
    let curve = vec3(movement.curve_data[0], movement.curve_data[1], movement.curve_data[2]);
    var position = pose.position + bitcast<vec3f>(curve) * (0.5 * t * (t - 1.0));
    if has_waypoints && (movement.tick_and_flag & FOLLOWS_WAYPOINTS) != 0u {
        position = along_waypoints(curve.x, curve.y, t);
    }
    return Pose(position, normalize(turned(pose.rotation, turn * t)), pose.scale);
}

// Blends the layers of a model's clips over a node's rest pose, as `Player::pose` does.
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

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let slot = selected_slot(id.x);
    if slot == NONE {
        return;
    }
    let node = nodes[slot];
    var pose = sample_movement(movements[slot]);
    if has_players && node.player != NONE {
        pose = animated(node, pose);
    }
    let matrix = affine(scaled_axes(pose.rotation, pose.scale), pose.position);
    transforms[slot] = Transform(matrix, node.parent, node.flags, NONE, 0u);
}

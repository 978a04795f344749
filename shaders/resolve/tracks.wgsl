// Carries each object of a table along its track. One invocation samples one selected node's track at the displayed
// time, and composes that with the local transform that `blend.wgsl` wrote, as `Tracked::carried` does.

#import math
#import nodes
#import quaternions
#import selection
#import time

var<uniform> now: Instant;
var<storage> tracks: array<TrackRow>;
var<storage, read_write> transforms: array<Transform>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let slot = selected_slot(id.x);
    if slot == NONE || (transforms[slot].flags & TRACKED) == 0u {
        return;
    }
    let track = tracks[slot];
    let t = saturate(seconds_between(track.start_time, now) / track.seconds);
    let position = track.start_position + (track.end_position - track.start_position) * t;
    let rotation = normalize(slerp(track.start_rotation, track.end_rotation, t));

    let own = transforms[slot].matrix;
    let own_axes = axes_of(own);
    let axes = mat3x3f(rotate(rotation, own_axes[0]), rotate(rotation, own_axes[1]), rotate(rotation, own_axes[2]));
    transforms[slot].matrix = affine(axes, position + origin_of(own));
}

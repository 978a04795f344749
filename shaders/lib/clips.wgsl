// Samples the keyframes of animation clips. A layer is one clip that plays on all of a model or on a part of it.

#import math
#import quaternions
#import store
#import time

var<storage> players: array<ClipPlayer>;
var<storage> layers: array<ClipLayer>;

// Returns whether a layer plays on the node of this rank, which is the node's index in a depth-first walk of its model.
fn covers(layer: ClipLayer, rank: u32) -> bool {
    return rank >= layer.first_rank && rank < layer.end_rank;
}

// Returns how far a layer has faded in, from 0 to 1.
fn layer_weight(layer: ClipLayer, now: Instant) -> f32 {
    return select(saturate(seconds_between(layer.fade_start, now) / max(layer.fade, 1e-12)), 1.0, layer.fade < 0.0);
}

// Returns a layer's time in its clip. Whole seconds advance a loop in wrapping integers, so that it stays exact for
// ever.
fn seconds_into_clip(layer: ClipLayer, now: Instant) -> f32 {
    let whole = f32((now.seconds - layer.since.seconds) * layer.wrapping_rate) / 4294967296.0;
    let looping = fract(layer.phase + whole + (now.fraction - layer.since.fraction) * layer.rate);
    let once = saturate(layer.phase + seconds_between(layer.since, now) * layer.rate);
    return select(once, looping, layer.looped != 0u) * layer.duration;
}

// Returns four components of a node's property, from component `first` on, by appendix C of the glTF 2.0 specification.
// It returns `rest` if the clip has no channel for the property.
//
// In `store`, a channel is its key count, its easing and the components of a value, then the times, and then the
// values.
fn sample_clip(layer: ClipLayer, node: u32, property: u32, first: u32, time: f32, rest: vec4f) -> vec4f {
    let offset = store[layer.channels + CHANNELS_PER_NODE * node + property];
    if offset == NONE {
        return rest;
    }
    let channel = layer.channels + offset;
    let count = store[channel];
    let easing = store[channel + 1u];
    let width = store[channel + 2u];
    let times = channel + 3u;
    let values = times + count + first;

    var reached = 0u;
    var end = count;
    while reached < end {
        let middle = (reached + end) / 2u;
        if stored(times + middle) <= time {
            reached = middle + 1u;
        } else {
            end = middle;
        }
    }
    let before = max(reached, 1u) - 1u;
    let after = min(reached, count - 1u);
    let span = stored(times + after) - stored(times + before);
    let t = select((time - stored(times + before)) / span, 0.0, span <= 0.0 || easing == STEP);

    if easing == CUBIC {
        let key = values + 3u * width * before + width;
        let next = values + 3u * width * after + width;
        let value = mix(stored4(key), stored4(next), t * t * (3.0 - 2.0 * t))
            + stored4(key + width) * (span * t * square(t - 1.0))
            + stored4(next - width) * (span * t * t * (t - 1.0));
        return select(value, select(rest, normalize(value), dot(value, value) > 0.0), property == ROTATION);
    }
    let key = stored4(values + width * before);
    let next = stored4(values + width * after);
    if property == ROTATION {
        return slerp(key, next, t);
    }
    return mix(key, next, t);
}

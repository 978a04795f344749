// Samples morph weights. One invocation blends the clip layers of one morph target of one copy of a model, as
// `Player::morph_weight` does.

#import clips
#import store
#import time

var<uniform> sampling: WeightSampling;
var<storage> sources: array<WeightSource>;
var<storage, read_write> weights: array<f32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= sampling.weight_count {
        return;
    }
    let source = sources[id.x];
    var weight = source.rest;
    var beneath = source.rest;
    for (var i = 0u; source.player != NONE && i < players[source.player].layer_count; i++) {
        let player = players[source.player];
        let layer = layers[player.first_layer + i];
        if !covers(layer, store[player.ranks + source.index_in_model]) {
            continue;
        }
        beneath = select(beneath, weight, layer.starts_part != 0u);
        var sampled = beneath;
        if layer.channels != NONE {
            let time = seconds_into_clip(layer, sampling.now);
            sampled = sample_clip(layer, source.index_in_model, WEIGHTS, source.morph, time, vec4(source.rest)).x;
        }
        weight = mix(weight, sampled, layer_weight(layer, sampling.now));
    }
    weights[id.x] = weight;
}

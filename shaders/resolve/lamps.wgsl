// Computes each point and spot light at the displayed moment, from its node's transform and its blended values.

#import lamps
#import math
#import nodes
#import tuning

var<uniform> placing: Placing;
var<storage> sources: array<LampSource>;
var<storage> transforms: array<Transform>;
var<storage, read_write> lamps: array<PlacedLamp>;

// One invocation computes one lamp, and looks up its tiles in the shadow atlas.
@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= placing.lamp_count {
        return;
    }
    let source = sources[id.x];
    let start = source.start;
    let end = source.end;
    let t = placing.blend;
    let transform = transforms[source.node];

    var lamp: PlacedLamp;
    lamp.position = origin_of(transform.matrix) + placing.offset * mix(start.diameter, end.diameter, t);
    lamp.direction = -unit(axes_of(transform.matrix)[2]);
    lamp.intensity = mix(start.color, end.color, t) * mix(start.intensity, end.intensity, t) * placing.exposure;
    lamp.range = select(mix(start.range, end.range, t), sqrt(max3(lamp.intensity) / FAINTEST_LUX), start.range < 0.0);
    if (transform.flags & VISIBLE) == 0u || max3(lamp.intensity) <= 0.0 {
        lamp.range = 0.0;
    }
    // With a scale of zero and an offset of one, a point light has no angular falloff.
    lamp.cone_offset = 1.0;
    if source.is_spot != 0u {
        let outer = cos(mix(start.cone, end.cone, t));
        lamp.cone_scale = 1.0 / max(cos(mix(start.inner_cone, end.inner_cone, t)) - outer, 1e-5);
        lamp.cone_offset = -outer * lamp.cone_scale;
    }
    lamp.first_tile = NONE;
    for (var i = 0u; i < per_lane(placing.caster_count, lamp.range); i++) {
        let caster = placing.casters[i];
        if caster.node == source.node {
            lamp.first_tile = caster.first_tile;
            lamp.face_count = caster.face_count;
            lamp.weight = caster.weight;
            lamp.coarse_weight = caster.coarse_weight;
        }
    }
    lamps[id.x] = lamp;
}

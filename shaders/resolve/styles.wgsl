// Gives each node the tint, glow, flash and outline of the nearest node that has one, starting with itself and going
// up. The values at the tick's start and at its end are inherited separately, so a node can blend between its own tint
// and its parent's.

#import color
#import nodes
#import selection
#import styles
#import time

// The tint and glow found so far on the way up from a node.
struct Inherited {
    tint: vec4f,
    glow: vec3f,
    // OWNS_TINT and OWNS_GLOW are set here once a node has supplied that value.
    owns: u32,
}

var<uniform> styling: Styling;
var<storage> nodes: array<NodeRow>;
var<storage, read_write> transforms: array<Transform>;

// Takes from an ancestor's `shade` each value that it owns and that no node below it has supplied.
fn inherit(below: Inherited, shade: Shade) -> Inherited {
    let owns = shade.glow.y >> 16u;
    let takes = owns & ~below.owns;
    let tint = select(below.tint, unpack_color(shade.tint), (takes & OWNS_TINT) != 0u);
    let glow = select(below.glow, unpack_color(shade.glow).rgb, (takes & OWNS_GLOW) != 0u);
    return Inherited(tint, glow, below.owns | owns);
}

// One invocation walks one node's ancestors, and writes the style into that node's transform.
@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let node = selected_slot(id.x);
    if node == NONE {
        return;
    }
    var start = Inherited(vec4(1.0), vec3(0.0), 0u);
    var end = start;
    // The flash's alpha is the share of it that remains.
    var flash = vec4(0.0);
    var outline = 0u;
    for (var slot = node; slot != NONE; slot = nodes[slot].parent) {
        if slot >= styling.style_count {
            continue;
        }
        let row = styles[slot];
        let is_blending = row.tick == styling.approaching_tick;
        let start_tint = select(row.end.shade.tint, row.start.tint, is_blending);
        let start_glow = select(row.end.shade.glow, row.start.glow, is_blending);
        start = inherit(start, Shade(start_tint, start_glow));
        end = inherit(end, row.end.shade);
        if flash.a == 0.0 && row.end.flash_seconds > 0.0 {
            let remaining = 1.0 - seconds_between(row.end.flash_start, styling.now) / row.end.flash_seconds;
            flash = vec4(unpack_color(row.end.flash_color).rgb, saturate(remaining));
        }
        if outline == 0u && outline_steps_of(row.end) > 0u {
            outline = select(OUTLINED, OUTLINED_THROUGH, is_outlined_through(row.end)) | (slot << OUTLINE_SHIFT);
        }
    }
    transforms[node].tint = pack_tint(mix(start.tint, end.tint, styling.blend));
    transforms[node].glow = pack_glow(mix(start.glow, end.glow, styling.blend) + flash.rgb * flash.a);
    transforms[node].flags |= outline;
}

// Gives each node the tint, glow, flash and outline of the nearest node above it that has one.
// The tick's start and its end are inherited apart, so a node blends between its own tint and its parent's.

#import color
#import nodes
#import selection
#import styles
#import time

struct Inherited {
    tint: vec4f,
    glow: vec3f,
    owns: u32,
}

var<uniform> styling: Styling;
var<storage> nodes: array<NodeRow>;
var<storage, read_write> transforms: array<Transform>;

fn inherit(below: Inherited, shade: Shade) -> Inherited {
    let owns = shade.glow.y >> 16u;
    let takes = owns & ~below.owns;
    let tint = select(below.tint, unpack_color(shade.tint), (takes & OWNS_TINT) != 0u);
    let glow = select(below.glow, unpack_color(shade.glow).rgb, (takes & OWNS_GLOW) != 0u);
    return Inherited(tint, glow, below.owns | owns);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let own = selected_slot(id.x);
    if own == NONE {
        return;
    }
    var start = Inherited(vec4(1.0), vec3(0.0), 0u);
    var end = start;
    // Its alpha is the share of it that is left.
    var flash = vec4(0.0);
    var outline = 0u;
    for (var slot = own; slot != NONE; slot = nodes[slot].parent) {
        if slot >= styling.style_count {
            continue;
        }
        let row = styles[slot];
        let is_blending = row.tick == styling.approaching_tick;
        let first = Shade(select(row.end.shade.tint, row.start.tint, is_blending), select(row.end.shade.glow, row.start.glow, is_blending));
        start = inherit(start, first);
        end = inherit(end, row.end.shade);
        if flash.a == 0.0 && row.end.flash_seconds > 0.0 {
            let left = 1.0 - seconds_between(row.end.flash_start, styling.now) / row.end.flash_seconds;
            flash = vec4(unpack_color(row.end.flash_color).rgb, saturate(left));
        }
        if outline == 0u && row.end.outline_width > 0.0 {
            outline = OUTLINED | (slot << OUTLINE_SHIFT);
        }
    }
    transforms[own].tint = pack_tint(mix(start.tint, end.tint, styling.blend));
    transforms[own].glow = pack_glow(mix(start.glow, end.glow, styling.blend) + flash.rgb * flash.a);
    transforms[own].flags |= outline;
}

// The buffer of styles by slot. A style is a node's own tint, glow, flash and outline.

#import time

var<storage> styles: array<StyleRow>;

// Returns an outline's width, in steps of which `OUTLINE_STEPS_PER_POINT` make a point.
fn outline_steps_of(style: Style) -> u32 {
    return style.outline_steps & 0xffffu;
}

fn is_outlined_through(style: Style) -> bool {
    return (style.outline_steps >> 16u) != 0u;
}

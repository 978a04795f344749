// Each node's own tint, glow, flash and outline.

#import time

struct Shade {
    tint: vec2u,
    // In place of an alpha it has OWNS_TINT and OWNS_GLOW.
    glow: vec2u,
}

struct Style {
    shade: Shade,
    flash_color: vec2u,
    outline_color: vec2u,
    flash_start: Instant,
    flash_seconds: f32,
    outline_width: f32,
}

struct StyleRow {
    start: Shade,
    end: Style,
    tick: u32,
}

var<storage> styles: array<StyleRow>;

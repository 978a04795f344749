// Each node's own tint, glow, flash and outline.

#import time

var<storage> styles: array<StyleRow>;

// The buffer of styles by slot. A style is a node's own tint, glow, flash and outline.

#import time

var<storage> styles: array<StyleRow>;

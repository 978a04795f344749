//! What the renderer must know of the whole world, so that it need not visit every node to find out.

use crate::scene::{OutlineLayer, Style};

/// The world's demands on the renderer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DrawingNeeds {
    pub features: Features,
    /// Whether the default sun shines. It does in a scene that opens with no light and no panorama, unless the
    /// `default_sun` key turns it off.
    pub default_sun: bool,
    /// The most ancestors that any node has had.
    pub tree_depth: u32,
    /// An upper bound on the width of any outline in each `OutlineLayer`, in points. It does not fall until the layer
    /// has no outline, and is then zero.
    pub widest_outlines: [f32; 2],
}

/// The effects that a world has used so far. Each needs its own pipelines, which are built only for a world that uses
/// it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features {
    /// Whether a node has had a tint, a glow, a flash or an outline.
    pub styles: bool,
    /// Whether a node has had a tint that makes it partly transparent.
    pub fades: bool,
    pub outlines: bool,
    /// Whether a node has had an outline with `through`.
    pub outlines_through: bool,
    /// Whether a node has had a line or a trail.
    pub strokes: bool,
    pub particles: bool,
    /// Whether a model has had lines or points.
    pub wires: bool,
    /// Whether the scene is multisampled. The renderer sets this one, from a frame's settings.
    pub multisampling: bool,
}

impl Features {
    /// Adds the features that a style uses.
    pub fn add_style(&mut self, style: &Style) {
        self.styles = true;
        self.fades |= style.shade.fades();
        self.outlines |= style.outline_steps > 0;
        self.outlines_through |= style.outline_width_in(OutlineLayer::Through) > 0.0;
    }

    pub fn has_outlines_in(self, layer: OutlineLayer) -> bool {
        self.outlines && (layer == OutlineLayer::Seen || self.outlines_through)
    }

    /// Returns the features that are in both sets.
    pub fn and(self, other: Self) -> Self {
        Self {
            styles: self.styles && other.styles,
            fades: self.fades && other.fades,
            outlines: self.outlines && other.outlines,
            outlines_through: self.outlines_through && other.outlines_through,
            strokes: self.strokes && other.strokes,
            particles: self.particles && other.particles,
            wires: self.wires && other.wires,
            multisampling: self.multisampling && other.multisampling,
        }
    }
}

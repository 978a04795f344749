//! How large the scene is, for the view to frame it and to fit the near plane and the shadows to it.

use crate::scene::{Aabb, Sphere};

/// The world's measurements of what it shows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Framing {
    /// Whether any tick so far had something to draw. The first such tick decides `subject`, `Summary::origin` and
    /// whether the scene opened with a light.
    pub has_drawn: bool,
    /// Whether the scene is one model that was opened by itself, so that there is nothing else to see.
    pub is_model: bool,
    /// Whether a figure has had a ground. The view then looks down on it, and may be of any scale.
    pub has_ground: bool,
    /// The sphere around what the first picture shows. It is measured only if `is_model` is set, or the scene opens
    /// with no camera.
    pub subject: Option<Sphere>,
    /// The growing sphere that replaces `subject` once something has moved out of it, in a scene with a feed and no
    /// camera.
    pub widened: Option<Sphere>,
    /// The smallest and the largest bounding radius of any node's meshes so far, each measured when its node was
    /// spawned.
    pub radii: Option<(f32, f32)>,
    /// A box around the same meshes.
    pub extent: Option<Aabb>,
    /// The widest plane, slab, terrain or water that has been spawned, which is taken for the ground.
    pub floor: Option<FloorMesh>,
    pub fog_density: f32,
}

/// A level thing that the mouse's camera should stay above.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FloorMesh {
    /// The height of its top. A terrain's is that of its lowest point.
    pub height: f32,
    pub width: f32,
}

//! How large the scene is, for the view to frame it and to fit the near plane and the shadows to it.

use crate::scene::Sphere;

/// The world's measurements of what it shows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Framing {
    /// Whether any tick so far had something to draw. The first such tick settles the subject, the origin and the sun.
    pub has_drawn: bool,
    /// Whether the scene is one model that was opened by itself, so that there is nothing else to see.
    pub is_model: bool,
    /// The sphere around the first picture. It is measured only for one model, or a scene that opens with no camera.
    pub subject: Option<Sphere>,
    /// The sphere that replaces `subject` once a feed has moved something out of that.
    pub widened: Option<Sphere>,
    /// The radii of the smallest and the largest mesh so far, each as it was spawned.
    pub radii: Option<(f32, f32)>,
}

//! What is chosen for a node's `copies` from the first positions that arrays give them: an offset for positions that
//! lie far from zero, the shape and size of `markers`, and the place of a `ground`.

use glam::{DVec3, Vec3};

use super::World;
use super::components::has_own_mesh;
use crate::Result;
use crate::id::NodeId;
use crate::keys::{Node, Shape};
use crate::limits::MAGNITUDE;
use crate::scene::{Markers, far_offset};

/// The width that markers get if their first positions are all in one place, in metres. The width usually comes from
/// the positions' spread.
const GUESSED_WIDTH: f32 = 0.2;
/// A guessed width grows in steps of at least this factor, since each step sets every marker.
const GROWTH: f32 = 1.1;
/// A ground that a copy has sunk through goes lower than that by this share of the copies' height.
const GROUND_HEADROOM: f32 = 0.25;

/// The choices that have been made for one group of copies.
#[derive(Clone, Copy, Default)]
pub struct Fit {
    /// The offset that is taken off the positions in arrays. It is `None` until an array has given a usable position.
    pub offset: Option<Vec3>,
    markers: MarkerFit,
    /// The box that the ground lies under. It is `None` until an array has given a usable position.
    pub ground_bounds: Option<[Vec3; 2]>,
}

#[derive(Clone, Copy, Default)]
enum MarkerFit {
    /// The markers have had no position yet.
    #[default]
    Waiting,
    /// The first positions were all in one place, so the width follows the markers' spread from then on.
    Growing {
        width: f32,
    },
    Settled,
}

/// The box around some positions.
#[derive(Clone, Copy)]
pub struct Bounds {
    low: DVec3,
    high: DVec3,
}

impl Bounds {
    /// Measures the positions that a world can hold. Returns `None` if there is no such position.
    pub fn of(positions: impl Iterator<Item = DVec3>) -> Option<Self> {
        let usable = positions.filter(|position| position.abs().cmple(DVec3::splat(MAGNITUDE.into())).all());
        let points = usable.map(|position| Self { low: position, high: position });
        points.reduce(|a, b| Self { low: a.low.min(b.low), high: a.high.max(b.high) })
    }

    pub fn far_offset(self) -> Vec3 {
        far_offset(self.low.midpoint(self.high), self.high - self.low)
    }

    fn longest_side(self) -> f32 {
        (self.high - self.low).max_element() as f32
    }
}

impl World {
    /// Gives a group's `markers` whatever shape and size they lack, before arrays are applied to them. `measure` gives
    /// the bounds of the positions in those arrays, and `has_scales` says that they also hold a size for each copy.
    pub(super) fn fit_markers(
        &mut self,
        id: NodeId,
        has_scales: bool,
        measure: impl FnOnce() -> Option<Bounds>,
    ) -> Result<()> {
        let Some(group) = self.components.groups.copies_mut(id) else { return Ok(()) };
        if group.settings.markers != Some(true) {
            return Ok(());
        }
        let each = &group.settings.each;
        let markers = Markers { count: group.members.len() };
        let shape = markers.keys(group.settings.face == Some(true));
        let suited_width = || measure().map(|bounds| markers.width_of_copies(bounds.longest_side()));
        let (fit, keys) = match group.fit.markers {
            MarkerFit::Settled => return Ok(()),
            MarkerFit::Waiting if has_own_mesh(each) => (MarkerFit::Settled, None),
            MarkerFit::Waiting => {
                let Some(width) = suited_width() else { return Ok(()) };
                if each.scale.get().is_some() || has_scales {
                    (MarkerFit::Settled, Some(shape))
                } else if width > 0.0 {
                    (MarkerFit::Settled, Some(shape.scale(width)))
                } else {
                    (MarkerFit::Growing { width: GUESSED_WIDTH }, Some(shape.scale(GUESSED_WIDTH)))
                }
            }
            MarkerFit::Growing { width } if has_scales || !is_marker(each, &shape, width) => (MarkerFit::Settled, None),
            MarkerFit::Growing { width } => match suited_width() {
                Some(suited) if suited > GROWTH * width => {
                    (MarkerFit::Growing { width: suited }, Some(Node::new().scale(suited)))
                }
                _ => return Ok(()),
            },
        };
        if let Some(keys) = keys {
            self.set(id, &Node::new().each(keys))?;
        }
        if let Some(group) = self.components.groups.copies_mut(id) {
            group.fit.markers = fit;
        }
        Ok(())
    }

    /// Keeps a group's `ground` under the positions in its arrays, whose bounds `measure` gives. Each move of the
    /// ground is a jump, so it moves seldom and far.
    pub(super) fn fit_ground(&mut self, id: NodeId, measure: impl FnOnce() -> Option<Bounds>) {
        let group = self.components.groups.copies_mut(id).filter(|group| group.settings.ground == Some(true));
        let Some((group, bounds)) = group.and_then(|group| Some((group, measure()?))) else { return };
        let [low, high] = [bounds.low, bounds.high].map(DVec3::as_vec3);
        let fitted = match group.fit.ground_bounds {
            None => [low, high],
            Some([old_low, old_high]) => {
                let margin = (old_high - old_low).max_element();
                let has_left = low.cmplt(old_low - margin).any() || high.cmpgt(old_high + margin).any();
                let [low, high] = [low.min(old_low), high.max(old_high)];
                let level = if low.y < old_low.y { low.y - GROUND_HEADROOM * (high.y - low.y) } else { old_low.y };
                if has_left { [low.with_y(level), high] } else { [old_low.with_y(level), old_high] }
            }
        };
        self.has_stale_figures |= group.fit.ground_bounds.replace(fitted) != Some(fitted);
    }
}

/// Returns whether `each` still has a marker's `shape` and the width that was chosen for it, and none of logic's own.
fn is_marker(each: &Node, shape: &Node, width: f32) -> bool {
    // The count may have passed that at which balls give way to cubes.
    let is_plain_shape = matches!(each.mesh.get(), Some(Shape::Sphere | Shape::Cube));
    let has_shape = each.geometry == shape.geometry && is_plain_shape == shape.geometry.is_keep();
    has_shape && each.scale == Node::new().scale(width).scale && each.model.is_keep()
}

//! How far the wheel has scrolled each HUD box that has `clip`.

use std::collections::BTreeMap;

use glam::Vec2;

use super::Posed;
use super::hud::topmost_at;
use crate::id::NodeId;
use crate::scene::{PanelState, Rect};
use crate::weight::{weigh_fields, weigh_inline};

/// A notch of the wheel scrolls by this many points.
const NOTCH_POINTS: f32 = 40.0;

/// Where the wheel has left each box.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scrolls {
    by_node: BTreeMap<NodeId, Scrolled>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Scrolled {
    /// The points from the start of the contents, so that the view stays in place while a log grows at its end. It is
    /// `None` where the contents lie as they were laid out, and then the view follows a log that is anchored at its end.
    from_start: Option<f32>,
    /// The box's `scroll_serial` at the time. Setting `scroll` again undoes the wheel.
    serial: u64,
}

weigh_inline!(Scrolled);
weigh_fields!(Scrolls { heap: [by_node] });

impl Scrolls {
    /// Returns the scrolling of a box of this `size` around these `contents`. It scrolls sideways only if they fit its
    /// height.
    pub fn of(&self, node: NodeId, state: &PanelState, size: Vec2, contents: Rect) -> Scroll {
        let least = contents.min.min(Vec2::ZERO);
        let most = (contents.max - size).max(Vec2::ZERO);
        let axis = if most.y - least.y > 0.5 { Vec2::Y } else { Vec2::X };
        let [least, most] = [least, most].map(|overflow| overflow.dot(axis));
        let wanted = match self.by_node.get(&node).filter(|scrolled| scrolled.serial == state.scroll_serial) {
            Some(scrolled) => scrolled.from_start.map_or(0.0, |distance| least + distance),
            None => state.scroll,
        };
        Scroll { axis, least, most, distance: wanted.max(least).min(most) }
    }

    /// Returns a scene's scrolls after the wheel is turned away from the user at a point of the picture. It moves the
    /// innermost box there that has more than it can show. Returns `None` if there is no such box.
    pub fn after_wheel(scene: &impl Posed, screen: Vec2, notches: f32, aspect: f32) -> Option<Self> {
        let huds = scene.placed_huds(aspect);
        let topmost = topmost_at(scene, &huds, screen)?;
        let mut around =
            scene.lineage(topmost.panel.node).map_while(|node| huds.iter().find(|hud| hud.panel.node.id == node.id));
        let scrolled = around.find(|hud| hud.scroll.least < hud.scroll.most)?;
        let Scroll { least, most, distance, .. } = scrolled.scroll;
        let mut by_node = scene.scrolls().by_node.clone();
        by_node.retain(|&id, _| scene.node(id).is_some());
        let distance = (distance - notches * NOTCH_POINTS).max(least).min(most);
        let from_start = (distance.abs() > 0.5).then_some(distance - least);
        by_node.insert(scrolled.panel.node.id, Scrolled { from_start, serial: scrolled.panel.state.scroll_serial });
        Some(Self { by_node })
    }
}

/// The scrolling of one box, in points. The default is that of a box that cannot scroll.
#[derive(Clone, Copy, Default)]
pub struct Scroll {
    axis: Vec2,
    /// This is negative if the contents pass the top or the left edge, as those anchored at the bottom may.
    least: f32,
    most: f32,
    distance: f32,
}

impl Scroll {
    /// Returns how far the contents are moved up and to the left.
    pub fn offset(&self) -> Vec2 {
        self.axis * self.distance
    }
}

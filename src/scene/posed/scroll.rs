//! How far the wheel has scrolled each HUD box that has `clip`.

use std::collections::BTreeMap;

use glam::Vec2;

use super::Posed;
use crate::id::NodeId;
use crate::scene::Rect;
use crate::weight::weigh_fields;

/// A notch of the wheel scrolls by this many points.
const NOTCH_POINTS: f32 = 40.0;

/// The points by which each box has been scrolled down, or to the right, from where its layout puts its contents.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scrolls {
    by_node: BTreeMap<NodeId, f32>,
}

weigh_fields!(Scrolls { heap: [by_node] });

impl Scrolls {
    pub fn of(&self, node: NodeId) -> f32 {
        self.by_node.get(&node).copied().unwrap_or_default()
    }

    /// Returns a scene's scrolls after the wheel is turned away from the user at a point of the picture. It moves the
    /// innermost box there that has more than it can show. Returns `None` if there is no such box.
    pub fn after_wheel(scene: &impl Posed, screen: Vec2, notches: f32, aspect: f32) -> Option<Self> {
        let huds = scene.placed_huds(aspect);
        let topmost = huds.iter().rfind(|hud| hud.covers(screen) && scene.is_pickable(hud.panel.node))?;
        let mut around =
            scene.lineage(topmost.panel.node).map_while(|node| huds.iter().find(|hud| hud.panel.node.id == node.id));
        let scrolled = around.find(|hud| hud.scroll.least < hud.scroll.most)?;
        let Scroll { least, most, distance, .. } = scrolled.scroll;
        let mut by_node = scene.scrolls().by_node.clone();
        by_node.retain(|&id, _| scene.node(id).is_some());
        by_node.insert(scrolled.panel.node.id, (distance - notches * NOTCH_POINTS).clamp(least, most));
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
    /// Scrolls a box of this `size` as near to the `wanted` distance as its `contents` allow. It scrolls sideways only
    /// if they fit its height.
    pub fn new(contents: Rect, size: Vec2, wanted: f32) -> Self {
        let least = contents.min.min(Vec2::ZERO);
        let most = (contents.max - size).max(Vec2::ZERO);
        let axis = if most.y - least.y > 0.5 { Vec2::Y } else { Vec2::X };
        let [least, most] = [least, most].map(|overflow| overflow.dot(axis));
        Self { axis, least, most, distance: wanted.max(least).min(most) }
    }

    /// Returns how far the contents are moved up and to the left.
    pub fn offset(&self) -> Vec2 {
        self.axis * self.distance
    }
}

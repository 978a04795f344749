//! Finds what the pointer is on in the displayed picture, and shows that node's `hover`.

use glam::Vec2;

use super::displayed::Displayed;
use super::{Playback, Version};
use crate::color::Color;
use crate::id::NodeId;
use crate::keys::{Hover, Outline};
use crate::lock::lock;
use crate::scene::{
    Hit, Moment, NodeState, PICTURE_POINTS, Pointer, Posed, Ray, Replayed, Scrolls, SpatialIndex, Viewpoint,
};

impl Playback {
    /// Casts a ray into the scene as it is displayed from a viewpoint. `Summary::origin` is added back to the hit's
    /// position.
    pub(crate) fn cast(&self, ray: &Ray, viewpoint: &Viewpoint) -> Option<Hit> {
        let hit = self.at(self.moment, Some(viewpoint)).cast(ray, f32::INFINITY)?;
        Some(Hit { position: hit.position + self.summary.origin, ..hit })
    }

    /// Finds what is at the point `screen` of a picture, which is measured in points.
    pub(crate) fn pointer_at(&self, moment: Moment, viewpoint: &Viewpoint, screen: Vec2, aspect: f32) -> Pointer {
        self.search(moment, Some(viewpoint), |index, scene| Pointer::on(scene, index, viewpoint, screen, aspect))
    }

    /// Sets the node that the pointer is on, and shows its hover.
    pub(crate) fn hover(&mut self, pointed_at: Option<NodeId>) {
        self.pointed_at = pointed_at;
        self.show_hover();
    }

    /// Shows what the pointer of an input file has done.
    pub(super) fn show_replayed_pointer(&mut self, replayed: &Replayed) {
        self.pointed_at = replayed.hovered;
        self.scrolls.clone_from(&replayed.scrolls);
    }

    /// Turns the wheel at the point `screen`. Returns whether a HUD box that can scroll is there.
    pub(crate) fn scroll(&mut self, screen: Vec2, notches: f32, aspect: f32) -> bool {
        let Some(scrolls) = Scrolls::after_wheel(&self.at(self.moment, None), screen, notches, aspect) else {
            return false;
        };
        self.scrolls = scrolls;
        true
    }

    /// Outlines a node as the selected one.
    pub(crate) fn select(&mut self, node: Option<NodeId>) {
        if std::mem::replace(&mut self.selected, node) != node {
            self.show_hover();
        }
    }

    /// Returns the node under the pointer if it has a `hover`, or else its nearest ancestor that has one.
    pub(crate) fn hovered(&self) -> Option<&NodeState> {
        let pointed_at = self.node(self.pointed_at?)?;
        std::iter::successors(Some(pointed_at), |node| self.node(node.parent?)).find(|node| node.hover().is_some())
    }

    pub(super) fn show_hover(&mut self) {
        let hovered = self.hovered().and_then(|node| Some((node.id.slot(), node.hover()?.clone())));
        // A selection shows as a hover does, and gives way to one.
        let outlined = |node: &NodeState| (node.id.slot(), Hover::new().outline(Outline::new().color(Color::WHITE)));
        let selected = self.selected.and_then(|id| self.node(id)).map(outlined);
        self.styles.hover(hovered.or(selected));
        self.styles.log.seal(self.styles.rows.len());
    }

    /// Brings the spatial index up to date, and runs a search in it.
    pub(super) fn search<T>(
        &self,
        moment: Moment,
        viewpoint: Option<&Viewpoint>,
        search: impl FnOnce(&mut SpatialIndex, &Displayed<'_>) -> T,
    ) -> T {
        let scene = self.at(moment, viewpoint);
        let now = self.version();
        let mut index = lock(&self.index);
        let (index, seen) = index.get_or_insert_with(|| (SpatialIndex::of(&scene), now));
        let seen: Version = std::mem::replace(seen, now);
        for slot in self.nodes_since(seen).indices() {
            match self.slot(slot) {
                Some(node) => index.touch(node.id),
                None => index.touch_slot(slot),
            }
        }
        for moved in [self.movements_since(seen), self.tracks_since(seen)] {
            moved.indices().into_iter().for_each(|slot| index.touch_slot(slot));
        }
        search(index, &scene)
    }
}

/// Converts a position in pixels to points, in a picture of this size.
pub fn in_points(pixel: Vec2, [_, height]: [u32; 2]) -> Vec2 {
    pixel * PICTURE_POINTS / height as f32
}

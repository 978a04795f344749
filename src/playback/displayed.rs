//! The playback at one moment, as a scene that can be posed on the CPU.

use std::time::Duration;

use glam::{Affine3A, Vec4};

use super::Playback;
use crate::id::{MaterialId, NodeId};
use crate::scene::{
    Blend, Focus, Framing, Hit, Lens, Moment, NodeState, PanelLook, Pose, Posed, Ray, Scrolls, Sphere, Summary, Sweep,
    Viewpoint, WaterPlane,
};

/// A playback, a moment of its current tick, and the viewpoint that billboards face.
#[derive(Clone, Copy)]
pub struct Displayed<'a> {
    pub(super) playback: &'a Playback,
    pub(super) moment: Moment,
    viewpoint: Option<&'a Viewpoint>,
}

impl Playback {
    pub(crate) fn at<'a>(&'a self, moment: Moment, viewpoint: Option<&'a Viewpoint>) -> Displayed<'a> {
        Displayed { playback: self, moment, viewpoint }
    }

    /// Returns whether a node and all of its ancestors are visible at the displayed moment.
    pub(crate) fn is_shown(&self, node: &NodeState) -> bool {
        self.at(self.moment, None).is_shown(node)
    }

    pub(crate) fn world_from_node(&self, node: &NodeState, moment: Moment, viewpoint: Option<&Viewpoint>) -> Affine3A {
        self.at(moment, viewpoint).world_from_node(node)
    }

    /// Returns the surface of each water that is shown.
    pub(crate) fn water_planes(&self, moment: Moment) -> impl Iterator<Item = WaterPlane> {
        self.waters.iter().filter_map(move |(&slot, body)| {
            let node = self.slot(slot).filter(|node| self.is_shown(node))?;
            WaterPlane::new(body.at(moment), self.world_from_node(node, moment, None))
        })
    }
}

impl Posed for Displayed<'_> {
    fn node(&self, id: NodeId) -> Option<&NodeState> {
        self.playback.node(id)
    }

    fn nodes(&self) -> impl Iterator<Item = &NodeState> {
        self.playback.nodes.iter().flatten()
    }

    fn huds(&self) -> impl Iterator<Item = &NodeState> {
        self.playback.huds.keys().filter_map(|&slot| self.playback.slot(slot))
    }

    fn grounds(&self) -> impl Iterator<Item = &NodeState> {
        let Playback { terrains, waters, figures, .. } = self.playback;
        terrains.iter().chain(waters.keys()).chain(figures).filter_map(|&slot| self.playback.slot(slot))
    }

    fn cast(&self, ray: &Ray, distance: f32) -> Option<Hit> {
        self.playback.search(self.moment, self.viewpoint, |index, scene| index.cast(scene, ray, distance))
    }

    fn time(&self) -> Duration {
        self.moment.time
    }

    fn summary(&self) -> &Summary {
        &self.playback.summary
    }

    fn widened_subject(&self) -> Option<Sphere> {
        let Framing { subject, widened, .. } = self.playback.summary.framing;
        let blended = |to: Sphere| Some(widened.or(subject)?.blend(&to, self.moment.blend));
        self.playback.next_widened.and_then(blended).or(widened)
    }

    fn viewpoint(&self) -> Option<&Viewpoint> {
        self.viewpoint
    }

    fn own_pose(&self, node: &NodeState) -> Pose {
        self.playback.movements[node.id.slot()].pose_at(self.moment, &self.playback.waypoints)
    }

    fn sweep(&self, node: &NodeState) -> Sweep {
        let movement = &self.playback.movements[node.id.slot()];
        let own = if movement.is_playing(self.moment) {
            Sweep::along(movement, &self.playback.waypoints)
        } else {
            Sweep::resting(&movement.end.into())
        };
        match self.playback.tracks.interval(node.id.slot()) {
            Some(track) => own.carried_by(track),
            None => own,
        }
    }

    fn nearby_row(&self, node: &NodeState) -> Option<usize> {
        self.playback.tracks.current_row(node.id.slot())
    }

    fn lens(&self, node: &NodeState) -> Option<Lens> {
        self.playback.lenses.get(&node.id.slot()).map(|lens| lens.at(self.moment))
    }

    fn focus(&self, node: &NodeState) -> Option<Focus> {
        self.playback.focuses.get(&node.id.slot()).map(|focus| focus.at(self.moment))
    }

    fn hud_look(&self, node: &NodeState) -> Option<PanelLook> {
        self.playback.huds.get(&node.id.slot()).map(|look| look.at(self.moment))
    }

    fn scrolls(&self) -> &Scrolls {
        &self.playback.scrolls
    }

    fn own_tint(&self, node: &NodeState) -> Vec4 {
        self.playback.styles.own_tint(node.id.slot(), self.moment)
    }

    fn own_tint_is_clear(&self, node: &NodeState) -> Option<bool> {
        self.playback.styles.own_tint_is_clear(node.id.slot(), self.moment)
    }

    fn is_double_sided(&self, material: MaterialId) -> bool {
        self.playback.materials[material as usize].from.double_sided
    }
}

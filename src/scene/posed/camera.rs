//! The world pose of a camera node, and the point that the mouse turns it about.

use glam::{Quat, Vec3};

use super::Posed;
use crate::keys::Controls;
use crate::scene::{CameraIdentity, CameraName, CameraPose, NodeState};

/// A camera with map controls pivots on the ground only if the Y of its unit forward vector is below this.
const LOOKS_DOWN_BELOW: f32 = -0.01;

pub fn pose(scene: &impl Posed, node: &NodeState) -> Option<CameraPose> {
    let keys = node.camera()?;
    let extras = node.extras.as_ref()?;
    let name = node.name.clone().map_or(CameraName::Numbered(extras.camera_number), CameraName::Named);
    let position = scene.origin(node);
    // A camera ignores scale, so the rotations compose by themselves.
    let rotation = scene.lineage(node).fold(Quat::IDENTITY, |below, node| scene.local_pose(node).rotation * below);
    let controls = match keys.controls.get() {
        Some(&controls) => Some(controls),
        None if keys.or_default().orbit() => Some(Controls::Orbit),
        None => None,
    };
    let parent_origin = || scene.lineage(node).nth(1).map_or(Vec3::ZERO, |parent| scene.origin(parent));
    Some(CameraPose {
        identity: CameraIdentity { name, teleported_in: extras.teleported_in },
        carrier: node.parent,
        position,
        rotation,
        lens: scene.lens(node)?,
        focus: scene.focus(node)?,
        pivot: controls.map(|controls| pivot(controls, position, rotation * Vec3::NEG_Z, parent_origin())),
        is_map: controls == Some(Controls::Map),
        limits: keys.into(),
    })
}

/// Returns the point that the mouse turns a camera about, which is its parent's origin. With map controls, a camera
/// that looks down at the level plane through that origin turns about the point where its line of sight meets the
/// plane.
fn pivot(controls: Controls, position: Vec3, forward: Vec3, parent_origin: Vec3) -> Vec3 {
    let to_ground = (parent_origin.y - position.y) / forward.y;
    if controls == Controls::Map && forward.y < LOOKS_DOWN_BELOW && to_ground > 0.0 {
        return position + forward * to_ground;
    }
    parent_origin
}

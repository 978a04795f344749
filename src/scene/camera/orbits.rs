//! Keeps what the mouse has done to each camera, across cuts.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Orbit;
use crate::weight::{Weigh, Weigher};

/// Which camera an orbit belongs to.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum CameraName {
    /// The camera that the flags place, or that frames the scene.
    #[default]
    Automatic,
    Named(Arc<str>),
    /// A node with no name, by its `camera_number`.
    Numbered(u32),
    Shot,
}

/// A camera, as the last teleport placed it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CameraIdentity {
    pub name: CameraName,
    /// The tick of the teleport. An orbit from before it no longer applies.
    pub teleported_in: u64,
}

impl Weigh for CameraIdentity {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        if let CameraName::Named(name) = &self.name {
            name.weigh(weigher);
        }
    }
}

#[derive(Debug, Default)]
pub struct Orbits {
    /// The orbit of the camera that is looked through.
    pub current: Orbit,
    camera: CameraIdentity,
    /// The orbit of each other camera that the mouse has moved, with its `teleported_in`.
    kept: BTreeMap<CameraName, (Orbit, u64)>,
}

impl Orbits {
    /// Returns whether the current orbit is this camera's.
    pub fn is_of(&self, camera: &CameraIdentity) -> bool {
        self.camera == *camera
    }

    /// Puts away the orbit of the last camera, and takes up this one's. A film always starts as its shots are written.
    pub fn cut_to(&mut self, camera: CameraIdentity) {
        if self.is_of(&camera) {
            return;
        }
        let left = std::mem::replace(&mut self.camera, camera);
        if left.name != CameraName::Shot && self.current != Orbit::default() {
            self.kept.insert(left.name, (self.current, left.teleported_in));
        }
        let kept = self.kept.remove(&self.camera.name);
        self.current = kept.filter(|&(_, tick)| tick == self.camera.teleported_in).unwrap_or_default().0;
    }
}

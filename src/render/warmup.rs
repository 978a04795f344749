//! Requests pipelines ahead of their use, and works out what a window can draw with those that are built.

use wgpu::TextureFormat;

use super::gpu::{Pipelines, Setup};
use super::passes::{self, DrawKind};
use super::plan::{Abilities, GeometryKey, MaterialKey};
use crate::scene::Features;

#[derive(Default)]
pub struct Warmup {
    has_requested_shared: bool,
    /// Whether the pipelines that every scene shares are built. Until then a window's frame would only be abandoned.
    has_built_shared: bool,
    /// The features whose pipelines are built. A window draws as if the scene had none of the others.
    built_features: Features,
    /// The number of pipelines that had been requested by the end of the first frame.
    requested_at_start: Option<u64>,
}

impl Warmup {
    /// Whether `request_shared` has ever been called.
    pub fn has_started(&self) -> bool {
        self.has_requested_shared
    }

    /// Requests the general pipelines that do not depend on materials.
    pub fn request_shared(&mut self, pipelines: &mut Pipelines, format: TextureFormat, abilities: Abilities) {
        let Abilities { can_clamp_depth, features, .. } = abilities;
        // The pipelines for `Sample`s are left out, and are built when first used. A window needs none until it pauses.
        let setup = Setup { format, can_clamp_depth, features, has_samples: false };
        for descriptor in passes::shared_pipelines(&setup) {
            pipelines.request(&descriptor);
        }
        self.has_requested_shared = true;
    }

    /// Requests the general pipelines of these kinds of material on these kinds of mesh.
    pub fn request_draws(pipelines: &mut Pipelines, keys: &[(MaterialKey, GeometryKey)], abilities: Abilities) {
        for &(material, geometry) in keys {
            for descriptor in passes::draw_pipelines(&DrawKind::new(material, geometry, abilities)) {
                pipelines.request(&descriptor);
            }
        }
    }

    /// Updates which features can be drawn. `is_all_built` says whether every requested pipeline is built. `features`
    /// are the scene's, and their pipelines must have been requested.
    pub fn follow(&mut self, is_all_built: bool, features: Features) {
        if is_all_built {
            self.has_built_shared |= self.has_requested_shared;
            self.built_features = features;
        } else {
            self.built_features = features.and(self.built_features);
        }
    }

    /// Returns the features that a frame can draw without waiting, or `None` if it can draw nothing yet.
    pub fn drawable_features(&self) -> Option<Features> {
        self.has_built_shared.then_some(self.built_features)
    }

    /// Makes a window draw nothing until every pipeline that has been requested is built.
    pub fn wait_for_all(&mut self) {
        self.has_built_shared = false;
    }

    /// Notes that a frame was drawn, by the end of which this many pipelines had been requested.
    pub fn note_frame(&mut self, requested: u64) {
        self.requested_at_start.get_or_insert(requested);
    }

    /// Returns how many of `requested` pipelines were first requested after the first frame.
    pub fn requested_after_start(&self, requested: u64) -> u64 {
        requested - self.requested_at_start.unwrap_or(requested)
    }
}

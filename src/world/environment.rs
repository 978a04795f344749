//! The environment's keys, and whether the scene gets the default sun.

use std::sync::Arc;

use super::World;
use super::quota::Quota;
use crate::Result;
use crate::color::Color;
use crate::keys::{Environment, Value};
use crate::scene::{Atmosphere, EnvironmentState, Lease, Panorama};

/// What the world remembers of its environment.
#[derive(Default)]
pub(super) struct Surroundings {
    keys: Environment,
    panorama: Option<Lease<Panorama>>,
    /// Whether the first picture had a light or a panorama. Later lights do not change it, so adding one never turns
    /// the default sun off.
    opened_with_light: bool,
}

impl World {
    /// Changes the environment's keys. Ambient light, fog and colours blend on the way to this tick.
    pub fn set_environment(&mut self, keys: &Environment) -> Result<()> {
        self.check_in_tick("change the environment")?;
        keys.check()?;
        let mut merged = self.surroundings.keys.clone();
        merged.merge(&self.with_paths_in_folder(keys));
        let lease = merged.hdr.get().map(|path| self.assets.panorama(path)).transpose();
        self.surroundings.panorama = lease.map_err(|error| error.flattened().in_key("hdr"))?;
        let panorama = self.surroundings.panorama.as_ref().map(|lease| Arc::clone(&lease.0));
        let atmosphere = Atmosphere::from(&merged);
        self.summary.framing.fog_density = atmosphere.fog_density;
        self.pending.environment = Some(EnvironmentState { atmosphere, panorama });
        self.surroundings.keys = merged;
        Ok(())
    }

    /// Gives the picture this background, unless the scene has chosen one or has a panorama.
    pub(super) fn suggest_background(&mut self, color: Color) {
        let keys = &mut self.surroundings.keys;
        if keys.background.is_keep() && keys.hdr.get().is_none() {
            keys.merge(&Environment::new().background(color));
            self.pending.environment = Some(EnvironmentState { atmosphere: (&*keys).into(), panorama: None });
        }
    }

    /// Decides at the end of a tick whether the default sun shines.
    pub(super) fn update_default_sun(&mut self) {
        let surroundings = &mut self.surroundings;
        if !self.summary.framing.has_drawn {
            surroundings.opened_with_light = self.usage[Quota::Lights] > 0 || surroundings.panorama.is_some();
        }
        self.summary.drawing.default_sun =
            !surroundings.opened_with_light && surroundings.keys.or_default().default_sun();
    }
}

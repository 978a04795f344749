//! What planning remembers about a playback between frames, so that no frame has to visit every node.

use std::collections::BTreeSet;

use super::activity::Activity;
use super::batch_bounds;
use super::batch_key::{GeometryKey, MaterialKey};
use super::batches::Batches;
use super::fades::Fades;
use super::lights::LightIndex;
use crate::Result;
use crate::playback::{Playback, Version};

/// The nodes of one playback, sorted into batches, lights, those that move and those that fade.
#[derive(Default)]
pub struct SceneIndex {
    pub batches: Batches,
    pub activity: Activity,
    pub fades: Fades,
    pub lights: LightIndex,
    /// The playback's version at the last update.
    seen: Version,
    known_keys: BTreeSet<(MaterialKey, GeometryKey)>,
}

impl SceneIndex {
    /// Catches up with the playback, and returns the kinds of draw that have not appeared before, so that their
    /// pipelines can be requested. A material that no node uses yet counts as if it were on a rigid mesh.
    pub fn update(&mut self, playback: &Playback) -> Result<Vec<(MaterialKey, GeometryKey)>> {
        let now = playback.version();
        let seen = std::mem::replace(&mut self.seen, now);
        if seen.lights != now.lights {
            self.lights = LightIndex::new(playback);
        }
        self.activity.update(playback, seen);
        let has_new_batches = self.batches.update(playback, seen)?;
        let refilled = self.batches.take_refilled();
        if seen != now || !refilled.is_empty() {
            batch_bounds::update(&mut self.batches, refilled, playback, seen, &self.activity);
        }
        let has_new_fades = self.fades.update(playback, seen, &self.activity);
        self.batches.list_fading(&self.fades, has_new_fades);

        let mut new_keys = Vec::new();
        let mut add = |material: MaterialKey, geometry: GeometryKey| {
            if self.known_keys.insert((material, geometry)) {
                new_keys.push((material, geometry));
            }
        };
        if has_new_batches {
            for batch in &self.batches.list {
                add(batch.key.material, batch.key.geometry);
            }
        }
        for id in playback.materials_since(seen).indices() {
            add(self.batches.states[id as usize].key, GeometryKey::RIGID);
        }
        if seen.nodes != now.nodes || seen.materials != now.materials {
            for emission in
                playback.emitters.iter().filter_map(|&slot| playback.slot(slot)?.emitter()?.emissions.last())
            {
                add(self.batches.states[emission.kind.material as usize].key, GeometryKey::PARTICLES);
            }
            for decal in playback.decals.values() {
                add(self.batches.states[decal.from.material as usize].key, GeometryKey::DECALS);
            }
        }
        Ok(new_keys)
    }

    /// Returns every kind of draw that `update` has returned so far.
    pub fn known_keys(&self) -> Vec<(MaterialKey, GeometryKey)> {
        self.known_keys.iter().copied().collect()
    }
}

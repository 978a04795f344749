//! What planning keeps of a playback from frame to frame, so that no frame has to look at every node.

use std::collections::BTreeSet;

use super::activity::Activity;
use super::batch_key::{GeometryKey, MaterialKey};
use super::batches::Batches;
use super::lights::LightIndex;
use crate::Result;
use crate::playback::{Playback, Version};

#[derive(Default)]
pub struct SceneIndex {
    pub batches: Batches,
    pub activity: Activity,
    pub lights: LightIndex,
    seen: Version,
    known_keys: BTreeSet<(MaterialKey, GeometryKey)>,
}

impl SceneIndex {
    /// Catches up with the playback, and gives each kind of draw that it has not had before. A material that
    /// nothing has yet counts too, on the usual kind of mesh.
    pub fn update(&mut self, playback: &Playback) -> Result<Vec<(MaterialKey, GeometryKey)>> {
        let (seen, now) = (self.seen, playback.version());
        self.seen = now;
        if seen.lights != now.lights {
            self.lights = LightIndex::new(playback);
        }
        self.activity.update(playback, seen);
        let has_new_batches = self.batches.update(playback, seen)?;
        let batches = if has_new_batches { &self.batches.list[..] } else { &[] };
        let in_use = batches.iter().map(|batch| (batch.key.material, batch.key.geometry));
        let materials = playback.materials_since(seen).indices();
        let expected = materials.into_iter().map(|id| (self.batches.states[id as usize].key, GeometryKey::RIGID));
        let emitters =
            playback.emitters.iter().take_while(|_| (seen.nodes, seen.materials) != (now.nodes, now.materials));
        let emissions = emitters.filter_map(|&slot| playback.slot(slot)?.emitter()?.emissions.last());
        let emitted =
            emissions.map(|last| (self.batches.states[last.kind.material as usize].key, GeometryKey::PARTICLES));
        Ok(in_use.chain(expected).chain(emitted).filter(|keys| self.known_keys.insert(*keys)).collect())
    }

    /// Every kind of draw that `update` has given.
    pub fn known_keys(&self) -> Vec<(MaterialKey, GeometryKey)> {
        self.known_keys.iter().copied().collect()
    }
}

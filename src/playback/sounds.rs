//! The sounds that are playing at the displayed moment.

use std::sync::Arc;
use std::time::Duration;

use super::Playback;
use crate::scene::{NodeState, SoundState};

/// A sound stays listed for this long after its end, so that a slow frame cannot miss a short one.
const LINGERING: Duration = Duration::from_secs(1);

impl Playback {
    /// Returns each sound with its node and its volume at the displayed moment. It includes those that have just ended.
    pub(crate) fn sounds(&self) -> impl Iterator<Item = (&NodeState, &Arc<SoundState>, f32)> {
        self.volumes.iter().filter_map(|(&slot, volume)| {
            let node = self.slot(slot)?;
            Some((node, node.sound()?, volume.at(self.moment) * self.settings.volume.unwrap_or(1.0)))
        })
    }

    /// Stops listing the sounds that ended a while before the last tick reached, so that old ones cost a frame nothing.
    pub(super) fn forget_ended_sounds(&mut self) {
        let time = self.reached.time.saturating_sub(LINGERING).as_secs_f64();
        let sound_in = |slot: usize| self.nodes[slot].as_ref().and_then(NodeState::sound);
        self.volumes.retain(|&slot, _| sound_in(slot as usize).is_some_and(|sound| !sound.has_ended_by(time)));
    }
}

//! Tells the sound device what is heard at each displayed moment.

use std::collections::BTreeSet;

use super::session::Session;
use super::speaker::Speaker;
use crate::audio::{Cue, Hearing};
use crate::id::AssetId;
use crate::scene::Viewpoint;

#[derive(Default)]
pub struct Listening {
    /// The device, once the scene has had a sound.
    speaker: Option<Speaker>,
    /// The voices that logic started in a pause, and that play in real time.
    of_pause: BTreeSet<AssetId>,
}

impl Listening {
    /// Opens the device, if the scene has had a sound and it is not yet open.
    pub fn prepare(&mut self, session: &Session) {
        if session.run.logic.has_sounds {
            self.speaker.get_or_insert_with(Speaker::open);
        }
    }

    /// Sends the playback's moment to the device, as heard from a viewpoint. `listener` is called only if a device is open.
    pub fn follow(&mut self, session: &mut Session, listener: impl FnOnce(&mut Session) -> Viewpoint) {
        self.prepare(session);
        let Some(speaker) = &self.speaker else { return };
        let listener = listener(session);
        let playback = &session.run.playback;
        let mut hearing = Hearing::of(playback, || listener);
        let paused_at = playback.settings.paused_at.get().filter(|_| session.is_held());
        // A loop joins the world's time when the pause ends. Any other sound plays on to its end.
        let of_pause = hearing.sounds.extract_if(.., |heard| {
            let is_new = paused_at.is_some_and(|time| heard.sound.start >= time.as_secs_f64());
            is_new || (!heard.sound.is_looped && self.of_pause.contains(&heard.sound.voice))
        });
        let of_pause = Vec::from_iter(of_pause);
        self.of_pause = of_pause.iter().map(|heard| heard.sound.voice).collect();
        let is_stalled = playback.time() >= playback.horizon();
        speaker.cue(Cue { hearing: hearing.without_pile_ups(), speed: session.world_speed(), is_stalled, of_pause });
    }
}

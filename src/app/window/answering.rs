//! Lets logic answer input between ticks, and holds the clock while logic has paused the world.

use super::session::Session;

impl Session {
    /// Lets logic answer input once, at the displayed time. No logic runs in the past, so there the input waits.
    pub(super) fn allow_answer(&self) {
        let is_live = self.sources.input.is_none() && !self.clock.is_in_the_past();
        self.run.ticker.allow_answer(is_live.then(|| self.clock.time()));
    }

    /// Returns whether logic's pause holds the clock. A replay is never held, since a pause takes no world time.
    pub fn is_held(&self) -> bool {
        let is_paused = self.run.logic.is_paused && self.run.playback.settings.paused_at.get().is_some();
        is_paused && self.sources.input.is_none() && !self.clock.is_in_the_past()
    }

    /// Returns the world seconds that now pass in a real second.
    pub fn world_speed(&self) -> f64 {
        if !self.is_moving() || self.clock.paused || self.is_rewinding() {
            return 0.0;
        }
        let of_shot =
            self.directing.playhead.map(|playhead| self.director.time_map.leg_at(playhead).1.speed_at(playhead));
        self.clock.speed * of_shot.unwrap_or(1.0)
    }
}

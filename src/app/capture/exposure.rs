//! Draws one frame of a capture: its samples in rising time across the shutter, and then their mean.

use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use super::schedule::Schedule;
use super::soundtrack::Soundtrack;
use crate::Result;
use crate::app::{Options, Run, Stats, interrupt};
use crate::render::{CanvasCopy, Drawn, Frame, FrameKind, Renderer, Sample};
use crate::scene::Settings;
use crate::view::{Director, FilmMoment, Scout};

/// The film camera of a capture. It knows when each frame's shutter opens and closes.
pub struct Exposure<'a> {
    pub options: &'a Options,
    pub schedule: &'a Schedule,
    pub director: Director,
    /// The settings at tick 0. They decide the samples and the shutter of every frame, whatever logic sets later.
    pub settings: Settings,
    /// The sound so far, if the capture can hold any.
    pub soundtrack: Option<Soundtrack>,
    /// Whether the pictures are read back, to be written.
    pub is_written: bool,
}

/// A frame that has been submitted.
pub struct Exposed {
    pub drawn: Drawn,
    /// The time that the drawing thread worked for.
    pub host_time: Duration,
    pub picture: Option<CanvasCopy>,
}

impl Exposure<'_> {
    pub fn sample_count(&self) -> u32 {
        Frame::sample_count(&self.settings, self.options.picture.show)
    }

    /// Returns the world time that a frame shows, which is when its shutter closes.
    pub fn world_time(&self, frame: u64) -> Duration {
        self.schedule.world_time(&self.director.time_map, frame)
    }

    pub fn playhead(&self, frame: u64) -> f64 {
        self.director.time_map.playhead(self.schedule.frame_times.film_time(frame))
    }

    /// Returns the playhead at which a frame's shutter opens, which is at no world time before `earliest`.
    pub fn opening_playhead(&self, frame: u64, earliest: Duration) -> f64 {
        let shutter = if self.sample_count() > 1 { self.settings.shutter } else { 0.0 };
        let seconds = f64::from(shutter) * self.schedule.frame_times.interval_before(frame);
        self.director.time_map.opening(self.playhead(frame), seconds, earliest)
    }

    /// Returns the world time at which a frame's shutter opens. This ignores the scene's camera cuts, for which `draw`
    /// opens it later.
    pub fn opening(&self, frame: u64) -> Duration {
        self.director.time_map.world_time(self.opening_playhead(frame, Duration::ZERO)).min(self.world_time(frame))
    }

    /// Returns the world time that the ticks must reach before a frame can be drawn.
    pub fn ticks_needed(&self, frame: u64, scout: &Scout) -> Duration {
        let Director { film, time_map, .. } = &self.director;
        let [at_opening, at_closing] = [self.opening_playhead(frame, Duration::ZERO), self.playhead(frame)];
        let needed = |playhead| film.ticks_needed(time_map, scout, playhead);
        needed(at_closing).max(needed(at_opening) + (self.world_time(frame) - self.opening(frame)))
    }

    /// Fails if this is the last frame of a shot, and the node that it follows has still not appeared.
    pub fn check_followed(&self, run: &Run, frame: u64) -> Result<()> {
        let shot_of = |frame| self.director.time_map.leg_at(self.playhead(frame)).0;
        let is_last = self.schedule.count == Some(frame + 1) || shot_of(frame + 1) != shot_of(frame);
        if is_last { run.check_followed(&self.director, self.playhead(frame)) } else { Ok(()) }
    }

    /// Returns whether the run has ended before this frame.
    pub fn is_past_end(&self, run: &Run, frame: u64) -> bool {
        self.schedule.is_past_end(&self.director.time_map, run, frame)
    }

    /// Moves the run to the time when a frame's shutter opens, and waits for all the ticks that the frame needs.
    /// Returns the time spent waiting.
    pub fn seek(&mut self, run: &mut Run, frame: u64, stats: &mut Stats) -> Result<Duration> {
        let waited = self.listen_up_to(run, frame, stats)?;
        Ok(waited + run.seek_with_ticks(self.opening(frame), self.ticks_needed(frame, &run.scout), stats)?)
    }

    /// Submits the frame that `seek` has prepared.
    pub fn draw(
        &mut self,
        index: u64,
        run: &mut Run,
        renderer: &mut Renderer,
        progress: &ProgressBar,
        stats: &mut Stats,
    ) -> Result<Exposed> {
        let count = self.sample_count();
        let closing = self.world_time(index);
        let playhead = self.playhead(index);
        let opening = self.opening_playhead(index, run.playback.last_cut_by(closing));
        let mut host_time = Duration::ZERO;
        let mut draw = |playhead: f64, kind: FrameKind| -> Result<_> {
            interrupt::check()?;
            self.listen(run, self.film_time(index, playhead), stats)?;
            let start = Instant::now();
            let world_time = self.director.time_map.world_time(playhead).min(closing);
            run.go_to(world_time);
            let at = FilmMoment { playhead: Some(playhead), world_time };
            let frame = run.frame(&mut self.director, at, &self.options.picture, renderer.quality(), self.options.size);
            let Settings { samples, shutter, bounce, .. } = self.settings;
            let frame = Frame { kind, settings: Settings { samples, shutter, bounce, ..frame.settings }, ..frame };
            let annotations = self.director.annotate(&run.playback, &frame, at.playhead)?;
            let copies = self.is_written && kind.shows_picture();
            let (drawn, copy) = renderer.draw_to_canvas(&run.playback, &frame, &annotations, copies)?;
            host_time += drawn.submitted() - start;
            Ok((drawn, copy))
        };
        let mut last_sample = None;
        if count > 1 {
            for sample in Sample::all(count) {
                let share = (f64::from(sample.index) + 0.5) / f64::from(count);
                last_sample = Some(draw(opening + (playhead - opening) * share, FrameKind::Sample(sample))?.0);
                progress.inc(1);
            }
        }
        let (shown, picture) = draw(playhead, FrameKind::showing(count))?;
        progress.inc(u64::from(count == 1));
        // Showing the mean draws no meshes, so the last sample's counts stand for the frame.
        Ok(Exposed { drawn: Drawn { counts: last_sample.unwrap_or(shown).counts, ..shown }, host_time, picture })
    }
}

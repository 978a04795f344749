//! Draws one frame of a capture: its samples in rising time across the shutter, and then their mean.

use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use super::schedule::Schedule;
use crate::Result;
use crate::app::{Options, Run, Stats, interrupt};
use crate::render::{Drawn, Frame, FrameKind, Renderer, Sample};
use crate::scene::Settings;
use crate::time::nearest;
use crate::view::{Director, FilmMoment, annotate};

/// The film camera of a capture. It knows when each frame's shutter opens and closes.
pub struct Exposure<'a> {
    pub options: &'a Options,
    pub schedule: &'a Schedule,
    pub director: Director,
    pub settings: Settings,
}

impl Exposure<'_> {
    pub fn sample_count(&self) -> u32 {
        Frame::sample_count(&self.settings, self.options.picture.show)
    }

    /// Returns the world time that a frame shows, which is when its shutter closes.
    pub fn world_time(&self, frame: u64) -> Duration {
        self.schedule.world_time(&self.director.time_map, frame)
    }

    /// Returns the world time at which a frame's shutter opens. This ignores camera cuts, for which `draw` opens it
    /// later.
    pub fn opening(&self, frame: u64) -> Duration {
        let shutter = if self.sample_count() > 1 { self.settings.shutter } else { 0.0 };
        let world_seconds = self.director.time_map.speed().abs() * self.schedule.frame_times.interval_before(frame);
        self.world_time(frame).saturating_sub(nearest(f64::from(shutter) * world_seconds))
    }

    /// Returns whether the run has ended before this frame.
    pub fn is_past_end(&self, run: &Run, frame: u64) -> bool {
        self.schedule.is_past_end(&self.director.time_map, run, frame)
    }

    /// Moves the run to the time when a frame's shutter opens, and waits for all the ticks that the frame needs.
    /// Returns the time spent waiting.
    pub fn seek(&self, run: &mut Run, frame: u64, stats: &mut Stats) -> Result<Duration> {
        run.seek_with_ticks(self.opening(frame), self.world_time(frame), stats)
    }

    /// Draws the frame that `seek` has prepared. It also returns the time that the drawing thread worked for.
    pub fn draw(
        &mut self,
        index: u64,
        run: &mut Run,
        renderer: &mut Renderer,
        progress: &ProgressBar,
    ) -> Result<(Drawn, Duration)> {
        let count = self.sample_count();
        let closing = self.world_time(index);
        let opening = self.opening(index).max(run.playback.last_cut_by(closing)).min(closing);
        let film_time = self.schedule.frame_times.film_time(index);
        let mut host_time = Duration::ZERO;
        let mut draw = |world_time: Duration, kind: FrameKind| {
            interrupt::check()?;
            let start = Instant::now();
            run.go_to(world_time);
            let at = FilmMoment { film_time, world_time };
            let frame = run.frame(&mut self.director, at, &self.options.picture, renderer.quality(), self.options.size);
            let frame = Frame { kind, ..frame };
            let drawn = renderer.draw_image(&run.playback, &frame, &annotate(&run.playback, &frame)?)?;
            host_time += drawn.submitted() - start;
            renderer.frames()?.gpu().wait().map(|()| drawn)
        };
        let mut last_sample = None;
        if count > 1 {
            for sample in Sample::all(count) {
                let share = (f64::from(sample.index) + 0.5) / f64::from(count);
                last_sample = Some(draw(opening + (closing - opening).mul_f64(share), FrameKind::Sample(sample))?);
                progress.inc(1);
            }
        }
        let shown = draw(closing, FrameKind::showing(count))?;
        progress.inc(u64::from(count == 1));
        // Showing the mean draws no meshes, so the last sample's counts stand for the frame.
        Ok((Drawn { counts: last_sample.unwrap_or(shown).counts, ..shown }, host_time))
    }
}

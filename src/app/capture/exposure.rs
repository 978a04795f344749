//! One frame of a capture: its samples in rising time across the shutter, and then their mean.

use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use crate::Result;
use crate::app::{Options, Run, interrupt};
use crate::render::{Drawn, Frame, FrameKind, Renderer, Sample};
use crate::scene::Settings;
use crate::time::{Timeline, nearest};
use crate::view::CameraControl;

pub struct Exposure<'a> {
    pub options: &'a Options,
    pub timeline: &'a Timeline,
    pub settings: Settings,
}

impl Exposure<'_> {
    pub fn sample_count(&self) -> u32 {
        Frame::sample_count(&self.settings, self.options.picture.show)
    }

    /// The world time at which a frame's shutter opens, unless the camera cuts after that.
    pub fn opening(&self, frame: u64) -> Duration {
        let share = if self.sample_count() > 1 { self.settings.shutter } else { 0.0 };
        self.timeline.world_time(frame).saturating_sub(nearest(f64::from(share) * self.timeline.world_length(frame)))
    }

    /// The run must be at the opening, and have its ticks up to the frame's moment. Gives the drawing thread's time too.
    pub fn draw(
        &self,
        index: u64,
        (run, camera): (&mut Run, &mut CameraControl),
        renderer: &mut Renderer,
        progress: &ProgressBar,
    ) -> Result<(Drawn, Duration)> {
        let (end, count) = (self.timeline.world_time(index), self.sample_count());
        let opening = self.opening(index).max(run.playback.last_cut_by(end)).min(end);
        let mut host = Duration::ZERO;
        let mut draw = |time: Duration, kind: FrameKind| {
            interrupt::check()?;
            let start = Instant::now();
            run.go_to(time);
            camera.turns = self.options.pace.turns(time, self.timeline.speed(), self.timeline.real_time(index));
            let frame = run.frame(camera, &self.options.picture, renderer.quality(), self.options.size);
            let drawn = renderer.draw_image(&run.playback, &Frame { kind, ..frame })?;
            host += drawn.submitted() - start;
            renderer.frames()?.gpu().wait().map(|()| drawn)
        };
        let mut last = None;
        for sample in Sample::all(count).filter(|_| count > 1) {
            let share = (f64::from(sample.index) + 0.5) / f64::from(count);
            last = Some(draw(opening + (end - opening).mul_f64(share), FrameKind::Sample(sample))?);
            progress.inc(1);
        }
        let shown = draw(end, FrameKind::showing(count))?;
        progress.inc(u64::from(count == 1));
        Ok((Drawn { counts: last.unwrap_or(shown).counts, ..shown }, host))
    }
}

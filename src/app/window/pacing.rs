//! A window's real time: how much has passed for the world, and when the next frame may start.

use std::time::{Duration, Instant};

use crate::app::WindowOptions;
use crate::time::{Smoother, nearest};

/// A window that is not drawing checks for ticks, saved files and Ctrl-C at this interval.
pub const POLL: Duration = Duration::from_millis(50);
/// A window that has not drawn for this long is out of sight, whether or not the system says so.
const UNSEEN: Duration = Duration::from_secs(1);
/// The interval between checks of the refresh rate. Wayland names a window's screen only after its first frame, and
/// sends no event for that or for a move.
const SCREEN_CHECK: Duration = Duration::from_millis(250);

pub struct Pacing {
    options: WindowOptions,
    /// The screen's refresh rate in millihertz, and the smoother that was made for that rate.
    smoother: Option<(u32, Smoother)>,
    next_screen_check: Instant,
    /// The instant that `--duration` counts from.
    started: Instant,
    /// When the clock was last given the time.
    updated: Instant,
    /// When the last frame ended.
    drawn: Instant,
    /// The earliest that the next frame may start.
    pub next_frame: Instant,
}

impl Pacing {
    pub fn new(options: WindowOptions) -> Self {
        let now = Instant::now();
        Self {
            options,
            smoother: None,
            next_screen_check: now,
            started: now,
            updated: now,
            drawn: now,
            next_frame: now,
        }
    }

    /// Under vsync, asks now and then for the refresh rate of the window's screen, in millihertz, and fits the smoother
    /// to it.
    pub fn follow_screen(&mut self, now: Instant, refresh_rate: impl FnOnce() -> Option<u32>) {
        if !self.options.vsync || now < self.next_screen_check {
            return;
        }
        self.next_screen_check = now + SCREEN_CHECK;
        let rate = refresh_rate().filter(|&rate| rate > 0);
        if rate != self.smoother.map(|(rate, _)| rate) {
            self.smoother = rate.map(|rate| (rate, Smoother::new(f64::from(rate) / 1e3)));
        }
    }

    /// Returns whether to notify the system of each frame. Wayland then holds the next one back until the screen
    /// refreshes.
    pub fn announces_frames(&self) -> bool {
        self.options.vsync
    }

    /// Returns the real time since the clock was last given any.
    pub fn elapsed(&mut self) -> Duration {
        let now = Instant::now();
        now - std::mem::replace(&mut self.updated, now)
    }

    /// Returns the elapsed time for a frame. Under vsync it is smoothed to whole refreshes, if the screen's rate is
    /// known.
    pub fn frame_time(&mut self) -> Duration {
        let measured = self.elapsed();
        self.smoother.as_mut().map_or(measured, |(_, smoother)| smoother.smooth(measured))
    }

    /// Notes the end of a frame that was asked for at `asked`, and returns its length.
    pub fn end_frame(&mut self, asked: Instant) -> Duration {
        self.drawn = Instant::now();
        if let Some(fps) = self.options.fps_cap {
            self.next_frame = (self.next_frame + nearest(fps.recip())).max(asked + nearest(0.5 / fps));
        }
        self.drawn - asked
    }

    /// Delays the next frame, because the surface had no texture to draw on.
    pub fn skip_frame(&mut self) {
        self.next_frame = Instant::now() + POLL;
    }

    /// Makes the end of the last frame the start of the run, for the world and for `--duration`.
    pub fn restart(&mut self) {
        self.started = self.drawn;
        self.updated = self.drawn;
    }

    /// Returns when a window that is not drawing must next wake.
    pub fn next_poll(&self) -> Instant {
        self.updated.max(self.drawn) + POLL
    }

    pub fn is_unseen(&self) -> bool {
        self.drawn.elapsed() >= UNSEEN
    }

    /// Returns when `--duration` runs out.
    pub fn end(&self) -> Option<Instant> {
        self.options.duration.map(|duration| self.started + duration)
    }
}

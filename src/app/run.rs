//! One run of a scene: a simulation on the tick thread, and the playback that its ticks come to.

use std::time::{Duration, Instant};

use super::ticker::{Ending, Report, SharedLogic, Ticker};
use super::{Interpolation, PictureOptions, Stats, interrupt};
use crate::Result;
use crate::load::{Files, WindowKeys};
use crate::logic::{Arrivals, Sources};
use crate::render::{Frame, Shot};
use crate::scene::keys::Render;
use crate::scene::{CameraControl, Playback, Quality};

/// How long a wait for ticks goes without looking for Ctrl-C.
const POLL: Duration = Duration::from_millis(50);

pub struct Run {
    pub ticker: Ticker,
    pub files: Files,
    pub playback: Playback,
    /// Zero until the scene has loaded.
    pub tick_rate: f64,
    /// Of a live feed.
    pub arrivals: Option<Arrivals>,
    pub feed_length: Option<Duration>,
    /// Whether there will be no more ticks.
    pub ended: bool,
    /// Whether logic has made the newest tick the last.
    pub has_quit: bool,
    pub window: WindowKeys,
    /// Whether there is a script, Rust logic or `--input-out`.
    pub reads_input: bool,
    assigned_render: Render,
}

impl Run {
    /// Starts to load, on the tick thread.
    pub fn start(sources: &Sources, logic: Option<SharedLogic>, ending: Ending) -> Result<Self> {
        let (sources, files) = sources.or_demo(logic.is_some());
        Ok(Self {
            assigned_render: sources.assigned_render()?,
            ticker: Ticker::spawn(sources, files.clone(), logic, ending)?,
            files,
            playback: Playback::new(),
            tick_rate: 0.0,
            arrivals: None,
            feed_length: None,
            ended: false,
            has_quit: false,
            window: WindowKeys::default(),
            reads_input: false,
        })
    }

    /// Whether the ticks so far reach `time`, or are all that logic wanted.
    pub fn covers(&self, time: Duration) -> bool {
        self.playback.newest_tick().is_some() && (self.playback.horizon() >= time || (self.has_quit && self.ended))
    }

    /// Waits until the ticks reach `time` or end, and goes there. Gives the time spent waiting.
    pub fn seek(&mut self, time: Duration, stats: &mut Stats) -> Result<Duration> {
        let mut waited = Duration::ZERO;
        while !self.covers(time) && !self.ended {
            interrupt::check()?;
            let start = Instant::now();
            self.ticker.request(time);
            let reports = self.ticker.collect(POLL);
            waited += start.elapsed();
            self.receive(reports, |_, cost| stats.add_tick(cost))?;
            // As they come, so that a long way takes no more memory than a short one.
            self.playback.advance_to(time);
        }
        self.playback.advance_to(time);
        Ok(waited)
    }

    /// Takes the ticks that are ready, and tells the time and cost of each after tick 0.
    pub fn poll(&mut self, each: impl FnMut(Duration, Duration)) -> Result<()> {
        self.receive(self.ticker.collect(Duration::ZERO), each)
    }

    fn receive(&mut self, reports: Vec<Report>, mut each: impl FnMut(Duration, Duration)) -> Result<()> {
        for report in reports {
            match report {
                Report::Loaded { tick_rate, arrivals, window, reads_input } => {
                    (self.tick_rate, self.arrivals, self.window, self.reads_input) =
                        (tick_rate, arrivals, window, reads_input);
                }
                Report::FeedLength(length) => self.feed_length = Some(length),
                Report::Tick { changes, cost } => {
                    if changes.tick > 0 {
                        each(changes.time, cost);
                    }
                    self.has_quit = changes.summary.has_quit;
                    self.playback.push(*changes)?;
                }
                Report::Ended(outcome) => {
                    self.ended = true;
                    outcome?;
                }
            }
        }
        Ok(())
    }

    /// What to draw for the present moment.
    pub fn frame(
        &self,
        camera: &mut CameraControl,
        picture: &PictureOptions,
        preset: Quality,
        size: [u32; 2],
    ) -> Frame {
        let playback = &self.playback;
        let mut shot = |moment| Shot { moment, viewpoint: camera.viewpoint(playback, moment, size) };
        let (shot, left) = match picture.interpolation {
            Interpolation::On => (shot(playback.moment()), None),
            Interpolation::Off => (shot(playback.reached()), None),
            Interpolation::Compare => (shot(playback.moment()), Some(shot(playback.reached()))),
        };
        let settings = picture.settings(preset, &playback.render, &self.assigned_render);
        Frame { size, shot, left, selection: None, settings, show: picture.show }
    }
}

//! What a window shows and how it runs, apart from the window itself.

use std::path::PathBuf;
use std::time::Duration;

use glam::Vec2;

use super::watch::Watch;
use crate::app::view::View;
use crate::app::{Ending, Look, Options, Playback, SharedLogic, Sources, Stats};
use crate::limits::TEXTURE_SIDE;
use crate::logic::{Button, Click};
use crate::render::Frame;
use crate::scene::Quality;
use crate::time::{Clock, Lead, LiveBuffer, nearest};
use crate::{Error, ErrorKind, Result};

pub struct Session {
    pub playback: Playback,
    pub clock: Clock,
    pub view: View,
    pub look: Look,
    /// The quality that the scene's own keys and the flags start from.
    pub preset: Quality,
    /// Why logic has stopped. The picture stays up under it.
    pub failure: Option<Error>,
    /// Of the newest tick.
    pub tick_cost: Duration,
    pub sources: Sources,
    logic: Option<SharedLogic>,
    /// The world time at which each run starts.
    start: Duration,
    /// A run that is loading, or has failed to. It takes over once it has a picture.
    successor: Option<Successor>,
    watch: Watch,
    lead: Lead,
    live: LiveBuffer,
}

struct Successor {
    playback: Playback,
    keeps_view: bool,
}

impl Session {
    /// Waits for the first picture's ticks, so that a fault at start-up is an error and not a message.
    pub fn load(options: &Options, paused: bool, logic: Option<SharedLogic>, stats: &mut Stats) -> Result<Self> {
        let start = nearest(options.pace.at);
        let mut playback = Playback::start(&options.sources, logic.clone(), Ending::Never)?;
        playback.seek(start, start, stats)?;
        let mut clock = Clock::new(options.pace.speed, paused, options.pace.max_stall);
        clock.restart(start, playback.stage.horizon());
        let mut watch = Watch::new();
        watch.add(playback.files.touched());
        Ok(Self {
            playback,
            clock,
            view: View::new(options.placement),
            look: options.look,
            preset: Quality::High,
            failure: None,
            tick_cost: Duration::ZERO,
            sources: options.sources.clone(),
            logic,
            start,
            successor: None,
            watch,
            lead: Lead::default(),
            live: LiveBuffer::default(),
        })
    }

    /// Whether each frame may differ from the last.
    pub fn is_moving(&self) -> bool {
        self.clock.is_running() && self.failure.is_none()
    }

    /// Lets real time pass and orders the ticks that fall due. It never waits for one. Says whether
    /// there is something new to draw.
    pub fn update(&mut self, elapsed: Duration, stats: &mut Stats) -> bool {
        self.watch.add(self.successor.as_ref().map_or(&self.playback, |next| &next.playback).files.touched());
        if self.watch.has_changed(elapsed)
            && let Err(error) = self.reload()
        {
            log::warn!("{error}");
        }
        let before = self.clock.time();
        let outcome = self.poll_successor(stats).and_then(|replaced| {
            let polled = self.playback.poll(|time, cost| {
                self.clock.admit(time);
                self.lead.note_tick(cost);
                self.tick_cost = cost;
                stats.add_tick(cost);
            });
            polled.map(|()| replaced)
        });
        let paced = self.paced(elapsed);
        self.clock.advance(paced);
        self.lead.note_frame(paced);
        self.playback.ticker.order(self.clock.wanted(self.lead.get()));
        let news = outcome.unwrap_or_else(|error| {
            self.fail(error);
            true
        });
        news || self.clock.time() != before
    }

    fn paced(&mut self, elapsed: Duration) -> Duration {
        let Playback { setup, stage, newest, .. } = &self.playback;
        let Some(arrivals) = setup.arrivals.as_ref().filter(|arrivals| !arrivals.ended()) else { return elapsed };
        let (lines, dt) = (arrivals.lines(), setup.tick_rate.recip());
        let unmade = nearest(lines.saturating_sub(newest.unwrap_or(0)) as f64 * dt);
        self.live.pace(elapsed, lines, stage.horizon() + unmade - self.clock.time(), nearest(dt))
    }

    /// Says whether it has taken over.
    fn poll_successor(&mut self, stats: &mut Stats) -> Result<bool> {
        if let Some(Successor { playback, .. }) = &mut self.successor {
            playback.poll(|_, cost| stats.add_tick(cost))?;
            playback.advance_to(self.start);
        }
        let Some(successor) = self.successor.take_if(|next| next.playback.covers(self.start)) else { return Ok(false) };
        (self.playback, self.failure) = (successor.playback, None);
        self.clock.restart(self.start, self.playback.stage.horizon());
        if !successor.keeps_view {
            self.view.reset();
        }
        Ok(true)
    }

    pub fn fail(&mut self, error: Error) {
        if self.failure.as_ref().is_none_or(|shown| shown.to_string() != error.to_string()) {
            log::error!("{error}");
        }
        // Not before now: a simulation may be adding to the file as it plays.
        self.watch.add(self.sources.feed.clone().filter(|feed| feed.is_file()));
        self.failure = Some(error);
    }

    /// Starts the scene again from its files.
    pub fn reload(&mut self) -> Result<()> {
        if self.sources.feed.as_ref().is_some_and(|feed| feed == "-" || !feed.is_file()) {
            return Err(Error::new(
                ErrorKind::File,
                "the scene cannot restart, since a piped feed cannot be read again",
            ));
        }
        self.restart(self.successor.as_ref().is_none_or(|next| next.keeps_view))
    }

    /// Shows another file, without the logic and the names that went with the last.
    pub fn open(&mut self, file: PathBuf) -> Result<()> {
        if self.logic.is_some() {
            return Err(Error::new(ErrorKind::File, "this program's logic belongs to its own scene"));
        }
        let Sources { seed, tick_rate, environment, background, assignments, .. } = std::mem::take(&mut self.sources);
        self.sources =
            Sources { file: Some(file), seed, tick_rate, environment, background, assignments, ..Sources::default() };
        self.watch = Watch::new();
        self.restart(false)
    }

    fn restart(&mut self, keeps_view: bool) -> Result<()> {
        self.successor.as_ref().map_or(&self.playback, |next| &next.playback).ticker.stop();
        let playback = Playback::start(&self.sources, self.logic.clone(), Ending::Never)?;
        playback.ticker.order(self.start);
        self.successor = Some(Successor { playback, keeps_view });
        Ok(())
    }

    pub fn set_tick_rate(&mut self, rate: f64) {
        self.playback.setup.tick_rate = rate;
        self.playback.ticker.set_rate(rate);
    }

    /// Brings the stage up to the clock. Until the next call, drawing and picking see that moment.
    pub fn catch_up(&mut self) {
        self.playback.advance_to(self.clock.time());
    }

    pub fn frame(&mut self, size: [u32; 2]) -> Frame {
        let mut frame = self.playback.frame(&mut self.view, &self.look, self.preset, size);
        // A window can be dragged to any size, and had better lose samples than its picture.
        frame.settings.supersample = frame.settings.supersample.min(TEXTURE_SIDE / size[0].max(size[1]));
        frame
    }

    /// What a click at a point in pixels would hit.
    pub fn pick(&mut self, button: Button, pixel: Vec2, size: [u32; 2]) -> Click {
        let (frame, size) = (self.frame(size), Vec2::from(size.map(|side| side as f32)));
        let point = (pixel / size * 2.0 - 1.0) * Vec2::new(1.0, -1.0);
        let shot = frame.left.filter(|_| point.x < 0.0).unwrap_or(frame.shot);
        let hit = self.playback.stage.pick(shot.viewpoint.ray(point, size.x / size.y), shot.moment, &shot.viewpoint);
        Click { button, node: hit.map(|hit| hit.node), position: hit.map(|hit| hit.position) }
    }
}

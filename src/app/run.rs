//! One run of a scene: a simulation on the tick thread, and the playback that its ticks come to.

use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::ticker::{Ending, Report, SharedLogic, Ticker};
use super::{PictureOptions, RunEnd, Stats, interrupt};
use crate::Result;
use crate::files::Files;
use crate::keys::{Quality, Render};
use crate::load::WindowKeys;
use crate::logic::{Arrivals, Sources};
use crate::playback::Playback;
use crate::render::Frame;
use crate::scene::{Changes, LogicState, RunSettings, Settings};
use crate::view::{Director, FilmMoment, Pace, Scout, TimeMap};

/// The drawing thread's side of a run. It asks the ticker for ticks, and gives them to the playback.
pub struct Run {
    pub ticker: Ticker,
    pub files: Files,
    pub playback: Playback,
    pub scout: Scout,
    /// The ticks in a second. It is zero until the scene has loaded.
    pub tick_rate: f64,
    /// How many lines have arrived, if the feed is live.
    pub arrivals: Option<Arrivals>,
    /// The time of the feed's last line, once the ticks have gone past it.
    pub feed_end: Option<Duration>,
    /// Whether there will be no more ticks.
    pub ended: bool,
    /// What the newest tick or answer says of the logic. The playback's own `Summary` is as old as the picture.
    pub logic: LogicState,
    /// The time of the tick or the answer in which logic quit.
    pub quit_time: Option<Duration>,
    /// How many answers logic has made between ticks.
    pub answers: u64,
    /// The settings that count as a player's choices, with those of earlier plays.
    pub chosen_settings: RunSettings,
    pub window: WindowKeys,
    /// Whether anything reads input: a script with a `tick` or a `respond`, Rust logic or `--input-out`.
    pub reads_input: bool,
    assigned_render: Render,
}

impl Run {
    /// Starts to load the scene on the tick thread. `history` is the memory for going back, in bytes.
    pub fn start(sources: &Sources, logic: Option<SharedLogic>, ending: Ending, history: usize) -> Result<Self> {
        let (sources, files) = sources.for_next_run(logic.is_some());
        Ok(Self {
            assigned_render: sources.assigned_render()?,
            chosen_settings: sources.chosen_settings.clone(),
            ticker: Ticker::spawn(sources, files.clone(), logic, ending)?,
            files,
            playback: Playback::with_history(history),
            scout: Scout::default(),
            tick_rate: 0.0,
            arrivals: None,
            feed_end: None,
            ended: false,
            logic: LogicState::default(),
            quit_time: None,
            answers: 0,
            window: WindowKeys::default(),
            reads_input: false,
        })
    }

    /// Returns whether the ticks and answers so far reach `time`, or have ended because logic quit.
    pub fn covers(&self, time: Duration) -> bool {
        let is_reached = self.playback.horizon() >= time && self.logic.next_call.is_none_or(|call| call > time);
        self.playback.newest_tick().is_some() && (is_reached || (self.quit_time.is_some() && self.ended))
    }

    /// Waits until the ticks reach `time` or end, and goes there. Returns the time spent waiting.
    pub fn seek(&mut self, time: Duration, stats: &mut Stats) -> Result<Duration> {
        self.seek_with_ticks(time, time, stats)
    }

    /// Goes to `shown`, and waits for the ticks up to a later `time` too.
    pub fn seek_with_ticks(&mut self, shown: Duration, time: Duration, stats: &mut Stats) -> Result<Duration> {
        let mut waited = Duration::ZERO;
        let mut reading = None;
        while !self.covers(time) && !self.ended {
            interrupt::check()?;
            let start = Instant::now();
            self.ticker.request(time);
            let reports = self.ticker.collect(interrupt::POLL);
            waited += start.elapsed();
            self.receive(reports, |_, cost| stats.add_tick(cost))?;
            if let percent @ 1.. = self.files.percent_read() {
                reading.get_or_insert_with(reading_bar).set_position(percent.into());
            }
            // Ticks are applied as they come, so that a long seek takes no more memory than a short one.
            self.go_to(shown);
        }
        self.go_to(shown);
        Ok(waited)
    }

    /// Goes to a time, as far as the ticks so far and the history allow.
    pub fn go_to(&mut self, time: Duration) {
        self.playback.seek(time);
    }

    /// Returns the earliest time that the history can go back to.
    pub fn earliest(&self) -> Duration {
        self.playback.earliest()
    }

    /// Returns whether the scene can run again to make the same ticks. It cannot if anything reads input, or if its
    /// feed is a pipe.
    pub fn can_repeat(&self, sources: &Sources) -> bool {
        !self.reads_input && !sources.has_piped_feed()
    }

    /// Returns the world time that a tick would have if the present tick rate had held from the start.
    pub fn time_of(&self, tick: u64) -> Duration {
        crate::time::nearest(tick as f64 / self.tick_rate)
    }

    /// Makes the map from film time to world time that the flags ask for. The run must have loaded.
    pub fn time_map(&self, pace: &Pace, sources: &Sources, end: &RunEnd) -> Result<TimeMap> {
        let idle = sources.is_table().then(|| self.playback.idle_spans());
        TimeMap::new(pace, self.playback.summary.tables, idle, || end.wait(self))
    }

    /// Takes the ticks that are ready. It calls `each` with the time and the cost of every tick after tick 0.
    pub fn poll(&mut self, each: impl FnMut(Duration, Duration)) -> Result<()> {
        self.receive(self.ticker.collect(Duration::ZERO), each)
    }

    fn receive(&mut self, reports: Vec<Report>, mut each: impl FnMut(Duration, Duration)) -> Result<()> {
        for report in reports {
            match report {
                Report::Loaded { tick_rate, arrivals, window, reads_input } => {
                    self.tick_rate = tick_rate;
                    self.arrivals = arrivals;
                    self.window = window;
                    self.reads_input = reads_input;
                }
                Report::FeedEnded(time) => self.feed_end = Some(time),
                Report::Tick { changes, cost } => {
                    if changes.tick > 0 {
                        each(changes.time, cost);
                        // A tick's other settings may be part of the game, as a fade of the exposure or the volume is.
                        let render = Render { quality: changes.settings.render.quality.clone(), ..Render::new() };
                        self.chosen_settings.render.update(&render);
                    }
                    self.push(changes.into())?;
                }
                Report::Answer(changes) => {
                    self.answers += 1;
                    self.chosen_settings.update(&changes.settings);
                    self.push(changes.into())?;
                }
                Report::Ended(outcome) => {
                    self.ended = true;
                    outcome?;
                }
            }
        }
        Ok(())
    }

    fn push(&mut self, changes: Arc<Changes>) -> Result<()> {
        self.logic = changes.summary.logic;
        let time = changes.time;
        self.scout.push(&changes)?;
        self.playback.push_shared(changes)?;
        self.quit_time = self.logic.has_quit.then(|| time.min(self.playback.horizon()));
        Ok(())
    }

    /// Makes the frame that shows the playback's present moment.
    pub fn frame(
        &self,
        director: &mut Director,
        at: FilmMoment,
        picture: &PictureOptions,
        preset: Quality,
        size: [u32; 2],
    ) -> Frame {
        let settings = self.settings(picture, preset);
        let frame = director.frame(&self.playback, &self.scout, at, picture.interpolation, size, settings);
        Frame { show: picture.show, ..frame }
    }

    /// Merges a quality preset, the `[render]` keys of the scene and its logic, and the flags.
    pub fn settings(&self, picture: &PictureOptions, preset: Quality) -> Settings {
        picture.settings(preset, &self.playback.settings.render, &self.assigned_render)
    }
}

/// Makes the bar for reading a long table. It is drawn only if standard error is a terminal.
fn reading_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("reading the table {wide_bar} {pos}%")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(100).with_style(style).with_finish(ProgressFinish::AndClear)
}

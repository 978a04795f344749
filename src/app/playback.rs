//! One run of a scene as drawing sees it: ticks come from their thread, and frames go to the renderer.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::setup::{self, Setup};
use super::ticker::{Ending, Report, Ticker};
use super::view::{Mount, View};
use super::{Interpolation, Look, SharedLogic, Sources, Stats, interrupt};
use crate::Result;
use crate::load::Files;
use crate::render::{Frame, Shot};
use crate::scene::{Changes, Moment, Quality, Sphere, Stage};

/// How long a wait for ticks goes without looking for Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(50);

pub struct Playback {
    pub ticker: Ticker,
    pub files: Files,
    pub stage: Stage,
    pub setup: Setup,
    /// Where the stage has been advanced to.
    pub moment: Moment,
    /// The number of the newest tick, once tick 0 has come.
    pub newest: Option<u64>,
    /// The newest tick that spawned, despawned or changed a node in more than pose.
    pub restructured: u64,
    pub feed_length: Option<Duration>,
    /// Whether there will be no more ticks.
    pub ended: bool,
    is_model: bool,
    model_bounds: Option<Sphere>,
    /// Whether the newest tick has a camera.
    has_camera: bool,
    /// When each tick that takes the last camera away falls.
    camera_losses: VecDeque<Duration>,
    lost_camera: Option<Mount>,
}

impl Playback {
    /// Starts to load, on the tick thread.
    pub fn start(sources: &Sources, logic: Option<SharedLogic>, ending: Ending) -> Result<Self> {
        let (sources, files) = setup::with_demo(sources, logic.is_some());
        Ok(Self {
            is_model: sources.is_model(),
            ticker: Ticker::spawn(sources, files.clone(), logic, ending)?,
            files,
            stage: Stage::default(),
            setup: Setup::default(),
            moment: Moment::default(),
            newest: None,
            restructured: 0,
            feed_length: None,
            ended: false,
            model_bounds: None,
            has_camera: false,
            camera_losses: VecDeque::new(),
            lost_camera: None,
        })
    }

    /// Whether the ticks so far reach `time`.
    pub fn covers(&self, time: Duration) -> bool {
        self.newest.is_some() && self.stage.horizon() >= time
    }

    /// Waits until the ticks reach `wanted` or end, and goes to `shown`. Gives the time spent waiting.
    pub fn seek(&mut self, shown: Duration, wanted: Duration, stats: &mut Stats) -> Result<Duration> {
        let mut waited = Duration::ZERO;
        while !self.covers(wanted) && !self.ended {
            interrupt::check()?;
            let start = Instant::now();
            self.ticker.order(wanted);
            let reports = self.ticker.collect(PATIENCE);
            waited += start.elapsed();
            self.receive(reports, |_, cost| stats.add_tick(cost))?;
            // As they come, so that a long way takes no more memory than a short one.
            self.advance_to(shown);
        }
        self.advance_to(shown);
        Ok(waited)
    }

    /// Takes the ticks that are ready, and tells the time and cost of each after tick 0.
    pub fn poll(&mut self, each: impl FnMut(Duration, Duration)) -> Result<()> {
        self.receive(self.ticker.collect(Duration::ZERO), each)
    }

    fn receive(&mut self, reports: Vec<Report>, mut each: impl FnMut(Duration, Duration)) -> Result<()> {
        for report in reports {
            match report {
                Report::Loaded(setup) => self.setup = *setup,
                Report::FeedLength(length) => self.feed_length = Some(length),
                Report::Tick { changes, .. } if changes.tick == 0 => {
                    self.push(*changes);
                    self.advance_to(Duration::ZERO);
                    let unmeasured = self.is_model && self.stage.subject().is_none();
                    self.model_bounds = unmeasured.then(|| self.stage.bounds(self.moment)).flatten();
                }
                Report::Tick { changes, cost } => {
                    each(changes.time, cost);
                    self.push(*changes);
                }
                Report::Ended(outcome) => {
                    self.ended = true;
                    outcome?;
                }
            }
        }
        Ok(())
    }

    fn push(&mut self, changes: Changes) {
        let has_camera = changes.summary.camera.is_some();
        if std::mem::replace(&mut self.has_camera, has_camera) && !has_camera {
            self.camera_losses.push_back(changes.time);
        }
        if !changes.nodes.is_empty() || !changes.despawned.is_empty() {
            self.restructured = changes.tick;
        }
        self.newest = Some(changes.tick);
        self.stage.push(changes);
    }

    pub fn advance_to(&mut self, time: Duration) {
        // The view stays where the camera was at its very end, whichever frames happened to be drawn.
        while let Some(loss) = self.camera_losses.pop_front_if(|loss| *loss <= time) {
            let end = self.stage.advance_to(loss - Duration::from_nanos(1));
            self.lost_camera = Mount::of(&self.stage, end);
        }
        self.moment = self.stage.advance_to(time);
    }

    /// What to draw for the present moment.
    pub fn frame(&self, view: &mut View, look: &Look, preset: Quality, size: [u32; 2]) -> Frame {
        let mut shot = |moment| {
            let camera = Mount::of(&self.stage, moment).or_else(|| self.lost_camera.clone());
            let subject = self.stage.subject().or(self.model_bounds);
            Shot { moment, viewpoint: view.viewpoint(camera, subject, self.is_model, size[0] as f32 / size[1] as f32) }
        };
        let (shot, left) = match look.interpolation {
            Interpolation::On => (shot(self.moment), None),
            Interpolation::Off => (shot(self.stage.reached()), None),
            Interpolation::Compare => (shot(self.moment), Some(shot(self.stage.reached()))),
        };
        Frame { size, shot, left, settings: self.setup.settings(preset, look), show: look.show }
    }
}

//! What a window shows and how it runs, apart from the window itself.

use std::path::PathBuf;
use std::time::Duration;

use super::directing::Directing;
use super::watch::Watch;
use crate::app::{Ending, Options, PictureOptions, Player, Run, RunEnd, SharedLogic, Stats};
use crate::files::FileVersion;
use crate::id::NodeId;
use crate::keys::Quality;
use crate::logic::Sources;
use crate::output::is_piped;
use crate::render::{Annotations, Frame};
use crate::scene::{Calendar, Settings, aspect_of};
use crate::time::{Clock, Lead, LiveBuffer, nearest};
use crate::view::{Director, FilmMoment, Pace};
use crate::{Error, ErrorKind, Result};

pub struct Session {
    pub run: Run,
    pub clock: Clock,
    pub director: Director,
    pub directing: Directing,
    pub picture: PictureOptions,
    /// The quality that the scene's own keys and the flags start from.
    pub preset: Quality,
    /// Why logic has stopped. The picture stays up under it.
    pub failure: Option<Error>,
    /// Why the last filter, colour or file of shots was refused. The scene plays on as it was.
    pub refusal: Option<Error>,
    /// The time that the newest tick took to make.
    pub tick_cost: Duration,
    pub sources: Sources,
    /// The player, if this is a packed game.
    pub player: Option<Player>,
    /// Whether playing starts again at the timeline's end.
    pub is_looped: bool,
    /// The text that an input method is composing.
    pub composing: String,
    pub(super) run_end: RunEnd,
    /// The selected node that the view has been slid for.
    pub(super) uncovered: Option<NodeId>,
    pace: Pace,
    /// The memory for going back in time, in bytes.
    history: usize,
    logic: Option<SharedLogic>,
    /// The world time at which the first run starts, and to which a reload goes back.
    start: Duration,
    /// A run that is loading, or has failed to. It takes over once it has a picture.
    successor: Option<Successor>,
    watch: Watch,
    lead: Lead,
    live: LiveBuffer,
}

/// A run that is to replace the present one, after a reload, a new file or a rewind past the history.
struct Successor {
    run: Run,
    /// The world time at which it takes over.
    start: Duration,
    change: Change,
}

/// How a successor differs from the run before it.
#[derive(Clone, PartialEq)]
enum Change {
    /// It runs the same files, so the camera and the speed stay as they are.
    Restart,
    NewFile,
    /// It shows the same tables with these `--track` keys, from the same moment of their own time.
    TableKeys(Vec<String>),
}

impl Session {
    /// Loads the scene and waits for the first picture's ticks, so that a fault at start-up ends the program.
    pub fn load(options: &Options, paused: bool, logic: Option<SharedLogic>, stats: &mut Stats) -> Result<Self> {
        let sources = Sources { exploration: Some(Default::default()), ..options.sources.clone() };
        let mut run = Run::start(&sources, logic.clone(), Ending::Never, options.history)?;
        run.seek(Duration::ZERO, stats)?;
        let run_end = RunEnd::counting(&options.sources);
        let time_map = run.time_map(&options.pace, &options.sources, &run_end)?;
        let start = time_map.start();
        let clock = time_map.window_clock(paused);
        let mut session = Self {
            run,
            clock,
            directing: Directing::default(),
            director: Director::new(time_map, options.sources.camera_override),
            picture: options.picture,
            preset: Quality::High,
            failure: None,
            refusal: None,
            tick_cost: Duration::ZERO,
            sources,
            player: options.player.clone(),
            is_looped: false,
            composing: String::new(),
            run_end,
            uncovered: None,
            history: options.history,
            pace: options.pace.clone(),
            logic,
            start,
            successor: None,
            watch: if options.player.is_some() { Watch::idle() } else { Watch::new() },
            lead: Lead::default(),
            live: LiveBuffer::default(),
        };
        session.go_to_first_picture(stats)?;
        Ok(session)
    }

    fn go_to_first_picture(&mut self, stats: &mut Stats) -> Result<()> {
        self.load_shots()?;
        // Logic that reads the keyboard may do anything, so it cannot be rehearsed.
        let has_live_input = self.run.reads_input && self.sources.input.is_none();
        if self.logic.is_none() && !self.sources.has_piped_feed() && !has_live_input {
            self.run.rehearse(&mut self.director, &self.sources)?;
        }
        let start = self.director.time_map.start();
        self.run.seek_with_ticks(start, self.ticks_needed(0.0), stats)?;
        let horizon = self.run.playback.horizon();
        self.clock.restart(start.min(horizon), horizon);
        self.play_shots(true);
        self.watch.add(self.run.files.take_touched());
        Ok(())
    }

    /// Returns whether each frame may differ from the last.
    pub fn is_moving(&self) -> bool {
        self.clock.is_running() && self.failure.is_none() && !self.is_held()
    }

    /// Lets real time pass and requests the ticks that fall due. It never waits for one. Returns whether
    /// there is something new to draw.
    pub fn update(&mut self, elapsed: Duration, stats: &mut Stats) -> bool {
        self.watch.add(self.successor.as_ref().map_or(&self.run, |next| &next.run).files.take_touched());
        if self.watch.has_changed()
            && let Err(error) = self.reload()
        {
            log::warn!("{error}");
        }
        let before = (self.clock.time(), self.directing.playhead, self.run.answers);
        let has_new_shots = self.poll_shots();
        let outcome = self.poll_successor(stats).and_then(|replaced| {
            let polled = self.run.poll(|time, cost| {
                self.clock.admit(time);
                self.lead.note_tick(cost);
                self.tick_cost = cost;
                stats.add_tick(cost);
            });
            polled.map(|()| replaced)
        });
        let paced = self.paced(elapsed);
        match self.directing.playhead {
            _ if self.is_rewinding() || self.is_held() => {}
            Some(playhead) => self.advance_playhead(playhead, paced),
            None => {
                self.clock.advance(paced);
                self.pass_over_idle_time();
                self.stop_at_the_ends();
            }
        }
        self.lead.note_frame(paced);
        self.allow_answer();
        match self.sources.input {
            Some(_) => self.run.ticker.request(self.wanted()),
            None => self.run.ticker.request_unless_paused(self.wanted()),
        }
        let has_changed = outcome.unwrap_or_else(|error| {
            self.fail(error);
            true
        });
        has_changed || has_new_shots || (self.clock.time(), self.directing.playhead, self.run.answers) != before
    }

    /// Returns the time that the ticks should reach, so that the next frames need not wait for them.
    fn wanted(&self) -> Duration {
        let lead = self.lead.get();
        match self.directing.playhead {
            Some(playhead) => self.ticks_needed(playhead).max(self.ticks_needed(playhead + self.clock.step_in(lead))),
            None => self.clock.wanted(lead),
        }
    }

    /// Returns how much real time to count. To keep up with a live feed, it is a little more or less than `elapsed`.
    fn paced(&mut self, elapsed: Duration) -> Duration {
        let Run { playback, arrivals, tick_rate, .. } = &self.run;
        let Some(arrivals) = arrivals else { return elapsed };
        if arrivals.ended() || self.clock.is_in_the_past() {
            return elapsed;
        }
        let lines = arrivals.lines();
        let dt = tick_rate.recip();
        let unmade = nearest(lines.saturating_sub(playback.newest_tick().unwrap_or(0)) as f64 * dt);
        self.live.pace(elapsed, lines, playback.horizon() + unmade - self.clock.time(), nearest(dt))
    }

    /// Takes the successor's ticks, and lets it take over once it has a picture. Returns whether it took over.
    fn poll_successor(&mut self, stats: &mut Stats) -> Result<bool> {
        let shown =
            self.run.playback.summary.tables.map(|tables| tables.calendar.start + Calendar::nanos(self.clock.time()));
        if let Some(Successor { run, start, change }) = &mut self.successor {
            let polled = run.poll(|_, cost| stats.add_tick(cost));
            if !matches!(change, Change::TableKeys(_)) {
                polled?;
            } else if let Err(error) = polled {
                self.refusal = Some(error);
                self.successor = None;
                return Ok(true);
            } else if let Some((shown, tables)) = shown.zip(run.playback.summary.tables) {
                *start =
                    Duration::from_nanos(shown.saturating_sub(tables.calendar.start).max(0) as u64).min(tables.end);
                run.ticker.request(*start);
            }
            run.go_to(*start);
        }
        let Some(successor) = self.successor.take_if(|next| next.run.covers(next.start)) else { return Ok(false) };
        self.run = successor.run;
        self.failure = None;
        self.clock.restart(successor.start.min(self.run.playback.horizon()), self.run.playback.horizon());
        let is_new_file = successor.change == Change::NewFile;
        match successor.change {
            Change::Restart => {}
            Change::NewFile => {
                let time_map = self.run.time_map(&self.pace, &self.sources, &self.run_end)?;
                self.play_shots(false);
                self.clock.speed = time_map.speed();
                self.director = Director::new(time_map, self.sources.camera_override);
            }
            Change::TableKeys(keys) => {
                log::debug!(target: "inbetween::frames", "the new table is ready");
                self.sources.tracks = keys;
                let pace = Pace { at: None, ..self.pace.clone() };
                self.director.time_map = self.run.time_map(&pace, &self.sources, &self.run_end)?;
                self.director.camera.stop_following();
            }
        }
        self.reload_shots();
        if is_new_file {
            self.play_shots(true);
        }
        Ok(true)
    }

    /// Starts a run that shows the tables with other `--track` keys. The present one plays on until that has a picture.
    pub(super) fn show_tables_with(&mut self, keys: Vec<String>) {
        log::debug!(target: "inbetween::frames", "a new table is asked for");
        let sources = Sources { tracks: keys.clone(), ..self.sources.clone() };
        match Run::start(&sources, None, Ending::Never, self.history) {
            Ok(run) => self.successor = Some(Successor { run, start: Duration::MAX, change: Change::TableKeys(keys) }),
            Err(error) => self.fail(error),
        }
        self.refusal = None;
    }

    /// Shows an error over the picture, until a restart succeeds.
    pub fn fail(&mut self, error: Error) {
        if self.failure.as_ref().is_none_or(|shown| shown.to_string() != error.to_string()) {
            log::error!("{error}");
        }
        // The feed's file is watched only after a failure, since another program may be adding to it as it plays.
        let feed = self.sources.feed.iter().filter(|feed| !is_piped(feed));
        self.watch.add(feed.map(|feed| (feed.clone(), FileVersion::of(feed))));
        self.failure = Some(error);
    }

    /// Starts the scene again from its files.
    pub fn reload(&mut self) -> Result<()> {
        if self.sources.has_piped_feed() {
            return Err(Error::new(
                ErrorKind::File,
                "the scene cannot restart, since a piped feed cannot be read again",
            ));
        }
        self.run_end = RunEnd::counting(&self.sources);
        self.sources.exploration = Some(Default::default());
        let is_new_file = self.successor.as_ref().is_some_and(|next| next.change == Change::NewFile);
        self.restart(self.start, if is_new_file { Change::NewFile } else { Change::Restart })
    }

    /// Shows another file. It drops the flags that belonged to the last one, such as `--script`, `--feed` and
    /// `--follow`. It fails in a program that has Rust logic.
    pub fn open(&mut self, file: PathBuf) -> Result<()> {
        if self.logic.is_some() {
            return Err(Error::new(ErrorKind::File, "this program's logic belongs to its own scene"));
        }
        let Sources { seed, tick_rate, camera_override, size, environment, background, assignments, guard, .. } =
            std::mem::take(&mut self.sources);
        self.sources = Sources {
            file: Some(file),
            seed,
            tick_rate,
            camera_override,
            size,
            environment,
            background,
            assignments,
            guard,
            exploration: Some(Default::default()),
            ..Sources::default()
        };
        self.watch = Watch::new();
        self.run_end = RunEnd::new(&self.sources);
        self.start = Duration::ZERO;
        self.pace.at = None;
        self.restart(self.start, Change::NewFile)
    }

    /// Returns whether the clock is waiting for a new run of the same scene, after a rewind past the history or a
    /// reload. It waits only if the scene can be repeated and has not failed.
    pub(super) fn is_rewinding(&self) -> bool {
        self.successor.as_ref().is_some_and(|next| next.change == Change::Restart)
            && self.run.can_repeat(&self.sources)
            && self.failure.is_none()
    }

    /// Returns the displayed time, or the time that a rewind is going to. The clock stays at the old time meanwhile.
    pub(super) fn destination(&self) -> Duration {
        match &self.successor {
            Some(next) if self.is_rewinding() => next.start,
            _ => self.clock.time(),
        }
    }

    /// Goes to a time. For a time before the history, the scene runs again from its start if that gives the same ticks.
    /// Otherwise the clock stops at the oldest time that is kept.
    pub fn go_to(&mut self, time: Duration) {
        let is_lost = time < self.run.earliest() && self.run.can_repeat(&self.sources);
        match &mut self.successor {
            Some(Successor { change: Change::TableKeys(_), .. }) => {}
            Some(next) if next.run.earliest() <= time => {
                next.start = time;
                next.run.ticker.request(time);
            }
            next if is_lost || next.is_some() => {
                self.restart(time, Change::Restart).unwrap_or_else(|error| self.fail(error))
            }
            _ => {}
        }
        self.clock.seek(time.max(self.run.earliest()));
    }

    /// Starts a successor, and stops the ticks of the run before it.
    fn restart(&mut self, start: Duration, change: Change) -> Result<()> {
        self.successor.as_ref().map_or(&self.run, |next| &next.run).ticker.stop();
        let run = Run::start(&self.sources, self.logic.clone(), Ending::Never, self.history)?;
        run.ticker.request(start);
        self.successor = Some(Successor { run, start, change });
        Ok(())
    }

    pub fn set_tick_rate(&mut self, rate: f64) {
        self.run.tick_rate = rate;
        self.run.ticker.set_rate(rate);
    }

    /// Brings the playback up to the clock. Until the next call, drawing and picking see that moment.
    pub fn catch_up(&mut self) {
        self.run.go_to(self.clock.time());
    }

    /// Makes the frame that shows the playback's moment.
    pub fn frame(&mut self, size: [u32; 2]) -> Frame {
        let at = FilmMoment { playhead: self.directing.playhead, world_time: self.run.playback.time() };
        self.run.frame(&mut self.director, at, &self.picture, self.preset, size).within_limits()
    }

    /// Returns all that is written on a frame.
    pub fn annotate(&self, frame: &Frame) -> Result<Annotations> {
        let mut annotations = self.director.annotate(&self.run.playback, frame, self.directing.playhead)?;
        annotations.over_hud.extend(self.composition(aspect_of(frame.size))?);
        Ok(annotations)
    }

    /// Returns the settings for refining a paused picture. If the scene or the flags give a number of samples, they are
    /// the settings that a capture would have. Otherwise they start from the `film` preset.
    pub fn refined_settings(&self) -> Settings {
        let of_capture = self.run.settings(&self.picture, Quality::High);
        let of_film = || self.run.settings(&PictureOptions { quality: None, ..self.picture }, Quality::Film);
        if of_capture.samples.is_some() { of_capture } else { of_film() }
    }

    /// Returns whether logic has quit, and the playback has come to that time.
    pub fn is_over(&self) -> bool {
        self.successor.is_none() && self.run.quit_time.is_some_and(|time| self.run.playback.time() >= time)
    }
}

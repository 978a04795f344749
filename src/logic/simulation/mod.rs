//! Runs the steps of a tick in order: behaviours, the feed, the script and Rust logic.

mod answers;
mod load;

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::input::{InputWriter, Replay, TickCamera};
use super::survey::survey;
use super::{Feed, Input, Logic, Script, SimulationBuilder, Sources};
use crate::files::Files;
use crate::keys::Render;
use crate::load::WindowKeys;
use crate::scene::{Changes, Orbit, Posed, RunSettings};
use crate::time::Cadence;
use crate::world::{Author, World};
use crate::{Error, ErrorKind, Result, limits};

/// A world, and the ticks that change it. It needs no GPU, thread or clock, so logic can be tested with it.
/// A simulation stays on the thread that made it, but the [`Changes`] that it returns can go to any thread.
///
/// ```
/// use inbetween::{Input, Node, Simulation, Vec3, World};
///
/// let mut jump = |world: &mut World, input: &Input| {
///     let height = if input.pressed("Space") { 1.0 } else { 0.0 };
///     world.spawn(&Node::new().name("hero").position([0.0, height, 0.0])).map(drop)
/// };
/// let mut simulation = Simulation::new(10.0)?;
/// let mut input = Input::new();
/// simulation.tick(&input)?;
/// input.press("Space");
/// simulation.tick_with(&input, &mut jump)?;
/// assert_eq!(simulation.world().world_position("hero")?, Vec3::Y);
/// # Ok::<(), inbetween::Error>(())
/// ```
pub struct Simulation {
    world: World,
    cadence: Cadence,
    state: State,
    /// The last tick that changed a node or a material, or that ran Rust logic.
    last_busy_tick: u64,
    /// Whether no later tick can change anything without Rust logic, as of the last test.
    is_still: bool,
    feed: Option<Feed>,
    script: Option<Script>,
    /// The scene file's `[render]` keys, until tick 0 hands them over.
    render: Option<Render>,
    /// The settings that a player chose before, until tick 0 has taken them.
    chosen_settings: Option<RunSettings>,
    window: WindowKeys,
    tick_camera: TickCamera,
    /// The file that `--input` names.
    replay: Option<Replay>,
    /// The destination that `--input-out` names.
    writer: Option<InputWriter>,
    /// The next tick's input, if `send_input` has given it ahead of time.
    input: Option<Input>,
    /// Whether the Rust logic may have a `respond`.
    rust_responds: bool,
    /// The time of the last answer between ticks.
    last_answer: Duration,
    text_readers: TextReaders,
    /// The name that `--camera` gives, until the cut to that camera is made.
    camera: Option<String>,
    /// What the survey, which reads a feed ahead to frame it, needs to build its own world. The first tick with
    /// anything to draw takes it.
    survey: Option<(Sources, Files)>,
}

/// Whether logic read the typed text in its last tick, and in its last answer.
#[derive(Default)]
struct TextReaders {
    tick: bool,
    answer: bool,
}

/// The Rust logic of a simulation that is given none.
fn no_logic(_: &mut World, _: &Input) -> Result<()> {
    Ok(())
}

#[derive(Clone, Copy)]
enum State {
    /// Tick 0 has not been made.
    Loaded,
    Running,
    /// A tick that fails leaves the world half changed, so it must be the last.
    Failed,
}

impl Simulation {
    /// Makes an empty world that ticks this many times a second, from 0.1 to 1000.
    pub fn new(tick_rate: f64) -> Result<Self> {
        Self::builder().tick_rate(tick_rate).build()
    }

    /// Opens a scene file (`.toml`), with its script and its tick rate. It also opens a model (`.gltf`, `.glb`) or a
    /// table, at ten ticks a second.
    pub fn open(path: impl Into<PathBuf>) -> Result<Self> {
        Self::builder().file(path).build()
    }

    /// Starts to describe a simulation with more than a file, such as a feed, a script or a seed.
    pub fn builder() -> SimulationBuilder {
        SimulationBuilder::default()
    }

    /// Returns the world as the last tick left it.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Returns whether logic has called [`World::quit`], so that no tick may follow.
    pub fn has_quit(&self) -> bool {
        self.world.summary().logic.has_quit
    }

    /// Returns whether the feed has a line still to come. With a pipe, it waits for that line or for the end.
    /// Ticks can go on after the last line.
    pub fn has_more_feed(&mut self) -> Result<bool> {
        self.feed.as_mut().map_or(Ok(false), Feed::has_next)
    }

    /// Makes the next tick. The first call makes tick 0, which is the scene as loaded and reads no input.
    /// After an error, every later call fails too.
    ///
    /// Tables move by the clock and need no ticks. If the world has one, and nothing else can change it any more, this
    /// tick is final: the [`horizon`](crate::Playback::horizon) of a playback that takes it is `Duration::MAX`.
    pub fn tick(&mut self, input: &Input) -> Result<Changes> {
        let mut changes = self.make_tick(input, &mut no_logic)?;
        if changes.count() > 0 || !changes.despawned.is_empty() {
            self.last_busy_tick = changes.tick;
        }
        // `needs_no_ticks` may visit every object of a table, so it is called only when its answer may have changed. That
        // is in a tick that changes something and in the next one, which forgets the glides that have arrived.
        if changes.tick <= self.last_busy_tick + 1 {
            self.is_still = self.needs_no_ticks();
        }
        changes.summary.logic.is_final = self.is_still;
        Ok(changes)
    }

    /// Makes the next tick as [`tick`](Self::tick) does, and runs `logic` last in it: its `init` in tick 0, and its
    /// `tick` in any other. Logic can change anything at any time, so such a tick is never final.
    pub fn tick_with(&mut self, input: &Input, logic: &mut (impl Logic + ?Sized)) -> Result<Changes> {
        self.rust_responds |= matches!(self.state, State::Loaded);
        let changes = self.make_tick(input, logic)?;
        self.last_busy_tick = changes.tick;
        Ok(changes)
    }

    fn make_tick(&mut self, input: &Input, logic: &mut (impl Logic + ?Sized)) -> Result<Changes> {
        let mut hovered = None;
        self.check_can_go_on()?;
        // The state is `Failed` while the tick runs, so that any early return or panic leaves it so.
        if let State::Loaded = std::mem::replace(&mut self.state, State::Failed) {
            self.run_init(logic)?;
        } else {
            let input = match self.input.take() {
                Some(sent) => sent,
                None => self.resolve_input(input)?,
            };
            hovered = input.pointer().and_then(|pointer| pointer.node);
            self.run_tick(&input, logic)?;
            self.text_readers.tick = input.is_text_read();
            self.writer.as_ref().map_or(Ok(()), InputWriter::note_tick)?;
        }
        self.cut_to_named_camera()?;
        self.state = State::Running;
        self.update_logic_state();
        let mut changes = self.world.finish_tick();
        if let Some(of_scene) = self.render.take() {
            let of_scene = self.with_exposure(of_scene);
            let of_logic = std::mem::replace(&mut changes.settings.render, of_scene);
            changes.settings.render.update(&of_logic);
        }
        if let Some(chosen) = self.chosen_settings.take() {
            changes.settings.update(&chosen);
        }
        if changes.summary.framing.has_drawn
            && let Some((sources, files)) = self.survey.take()
            && changes.summary.camera.node.is_none()
        {
            let spheres = survey(&mut self.world, &sources, &files, self.cadence);
            changes.summary.framing.subject = self.world.widen_subject(spheres);
        }
        changes.replayed =
            self.replay.as_mut().map(|replay| replay.shown_at_tick(hovered, &self.world, &mut self.tick_camera));
        Ok(changes)
    }

    fn check_can_go_on(&self) -> Result<()> {
        match self.state {
            State::Failed => Err(Error::new(ErrorKind::Logic, "an earlier tick failed, so no other can follow")),
            State::Running if self.has_quit() => {
                Err(Error::new(ErrorKind::Logic, "logic has quit, so no other tick can follow"))
            }
            State::Loaded | State::Running => Ok(()),
        }
    }

    /// Tells the world what its next `Changes` must say about the logic.
    fn update_logic_state(&mut self) {
        // What a server reads cannot be known, so it may want text.
        let reads_text = self.text_readers.tick || self.text_readers.answer || self.has_server();
        let state = self.world.logic_state();
        state.reads_text = reads_text;
        state.responds = self.rust_responds || self.script.as_ref().is_some_and(|script| script.has("respond"));
        state.next_call = self.replay.as_ref().and_then(Replay::next_call_time);
    }

    /// Lets go of a feed that has ended, and of the program that wrote it, so that the world may come to rest.
    pub(crate) fn drop_feed(&mut self) {
        if self.has_server() {
            self.writer = None;
        }
        self.feed = None;
        self.last_busy_tick = self.world.tick();
    }

    /// Returns whether the feed's next line may be an answer to the next tick's input.
    pub(crate) fn has_server(&self) -> bool {
        self.writer.is_some() && self.feed.as_ref().is_some_and(Feed::is_piped)
    }

    /// Gives the next tick its input ahead of time, and writes it out so that a server can answer it.
    pub(crate) fn send_input(&mut self, input: &Input) -> Result<()> {
        self.input = Some(self.resolve_input(input)?);
        Ok(())
    }

    /// Returns whether anything but Rust logic reads input. After tick 0, a script that only has `init` does not
    /// count.
    pub(crate) fn reads_input(&self) -> bool {
        self.script.is_some() || self.writer.is_some()
    }

    /// Returns whether no later tick can change anything, unless it runs Rust logic.
    fn needs_no_ticks(&self) -> bool {
        let has_input_files = self.replay.is_some() || self.writer.is_some();
        !self.has_own_logic() && !has_input_files && !self.has_quit() && self.world.needs_no_ticks()
    }

    /// Returns whether the simulation has a feed, even one that has ended, or a script that may still run.
    pub(crate) fn has_own_logic(&self) -> bool {
        self.feed.is_some() || self.script.is_some()
    }

    /// Fails if no node has had the name that `--follow` gives.
    pub(crate) fn check_follow(&self) -> Result<()> {
        self.world.unfound_follow().map_or(Ok(()), |error| Err(error.at("--follow")))
    }

    /// Returns the last tick of the input file, if there is one.
    pub(crate) fn last_input_tick(&self) -> Option<u64> {
        self.replay.as_ref().map(|replay| replay.last_tick)
    }

    pub(crate) fn window(&self) -> WindowKeys {
        self.window.clone()
    }

    pub(crate) fn cadence(&self) -> Cadence {
        self.cadence
    }

    /// Sets the ticks in a second, from the next tick on.
    pub(crate) fn set_tick_rate(&mut self, rate: f64) {
        self.cadence.set_rate(rate, self.world.tick());
    }

    pub(crate) fn feed(&mut self) -> Option<&mut Feed> {
        self.feed.as_mut()
    }

    /// Ends the simulation. It fails if a node that `--camera` or `--follow` names never appeared.
    pub(crate) fn finish(mut self) -> Result<()> {
        self.writer.as_mut().map_or(Ok(()), |writer| writer.finish(&self.world))?;
        self.check_follow()?;
        self.camera.map_or(Ok(()), |name| Err(Error::unknown("camera", &name, []).at("--camera")))
    }

    /// Sets the exposure to suit the lights of a model that was opened without a scene file. Any other `render` is
    /// returned unchanged.
    fn with_exposure(&self, render: Render) -> Render {
        if !self.world.summary().framing.is_model {
            return render;
        }
        let Some(metered) = self.world.posed(None).metered_exposure() else { return render };
        let stops = metered.max(*limits::EXPOSURE.start());
        log::info!("the model's lights suit --exposure {stops:.1}");
        render.exposure(stops)
    }

    /// Runs the logic of tick 0.
    fn run_init(&mut self, logic: &mut (impl Logic + ?Sized)) -> Result<()> {
        if let Some(feed) = &mut self.feed
            && feed.starts_at_0
        {
            self.writer.as_mut().map_or(Ok(()), InputWriter::write_tick_0)?;
            feed.tick(&mut self.world)?;
        }
        if let Some(script) = &mut self.script {
            let mut input = Input::new();
            input.look(self.tick_camera.view(&self.world, Orbit::default()));
            script.init(&mut self.world, &input)?;
        }
        // A script with neither function is dropped, since it can never run again.
        self.script.take_if(|script| !script.has("tick") && !script.has("respond"));
        self.world.take_keys_from(Author::User, Path::new(""));
        logic.init(&mut self.world)?;
        self.writer.as_mut().map_or(Ok(()), InputWriter::begin)
    }

    /// Returns the input that the next tick reads, and writes it out. An input file takes the place of what was `given`.
    fn resolve_input(&mut self, given: &Input) -> Result<Input> {
        let input = match &mut self.replay {
            Some(replay) => replay.next(&mut self.world, &mut self.tick_camera)?,
            None => given.within(&self.world),
        };
        let input = self.as_logic_reads(input);
        self.writer.as_mut().map_or(Ok(()), |writer| writer.write(&input, &self.world))?;
        Ok(input)
    }

    /// Gives an input the scene's view if it has none, and starts to note whether its text is read.
    fn as_logic_reads(&mut self, mut input: Input) -> Input {
        if input.view().is_none() {
            input.look(self.tick_camera.view(&self.world, Orbit::default()));
        }
        input.watch_text();
        input
    }

    /// Runs the logic of any tick after tick 0. It waits for the feed's line.
    fn run_tick(&mut self, input: &Input, logic: &mut (impl Logic + ?Sized)) -> Result<()> {
        let world = &mut self.world;
        world.set_dt(self.cadence.dt());
        world.begin_tick(self.cadence.time_of(world.tick() + 1));
        world.run_behaviours();
        if let Some(feed) = &mut self.feed {
            feed.tick(world)?;
        }
        if let Some(script) = &mut self.script {
            script.tick(world, &input.within(world))?;
        }
        world.take_keys_from(Author::User, Path::new(""));
        logic.tick(world, &input.within(world))
    }

    /// Cuts to the camera that `--camera` names, as soon as that camera should exist.
    fn cut_to_named_camera(&mut self) -> Result<()> {
        // A feed may spawn its camera as late as the first tick with anything to draw.
        let is_to_come = |name: &str| self.feed.is_some() && !self.world.has_drawn() && self.world.find(name).is_none();
        let Some(name) = self.camera.take_if(|name| !is_to_come(name)) else { return Ok(()) };
        let in_model = format!("model/{name}");
        let name =
            if self.world.summary().framing.is_model && self.world.find(&in_model).is_some() { in_model } else { name };
        self.world.cut_to(name).map_err(|error| error.at("--camera"))
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Simulation").field("tick", &self.world.tick()).finish_non_exhaustive()
    }
}

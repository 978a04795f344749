//! The tick thread. It loads the scene, then makes ticks until they reach the time that is wanted.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::table_reports;
use crate::files::Files;
use crate::load::WindowKeys;
use crate::lock::lock;
use crate::logic::{Arrivals, Input, Logic, Simulation, Sources};
use crate::scene::Changes;
use crate::world::World;
use crate::{Error, ErrorKind, Result};

/// The thread waits while this many changes lie uncollected, so that catching up takes bounded memory.
const MOST_BACKLOG: usize = 200_000;
/// Each tick counts as this many changes on top of its own, so that empty ticks fill the backlog too.
const EMPTY_TICK: usize = 4;
/// The thread's stack is as large as a main thread's, which is what Rust logic will expect.
const STACK_BYTES: usize = 8 << 20;

/// A message from the tick thread. `Loaded` comes first, unless loading or tick 0 fails. No message follows `Ended`.
pub enum Report {
    Loaded {
        tick_rate: f64,
        /// How many lines have arrived, if the feed is live.
        arrivals: Option<Arrivals>,
        window: WindowKeys,
        reads_input: bool,
    },
    /// The feed has run out of lines. This is the time of its last tick.
    FeedEnded(Duration),
    Tick {
        changes: Box<Changes>,
        cost: Duration,
    },
    /// There will be no more ticks, and this is the run's outcome.
    Ended(Result<()>),
}

/// When the thread stops making ticks, if logic has not quit before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Never,
    /// Ticking stops after the last line of the input file or else the feed, or after tick 0 if there is neither.
    WithLastLine,
}

/// A game's Rust logic, which each restart of the scene takes over from the last.
#[derive(Clone)]
pub struct SharedLogic(Arc<Mutex<Option<Box<dyn Logic>>>>);

impl SharedLogic {
    pub fn new(logic: Box<dyn Logic>) -> Self {
        Self(Arc::new(Mutex::new(Some(logic))))
    }

    /// Waits for a running tick, and drops the logic. The tick thread may outlive `main`, and would then never drop it.
    pub fn retire(self) {
        lock(&self.0).take();
    }
}

/// The handle of the tick thread. Dropping it stops the thread, but does not wait for a slow tick or a silent feed.
pub struct Ticker(Arc<Shared>);

/// What the two threads share.
#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    /// The tick thread waits on this for more work.
    requested: Condvar,
    /// The drawing thread waits on this for reports.
    reported: Condvar,
    logic: Option<SharedLogic>,
}

#[derive(Default)]
struct State {
    /// The time that the ticks should reach.
    wanted: Duration,
    /// The time of the newest tick.
    made: Duration,
    /// A tick rate that is to apply from the next tick.
    new_rate: Option<f64>,
    /// The input that has come since the last tick started.
    input: Input,
    reports: Vec<Report>,
    /// The number of changes in `reports`.
    backlog: usize,
    stopped: bool,
}

impl State {
    fn has_work(&self) -> bool {
        self.made < self.wanted && self.backlog < MOST_BACKLOG
    }
}

impl Ticker {
    pub fn spawn(sources: Sources, files: Files, logic: Option<SharedLogic>, ending: Ending) -> Result<Self> {
        let ticker = Self(Arc::new(Shared { logic, ..Shared::default() }));
        let shared = Arc::clone(&ticker.0);
        let work = move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| shared.work(&sources, &files, ending)));
            let outcome = outcome.unwrap_or_else(|_| Err(Error::new(ErrorKind::Logic, "logic panicked")));
            shared.report(Report::Ended(outcome));
        };
        let thread = std::thread::Builder::new().name("tick".into()).stack_size(STACK_BYTES).spawn(work);
        thread.map(|_| ticker).map_err(|error| Error::new(ErrorKind::Logic, format!("cannot start a thread: {error}")))
    }

    /// Asks for the ticks up to the first at or after `time`, in place of any earlier request.
    pub fn request(&self, time: Duration) {
        let mut state = lock(&self.0.state);
        state.wanted = time;
        if state.has_work() {
            self.0.requested.notify_one();
        }
    }

    /// Takes the reports so far. It first waits for the requested ticks, for up to `timeout`.
    pub fn collect(&self, timeout: Duration) -> Vec<Report> {
        let mut state = lock(&self.0.state);
        if !timeout.is_zero() && !state.stopped && (state.reports.is_empty() || state.has_work()) {
            state = self.0.reported.wait_timeout(state, timeout).unwrap_or_else(PoisonError::into_inner).0;
        }
        if std::mem::take(&mut state.backlog) >= MOST_BACKLOG {
            self.0.requested.notify_one();
        }
        std::mem::take(&mut state.reports)
    }

    /// Changes the tick rate, from the next tick that starts.
    pub fn set_rate(&self, rate: f64) {
        lock(&self.0.state).new_rate = Some(rate);
    }

    /// Adds to the next tick's input. Input waits here until that tick starts, so each tick gets the latest.
    pub fn input(&self, add: impl FnOnce(&mut Input)) {
        add(&mut lock(&self.0.state).input);
    }

    /// Makes no more ticks, and calls the Rust logic no more.
    pub fn stop(&self) {
        lock(&self.0.state).stopped = true;
        self.0.requested.notify_one();
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Shared {
    /// The body of the tick thread. It loads the scene, and then makes a tick whenever one is wanted.
    fn work(&self, sources: &Sources, files: &Files, ending: Ending) -> Result<()> {
        let start = Instant::now();
        let mut simulation = Simulation::load(sources, files)?;
        table_reports::print_new(simulation.world());
        table_reports::hint_at_maps(simulation.world(), sources);
        let changes = self.tick(&mut simulation, &Input::new())?;
        table_reports::print_new(simulation.world());
        log::debug!(target: "inbetween::frames", "the world is built in {:.1} ms", start.elapsed().as_secs_f64() * 1000.0);
        let mut is_final = changes.summary.logic.is_final;
        if self.logic.is_none() && !simulation.has_own_logic() {
            simulation.check_follow()?;
        }
        let tick_rate = simulation.cadence().rate();
        let last_input = simulation.last_input_tick();
        let window = simulation.window();
        let reads_input = simulation.reads_input() || self.logic.is_some();
        let arrivals = simulation.feed().and_then(|feed| feed.arrivals.clone());
        self.report(Report::Loaded { tick_rate, arrivals, window, reads_input });
        self.report(Report::Tick { changes: changes.into(), cost: Duration::ZERO });

        let mut has_lines = simulation.feed().is_some();
        while !simulation.has_quit() && !is_final {
            if !self.await_request() {
                return Ok(());
            }
            if ending == Ending::WithLastLine && last_input == Some(simulation.world().tick()) {
                break;
            }
            // A server is a piped feed that reads `--input-out`, and answers this tick's input with a line. So waiting
            // for it counts as the tick's cost. Waiting for any other feed does not count, and the input that comes
            // meanwhile is still in time for the tick.
            let asked = simulation.has_server().then(Instant::now);
            if asked.is_some() {
                simulation.send_input(&self.take_input())?;
            }
            let fed = simulation.has_more_feed()?;
            let last_line = lock(&self.state).made;
            // A table given as FILE is played to its end, even if its feed ends sooner.
            let tables = simulation.world().summary().tables.filter(|_| sources.is_table());
            let has_rows_left = tables.is_some_and(|tables| last_line < tables.end);
            if !fed && ending == Ending::WithLastLine && last_input.is_none() && !has_rows_left {
                break;
            }
            if has_lines && !fed {
                has_lines = false;
                self.report(Report::FeedEnded(last_line));
                if has_rows_left {
                    simulation.drop_feed();
                }
            }
            if let Some(rate) = lock(&self.state).new_rate.take() {
                simulation.set_tick_rate(rate);
            }
            let input = if asked.is_some() { Input::new() } else { self.take_input() };
            let start = asked.unwrap_or_else(Instant::now);
            let changes = self.tick(&mut simulation, &input)?;
            is_final = changes.summary.logic.is_final;
            self.report(Report::Tick { changes: changes.into(), cost: start.elapsed() });
            table_reports::print_new(simulation.world());
        }
        simulation.finish()
    }

    /// Makes the next tick, with the Rust logic if there is any.
    fn tick(&self, simulation: &mut Simulation, input: &Input) -> Result<Changes> {
        if self.logic.is_some() { simulation.tick_with(input, &mut UntilStopped(self)) } else { simulation.tick(input) }
    }

    fn take_input(&self) -> Input {
        lock(&self.state).input.take()
    }

    /// Waits until a tick is wanted. Returns false if the ticker has been stopped.
    fn await_request(&self) -> bool {
        let state = self.requested.wait_while(lock(&self.state), |state| !state.stopped && !state.has_work());
        !state.unwrap_or_else(PoisonError::into_inner).stopped
    }

    fn report(&self, report: Report) {
        let mut state = lock(&self.state);
        if state.stopped {
            return;
        }
        match &report {
            Report::Tick { changes, .. } => {
                state.made = changes.time;
                state.backlog += EMPTY_TICK + changes.count();
            }
            Report::Ended(_) => state.stopped = true,
            Report::Loaded { .. } | Report::FeedEnded(_) => {}
        }
        state.reports.push(report);
        if state.stopped || !state.has_work() {
            self.reported.notify_one();
        }
    }
}

/// Calls the user's Rust logic, until this run is stopped and the next one takes the logic over.
struct UntilStopped<'a>(&'a Shared);

impl UntilStopped<'_> {
    fn run(&self, step: impl FnOnce(&mut dyn Logic) -> Result<()>) -> Result<()> {
        let Some(SharedLogic(logic)) = &self.0.logic else { return Ok(()) };
        // `stopped` is read while the logic is locked, so that no tick of this run follows the `init` of the next.
        let mut logic = lock(logic);
        let stopped = lock(&self.0.state).stopped;
        match logic.as_mut() {
            Some(logic) if !stopped => step(logic.as_mut()),
            _ => Ok(()),
        }
    }
}

impl Logic for UntilStopped<'_> {
    fn init(&mut self, world: &mut World) -> Result<()> {
        self.run(|logic| logic.init(world))
    }

    fn tick(&mut self, world: &mut World, input: &Input) -> Result<()> {
        self.run(|logic| logic.tick(world, input))
    }
}

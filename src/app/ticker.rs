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
/// What a tick in which nothing happens weighs, in changes.
const EMPTY_TICK: usize = 4;
/// As much as a main thread has, which is what Rust logic will expect.
const STACK_BYTES: usize = 8 << 20;

/// What the thread has to say, in this order.
pub enum Report {
    Loaded {
        tick_rate: f64,
        /// Of a live feed.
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
    /// The last report.
    Ended(Result<()>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Never,
    /// After the last line of the input file or else the feed, or after tick 0 if there is neither.
    WithLastLine,
}

/// A game's Rust logic, which each restart of the scene takes over from the last.
#[derive(Clone)]
pub struct SharedLogic(Arc<Mutex<Option<Box<dyn Logic>>>>);

impl SharedLogic {
    pub fn new(logic: Box<dyn Logic>) -> Self {
        Self(Arc::new(Mutex::new(Some(logic))))
    }

    /// Waits for a running tick and drops the logic, which a thread that outlives the program never would.
    pub fn retire(self) {
        lock(&self.0).take();
    }
}

/// Dropping it stops the thread, without waiting for one that a slow tick or a silent feed has blocked.
pub struct Ticker(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    requested: Condvar,
    reported: Condvar,
    logic: Option<SharedLogic>,
}

#[derive(Default)]
struct State {
    wanted: Duration,
    /// The time of the newest tick.
    made: Duration,
    new_rate: Option<f64>,
    input: Input,
    reports: Vec<Report>,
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
            shared
                .report(Report::Ended(outcome.unwrap_or_else(|_| Err(Error::new(ErrorKind::Logic, "logic panicked")))));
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

    /// Takes the reports so far. With `timeout` it first waits that long for the ticks requested.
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

    /// Applies from the next tick to start.
    pub fn set_rate(&self, rate: f64) {
        lock(&self.0.state).new_rate = Some(rate);
    }

    /// Input waits here until a tick starts, so each tick gets the latest.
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
    fn work(&self, sources: &Sources, files: &Files, ending: Ending) -> Result<()> {
        let mut simulation = Simulation::load(sources, files)?;
        table_reports::print_new(simulation.world());
        let changes = self.tick(&mut simulation, &Input::new())?;
        table_reports::print_new(simulation.world());
        let mut is_final = changes.summary.logic.is_final;
        if self.logic.is_none() && !simulation.has_own_logic() {
            simulation.check_follow()?;
        }
        let (cadence, last_input) = (simulation.cadence(), simulation.last_input_tick());
        let (window, reads_input) = (simulation.window(), simulation.reads_input() || self.logic.is_some());
        let arrivals = simulation.feed().and_then(|feed| feed.arrivals.clone());
        self.report(Report::Loaded { tick_rate: cadence.rate(), arrivals, window, reads_input });
        self.report(Report::Tick { changes: changes.into(), cost: Duration::ZERO });

        let mut has_lines = simulation.feed().is_some();
        while !simulation.has_quit() && !is_final {
            if !self.await_request() {
                return Ok(());
            }
            if ending == Ending::WithLastLine && last_input == Some(simulation.world().tick()) {
                break;
            }
            // A server's time is the tick's own. Any other wait for a line is no part of its cost, and input that
            // comes meanwhile is in time.
            let asked = simulation.has_server().then(Instant::now);
            if asked.is_some() {
                simulation.send_input(&self.take_input())?;
            }
            let fed = simulation.has_more_feed()?;
            if !fed && ending == Ending::WithLastLine && last_input.is_none() {
                break;
            }
            if std::mem::replace(&mut has_lines, fed) && !fed {
                let last_line = lock(&self.state).made;
                self.report(Report::FeedEnded(last_line));
            }
            if let Some(rate) = lock(&self.state).new_rate.take() {
                simulation.set_tick_rate(rate);
            }
            let (input, start) =
                asked.map_or_else(|| (self.take_input(), Instant::now()), |asked| (Input::new(), asked));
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

    /// False once stopped.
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

/// The user's Rust logic, for as long as this run has it.
struct UntilStopped<'a>(&'a Shared);

impl UntilStopped<'_> {
    fn run(&self, step: impl FnOnce(&mut dyn Logic) -> Result<()>) -> Result<()> {
        let Some(SharedLogic(logic)) = &self.0.logic else { return Ok(()) };
        // Asked while holding the logic, so that no tick of this run follows the `init` of the next.
        let mut logic = lock(logic);
        let stopped = lock(&self.0.state).stopped;
        logic.as_mut().filter(|_| !stopped).map_or(Ok(()), |logic| step(logic.as_mut()))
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

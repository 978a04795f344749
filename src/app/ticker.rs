//! The tick thread. It loads the scene, then makes ticks until they reach the time that is wanted.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::Sources;
use super::setup::{self, Setup};
use crate::load::Files;
use crate::logic::{Input, InputQueue, Logic};
use crate::scene::{Changes, World};
use crate::time::Cadence;
use crate::{Error, ErrorKind, Result};

/// The thread waits while this many changes lie uncollected, so that catching up takes bounded memory.
const MOST_BACKLOG: usize = 200_000;
/// What a tick in which nothing happens weighs, in changes.
const EMPTY_TICK: usize = 4;
/// As much as a main thread has, which is what Rust logic will expect.
const STACK_BYTES: usize = 8 << 20;

/// What the thread has to say, in this order.
pub enum Report {
    Loaded(Box<Setup>),
    /// The time of a feed's last tick, where it is wanted and can be told in advance.
    FeedLength(Duration),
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
    /// After the feed's last line, or after tick 0 if there is no feed.
    WithFeed,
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
    desk: Mutex<Desk>,
    ordered: Condvar,
    reported: Condvar,
    logic: Option<SharedLogic>,
}

#[derive(Default)]
struct Desk {
    wanted: Duration,
    /// The time of the newest tick.
    made: Duration,
    new_rate: Option<f64>,
    input: InputQueue,
    reports: Vec<Report>,
    backlog: usize,
    stopped: bool,
}

impl Desk {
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

    /// Asks for the ticks up to the first at or after `time`, in place of any earlier order.
    pub fn order(&self, time: Duration) {
        let mut desk = lock(&self.0.desk);
        desk.wanted = time;
        if desk.has_work() {
            self.0.ordered.notify_one();
        }
    }

    /// Takes the reports so far. With `patience` it first waits that long for the order to be filled.
    pub fn collect(&self, patience: Duration) -> Vec<Report> {
        let mut desk = lock(&self.0.desk);
        if !patience.is_zero() && !desk.stopped && (desk.reports.is_empty() || desk.has_work()) {
            desk = self.0.reported.wait_timeout(desk, patience).unwrap_or_else(PoisonError::into_inner).0;
        }
        if std::mem::take(&mut desk.backlog) >= MOST_BACKLOG {
            self.0.ordered.notify_one();
        }
        std::mem::take(&mut desk.reports)
    }

    /// Applies from the next tick to start.
    pub fn set_rate(&self, rate: f64) {
        lock(&self.0.desk).new_rate = Some(rate);
    }

    /// Input waits here until a tick starts, so each tick gets the latest.
    pub fn input(&self, add: impl FnOnce(&mut InputQueue)) {
        add(&mut lock(&self.0.desk).input);
    }

    /// Makes no more ticks, and calls the Rust logic no more.
    pub fn stop(&self) {
        lock(&self.0.desk).stopped = true;
        self.0.ordered.notify_one();
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Shared {
    fn work(&self, sources: &Sources, files: &Files, ending: Ending) -> Result<()> {
        let (mut simulation, setup) = setup::load(sources, files)?;
        let mut cadence = Cadence::new(setup.tick_rate);
        let mut director = Director { shared: self, sources, camera: sources.camera.as_deref() };
        let changes = simulation.init(Some(&mut director))?;
        self.report(Report::Loaded(Box::new(setup)));
        if let (Ending::WithFeed, Some(feed)) = (ending, simulation.feed())
            && let Ok(Some(ticks)) = feed.ticks()
        {
            self.report(Report::FeedLength(cadence.time_of(ticks)));
        }
        self.report(Report::Tick { changes: changes.into(), cost: Duration::ZERO });

        let mut tick = 0;
        while self.await_order() {
            // Waiting for the line is no part of the tick's cost, and input that comes meanwhile is in time.
            let fed = simulation.feed().map_or(Ok(false), |feed| feed.has_next())?;
            if !fed && ending == Ending::WithFeed {
                let missing = |name| Error::unknown("camera", name, std::iter::empty()).at("--camera");
                return director.camera.map_or(Ok(()), |name| Err(missing(name)));
            }
            let input = {
                let mut desk = lock(&self.desk);
                desk.new_rate.take().into_iter().for_each(|rate| cadence.set_rate(rate, tick));
                desk.input.take()
            };
            tick += 1;
            let start = Instant::now();
            let changes = simulation.tick(cadence.time_of(tick), cadence.dt(), &input, Some(&mut director))?;
            self.report(Report::Tick { changes: changes.into(), cost: start.elapsed() });
        }
        Ok(())
    }

    fn run_logic(&self, run: impl FnOnce(&mut dyn Logic) -> Result<()>) -> Result<()> {
        let Some(SharedLogic(logic)) = &self.logic else { return Ok(()) };
        // Asked while holding the logic, so that no tick of this run follows the `init` of the next.
        let mut logic = lock(logic);
        let stopped = lock(&self.desk).stopped;
        logic.as_mut().filter(|_| !stopped).map_or(Ok(()), |logic| run(logic.as_mut()))
    }

    /// False once stopped.
    fn await_order(&self) -> bool {
        let desk = self.ordered.wait_while(lock(&self.desk), |desk| !desk.stopped && !desk.has_work());
        !desk.unwrap_or_else(PoisonError::into_inner).stopped
    }

    fn report(&self, report: Report) {
        let mut desk = lock(&self.desk);
        if desk.stopped {
            return;
        }
        match &report {
            Report::Tick { changes, .. } => {
                desk.made = changes.time;
                desk.backlog += EMPTY_TICK + changes.movements.list.len() + changes.landings.len();
                desk.backlog += changes.nodes.len() + changes.surfaces.len();
            }
            Report::Ended(_) => desk.stopped = true,
            Report::Loaded(_) | Report::FeedLength(_) => {}
        }
        desk.reports.push(report);
        if desk.stopped || !desk.has_work() {
            self.reported.notify_one();
        }
    }
}

/// Runs last in each tick: the user's Rust logic, then the cut that `--camera` asks for.
struct Director<'a> {
    shared: &'a Shared,
    sources: &'a Sources,
    /// Until it is found.
    camera: Option<&'a str>,
}

impl Director<'_> {
    fn cut(&mut self, world: &mut World) -> Result<()> {
        let Some(name) = self.camera else { return Ok(()) };
        let in_model = format!("model/{name}");
        let name = if self.sources.is_model() && world.find(&in_model).is_some() { &in_model } else { name };
        // A feed brings its camera along with the first things that it has to show.
        if self.sources.feed.is_some() && !world.has_drawn() && world.find(name).is_none() {
            return Ok(());
        }
        self.camera = None;
        world.cut_to(name).map_err(|error| error.at("--camera"))
    }
}

impl Logic for Director<'_> {
    fn init(&mut self, world: &mut World) -> Result<()> {
        self.shared.run_logic(|logic| logic.init(world))?;
        self.cut(world)
    }

    fn tick(&mut self, world: &mut World, input: &Input) -> Result<()> {
        self.shared.run_logic(|logic| logic.tick(world, input))?;
        self.cut(world)
    }
}

/// Logic that panics poisons its lock, and is still wanted back for a reload.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

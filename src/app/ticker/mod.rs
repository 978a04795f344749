//! The handle of the tick thread, and the state that the two threads share.

mod thread;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::files::Files;
use crate::load::WindowKeys;
use crate::lock::lock;
use crate::logic::{Arrivals, Input, Logic, Sources};
use crate::scene::{Changes, LogicState};
use crate::{Error, ErrorKind, Result};

/// The thread waits while this many changes lie uncollected, so that catching up takes bounded memory.
const MOST_BACKLOG: usize = 200_000;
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
    /// Logic has answered input between ticks.
    Answer(Box<Changes>),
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
    /// Whether no tick is to be made while logic has paused the world.
    heeds_pause: bool,
    /// The time of the newest tick.
    made: Duration,
    /// What the newest tick or answer says of the logic.
    logic: LogicState,
    /// A tick rate that is to apply from the next tick.
    new_rate: Option<f64>,
    /// The input that logic has not seen.
    input: Input,
    /// The input that `respond` has seen, and the next tick has not.
    answered: Input,
    /// The displayed time at which logic may answer. Each frame sets it and each answer takes it.
    answer_time: Option<Duration>,
    is_answering: bool,
    reports: Vec<Report>,
    /// The number of changes in `reports`.
    backlog: usize,
    stopped: bool,
}

impl State {
    /// Returns whether to make another tick. An input file's calls of `respond` are made between the ticks, so ticks also
    /// go on until every call that shows by the wanted time has been made.
    fn wants_tick(&self) -> bool {
        let is_behind = self.made < self.wanted || self.logic.next_call.is_some_and(|time| time <= self.wanted);
        is_behind && self.backlog < MOST_BACKLOG && !(self.heeds_pause && self.logic.is_paused)
    }

    fn has_input_to_answer(&self) -> bool {
        self.logic.responds && self.input.has_news_since(&self.answered)
    }

    fn wants_answer(&self) -> bool {
        self.answer_time.is_some() && self.has_input_to_answer()
    }

    /// Takes the input for a tick. Any that has come since this frame's answer is left for the tick after, so that
    /// `respond` always sees it first.
    fn take_tick_input(&mut self) -> Input {
        if !self.has_input_to_answer() {
            self.answered.extend(self.input.take());
        }
        self.answered.take()
    }

    /// Takes the time and the input of an answer, if one is wanted.
    fn take_call(&mut self) -> Option<(Duration, Input)> {
        let time = self.answer_time.filter(|_| self.wants_answer())?;
        self.answer_time = None;
        let input = self.input.take();
        self.answered.extend(input.clone());
        self.is_answering = true;
        Some((time, input))
    }
}

impl Ticker {
    pub fn spawn(sources: Sources, files: Files, logic: Option<SharedLogic>, ending: Ending) -> Result<Self> {
        let ticker = Self(Arc::new(Shared { logic, ..Shared::default() }));
        let shared = Arc::clone(&ticker.0);
        let work = move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| shared.work(&sources, &files, ending)));
            let outcome = outcome.unwrap_or_else(|panic| Err(Error::of_panic("logic", &*panic)));
            shared.report(Report::Ended(outcome));
        };
        let thread = std::thread::Builder::new().name("tick".into()).stack_size(STACK_BYTES).spawn(work);
        thread.map(|_| ticker).map_err(|error| Error::new(ErrorKind::Logic, format!("cannot start a thread: {error}")))
    }

    /// Asks for the ticks up to the first at or after `time`, in place of any earlier request.
    pub fn request(&self, time: Duration) {
        self.request_ticks(time, false);
    }

    /// Asks as `request` does, but for no tick while logic has paused the world.
    pub fn request_unless_paused(&self, time: Duration) {
        self.request_ticks(time, true);
    }

    fn request_ticks(&self, time: Duration, heeds_pause: bool) {
        let mut state = lock(&self.0.state);
        state.wanted = time;
        state.heeds_pause = heeds_pause;
        if state.wants_tick() {
            self.0.requested.notify_one();
        }
    }

    /// Lets logic make one answer at this displayed time, or none.
    pub fn allow_answer(&self, time: Option<Duration>) {
        lock(&self.0.state).answer_time = time;
        self.ask_for_answer();
    }

    /// Wakes the thread if it has input to answer. `input` does not, so that the events of one key press stay together.
    /// Returns whether an answer is on its way, or has yet to be collected.
    pub fn ask_for_answer(&self) -> bool {
        let state = lock(&self.0.state);
        if state.wants_answer() {
            self.0.requested.notify_one();
        }
        let is_coming = !state.stopped && (state.wants_answer() || state.is_answering);
        is_coming || state.reports.iter().any(|report| matches!(report, Report::Answer(_)))
    }

    /// Takes the reports so far. It first waits for the requested ticks, for up to `timeout`.
    pub fn collect(&self, timeout: Duration) -> Vec<Report> {
        let mut state = lock(&self.0.state);
        if !timeout.is_zero() && !state.stopped && (state.reports.is_empty() || state.wants_tick()) {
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

    /// Adds to the input. It waits here until a tick or an answer starts, so each gets the latest.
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

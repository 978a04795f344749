//! The body of the tick thread. It loads the scene, and then makes ticks and answers as they are wanted.

use std::sync::PoisonError;
use std::time::{Duration, Instant};

use super::{Ending, Report, Shared, SharedLogic, State};
use crate::Result;
use crate::app::table_reports;
use crate::files::Files;
use crate::lock::lock;
use crate::logic::{Input, Logic, Simulation, Sources};
use crate::scene::Changes;
use crate::world::World;

/// Each tick or answer counts as this many changes on top of its own, so that empty ones fill the backlog too.
const EMPTY_TICK: usize = 4;

impl Shared {
    pub(super) fn work(&self, sources: &Sources, files: &Files, ending: Ending) -> Result<()> {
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
            let live_call = lock(&self.state).take_call();
            if let Some((time, input)) = live_call {
                self.answer(&mut simulation, time, &input)?;
            }
            // A tick that is due comes before the next answer, so that a slow `respond` cannot hold up the world for long.
            if simulation.has_quit() || !lock(&self.state).wants_tick() {
                continue;
            }
            if let Some((time, input)) = simulation.next_replayed_call()? {
                self.answer(&mut simulation, time, &input)?;
                continue;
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

    /// Makes and reports an answer, with the Rust logic if there is any.
    fn answer(&self, simulation: &mut Simulation, time: Duration, input: &Input) -> Result<()> {
        let changes = match self.logic {
            Some(_) => simulation.respond_with(time, input, &mut UntilStopped(self))?,
            None => simulation.respond(time, input)?,
        };
        self.report(Report::Answer(changes.into()));
        Ok(())
    }

    fn take_input(&self) -> Input {
        lock(&self.state).take_tick_input()
    }

    /// Waits until a tick or an answer is wanted. Returns false if the ticker has been stopped.
    fn await_request(&self) -> bool {
        let is_idle = |state: &mut State| !state.stopped && !state.wants_tick() && !state.wants_answer();
        let state = self.requested.wait_while(lock(&self.state), is_idle);
        !state.unwrap_or_else(PoisonError::into_inner).stopped
    }

    pub(super) fn report(&self, report: Report) {
        let mut state = lock(&self.state);
        if state.stopped {
            return;
        }
        match &report {
            Report::Tick { changes, .. } => {
                state.made = changes.time;
                state.logic = changes.summary.logic;
                state.backlog += EMPTY_TICK + changes.count();
            }
            Report::Answer(changes) => {
                state.is_answering = false;
                state.logic = changes.summary.logic;
                state.backlog += EMPTY_TICK;
            }
            Report::Ended(_) => state.stopped = true,
            Report::Loaded { .. } | Report::FeedEnded(_) => {}
        }
        state.reports.push(report);
        if state.stopped || !state.wants_tick() {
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

    fn respond(&mut self, world: &mut World, input: &Input) -> Result<()> {
        self.run(|logic| logic.respond(world, input))
    }
}

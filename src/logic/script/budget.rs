//! Stopping a script that runs away.
//!
//! Luau interrupts a script at every call, return and turn of a loop, and while it matches a
//! pattern. Each of those is a step. Steps and memory run out at the same point on every machine.
//! The clock is a last resort, for loops around built-ins that are slow on huge values.

use std::cell::{Cell, OnceCell};
use std::time::{Duration, Instant};

use mlua::Lua;

use super::faults;
use crate::{Error, ErrorKind, Result, limits};

/// What a call on the world or a node costs, and a `print`: about their time in plain steps.
pub const CALL_STEPS: u64 = 10;
pub const PRINT_STEPS: u64 = 500;

/// Reading the clock costs as much as a step, so quick steps share one look.
const STEPS_BETWEEN_LOOKS: u64 = 32;
const QUICK: Duration = Duration::from_millis(1);
/// A longer gap is a large file loading or a suspended process, and counts as this much.
const LONGEST_GAP: Duration = Duration::from_secs(2);
/// A spawn takes ten times as long in a build that is not optimised.
const SPAWN_TIME: Duration = Duration::from_micros(if cfg!(debug_assertions) { 400 } else { 40 });

pub struct Budget {
    pub allowed_steps: Cell<u64>,
    steps: Cell<u64>,
    next_look: Cell<u64>,
    last_look: Cell<Instant>,
    time_left: Cell<Duration>,
    /// Once set, every step raises it again, so a script that catches it gets no further.
    overrun: OnceCell<Error>,
}

impl Budget {
    pub fn new() -> Self {
        Self {
            allowed_steps: Cell::new(limits::SCRIPT_STEPS),
            steps: Cell::new(0),
            next_look: Cell::new(0),
            last_look: Cell::new(Instant::now()),
            time_left: Cell::new(limits::SCRIPT_TICK_TIME),
            overrun: OnceCell::new(),
        }
    }

    pub fn renew(&self, tick: u64) {
        self.steps.set(0);
        self.next_look.set(0);
        self.last_look.set(Instant::now());
        self.time_left.set(if tick == 0 { limits::SCRIPT_INIT_TIME } else { limits::SCRIPT_TICK_TIME });
    }

    pub fn charge(&self, steps: u64) {
        self.steps.update(|spent| spent + steps);
    }

    /// Building a large world is no runaway, even on a busy machine, and the limit on nodes ends it.
    pub fn allow_for_spawn(&self) {
        self.time_left.update(|left| left + SPAWN_TIME);
    }

    pub fn check(&self) -> Result<()> {
        self.overrun.get().cloned().map_or(Ok(()), Err)
    }

    /// Ends the script where it stands.
    pub fn stop(&self, lua: &Lua, cause: &str) {
        self.overrun
            .get_or_init(|| faults::with_traceback(lua, faults::here(lua, Error::new(ErrorKind::Limit, cause))));
    }

    pub fn step(&self, lua: &Lua) -> Result<()> {
        self.check()?;
        self.charge(1);
        // Garbage does not count.
        let full = || lua.used_memory() > limits::SCRIPT_MEMORY_BYTES;
        if full() && (lua.gc_collect().is_err() || full()) {
            self.stop(lua, &faults::out_of_memory());
        }
        if self.steps.get() >= self.next_look.get() {
            self.look(lua);
        }
        self.check()
    }

    fn look(&self, lua: &Lua) {
        let now = Instant::now();
        let gap = now - self.last_look.replace(now);
        self.next_look.set(self.steps.get() + if gap < QUICK { STEPS_BETWEEN_LOOKS } else { 1 });
        self.time_left.update(|left| left.saturating_sub(gap.min(LONGEST_GAP)));
        if self.steps.get() > self.allowed_steps.get() {
            let millions = self.allowed_steps.get() / 1_000_000;
            self.stop(
                lua,
                &format!("the script ran past its budget of {millions} million steps a tick; is a loop endless?"),
            );
        } else if self.time_left.get().is_zero() {
            self.stop(lua, "the script ran past its time budget for a tick; is a loop endless?");
        }
    }
}

//! Stops a script that runs too long or takes too much memory.
//!
//! Luau interrupts a script at every call, return and turn of a loop, and while it matches a
//! pattern. Each of those is a step. Steps and memory run out at the same point on every machine.
//! The clock is a last resort, for loops around built-ins that are slow on huge values.

use std::cell::{Cell, OnceCell};
use std::time::{Duration, Instant};

use mlua::Lua;

use super::faults;
use crate::{Error, ErrorKind, Result, limits};

/// The steps charged for a call on the world or a node, which takes about as long as that many steps of Luau code.
pub const CALL_STEPS: u64 = 10;
/// The steps charged for a `print`, and for catching an error.
pub const PRINT_STEPS: u64 = 500;

/// The steps between two readings of the clock while steps are quick. A reading costs as much as a step.
const STEPS_BETWEEN_READINGS: u64 = 32;
/// Steps count as quick if less than this passed between the last two readings.
const QUICK: Duration = Duration::from_millis(1);
/// The most time that is charged between two readings. A longer gap means that a large file was loading, or that the
/// process was suspended.
const LONGEST_GAP: Duration = Duration::from_secs(2);
/// The time that each spawn adds to the budget. It is ten times as much in a debug build, where a spawn is that much
/// slower.
const SPAWN_TIME: Duration = Duration::from_micros(if cfg!(debug_assertions) { 400 } else { 40 });

/// The steps and the time that a script has used in this tick.
pub struct Budget {
    pub allowed_steps: Cell<u64>,
    steps: Cell<u64>,
    /// The count of steps at which the clock is read next.
    next_reading: Cell<u64>,
    last_reading: Cell<Instant>,
    time_left: Cell<Duration>,
    /// The error for the limit that was passed. Every later step raises it again, so catching it gets a script no further.
    overrun: OnceCell<Error>,
}

impl Budget {
    pub fn new() -> Self {
        Self {
            allowed_steps: Cell::new(limits::SCRIPT_STEPS),
            steps: Cell::new(0),
            next_reading: Cell::new(0),
            last_reading: Cell::new(Instant::now()),
            time_left: Cell::new(limits::SCRIPT_TICK_TIME),
            overrun: OnceCell::new(),
        }
    }

    /// Starts the budget of a tick. Tick 0 has more time, because it builds the world.
    pub fn renew(&self, tick: u64) {
        self.steps.set(0);
        self.next_reading.set(0);
        self.last_reading.set(Instant::now());
        self.time_left.set(if tick == 0 { limits::SCRIPT_INIT_TIME } else { limits::SCRIPT_TICK_TIME });
    }

    pub fn charge(&self, steps: u64) {
        self.steps.update(|spent| spent + steps);
    }

    /// Adds the time of one spawn, so that building a large world passes even on a busy machine. The limit on nodes
    /// still ends a loop of spawns.
    pub fn allow_for_spawn(&self) {
        self.time_left.update(|left| left + SPAWN_TIME);
    }

    /// Fails if the script has passed a limit.
    pub fn check(&self) -> Result<()> {
        self.overrun.get().cloned().map_or(Ok(()), Err)
    }

    /// Ends the script with an error at the line that it is running.
    pub fn stop(&self, lua: &Lua, cause: &str) {
        self.overrun
            .get_or_init(|| faults::with_traceback(lua, faults::here(lua, Error::new(ErrorKind::Limit, cause))));
    }

    /// Charges one step, and fails if any limit has been passed. Luau calls this at every interrupt.
    pub fn step(&self, lua: &Lua) -> Result<()> {
        self.check()?;
        self.charge(1);
        // Garbage does not count, so it is collected before the script is blamed.
        let is_full = || lua.used_memory() > limits::SCRIPT_MEMORY_BYTES;
        if is_full() && (lua.gc_collect().is_err() || is_full()) {
            self.stop(lua, &faults::out_of_memory());
        }
        if self.steps.get() >= self.next_reading.get() {
            self.check_steps_and_time(lua);
        }
        self.check()
    }

    fn check_steps_and_time(&self, lua: &Lua) {
        let now = Instant::now();
        let gap = now - self.last_reading.replace(now);
        self.next_reading.set(self.steps.get() + if gap < QUICK { STEPS_BETWEEN_READINGS } else { 1 });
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

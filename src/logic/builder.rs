//! The public way to say what a simulation is made from.

use std::path::PathBuf;

use super::{Simulation, Sources};
use crate::files::Files;
use crate::keys::check_range;
use crate::{Result, limits};

/// Says what a [`Simulation`] is made from. Each method does what the program's argument of that name does.
///
/// ```
/// use inbetween::{Input, Simulation};
///
/// let mut simulation = Simulation::builder().file("assets/cube.toml").tick_rate(4.0).seed(7).build()?;
/// simulation.tick(&Input::new())?;
/// assert_eq!(simulation.world().dt(), 0.25);
/// # Ok::<(), inbetween::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SimulationBuilder(Sources);

impl SimulationBuilder {
    /// Sets the scene file (`.toml`), model or table to start from. Without one, the world starts empty.
    pub fn file(mut self, path: impl Into<PathBuf>) -> Self {
        self.0.file = Some(path.into());
        self
    }

    /// Sets the Luau script, in place of any that the scene file names. This needs the `script` feature.
    pub fn script(mut self, path: impl Into<PathBuf>) -> Self {
        self.0.script = Some(path.into());
        self
    }

    /// Sets the feed: a file, a named pipe, or `-` for standard input. Its first line makes tick 1, and a tick waits
    /// for its line.
    pub fn feed(mut self, path: impl Into<PathBuf>) -> Self {
        self.0.feed = Some(path.into());
        self
    }

    /// Sets the seed of a script's `math.random`. It is 0 by default.
    pub fn seed(mut self, seed: u64) -> Self {
        self.0.seed = seed;
        self
    }

    /// Sets the ticks in a second, from 0.1 to 1000, in place of the scene file's. It is 10 if neither gives it.
    pub fn tick_rate(mut self, tick_rate: f64) -> Self {
        self.0.tick_rate = Some(tick_rate);
        self
    }

    /// Loads the files and compiles the script. No logic runs until the first tick.
    pub fn build(&self) -> Result<Simulation> {
        if let Some(tick_rate) = self.0.tick_rate {
            check_range(tick_rate, limits::TICK_RATE).map_err(|error| error.in_key("tick_rate"))?;
        }
        // The sources are cloned, because loading caches in them whether the file is a model, and the file may change
        // before the next `build`.
        Simulation::load(&self.0.clone(), &Files::disk())
    }
}

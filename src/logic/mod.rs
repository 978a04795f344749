//! What runs in a tick: the feed, the script and Rust logic, and the input that they read.

mod builder;
mod demo;
mod feed;
mod input;
mod key_codes;
mod lines;
mod rust;
mod saved_run;
#[cfg_attr(not(feature = "script"), path = "no_script.rs")]
mod script;
mod simulation;
mod sources;
mod survey;
#[cfg(test)]
pub mod tests;

pub use builder::SimulationBuilder;
pub use feed::{Arrivals, Feed, FeedLine};
pub use input::{Button, Click, Drag, Input, InputKeys, InputOut, KeyCode, is_input_file};
pub use rust::Logic;
pub use saved_run::{RunSaver, SavedFlags, SavedRun};
#[cfg(feature = "script")]
pub use script::SCRIPT_TYPES;
pub use script::Script;
pub use simulation::Simulation;
pub use sources::{DEFAULT_SIZE, Sources};

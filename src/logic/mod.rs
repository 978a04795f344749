//! What runs in a tick: the feed, the script and Rust logic, and the input that they read.

pub mod demo;
#[cfg(test)]
mod examples;
mod feed;
mod input;
mod key_codes;
#[cfg(test)]
mod rehearsal;
mod script;
mod simulation;

pub use feed::{Arrivals, Feed};
pub use input::{Button, Click, Input, InputQueue};
pub use script::Script;
pub use simulation::{Logic, Simulation};

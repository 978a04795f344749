//! What runs in a tick: the feed, the script and Rust logic, and the input that they read.

pub mod demo;
mod feed;
mod input;
mod script;
mod simulation;

pub use feed::{Arrivals, Feed};
pub use input::{Button, Click, Input, InputQueue};
pub use script::Script;
pub use simulation::{Logic, Simulation};

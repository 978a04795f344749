//! What runs in a tick: the feed, the script and Rust logic, and the input that they read.

#[cfg(all(test, feature = "script"))]
mod array_tests;
mod demo;
#[cfg(all(test, feature = "script"))]
mod effect_tests;
#[cfg(all(test, feature = "script"))]
mod examples;
mod feed;
#[cfg(test)]
mod fuzz_tests;
#[cfg(test)]
mod harness;
mod input;
mod json;
mod key_codes;
mod rust;
#[cfg_attr(not(feature = "script"), path = "no_script.rs")]
mod script;
mod simulation;
mod sources;
mod survey;

pub use feed::{Arrivals, Feed, FeedLine, FeedRules};
pub use input::{Button, Click, Drag, Input, InputKeys, InputOut, KeyCode};
pub use rust::Logic;
#[cfg(feature = "script")]
pub use script::SCRIPT_TYPES;
use script::Script;
pub use simulation::Simulation;
pub use sources::{DEFAULT_SIZE, Sources};

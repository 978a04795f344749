//! Tests of whole simulations, and the harness that other layers' tests share.

#[cfg(feature = "script")]
mod examples;
mod fuzz;
pub mod harness;
#[cfg(feature = "script")]
mod still_worlds;

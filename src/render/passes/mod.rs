//! A file for each pass. One that keeps nothing between frames is a function.

pub mod clusters;
pub mod cull;
pub mod deferred;
pub mod environment;
pub mod forward;
pub mod inspect;
pub mod post;
pub mod resolve;
pub mod shadow;
pub mod water;

//! Tests of the world.

#[cfg(feature = "script")]
mod arrays;
#[cfg(feature = "script")]
mod effect_keys;
#[cfg(feature = "script")]
mod rays;

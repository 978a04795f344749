//! The displayed moment, and values that blend from one tick to the next.

use std::time::Duration;

use glam::Vec3;

use crate::shader_struct::shader_struct;
use crate::weight::{Weigh, Weigher};

/// The one point in world time that a picture shows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Moment {
    /// The last tick reached.
    pub tick: u64,
    /// The fraction of the way to the next tick, from 0 up to but not including 1.
    pub blend: f32,
    pub time: Duration,
}

impl Moment {
    /// Returns the number of the next tick, wrapped to the 32 bits that the GPU stores.
    pub fn approaching(&self) -> u32 {
        (self.tick + 1) as u32
    }
}

shader_struct! {
    /// A world time as whole seconds and a fraction, so that a shader's differences of times stay precise in an old
    /// world.
    pub struct Instant {
        pub seconds: u32,
        pub fraction: f32,
    }
}

impl Instant {
    /// Converts a time in nanoseconds. It may be negative, since `seconds` and its differences wrap.
    pub fn from_nanos(nanos: i64) -> Self {
        Self {
            seconds: nanos.div_euclid(1_000_000_000) as u32,
            fraction: (nanos.rem_euclid(1_000_000_000) as f64 / 1e9) as f32,
        }
    }

    pub fn seconds_since(self, earlier: Self) -> f32 {
        self.seconds.wrapping_sub(earlier.seconds).cast_signed() as f32 + (self.fraction - earlier.fraction)
    }
}

impl From<Duration> for Instant {
    fn from(time: Duration) -> Self {
        Self { seconds: time.as_secs() as u32, fraction: (f64::from(time.subsec_nanos()) / 1e9) as f32 }
    }
}

/// A value that can be interpolated between two ticks.
pub trait Blend: Copy {
    /// Moves the value's continuous parts `amount` of the way to `to`. Its discrete parts stay as they are.
    fn blend(&self, to: &Self, amount: f32) -> Self;
}

impl Blend for f32 {
    fn blend(&self, to: &Self, amount: f32) -> Self {
        self + (to - self) * amount
    }
}

impl Blend for Vec3 {
    fn blend(&self, to: &Self, amount: f32) -> Self {
        self.lerp(*to, amount)
    }
}

/// A value as of the last tick reached, and its value at the next tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Interpolated<T> {
    pub from: T,
    pub to: T,
}

/// A value that blends is `Copy`, so it owns no memory.
impl<T: Blend> Weigh for Interpolated<T> {
    fn weigh(&self, _: &mut Weigher<'_>) {}
}

impl<T: Blend> Interpolated<T> {
    pub fn resting(value: T) -> Self {
        Self { from: value, to: value }
    }

    pub fn at(&self, moment: Moment) -> T {
        self.from.blend(&self.to, moment.blend)
    }
}

//! Clocks, as plain values that are fed durations. None of them reads the wall clock.

mod cadence;
mod clock;
mod frame_times;
mod lead;
mod live;
mod nearest;
mod smoother;
#[cfg(test)]
mod tests;

pub use cadence::Cadence;
pub use clock::Clock;
pub use frame_times::FrameTimes;
pub use lead::Lead;
pub use live::LiveBuffer;
pub use nearest::nearest;
pub use smoother::Smoother;

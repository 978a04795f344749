//! Mixes what is heard at the displayed moment. It knows no device, so a window and a recording use it alike.
//!
//! A `Hearing` is to sound what a frame's plan is to the picture: each sound of one moment, and how loud it is in each
//! ear. The `Mixer` makes the samples that lead from one hearing to the next.

mod hearing;
mod live;
mod mixer;
#[cfg(all(test, feature = "sound"))]
mod tests;
mod voice;

pub use hearing::Hearing;
pub use live::{Cue, LiveMix};
pub use mixer::{BLOCK_FRAMES, Mixer, is_audible};

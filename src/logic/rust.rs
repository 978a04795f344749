//! The trait for logic that is written in Rust.

use super::Input;
use crate::Result;
use crate::world::World;

/// Game logic in Rust. A closure that takes the world and the input is one too.
///
/// Rust logic runs last in a tick, after the behaviours, the feed and the script. Its relative paths start
/// from the working directory.
///
/// ```
/// use inbetween::{Input, Logic, Node, Result, Shape, Vec3, World};
///
/// struct Turntable;
///
/// impl Logic for Turntable {
///     fn init(&mut self, world: &mut World) -> Result<()> {
///         world.spawn(&Node::new().name("cube").mesh(Shape::Cube)).map(drop)
///     }
///
///     fn tick(&mut self, world: &mut World, input: &Input) -> Result<()> {
///         world.turn("cube", Vec3::Y, if input.down("Space") { 90.0 } else { 18.0 })
///     }
/// }
/// ```
pub trait Logic: Send {
    /// Runs as part of tick 0. A window that restarts the scene calls it again on a new world, where
    /// the old world's handles mean nothing.
    fn init(&mut self, _world: &mut World) -> Result<()> {
        Ok(())
    }

    /// Makes each later tick. After an error nothing of that tick is shown, and no other follows.
    fn tick(&mut self, world: &mut World, input: &Input) -> Result<()>;

    /// Answers input between ticks, as soon as it comes and at most once a frame. `input` holds what has come since the
    /// last call, and the next tick still reads all of it. It may read anything, but change only settings and nodes with
    /// a `hud` or a `sound`. Those changes show in the next frame, and do not blend.
    fn respond(&mut self, world: &mut World, _input: &Input) -> Result<()> {
        world.decline_to_answer();
        Ok(())
    }
}

impl<F: FnMut(&mut World, &Input) -> Result<()> + Send> Logic for F {
    fn tick(&mut self, world: &mut World, input: &Input) -> Result<()> {
        self(world, input)
    }
}

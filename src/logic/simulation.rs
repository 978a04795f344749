//! A world and all that changes it, run in order.

use std::path::Path;
use std::time::Duration;

use super::{Feed, Input, Script};
use crate::Result;
use crate::scene::{Changes, World};

/// Game logic in Rust. A closure that takes the world and the input is one too.
///
/// It runs last in a tick, after the behaviours, the feed and the script. Its relative paths start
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
}

impl<F: FnMut(&mut World, &Input) -> Result<()> + Send> Logic for F {
    fn tick(&mut self, world: &mut World, input: &Input) -> Result<()> {
        self(world, input)
    }
}

/// Makes ticks. A tick that fails yields no changes, so none of it is ever drawn; it leaves the
/// world half changed, so it must be the last.
pub struct Simulation {
    world: World,
    feed: Option<Feed>,
    script: Option<Script>,
}

impl Simulation {
    /// Takes a world that is still in tick 0, with its `dt` set.
    pub fn new(world: World, feed: Option<Feed>, script: Option<Script>) -> Self {
        Self { world, feed, script }
    }

    /// Finishes tick 0.
    pub fn init(&mut self, logic: Option<&mut (dyn Logic + '_)>) -> Result<Changes> {
        if let Some(script) = &mut self.script {
            script.init(&mut self.world)?;
        }
        if let Some(logic) = logic {
            self.world.set_folder(Path::new(""));
            logic.init(&mut self.world)?;
        }
        Ok(self.world.finish_tick())
    }

    /// Makes the next tick, which is the world at `time`. It waits for the feed's line.
    pub fn tick(
        &mut self,
        time: Duration,
        dt: f64,
        input: &Input,
        logic: Option<&mut (dyn Logic + '_)>,
    ) -> Result<Changes> {
        let world = &mut self.world;
        world.set_dt(dt);
        world.begin_tick(time);
        if let Some(feed) = &mut self.feed {
            feed.tick(world)?;
        }
        if let Some(script) = &mut self.script {
            script.tick(world, &input.within(world))?;
        }
        if let Some(logic) = logic {
            world.set_folder(Path::new(""));
            logic.tick(world, &input.within(world))?;
        }
        Ok(world.finish_tick())
    }

    pub fn feed(&mut self) -> Option<&mut Feed> {
        self.feed.as_mut()
    }
}

//! Runs `respond`, which answers input between ticks: first the script's, and then that of Rust logic.

use std::path::Path;
use std::time::Duration;

use super::{Simulation, State, no_logic};
use crate::Result;
use crate::logic::input::InputWriter;
use crate::logic::{Input, Logic};
use crate::scene::Changes;
use crate::world::Author;
use crate::{Error, ErrorKind};

impl Simulation {
    /// Calls the script's `respond` with the input that has come since its last call. `time` is the world time that is
    /// displayed, from which the answer shows. Give the result to the playback in its turn among the ticks, and give the
    /// next tick the same input too.
    pub fn respond(&mut self, time: Duration, input: &Input) -> Result<Changes> {
        self.respond_with(time, input, &mut no_logic)
    }

    /// Answers as [`respond`](Self::respond) does, and then calls the `respond` of `logic`.
    pub fn respond_with(
        &mut self,
        time: Duration,
        input: &Input,
        logic: &mut (impl Logic + ?Sized),
    ) -> Result<Changes> {
        if let State::Loaded = self.state {
            return Err(Error::new(ErrorKind::Logic, "tick 0 must be made before any answer"));
        }
        self.check_can_go_on()?;
        self.state = State::Failed;
        // Answers show in the order made, and before the tick that follows them.
        let time = time.max(self.last_answer).min(self.cadence.time_of(self.world.tick() + 1));
        self.last_answer = time;
        let input = self.as_logic_reads(input.within(&self.world));
        let call = self.writer.is_some().then(|| InputWriter::call_keys(time, &input, &self.world));

        self.world.begin_answer(time);
        let outcome = self.run_respond(&input, logic);
        self.rust_responds &= !self.world.has_declined_to_answer();
        self.text_readers.answer = input.is_text_read();
        self.update_logic_state();
        // A call that fails is written too, so that a replay shows the fault.
        if let Some((writer, call)) = self.writer.as_mut().zip(call).filter(|_| self.world.summary().logic.responds) {
            writer.add_call(call, &self.world)?;
        }
        outcome?;
        self.writer.as_ref().map_or(Ok(()), InputWriter::note_tick)?;
        self.state = State::Running;

        let hovered = input.pointer().and_then(|pointer| pointer.node);
        let replayed = self.replay.as_ref().map(|replay| replay.shown(hovered, &self.world));
        Ok(Changes { replayed, ..self.world.finish_answer() })
    }

    /// Takes the time and the input of the input file's next call of `respond`, if that comes before the next tick.
    pub(crate) fn next_replayed_call(&mut self) -> Result<Option<(Duration, Input)>> {
        self.replay.as_mut().map_or(Ok(None), |replay| replay.next_call(&mut self.world, &mut self.tick_camera))
    }

    fn run_respond(&mut self, input: &Input, logic: &mut (impl Logic + ?Sized)) -> Result<()> {
        let world = &mut self.world;
        if let Some(script) = &mut self.script {
            script.respond(world, input)?;
        }
        world.take_keys_from(Author::User, Path::new(""));
        logic.respond(world, &input.within(world))
    }
}

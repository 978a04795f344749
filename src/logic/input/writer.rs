//! Writes the input of each tick as a line of JSON, for `--input-out`.

use std::time::Duration;

use super::line::{
    Call, ClickKeys, DragKeys, FoundSaveKeys, InputKeys, KeyCode, NodeKey, PointerKeys, Typed, ViewKeys,
};
use super::out::Sink;
use super::{Input, InputOut};
use crate::id::NodeId;
use crate::keys::Patch;
use crate::scene::View;
use crate::world::World;
use crate::{Error, ErrorKind, Result};

/// Writes the input of one run.
pub struct InputWriter {
    sink: Sink,
    /// The calls of `respond` since the last tick.
    calls: Vec<InputKeys>,
}

impl InputWriter {
    pub fn new(out: &InputOut) -> Self {
        Self { sink: out.sink(), calls: Vec::new() }
    }

    /// Opens the destination. Call this once the scene has loaded.
    pub fn begin(&mut self) -> Result<()> {
        self.sink.begin()
    }

    /// Notes that a tick which read input has run without a fault.
    pub fn note_tick(&self) -> Result<()> {
        self.sink.note_tick()
    }

    /// Writes an empty line for tick 0, which reads no input. A feed that starts at tick 0 answers it.
    pub fn write_tick_0(&mut self) -> Result<()> {
        self.sink.send(b"{\"tick\":0}\n")
    }

    /// Writes the input of the tick after the world's newest.
    pub fn write(&mut self, input: &Input, world: &World) -> Result<()> {
        let between = if_any(self.calls.drain(..).map(Call));
        let mut line = json(&InputKeys {
            tick: Patch::Set(next_tick(world)),
            between,
            saves: found_saves(world),
            ..keys_of(input, world)
        })?;
        line.push(b'\n');
        self.sink.send(&line)
    }

    /// Returns what `add_call` takes. It must be made before the call, which may despawn the nodes that it names.
    pub fn call_keys(time: Duration, input: &Input, world: &World) -> InputKeys {
        keys_of(input, world).time(time.as_secs_f64())
    }

    /// Keeps a call of `respond` for the next tick's line.
    pub fn add_call(&mut self, keys: InputKeys, world: &World) -> Result<()> {
        let keys = InputKeys { saves: found_saves(world), ..keys };
        self.sink.keep_call(next_tick(world), &json(&keys)?)?;
        self.calls.push(keys);
        Ok(())
    }

    /// Writes the calls of `respond` that no tick has followed, if there are any.
    pub fn finish(&mut self, world: &World) -> Result<()> {
        if self.calls.is_empty() { Ok(()) } else { self.write(&Input::new(), world) }
    }
}

fn found_saves(world: &World) -> Patch<FoundSaveKeys> {
    Patch::if_some(Some(world.take_found_saves()).filter(|saves| !saves.is_empty()).map(FoundSaveKeys))
}

fn next_tick(world: &World) -> u32 {
    (world.tick() + 1).try_into().unwrap_or(u32::MAX)
}

fn json(keys: &InputKeys) -> Result<Vec<u8>> {
    serde_json::to_vec(keys).map_err(|error| Error::caused_by(ErrorKind::File, error))
}

fn keys_of(input: &Input, world: &World) -> InputKeys {
    // A miss is written as `null`. If the key were left out, a replay would pick a node at that position.
    let node = |node: Option<NodeId>| node.map_or(Patch::Remove, |node| Patch::Set(NodeKey::of(node, world)));
    let clicks = input.clicks.iter().map(|click| ClickKeys {
        button: Patch::Set(click.button),
        screen: Patch::if_some(click.screen),
        node: node(click.node),
        position: Patch::if_some(click.position),
    });
    let drags = input.drags.iter().map(|drag| {
        let nodes = Vec::from_iter(drag.nodes.iter().map(|&node| NodeKey::of(node, world)));
        DragKeys::new().button(drag.button).from(drag.from).to(drag.to).nodes(nodes)
    });
    InputKeys {
        down: if_any(input.held.union(&input.pressed).cloned().map(KeyCode)),
        pressed: if_any(input.pressed.iter().cloned().map(KeyCode)),
        clicks: if_any(clicks),
        pointer: Patch::if_some(input.pointer.map(|pointer| PointerKeys {
            screen: Patch::Set(pointer.screen),
            node: node(pointer.node),
            position: Patch::if_some(pointer.position),
        })),
        drags: if_any(drags),
        wheel: if input.wheel == 0.0 { Patch::Keep } else { Patch::Set(input.wheel) },
        text: if input.text.is_empty() { Patch::Keep } else { Patch::Set(Typed(input.text.clone())) },
        view: Patch::if_some(input.view.map(|View { eye, forward, up, size, fov, ortho_height, orbit }| ViewKeys {
            fov: Patch::if_some(fov),
            ortho_height: Patch::if_some(ortho_height),
            mouse: Patch::if_some(orbit),
            ..ViewKeys::new().eye(eye).forward(forward).up(up).size(size)
        })),
        ..InputKeys::new()
    }
}

/// Returns a key that holds the items, or that is left out if there are none.
fn if_any<T>(items: impl Iterator<Item = T>) -> Patch<Vec<T>> {
    let items = Vec::from_iter(items);
    if items.is_empty() { Patch::Keep } else { Patch::Set(items) }
}

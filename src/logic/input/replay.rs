//! Plays a file of input in place of the keyboard and the mouse, for `--input`.

use std::collections::VecDeque;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use glam::{Vec2, Vec3};

use super::line::{Call, DragKeys, InputKeys, KeyCode, NodeKey, ViewKeys};
use super::{Click, Drag, Input, TickCamera};
use crate::error::Place;
use crate::files::json;
use crate::id::NodeId;
use crate::keys::{Patch, Value};
use crate::logic::lines::{TextLines, dialect};
use crate::output::is_piped;
use crate::scene::{Orbits, Pointer, Posed, Rect, Replayed, View, nodes_within};
use crate::time::nearest;
use crate::world::{FoundSaves, World};
use crate::{Error, ErrorKind, Result};

/// A file of input that is being played.
pub struct Replay {
    entries: Entries,
    /// The first line whose tick has not been made.
    ahead: Option<Entry>,
    /// The tick of the file's last line.
    pub last_tick: u64,
    /// The saves that the play found.
    pub saves: FoundSaves,
    /// The time of each call of `respond` that is still to be made.
    call_times: VecDeque<Duration>,
    /// What the mouse has done to each camera. Lines that have no `view` leave it as it is.
    orbits: Orbits,
}

/// Returns whether a file holds input that can be played.
pub fn is_input_file(path: &Path) -> bool {
    Replay::open(path).is_ok()
}

/// One line of the file.
struct Entry {
    tick: u64,
    /// The number of the line, for errors.
    line: u64,
    keys: InputKeys,
    /// How many of its calls of `respond` have been made.
    calls_made: usize,
}

impl Entry {
    fn calls(&self) -> &[Call] {
        self.keys.between.get().map_or(&[], Vec::as_slice)
    }
}

impl Replay {
    /// Opens a file. It is first read to the end, to find its length and to report a bad line before a long run.
    pub fn open(path: &Path) -> Result<Self> {
        if is_piped(path) || path.is_dir() {
            return Err(Error::new(ErrorKind::File, "--input takes a regular file").at(path.display()));
        }
        let mut last_tick = 0;
        let mut call_times = VecDeque::new();
        let mut saves = FoundSaves::new();
        for entry in Entries::open(path)? {
            let entry = entry?;
            last_tick = entry.tick;
            let found =
                entry.calls().iter().map(|call| &call.0).chain([&entry.keys]).filter_map(|keys| keys.saves.get());
            saves.extend(found.flat_map(|found| found.0.clone()));
            call_times.extend(entry.calls().iter().map(|Call(call)| nearest(call.time.or(0.0))));
        }
        let mut entries = Entries::open(path)?;
        // Tick 0 reads no input, though `--input-out` may have written a line for it.
        let ahead = entries.find(|entry| !matches!(entry, Ok(Entry { tick: 0, .. }))).transpose()?;
        Ok(Self { entries, ahead, last_tick, saves, call_times, orbits: Orbits::default() })
    }

    pub fn next_call_time(&self) -> Option<Duration> {
        self.call_times.front().copied()
    }

    /// Returns the time and the input of the next call of `respond`, if one comes before the world's next tick.
    pub fn next_call(&mut self, world: &mut World, camera: &mut TickCamera) -> Result<Option<(Duration, Input)>> {
        let Some(entry) = self.ahead.as_mut().filter(|entry| entry.tick == world.tick() + 1) else { return Ok(None) };
        let index = entry.calls_made;
        let Some(Call(keys)) = entry.calls().get(index) else { return Ok(None) };
        let time = nearest(keys.time.or(0.0));
        let input = input_of(keys, world, camera.view(world, self.orbits.current));
        let input = input.map_err(|error| self.entries.locate(error.in_key(index).in_key("between"), entry.line))?;
        entry.calls_made += 1;
        self.call_times.pop_front();
        scroll(world, &input);
        Ok(Some((time, input)))
    }

    /// Returns the input of the tick after the world's newest.
    pub fn next(&mut self, world: &mut World, camera: &mut TickCamera) -> Result<Input> {
        let view = camera.view(world, self.orbits.current);
        let Some(entry) = self.ahead.take_if(|entry| entry.tick == world.tick() + 1) else {
            return Ok(Input { view: Some(view), ..Input::new() });
        };
        self.ahead = self.entries.next().transpose()?;
        let input = input_of(&entry.keys, world, view).map_err(|error| self.entries.locate(error, entry.line))?;
        // A tick's `wheel` repeats that of the calls before it, which have scrolled already.
        if entry.calls().iter().all(|Call(call)| call.wheel.is_keep()) {
            scroll(world, &input);
        }
        Ok(input)
    }

    /// Turns the camera as it was displayed on the way to the world's newest tick, and returns what to show of the mouse.
    /// The camera comes from the next tick's line, because a tick reads the view that was displayed just before it.
    pub fn shown_at_tick(&mut self, hovered: Option<NodeId>, world: &World, camera: &mut TickCamera) -> Replayed {
        let identity = camera.identity(world);
        if world.tick() == 0 {
            self.orbits.cut_to(identity.clone());
        }
        let next = self.ahead.as_ref().filter(|entry| entry.tick == world.tick() + 1);
        if let Some(keys) = next.and_then(|entry| entry.keys.view.get()) {
            match keys.mouse.get() {
                Some(&orbit) => self.orbits.current = orbit,
                None if self.orbits.is_of(&identity) => {
                    let view = view_of(keys, camera.view(world, self.orbits.current));
                    self.orbits.current = camera.orbit_giving(world, &view);
                }
                // The view is that of a camera which this tick has left.
                None => {}
            }
        }
        let before = self.orbits.current;
        self.orbits.cut_to(identity);
        Replayed { orbits: [before, self.orbits.current], ..self.shown(hovered, world) }
    }

    /// Returns what to show of the mouse, as it is now.
    pub fn shown(&self, hovered: Option<NodeId>, world: &World) -> Replayed {
        Replayed { hovered, scrolls: world.posed(None).scrolls().clone(), orbits: [self.orbits.current; 2] }
    }
}

/// Scrolls the box under the pointer, as a window would have.
fn scroll(world: &mut World, input: &Input) {
    if let Some((pointer, view)) = input.pointer.zip(input.view).filter(|_| input.wheel != 0.0) {
        world.scroll(pointer.screen, input.wheel, view.aspect());
    }
}

/// An iterator over the lines of a file, which checks each.
struct Entries {
    path: PathBuf,
    lines: TextLines<File>,
    /// The tick of the line that was read last.
    last_tick: Option<u64>,
    /// The time of the last call of `respond` so far, in seconds.
    last_time: f64,
}

impl Entries {
    fn open(path: &Path) -> Result<Self> {
        Ok(Self { path: path.to_owned(), lines: TextLines::open(path)?, last_tick: None, last_time: 0.0 })
    }

    fn read(&mut self, text: &str, line: u64) -> Result<Entry> {
        let keys: InputKeys = json::parse(text, dialect(true))?;
        keys.check()?;
        check_view(&keys)?;
        if keys.time.get().is_some() {
            return Err(Error::bad_value("it belongs to a call in `between`; a line has a `tick`").in_key("time"));
        }
        let tick = keys.tick.get().map_or(self.last_tick.unwrap_or(0) + 1, |&tick| tick.into());
        if let Some(last) = self.last_tick.replace(tick).filter(|&last| last >= tick) {
            return Err(Error::bad_value(format!("{tick} does not come after {last}")).in_key("tick"));
        }
        for (index, Call(call)) in keys.between.get().into_iter().flatten().enumerate() {
            self.check_call(call, tick).map_err(|error| error.in_key(index).in_key("between"))?;
        }
        Ok(Entry { tick, line, keys, calls_made: 0 })
    }

    fn check_call(&mut self, call: &InputKeys, tick: u64) -> Result<()> {
        if tick == 0 {
            return Err(Error::bad_value("no call can come before tick 0"));
        }
        let (Some(&time), None, None) = (call.time.get(), call.tick.get(), call.between.get()) else {
            return Err(Error::bad_value("a call needs a `time`, and can have no `tick` or `between`"));
        };
        let last = std::mem::replace(&mut self.last_time, time);
        if time < last {
            return Err(
                Error::bad_value(format!("{time} comes before {last}, the time of the call before")).in_key("time")
            );
        }
        check_view(call)
    }

    fn locate(&self, error: Error, line: u64) -> Error {
        error.at(Place::of_line(&self.path, line))
    }
}

impl Iterator for Entries {
    type Item = Result<Entry>;

    fn next(&mut self) -> Option<Result<Entry>> {
        let line = self.lines.next()?;
        Some(line.and_then(|line| self.read(&line.text, line.number).map_err(|error| self.locate(error, line.number))))
    }
}

fn check_view(keys: &InputKeys) -> Result<()> {
    let Some(keys) = keys.view.get() else { return Ok(()) };
    if keys.size.or(Vec2::ONE).min_element() < 1e-3 {
        return Err(Error::bad_value("both sides must be above 0").in_key("size").in_key("view"));
    }
    for (key, direction) in [("forward", &keys.forward), ("up", &keys.up)] {
        if direction.or(Vec3::X).try_normalize().is_none() {
            return Err(Error::bad_value("it cannot be zero").in_key(key).in_key("view"));
        }
    }
    Ok(())
}

/// Returns the view that a line gives. Keys that the line leaves out come from the scene's `own` view.
fn view_of(keys: &ViewKeys, own: View) -> View {
    let mut view = own;
    view.eye = keys.eye.or(own.eye);
    view.forward = keys.forward.or(own.forward);
    view.up = keys.up.or(own.up);
    view.size = keys.size.or(own.size);
    // Either key replaces the whole lens, because a camera is perspective or orthographic and not both.
    if keys.fov.get().is_some() || keys.ortho_height.get().is_some() {
        view.fov = keys.fov.get().copied();
        view.ortho_height = keys.ortho_height.get().copied();
    }
    view
}

fn input_of(keys: &InputKeys, world: &World, own: View) -> Result<Input> {
    let view = keys.view.get().map_or(own, |keys| view_of(keys, own));
    let codes = |codes: &Patch<Vec<KeyCode>>| codes.get().into_iter().flatten().map(|code| code.0.clone()).collect();
    let pointer = keys.pointer.get().map(|keys| pointer_of(&keys.screen, &keys.node, &keys.position, world, &view));
    Ok(Input {
        held: codes(&keys.down),
        pressed: codes(&keys.pressed),
        clicks: each("clicks", &keys.clicks, |keys| {
            let Pointer { node, position, .. } = pointer_of(&keys.screen, &keys.node, &keys.position, world, &view)?;
            Ok(Click { button: keys.or_default().button(), node, position, screen: keys.screen.get().copied() })
        })?,
        pointer: pointer.transpose().map_err(|error| error.in_key("pointer"))?,
        drags: each("drags", &keys.drags, |keys| drag_of(keys, world, &view))?,
        wheel: keys.or_default().wheel(),
        text: keys.text.get().map(|text| text.0.clone()).unwrap_or_default(),
        view: Some(view),
        ..Input::new()
    })
}

/// Converts each item of the list under `key`, and adds the key and the index to any error.
fn each<K, T>(key: &str, list: &Patch<Vec<K>>, read: impl Fn(&K) -> Result<T>) -> Result<Vec<T>> {
    let items = list.get().into_iter().flatten().enumerate();
    items.map(|(index, item)| read(item).map_err(|error| error.in_key(index).in_key(key))).collect()
}

/// Returns the pointer that these keys describe. Given only `screen`, it picks what is there.
fn pointer_of(
    screen: &Patch<Vec2>,
    node: &Patch<NodeKey>,
    position: &Patch<Vec3>,
    world: &World,
    view: &View,
) -> Result<Pointer> {
    if let (Patch::Set(screen), Patch::Keep, Patch::Keep) = (screen, node, position) {
        return Ok(world.pointer_at(&view.viewpoint(world.summary().origin), *screen, view.aspect()));
    }
    let node = node.get().map(|node| node.find(world)).transpose().map_err(|error| error.in_key("node"))?;
    Ok(Pointer { screen: screen.or(view.size / 2.0), node, position: position.get().copied() })
}

/// Returns the drag that these keys describe. Given no `nodes`, it selects those in its rectangle.
fn drag_of(keys: &DragKeys, world: &World, view: &View) -> Result<Drag> {
    let (Some(&from), Some(&to)) = (keys.from.get(), keys.to.get()) else {
        return Err(Error::bad_value("a drag needs `from` and `to`"));
    };
    let viewpoint = view.viewpoint(world.summary().origin);
    let nodes = match keys.nodes {
        Patch::Keep => nodes_within(&world.posed(Some(&viewpoint)), &viewpoint, Rect::between(from, to), view.aspect()),
        _ => each("nodes", &keys.nodes, |node| node.find(world))?,
    };
    Ok(Drag { button: keys.or_default().button(), from, to, nodes })
}

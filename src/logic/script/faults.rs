//! Gives a script's errors their file, line and traceback.

use std::path::Path;

use mlua::{Function, Lua, Value};

use crate::error::Place;
use crate::{Error, ErrorKind, limits};

/// The most calls that a traceback lists.
const TRACEBACK_FRAMES: usize = 12;
/// The bytes that are kept at each end of a very long message.
const MESSAGE_END_BYTES: usize = 500;
/// The message that Luau raises when an allocation is refused.
pub const NO_MEMORY: &str = "not enough memory";

/// One call on the script's stack.
struct Frame {
    file: String,
    line: u64,
    function: Option<String>,
}

/// Returns the calls that are in the script's own files, innermost first.
fn frames(lua: &Lua) -> impl Iterator<Item = Frame> {
    let frame = |call: &mlua::debug::Debug| {
        let file = call.source().source?.strip_prefix('@')?.to_owned();
        Some(Frame { file, line: call.current_line()? as u64, function: call.names().name.map(String::from) })
    };
    (0..).map_while(move |level| lua.inspect_stack(level, frame)).flatten()
}

/// Returns the file of the line that the script is running.
pub fn running_file(lua: &Lua) -> Option<String> {
    frames(lua).next().map(|frame| frame.file)
}

pub fn out_of_memory() -> String {
    format!("the script needs more than its memory limit of {} MiB", limits::SCRIPT_MEMORY_BYTES >> 20)
}

/// Places an error at the line that the script is running.
pub fn here(lua: &Lua, error: Error) -> Error {
    match frames(lua).next() {
        Some(Frame { file, line, .. }) => error.at(Place::of_line(file, line)),
        None => error,
    }
}

pub fn with_traceback(lua: &Lua, error: Error) -> Error {
    let mut frames = frames(lua);
    let mut text = "stack traceback:".to_owned();
    for Frame { file, line, function } in frames.by_ref().take(TRACEBACK_FRAMES) {
        let function = function.map_or_else(String::new, |name| format!(" in function `{name}`"));
        text += &format!("\n  {file}:{line}{function}");
    }
    if frames.next().is_some() {
        text += "\n  …";
    }
    error.with_note(text)
}

/// Makes the handler for errors that the script does not catch. The handler runs before the stack unwinds.
pub fn traced(lua: &Lua) -> mlua::Result<Function> {
    lua.create_function(|lua, fault: Value| {
        let error = own(&fault).cloned().unwrap_or_else(|| raised_by_luau(lua, &describe(&fault)));
        Ok(Value::Error(Box::new(mlua::Error::external(with_traceback(lua, error)))))
    })
}

/// Makes an error from a message that the script or Luau itself has just raised.
fn raised_by_luau(lua: &Lua, message: &str) -> Error {
    if message == NO_MEMORY {
        return here(lua, Error::new(ErrorKind::Limit, out_of_memory()));
    }
    let placed = running_file(lua).and_then(|file| placed_by_prefix(message, &file));
    placed.unwrap_or_else(|| here(lua, Error::new(ErrorKind::Logic, message)))
}

/// Makes an error from a message that starts with `file` and a line, as Luau's `game.luau:3: …` does.
fn placed_by_prefix(message: &str, file: &str) -> Option<Error> {
    let (line, cause) = message.strip_prefix(file)?.strip_prefix(':')?.split_once(": ")?;
    Some(Error::new(ErrorKind::Logic, cause).at(Place::of_line(file, line.parse().ok()?)))
}

/// Returns the error behind a failed compilation or call of the file at `path`.
pub fn located(fault: &mlua::Error, path: &Path) -> Error {
    if let Some(error) = fault.downcast_ref::<Error>() {
        return error.clone();
    }
    match fault {
        mlua::Error::SyntaxError { message, .. } => placed_by_prefix(message, &path.to_string_lossy())
            .unwrap_or_else(|| Error::new(ErrorKind::Logic, message).at(path)),
        mlua::Error::RuntimeError(message) => Error::new(ErrorKind::Logic, message).at(path),
        other => Error::new(ErrorKind::Logic, other).at(path),
    }
}

/// Returns a message for any value that was raised. It calls no `__tostring`, which would run more of the script.
pub fn describe(fault: &Value) -> String {
    if let Some(error) = own(fault) {
        return error.to_string();
    }
    match fault {
        Value::String(message) => abridged(message.to_string_lossy()),
        Value::Error(error) => error.to_string(),
        Value::Integer(number) => number.to_string(),
        Value::Number(number) => number.to_string(),
        other => format!("an error was raised with a {} for its message", other.type_name()),
    }
}

/// Cuts the middle out of a long message. The cause is at the end, because each coroutine that a message passes through
/// puts its own place in front.
fn abridged(mut message: String) -> String {
    if message.len() > 2 * MESSAGE_END_BYTES {
        let end = message.floor_char_boundary(message.len() - MESSAGE_END_BYTES);
        message.replace_range(message.floor_char_boundary(MESSAGE_END_BYTES)..end, " … ");
    }
    message
}

/// Returns this crate's error inside a raised value, if a call on the world raised it.
fn own(fault: &Value) -> Option<&Error> {
    fault.as_error()?.chain().find_map(|cause| cause.downcast_ref())
}

/// Converts a failure of Luau itself inside a call on the world. The usual cause is that memory has run out.
pub fn internal(fault: mlua::Error) -> Error {
    Error::new(ErrorKind::Logic, fault)
}

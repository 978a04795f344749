//! Giving a script's errors their file, line and traceback.

use std::path::Path;

use mlua::{Function, Lua, Value};

use crate::{Error, ErrorKind, limits};

const TRACEBACK_FRAMES: usize = 12;
const MESSAGE_END_BYTES: usize = 500;
/// What Luau raises when an allocation is refused.
pub const NO_MEMORY: &str = "not enough memory";

struct Frame {
    file: String,
    line: usize,
    function: Option<String>,
}

/// The script's own calls, innermost first.
fn frames(lua: &Lua) -> impl Iterator<Item = Frame> {
    let frame = |call: &mlua::debug::Debug| {
        let file = call.source().source?.strip_prefix('@')?.to_owned();
        Some(Frame { file, line: call.current_line()?, function: call.names().name.map(String::from) })
    };
    (0..).map_while(move |level| lua.inspect_stack(level, frame)).flatten()
}

/// The file that the script is running a line of.
pub fn running_file(lua: &Lua) -> Option<String> {
    frames(lua).next().map(|frame| frame.file)
}

pub fn out_of_memory() -> String {
    format!("the script needs more than its memory limit of {} MiB", limits::SCRIPT_MEMORY_BYTES >> 20)
}

/// Places an error at the line that the script is running.
pub fn here(lua: &Lua, error: Error) -> Error {
    match frames(lua).next() {
        Some(Frame { file, line, .. }) => error.at(format_args!("{file}:{line}")),
        None => error,
    }
}

pub fn with_traceback(lua: &Lua, error: &Error) -> Error {
    let mut frames = frames(lua);
    let mut text = format!("{error}\nstack traceback:");
    for Frame { file, line, function } in frames.by_ref().take(TRACEBACK_FRAMES) {
        let function = function.map_or_else(String::new, |name| format!(" in function `{name}`"));
        text += &format!("\n  {file}:{line}{function}");
    }
    error.reworded(text + if frames.next().is_some() { "\n  …" } else { "" })
}

/// The handler of errors that the script does not catch. It runs before the stack unwinds.
pub fn traced(lua: &Lua) -> mlua::Result<Function> {
    lua.create_function(|lua, fault: Value| {
        let error = own(&fault).cloned().unwrap_or_else(|| {
            let message = describe(&fault);
            if message == NO_MEMORY {
                here(lua, Error::new(ErrorKind::Limit, out_of_memory()))
            } else if frames(lua).next().is_some_and(|frame| message.starts_with(&format!("{}:", frame.file))) {
                Error::new(ErrorKind::Logic, message)
            } else {
                here(lua, Error::new(ErrorKind::Logic, message))
            }
        });
        Ok(Value::Error(Box::new(mlua::Error::external(with_traceback(lua, &error)))))
    })
}

/// The error behind a failed compilation or call.
pub fn located(fault: &mlua::Error, path: &Path) -> Error {
    match (fault.downcast_ref::<Error>(), fault) {
        (Some(error), _) => error.clone(),
        (None, mlua::Error::SyntaxError { message, .. }) => Error::new(ErrorKind::Logic, message),
        (None, mlua::Error::RuntimeError(message)) => Error::new(ErrorKind::Logic, message).at(path.display()),
        (None, other) => Error::new(ErrorKind::Logic, other).at(path.display()),
    }
}

/// Words for any value that was raised, found without running more of the script.
pub fn describe(fault: &Value) -> String {
    match (own(fault), fault) {
        (Some(error), _) => error.to_string(),
        (None, Value::String(message)) => abridged(message.to_string_lossy()),
        (None, Value::Error(error)) => error.to_string(),
        (None, Value::Integer(number)) => number.to_string(),
        (None, Value::Number(number)) => number.to_string(),
        (None, other) => format!("an error was raised with a {} for its message", other.type_name()),
    }
}

/// Keeps both ends, since each coroutine that a message passes through puts its place in front.
fn abridged(mut message: String) -> String {
    if message.len() > 2 * MESSAGE_END_BYTES {
        let end = message.floor_char_boundary(message.len() - MESSAGE_END_BYTES);
        message.replace_range(message.floor_char_boundary(MESSAGE_END_BYTES)..end, " … ");
    }
    message
}

fn own(fault: &Value) -> Option<&Error> {
    fault.as_error()?.chain().find_map(|cause| cause.downcast_ref())
}

/// Within a call on the world, Luau itself fails only for want of memory.
pub fn internal(fault: mlua::Error) -> Error {
    Error::new(ErrorKind::Logic, fault)
}

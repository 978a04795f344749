//! What a script's calls act on, and what they cost it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua, Value, VmState};

use super::budget::{self, Budget};
use super::faults::{self, NO_MEMORY, describe, internal};
use crate::logic::Input;
use crate::world::World;
use crate::{Result, limits};

pub struct Host {
    /// The real world while the script runs, and an empty stand-in otherwise.
    pub world: RefCell<World>,
    pub input: RefCell<Input>,
    pub budget: Budget,
    pub is_muted: Cell<bool>,
}

pub fn enforce_budget(lua: &Lua, host: &Rc<Host>) -> mlua::Result<()> {
    // Steps watch the stated limit. This one refuses a single allocation that would leap far past it.
    lua.set_memory_limit(3 * limits::SCRIPT_MEMORY_BYTES)?;
    let host = Rc::clone(host);
    lua.set_interrupt(move |lua| host.budget.step(lua).map(|()| VmState::Continue).map_err(mlua::Error::external));
    Ok(())
}

/// A function for scripts, which costs steps and whose errors name the line that called it.
pub fn function<A: FromLuaMulti, R: IntoLuaMulti>(
    lua: &Lua,
    host: &Rc<Host>,
    body: impl Fn(&Host, &Lua, A) -> Result<R> + 'static,
) -> mlua::Result<Function> {
    let host = Rc::clone(host);
    lua.create_function(move |lua, arguments| {
        host.budget.charge(budget::CALL_STEPS);
        body(&host, lua, arguments).map_err(|error| mlua::Error::external(faults::here(lua, error)))
    })
}

/// What a script is given for an error that it catches.
pub fn caught(lua: &Lua, host: &Rc<Host>) -> mlua::Result<Function> {
    function(lua, host, |host, lua, fault: Value| {
        // Raising an error unwinds the native stack, which takes as long as printing a line.
        host.budget.charge(budget::PRINT_STEPS);
        if fault.as_string().is_some_and(|message| *message == NO_MEMORY) {
            host.budget.stop(lua, &faults::out_of_memory());
        }
        Ok(if fault.is_error() { Value::String(lua.create_string(describe(&fault)).map_err(internal)?) } else { fault })
    })
}

//! The state that a script's calls into Rust act on, and the wrapper that charges for those calls.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua, Value, VmState};

use super::budget::{self, Budget};
use super::faults::{self, NO_MEMORY, describe, internal};
use crate::logic::Input;
use crate::world::World;
use crate::{Result, limits};

/// The state that all of a script's Rust functions share.
pub struct Host {
    /// This is the real world while the script runs, and an empty stand-in otherwise.
    pub world: RefCell<World>,
    pub input: RefCell<Input>,
    pub budget: Budget,
    /// Whether `print` writes nothing.
    pub is_muted: Cell<bool>,
}

/// Makes Luau charge the budget at every interrupt.
pub fn enforce_budget(lua: &Lua, host: &Rc<Host>) -> mlua::Result<()> {
    // Each step checks the documented limit. This higher one refuses a single allocation that would go far past it.
    lua.set_memory_limit(3 * limits::SCRIPT_MEMORY_BYTES)?;
    let host = Rc::clone(host);
    lua.set_interrupt(move |lua| host.budget.step(lua).map(|()| VmState::Continue).map_err(mlua::Error::external));
    Ok(())
}

/// Makes a function for scripts to call. A call costs steps, and its error names the line that made it.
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

/// Makes the function that the prelude passes every caught error through, before the script sees it.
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

//! Runs Luau scripts in a sandbox.

mod api;
mod budget;
mod faults;
mod host;
mod input;
mod modules;
mod saves;
#[cfg(test)]
mod tests;
mod values;

use std::cell::RefCell;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use mlua::{Function, IntoLuaMulti, Lua, LuaOptions, LuaString, StdLib, Value};

pub use self::api::SCRIPT_TYPES;
use self::budget::Budget;
use self::host::Host;
use super::Input;
use crate::files::Files;
use crate::load::Library;
use crate::terminal::{printable_lines, warn_once};
use crate::world::{Author, World};
use crate::{Error, ErrorKind, Result, limits};

/// The globals that scripts may not have, because they run other code or reveal the garbage collector's timing.
const WITHHELD: [&str; 5] = ["loadstring", "getfenv", "setfenv", "collectgarbage", "gcinfo"];

/// A compiled script, with its own Luau state.
pub struct Script {
    path: PathBuf,
    lua: Lua,
    host: Rc<Host>,
    /// The top level of the script's main file.
    main: Function,
    /// A Luau function that calls another, and gives any error a place and a traceback.
    protected: Function,
    world: api::WorldTable,
}

impl Script {
    /// Compiles a script. None of it runs before `init` is called.
    pub fn new(files: &Files, path: &Path, seed: u64) -> Result<Self> {
        let source = files.text(path, limits::SCRIPT_BYTES)?;
        Self::compile(files, path, &source, seed).map_err(|fault| faults::located(&fault, path))
    }

    fn compile(files: &Files, path: &Path, source: &str, seed: u64) -> mlua::Result<Self> {
        let lua = Lua::new_with(StdLib::ALL_SAFE ^ StdLib::OS, LuaOptions::new())?;
        let stand_in = RefCell::new(World::new(Box::new(Library::new(Files::disk()))));
        let host =
            Rc::new(Host { world: stand_in, input: RefCell::default(), budget: Budget::new(), is_muted: false.into() });
        host::enforce_budget(&lua, &host)?;
        let world = api::install(&lua, &host)?;
        for name in WITHHELD {
            lua.globals().raw_remove(name)?;
        }
        lua.globals().raw_set("require", modules::require_function(&lua, &host, files, path)?)?;

        let write = host::function(&lua, &host, |host, _, line: LuaString| {
            host.budget.charge(budget::PRINT_STEPS);
            if !host.is_muted.get() {
                // A failed write is ignored, since a closed standard error is no reason to stop the script.
                _ = writeln!(std::io::stderr(), "{}", printable_lines(&line.to_string_lossy()));
            }
            Ok(())
        })?;
        // Luau's seed has 32 bits, so both halves of ours are folded into it.
        let seed = (seed ^ (seed >> 32)) as i32;
        let prelude = lua.load(include_str!("prelude.luau")).set_name("=prelude");
        let protected = prelude.call((seed, write, host::caught(&lua, &host)?, faults::traced(&lua)?))?;
        lua.sandbox(true)?;

        let main = modules::chunk(&lua, path, source).into_function()?;
        Ok(Self { path: path.to_owned(), lua, host, main, protected, world })
    }

    /// Makes `print` write nothing from now on.
    pub(super) fn mute(&self) {
        self.host.is_muted.set(true);
    }

    /// Runs the main file's top level, and then its `init`.
    pub(super) fn init(&mut self, world: &mut World, input: &Input) -> Result<()> {
        self.with_world(world, input, |script| {
            script.call(&script.main, ())?;
            if !script.call_global("init")? && !script.has("tick") && !script.has("respond") {
                warn_once(format!(
                    "{}: the script has no global function `init`, `tick` or `respond`",
                    script.path.display()
                ));
            }
            Ok(())
        })
    }

    /// Returns whether the script has a global of this name.
    pub(super) fn has(&self, name: &str) -> bool {
        !matches!(self.lua.globals().raw_get(name), Ok(Value::Nil))
    }

    pub(super) fn respond(&mut self, world: &mut World, input: &Input) -> Result<()> {
        self.with_world(world, input, |script| script.call_global("respond").map(drop))
    }

    pub(super) fn tick(&mut self, world: &mut World, input: &Input) -> Result<()> {
        self.with_world(world, input, |script| script.call_global("tick").map(drop))
    }

    /// Lends the world and the input to the script while `run` runs, with a fresh budget.
    fn with_world(&self, world: &mut World, input: &Input, run: impl FnOnce(&Self) -> mlua::Result<()>) -> Result<()> {
        world.take_keys_from(Author::Logic, self.path.parent().unwrap_or(Path::new("")));
        let was_paused = world.summary().logic.is_paused;
        self.host.budget.renew(world.tick());
        self.host.input.borrow_mut().clone_from(input);
        let outcome = self.world.refresh(&self.lua, world, input).and_then(|()| {
            std::mem::swap(world, &mut self.host.world.borrow_mut());
            let outcome = run(self);
            std::mem::swap(world, &mut self.host.world.borrow_mut());
            outcome
        });
        self.host.budget.check()?;
        outcome.map_err(|fault| faults::located(&fault, &self.path))?;
        if world.summary().logic.is_paused && !was_paused && !self.has("respond") {
            let cause = "no tick runs in a pause, so `world:pause` needs a global function `respond` to end it";
            return Err(Error::new(ErrorKind::Logic, cause).at(self.path.display()));
        }
        Ok(())
    }

    /// Calls `init`, `tick` or `respond`, and returns whether the script has that function.
    fn call_global(&self, name: &str) -> mlua::Result<bool> {
        match self.lua.globals().raw_get(name)? {
            Value::Nil => Ok(false),
            Value::Function(function) => self.call(&function, self.world.table()).map(|()| true),
            _ => Err(mlua::Error::runtime(format!("the global `{name}` must be a function"))),
        }
    }

    fn call(&self, function: &Function, arguments: impl IntoLuaMulti) -> mlua::Result<()> {
        match self.protected.call((function, arguments))? {
            (true, _) => Ok(()),
            (false, Value::Error(fault)) => Err(*fault),
            (false, other) => Err(mlua::Error::runtime(faults::describe(&other))),
        }
    }
}

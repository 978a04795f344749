//! What `require` runs: Luau files in or under the main script's folder.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use mlua::chunk::{Chunk, ChunkMode, Compiler};
use mlua::{Function, Lua, Table, Value};

use super::faults;
use super::host::{Host, function};
use super::module_paths::ModulePaths;
use super::values::read;
use crate::files::Files;
use crate::{Error, ErrorKind, Result, limits};

/// A file's top level, which errors and tracebacks name by its path.
pub fn chunk<'a>(lua: &Lua, path: &Path, source: &'a str) -> Chunk<'a> {
    // Without this the compiler would go straight to the functions that the prelude replaced.
    let compiler = Compiler::new().set_mutable_globals(["pcall", "xpcall"]);
    lua.load(source).set_name(format!("@{}", path.display())).set_mode(ChunkMode::Text).set_compiler(compiler)
}

/// A function from a module's name to its top level, which is the same one each time.
pub fn finder(lua: &Lua, host: &Rc<Host>, files: &Files, main: &Path) -> mlua::Result<Function> {
    let modules = RefCell::new(Modules {
        files: files.clone(),
        main: main.to_owned(),
        paths: ModulePaths::new(files, main),
        library: lua.globals(),
        loaded: HashMap::new(),
    });
    function(lua, host, move |_, lua, name: Value| {
        read::<String>(&name)
            .and_then(|name| modules.borrow_mut().find(lua, &name))
            .map_err(|error| error.flattened().in_key("require"))
    })
}

struct Modules {
    files: Files,
    main: PathBuf,
    paths: ModulePaths,
    /// The globals that every file starts with. Those that it makes are its own.
    library: Table,
    /// Each file's path and its top level, by the name that errors give it.
    loaded: HashMap<String, (PathBuf, Function)>,
}

impl Modules {
    fn find(&mut self, lua: &Lua, name: &str) -> Result<Function> {
        let caller = faults::running_file(lua).and_then(|file| self.loaded.get(&file));
        let path = self.paths.resolve(caller.map_or(&self.main, |(path, _)| path), name)?;
        let Some((_, module)) = self.loaded.get(&*path.to_string_lossy()) else { return self.load(lua, &path) };
        let mut calls = (0..).map_while(|level| lua.inspect_stack(level, |call| call.function()));
        if calls.any(|running| running == *module) {
            return Err(Error::new(
                ErrorKind::Logic,
                format!("`{name:.80}` is still being required: files cannot require each other"),
            ));
        }
        Ok(module.clone())
    }

    fn load(&mut self, lua: &Lua, path: &Path) -> Result<Function> {
        limits::check(self.loaded.len() + 1, limits::SCRIPT_MODULES, "required files")?;
        let source = self.files.text(path, limits::SCRIPT_BYTES)?;
        let compile = || {
            let globals = lua.create_table()?;
            globals.set_metatable(Some(lua.create_table_from([("__index", &self.library)])?))?;
            globals.set_safeenv(true);
            chunk(lua, path, &source).set_environment(globals).into_function()
        };
        let module = compile().map_err(|fault| faults::located(&fault, path))?;
        self.loaded.insert(path.display().to_string(), (path.to_owned(), module.clone()));
        Ok(module)
    }
}

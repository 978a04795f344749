//! What `require` runs: Luau files in or under the main script's folder.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use mlua::chunk::{Chunk, ChunkMode, Compiler};
use mlua::{Function, Lua, Table, Value};

use super::faults;
use super::host::{Host, function};
use super::values::read;
use crate::load::{Files, plain};
use crate::{Error, ErrorKind, Result, limits};

const ENDINGS: [&str; 5] = [".luau", ".lua", "/init.luau", "/init.lua", ""];

/// A file's top level, which errors and tracebacks name by its path.
pub fn chunk<'a>(lua: &Lua, path: &Path, source: &'a str) -> Chunk<'a> {
    // Without this the compiler would go straight to the functions that the prelude replaced.
    let compiler = Compiler::new().set_mutable_globals(["pcall", "xpcall"]);
    lua.load(source).set_name(format!("@{}", path.display())).set_mode(ChunkMode::Text).set_compiler(compiler)
}

/// A function from a module's name to its top level, which is the same one each time.
pub fn finder(lua: &Lua, host: &Rc<Host>, files: &Files, main: &Path) -> mlua::Result<Function> {
    let root = main.parent().unwrap_or(Path::new("")).to_owned();
    let modules = RefCell::new(Modules { files: files.clone(), root, library: lua.globals(), loaded: HashMap::new() });
    function(lua, host, move |_, lua, name: Value| {
        read::<String>(&name)
            .and_then(|name| modules.borrow_mut().find(lua, &name))
            .map_err(|error| error.flattened().in_key("require"))
    })
}

struct Modules {
    files: Files,
    root: PathBuf,
    /// The globals that every file starts with. Those that it makes are its own.
    library: Table,
    /// By the path that errors name: the folder within the root, and the top level.
    loaded: HashMap<String, (PathBuf, Function)>,
}

impl Modules {
    fn find(&mut self, lua: &Lua, name: &str) -> Result<Function> {
        let caller = faults::running_file(lua).and_then(|file| self.loaded.get(&file));
        let stem = plain(&caller.map_or(Path::new(""), |(folder, _)| folder).join(name));
        if stem.as_os_str().is_empty() || !stem.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(outside(name));
        }
        let paths = ENDINGS.map(|ending| self.root.join(format!("{}{ending}", stem.display())));
        let Some((_, module)) = paths.iter().find_map(|path| self.loaded.get(&*path.to_string_lossy())) else {
            let is_script =
                |path: &&PathBuf| path.extension().is_some_and(|ending| ending == "luau" || ending == "lua");
            let path = paths.iter().filter(is_script).find(|path| self.files.exists(path));
            let missing = || Error::new(ErrorKind::File, format!("there is no file {:.1000}", paths[0].display()));
            return self.load(lua, path.ok_or_else(missing)?, name);
        };
        let mut calls = (0..).map_while(|level| lua.inspect_stack(level, |call| call.function()));
        if calls.any(|running| running == *module) {
            return Err(Error::new(
                ErrorKind::Logic,
                format!("`{name:.80}` is still being required: files cannot require each other"),
            ));
        }
        Ok(module.clone())
    }

    fn load(&mut self, lua: &Lua, path: &Path, name: &str) -> Result<Function> {
        if let (Ok(real), Ok(root)) = (path.canonicalize(), self.root.join(".").canonicalize())
            && !real.starts_with(root)
        {
            return Err(outside(name));
        }
        limits::check(self.loaded.len() + 1, limits::SCRIPT_MODULES, "required files")?;
        let source = self.files.text(path, limits::SCRIPT_BYTES)?;
        let compile = || {
            let globals = lua.create_table()?;
            globals.set_metatable(Some(lua.create_table_from([("__index", &self.library)])?))?;
            globals.set_safeenv(true);
            chunk(lua, path, &source).set_environment(globals).into_function()
        };
        let module = compile().map_err(|fault| faults::located(&fault, path))?;
        let folder = path.strip_prefix(&self.root).ok().and_then(Path::parent).unwrap_or(Path::new(""));
        self.loaded.insert(path.display().to_string(), (folder.to_owned(), module.clone()));
        Ok(module)
    }
}

fn outside(name: &str) -> Error {
    Error::new(ErrorKind::File, format!("`{name:.80}` is not in or under the main script's folder"))
}

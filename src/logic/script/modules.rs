//! The sandbox's side of `require`.
//!
//! Luau interprets a module's name, with its `./`, `../` and aliases, as steps from the requiring file. `Modules`
//! follows those steps, and loads the file that they end at. That file must lie in or under the main script's folder.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use mlua::chunk::{Chunk, ChunkMode, Compiler};
use mlua::luau::{NavigateError, Require};
use mlua::{Function, Lua, Table, WeakLua};
use serde::{Deserialize, Serialize};

use super::faults;
use super::host::{Host, function};
use crate::files::{Files, normalized};
use crate::terminal::printable;
use crate::{Error, ErrorKind, Result, limits};

/// The endings that turn a module's path into the path of its file.
const ENDINGS: [&str; 4] = [".luau", ".lua", "/init.luau", "/init.lua"];
/// The most aliases in one `.luaurc`. They are limited because Luau follows a chain of aliases by recursion, on the
/// native stack.
const MOST_ALIASES: usize = 500;

/// Wraps a module's top level in the check for a cycle of `require`s. The wrapper is Luau, so that an error in the
/// module reaches the script's handler with its stack whole.
const CHECKED_MODULE: &str = "local check, module = ... return function() check() return module() end";

/// Prepares a file's source for compiling. Errors and tracebacks name the chunk by the file's path.
pub fn chunk<'a>(lua: &Lua, path: &Path, source: &'a str) -> Chunk<'a> {
    // Without this the compiler would call the built-in functions directly, and bypass the prelude's replacements.
    let compiler = Compiler::new().set_mutable_globals(["pcall", "xpcall"]);
    lua.load(source).set_name(format!("@{}", path.display())).set_mode(ChunkMode::Text).set_compiler(compiler)
}

/// Makes the `require` function for the script whose main file is `main`.
pub fn require_function(lua: &Lua, host: &Rc<Host>, files: &Files, main: &Path) -> mlua::Result<Function> {
    let folder = main.parent().unwrap_or(Path::new("")).to_owned();
    let root = normalized(&std::path::absolute(folder.join("."))?);
    let main_module = module_of(&root.join(main.file_name().unwrap_or_default()));
    lua.create_require_function(Modules {
        lua: lua.weak(),
        host: Rc::clone(host),
        files: files.clone(),
        library: lua.globals(),
        folder,
        root,
        cursor: main_module.clone(),
        main_module,
        is_finding_alias: false,
        aliases: None,
        loaded: RefCell::default(),
    })
}

/// The state of `require`. A *module path* is absolute and has no suffix, as `/game/map` stands for `/game/map.luau`.
struct Modules {
    lua: WeakLua,
    host: Rc<Host>,
    files: Files,
    /// The globals that every module starts with. Those that a module sets are its own.
    library: Table,
    /// The main script's folder as the user wrote it. Files are opened from here, so messages use the user's paths.
    folder: PathBuf,
    /// The absolute path of `folder`.
    root: PathBuf,
    main_module: PathBuf,
    /// The module path that Luau's steps have reached.
    cursor: PathBuf,
    /// Whether the name starts with an alias, which Luau looks for in each folder above the caller.
    is_finding_alias: bool,
    /// During that search, the aliases of the folder at the cursor, if it has a `.luaurc`.
    aliases: Option<Aliases>,
    /// The path of each module that has been compiled, by the name that tracebacks give its file.
    loaded: RefCell<HashMap<String, PathBuf>>,
}

/// The part of a `.luaurc` that bears on `require`.
#[derive(Deserialize, Serialize)]
struct Aliases {
    #[serde(default)]
    aliases: BTreeMap<String, String>,
}

/// Returns the module path of a file. An `init` file stands for its folder.
fn module_of(file: &Path) -> PathBuf {
    match file.parent() {
        Some(folder) if file.file_stem().is_some_and(|stem| stem == "init") => folder.to_owned(),
        _ => file.with_extension(""),
    }
}

impl Require for Modules {
    fn is_require_allowed(&self, _: &str) -> bool {
        true
    }

    /// Moves to the module that is calling `require`. Luau's chunk name is of no use for this, because in
    /// `pcall(require, …)` it names the prelude.
    fn reset(&mut self, _: &str) -> Result<(), NavigateError> {
        let caller = faults::running_file(&self.lua.upgrade());
        let module = caller.and_then(|file| self.loaded.get_mut().get(&file));
        self.cursor.clone_from(module.unwrap_or(&self.main_module));
        self.is_finding_alias = false;
        Ok(())
    }

    /// Keeps `@self` at the calling module, whatever a `.luaurc` says.
    fn to_alias_override(&mut self, alias: &str) -> Result<(), NavigateError> {
        self.is_finding_alias = alias != "self";
        if self.is_finding_alias { Err(NavigateError::NotFound) } else { Ok(()) }
    }

    fn to_alias_fallback(&mut self, alias: &str) -> Result<(), NavigateError> {
        let cause = format!("no `.luaurc` has the alias `{:.80}`", printable(alias));
        Err(self.at_caller(Error::new(ErrorKind::File, cause)).into())
    }

    /// Follows an alias whose path does not start with `./` or `../`. The cursor is at the folder of its `.luaurc`.
    fn jump_to_alias(&mut self, path: &str) -> Result<(), NavigateError> {
        self.cursor = normalized(&self.cursor.join(path));
        Ok(())
    }

    fn to_parent(&mut self) -> Result<(), NavigateError> {
        if !self.cursor.pop() {
            return Err(NavigateError::NotFound);
        }
        // The `.luaurc` is read here because mlua would take an error from `config` to mean that there is none.
        if self.is_finding_alias {
            self.aliases = self.read_aliases().map_err(|error| self.at_caller(error))?;
        }
        Ok(())
    }

    fn to_child(&mut self, name: &str) -> Result<(), NavigateError> {
        self.cursor.push(name);
        Ok(())
    }

    /// Always returns true, so that `loader` can say which file is missing.
    fn has_module(&self) -> bool {
        true
    }

    fn cache_key(&self) -> String {
        self.cursor.display().to_string()
    }

    fn has_config(&self) -> bool {
        self.aliases.is_some()
    }

    /// Returns only the aliases of the `.luaurc` at the cursor. Given the file itself, Luau would run anything that does
    /// not look like JSON as a program, outside the script's limits.
    fn config(&self) -> io::Result<Vec<u8>> {
        Ok(serde_json::to_vec(&self.aliases)?)
    }

    /// Returns a function that runs the module at the cursor. Luau asks for it once for each module, and mlua calls it
    /// at each `require` until it has returned a result.
    fn loader(&self, lua: &Lua) -> mlua::Result<Function> {
        let module = self.compile(lua).map_err(|error| self.at_caller(error))?;
        let name = printable(self.cursor.file_name().unwrap_or_default().display());
        let own_module = module.clone();
        let refuse_cycle = function(lua, &self.host, move |_, lua, ()| {
            let mut running = (0..).map_while(|level| lua.inspect_stack(level, |call| call.function()));
            if running.any(|function| function == own_module) {
                let cause = format!("`{name:.80}` is still being required: files cannot require each other");
                return Err(Error::new(ErrorKind::Logic, cause).in_key("require"));
            }
            Ok(())
        })?;
        lua.load(CHECKED_MODULE).set_name("=prelude").call((refuse_cycle, module))
    }
}

impl Modules {
    /// Returns the cursor as a path from `folder`, unless it has left the main script's folder.
    fn in_folder(&self) -> Option<PathBuf> {
        let relative = self.cursor.strip_prefix(&self.root).ok()?;
        Some(self.folder.join(relative))
    }

    /// Reads the `.luaurc` of the folder at the cursor. One outside the main script's folder is never read.
    fn read_aliases(&self) -> Result<Option<Aliases>> {
        let path = self.in_folder().map(|folder| folder.join(".luaurc"));
        let Some(path) = path.filter(|path| self.files.exists(path)) else { return Ok(None) };
        let text = self.files.text(&path, limits::SCRIPT_BYTES)?;
        let in_file = |error: Error| error.at(path.as_path());
        let read: Aliases =
            serde_json::from_str(&text).map_err(|error| in_file(Error::caused_by(ErrorKind::File, error)))?;
        Error::check_count(read.aliases.len(), MOST_ALIASES, "aliases").map_err(in_file)?;
        Ok(Some(read))
    }

    /// Compiles the module at the cursor, with globals of its own.
    fn compile(&self, lua: &Lua) -> Result<Function> {
        let path = self.find_file()?;
        limits::check(self.loaded.borrow().len() + 1, limits::SCRIPT_MODULES, "required files")?;
        let source = self.files.text(&path, limits::SCRIPT_BYTES)?;
        let compile = || {
            let globals = lua.create_table()?;
            globals.set_metatable(Some(lua.create_table_from([("__index", &self.library)])?))?;
            globals.set_safeenv(true);
            chunk(lua, &path, &source).set_environment(globals).into_function()
        };
        let module = compile().map_err(|fault| faults::located(&fault, &path))?;
        self.loaded.borrow_mut().insert(path.display().to_string(), self.cursor.clone());
        Ok(module)
    }

    /// Returns the one file that holds the module at the cursor.
    fn find_file(&self) -> Result<PathBuf> {
        let shown = |path: &Path| format!("{:.1000}", printable(path.display()));
        let outside = |path: &Path| format!("{} is not in or under the main script's folder", shown(path));
        let module = match self.in_folder() {
            // `folder/init` is refused, since a second name for one file would run that file twice.
            Some(module) if module.ends_with("init") => {
                return Err(Error::new(ErrorKind::File, "an `init` file goes by the name of its folder"));
            }
            Some(module) if self.cursor != self.root => module,
            _ => return Err(Error::new(ErrorKind::File, outside(&self.cursor))),
        };
        let candidates = ENDINGS.map(|ending| {
            let mut path = module.clone().into_os_string();
            path.push(ending);
            PathBuf::from(path)
        });
        let found = Vec::from_iter(candidates.iter().filter(|path| self.files.exists(path)));
        let cause = match found[..] {
            [path] if self.links_outside(path) => outside(path),
            [path] => return Ok(path.clone()),
            [] => format!("there is no file {}", shown(&candidates[0])),
            [first, second, ..] => format!("the module could be {} or {}; rename one", shown(first), shown(second)),
        };
        Err(Error::new(ErrorKind::File, cause))
    }

    /// Returns whether a symbolic link takes this path out of the main script's folder.
    fn links_outside(&self, path: &Path) -> bool {
        match (path.canonicalize(), self.folder.join(".").canonicalize()) {
            (Ok(real_path), Ok(real_folder)) => !real_path.starts_with(real_folder),
            // The built-in demo's files are not on the disk.
            _ => false,
        }
    }

    /// Places an error at the line that called `require`.
    fn at_caller(&self, error: Error) -> mlua::Error {
        mlua::Error::external(faults::here(&self.lua.upgrade(), error.flattened().in_key("require")))
    }
}

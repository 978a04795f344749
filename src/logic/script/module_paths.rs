//! Which file a `require` names, by Luau's rules. None may lie outside the main script's folder.

use std::collections::{BTreeMap, HashMap};
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;

use crate::files::{Files, has_extension, plain};
use crate::terminal::{printable, warn_once};
use crate::{Error, ErrorKind, Result, limits};

const ENDINGS: [&str; 5] = [".luau", ".lua", "/init.luau", "/init.lua", ""];

pub struct ModulePaths {
    files: Files,
    root: PathBuf,
    /// The file that each name gave, by the requiring file and the name.
    resolved: HashMap<(PathBuf, String), PathBuf>,
}

/// The part of a `.luaurc` that bears on `require`.
#[derive(Deserialize)]
struct Configuration {
    #[serde(default)]
    aliases: BTreeMap<String, PathBuf>,
}

impl ModulePaths {
    pub fn new(files: &Files, main: &Path) -> Self {
        let root = main.parent().unwrap_or(Path::new("")).to_owned();
        Self { files: files.clone(), root, resolved: HashMap::new() }
    }

    pub fn resolve(&mut self, caller: &Path, name: &str) -> Result<PathBuf> {
        let key = (caller.to_owned(), name.to_owned());
        if let Some(path) = self.resolved.get(&key) {
            return Ok(path.clone());
        }
        let path = self.search(caller, name)?;
        // A script can spell one file in endless ways.
        if self.resolved.len() < limits::SCRIPT_MODULES && name.len() < 1000 {
            self.resolved.insert(key, path.clone());
        }
        Ok(path)
    }

    fn search(&self, caller: &Path, name: &str) -> Result<PathBuf> {
        let within_root = caller.strip_prefix(&self.root).unwrap_or(caller);
        let folder = within_root.parent().unwrap_or(Path::new(""));
        // An `init` file stands for its folder, so its neighbours are that folder's.
        let is_init = caller.file_stem().is_some_and(|stem| stem == "init");
        let own_module = if is_init { folder.to_owned() } else { within_root.with_extension("") };
        let Some(aliased) = name.strip_prefix('@') else {
            let found = self.file_of(&own_module.join("..").join(name), name);
            let inside = is_init.then(|| self.file_of(&folder.join(name), name).ok()).flatten();
            return with_advice(found, inside, caller, name);
        };
        let (alias, rest) = aliased.split_once('/').unwrap_or((aliased, ""));
        let start = if alias.eq_ignore_ascii_case("self") { own_module } else { self.alias(folder, alias)? };
        self.file_of(&start.join(rest), name)
    }

    /// The path that the nearest `.luaurc` gives for an alias.
    fn alias(&self, folder: &Path, alias: &str) -> Result<PathBuf> {
        for folder in folder.ancestors() {
            let path = self.root.join(folder).join(".luaurc");
            if !self.files.exists(&path) {
                continue;
            }
            let configuration: Configuration = serde_json::from_str(&self.files.text(&path, limits::SCRIPT_BYTES)?)
                .map_err(|error| Error::caused_by(ErrorKind::File, error).at(path.display()))?;
            if let Some((_, target)) = configuration.aliases.iter().find(|(known, _)| known.eq_ignore_ascii_case(alias))
            {
                return Ok(folder.join(target));
            }
        }
        Err(Error::new(ErrorKind::File, format!("no `.luaurc` has the alias `{:.80}`", printable(alias))))
    }

    /// The one file that holds a module, whose path is given from the root.
    fn file_of(&self, module: &Path, name: &str) -> Result<PathBuf> {
        let name = printable(name);
        let outside =
            || Error::new(ErrorKind::File, format!("`{name:.80}` is not in or under the main script's folder"));
        let module = plain(module);
        if module.as_os_str().is_empty() || !module.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(outside());
        }
        let paths = ENDINGS.map(|ending| self.root.join(format!("{}{ending}", module.display())));
        let is_script = |path: &&PathBuf| has_extension(path, "luau") || has_extension(path, "lua");
        let found = Vec::from_iter(paths.iter().filter(is_script).filter(|path| self.files.exists(path)));
        let shown = |path: &Path| printable(path.display());
        let cause = match found[..] {
            [path] if self.leads_outside(path) => return Err(outside()),
            [path] => return Ok(path.clone()),
            [] => format!("there is no file {:.1000}", shown(&paths[0])),
            [first, second, ..] => format!("`{name:.80}` could be {} or {}; rename one", shown(first), shown(second)),
        };
        Err(Error::new(ErrorKind::File, cause))
    }

    fn leads_outside(&self, path: &Path) -> bool {
        let real_paths = path.canonicalize().ok().zip(self.root.join(".").canonicalize().ok());
        real_paths.is_some_and(|(real, root)| !real.starts_with(root))
    }
}

/// Tells an `init` file how to name the file `inside` its folder, which it may have meant.
fn with_advice(found: Result<PathBuf>, inside: Option<PathBuf>, caller: &Path, name: &str) -> Result<PathBuf> {
    let Some(inside) = inside.filter(|inside| found.as_ref().ok() != Some(inside)) else { return found };
    let rewritten = match name.strip_prefix("../") {
        Some(rest) if !rest.starts_with("..") => format!("./{rest}"),
        _ => format!("@self/{}", name.trim_start_matches("./")),
    };
    let advice =
        format!("a name in an `init` file starts beside its folder, so for {} write `{rewritten}`", inside.display());
    match &found {
        Ok(path) => warn_once(format!("{}: `{name}` is {}; {advice}", caller.display(), path.display())),
        Err(error) => return Err(error.reworded(format!("{error}; {}", printable(advice)))),
    }
    found
}

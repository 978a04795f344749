//! `--new`: a small project that runs, with help for an editor.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use super::schema::Schema;
use crate::scene::keys::{Choice, words};
use crate::{Error, ErrorKind, Result};

#[derive(Clone, Copy)]
enum Kind {
    Game,
    Simulation,
}

words!(Kind { Game = "game", Simulation = "simulation" });

impl Kind {
    fn files(self) -> Vec<(&'static str, String)> {
        macro_rules! template {
            ($path:literal) => {
                include_str!(concat!("../../assets/templates/", $path)).to_owned()
            };
        }
        let mut files = match self {
            Self::Game => vec![
                ("scene.toml", template!("game/scene.toml")),
                ("game.luau", template!("game/game.luau")),
                ("README.md", template!("game/README.md")),
                (".vscode/settings.json", template!("game/settings.json")),
                ("editor/inbetween.d.luau", Schema::Luau.text()),
            ],
            Self::Simulation => vec![
                ("scene.toml", template!("simulation/scene.toml")),
                ("simulate.py", template!("simulation/simulate.py")),
                ("README.md", template!("simulation/README.md")),
                ("editor/feed.schema.json", Schema::Feed.text()),
            ],
        };
        files.push(("editor/scene.schema.json", Schema::Scene.text()));
        files
    }

    fn command(self) -> &'static str {
        match self {
            Self::Game => "inbetween scene.toml",
            Self::Simulation => "python3 simulate.py | inbetween scene.toml --feed -",
        }
    }
}

/// Gives what to tell the user.
pub fn create(kind: &str, folder: &Path) -> Result<String> {
    let unknown = || Error::new(ErrorKind::Usage, format!("--new makes a `game` or a `simulation`, not `{kind:.80}`"));
    let kind = Kind::find(kind).ok_or_else(unknown)?;
    let files = Vec::from_iter(kind.files().into_iter().map(|(name, text)| (folder.join(name), text)));
    if let Some((taken, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        let cause = "it is already there, so nothing was written; name another folder";
        return Err(Error::new(ErrorKind::File, cause).at(taken.display()));
    }
    let failed = |error, path: &Path| Error::caused_by(ErrorKind::File, error).at(path.display());
    for parent in files.iter().filter_map(|(path, _)| path.parent()) {
        fs::create_dir_all(parent).map_err(|error| failed(error, parent))?;
    }
    for (path, text) in &files {
        let written = File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes()));
        written.map_err(|error| failed(error, path))?;
    }
    Ok(format!("Wrote a {} in {}. In that folder, run:\n\n    {}\n", kind.word(), folder.display(), kind.command()))
}

//! Implements `--new`, which writes a small project that runs, with help for an editor.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::schema::Schema;
use crate::keys::{Choice, words};
use crate::output::{Draft, Guard, cannot_write};
use crate::terminal::quoted;
use crate::{Error, ErrorKind, Result};

#[derive(Clone, Copy)]
enum Kind {
    Game,
    Simulation,
}

words!(Kind { Game = "game", Simulation = "simulation" });

impl Kind {
    /// Returns the project's files, each as a path and its bytes.
    fn files(self) -> Vec<(&'static str, Vec<u8>)> {
        macro_rules! template {
            ($path:literal) => {
                include_bytes!(concat!("../../assets/templates/", $path)).to_vec()
            };
        }
        let mut files = match self {
            Self::Game => vec![
                ("scene.toml", template!("game/scene.toml")),
                ("game.luau", template!("game/game.luau")),
                ("sounds/click.wav", template!("game/sounds/click.wav")),
                ("sounds/coin.wav", template!("game/sounds/coin.wav")),
                ("sounds/music.ogg", template!("game/sounds/music.ogg")),
                ("README.md", template!("game/README.md")),
                (".vscode/settings.json", template!("game/settings.json")),
                ("editor/inbetween.d.luau", Schema::Luau.text().into()),
            ],
            Self::Simulation => vec![
                ("scene.toml", template!("simulation/scene.toml")),
                ("simulate.py", template!("simulation/simulate.py")),
                ("README.md", template!("simulation/README.md")),
                ("editor/feed.schema.json", Schema::Feed.text().into()),
            ],
        };
        files.push(("editor/scene.schema.json", Schema::Scene.text().into()));
        files
    }

    /// Returns the command that runs the project.
    fn command(self) -> &'static str {
        match self {
            Self::Game => "inbetween scene.toml",
            Self::Simulation => "python3 simulate.py | inbetween scene.toml --feed -",
        }
    }
}

/// Writes a project into a folder, and returns the message to print.
pub fn create(kind: &str, folder: &Path) -> Result<String> {
    let unknown = || Error::new(ErrorKind::Usage, format!("--new makes a `game` or a `simulation`, not `{kind:.80}`"));
    let kind = Kind::find(kind).ok_or_else(unknown)?;
    let files = Vec::from_iter(kind.files().into_iter().map(|(name, bytes)| (folder.join(name), bytes)));
    if let Some((taken, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        let cause = "it is already there, so nothing was written; name another folder";
        return Err(Error::new(ErrorKind::File, cause).at(taken.display()));
    }
    let folders = files.iter().flat_map(|(path, _)| path.ancestors().skip(1));
    let new_folders = BTreeSet::from_iter(folders.filter(|folder| folder.symlink_metadata().is_err()));
    if let Err(error) = write_all(&files) {
        // All that was made is removed, since a file that stayed would block the next try. A folder sorts before those
        // inside it, so folders are removed in reverse order.
        files.iter().for_each(|(path, _)| _ = fs::remove_file(path));
        new_folders.iter().rev().for_each(|folder| _ = fs::remove_dir(folder));
        return Err(error);
    }
    Ok(format!("Wrote a {} in {}. In that folder, run:\n\n    {}\n", kind.word(), quoted(folder), kind.command()))
}

/// Writes each file as a draft, so that none takes its name until all have been written.
fn write_all(files: &[(PathBuf, Vec<u8>)]) -> Result<()> {
    let mut drafts = Vec::new();
    for (path, bytes) in files {
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(cannot_write(path))?;
        drafts.push(Draft::of(path, bytes, &Guard::default())?);
    }
    drafts.into_iter().try_for_each(Draft::commit)
}

//! What a packed game keeps for the person who plays it: a folder with saves, preferences and a log of errors.

mod preferences;

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

pub use self::preferences::{Placement, Preferences};
use crate::output::cannot_write;
use crate::{Error, ErrorKind, Result};

/// The player of a packed game. A run that has one has none of the viewer's own controls.
#[derive(Clone, Debug)]
pub struct Player {
    /// The name that the game was packed under.
    pub game: String,
    /// The game's folder among the user's data.
    folder: PathBuf,
    /// The window's placement when the game last ended.
    pub placement: Option<Placement>,
}

impl Player {
    pub fn of(game: &str) -> Result<Self> {
        let missing = || Error::new(ErrorKind::File, "this user has no folder for data, so the game could not save");
        Ok(Self { game: game.to_owned(), folder: dirs::data_dir().ok_or_else(missing)?.join(game), placement: None })
    }

    pub fn saves_folder(&self) -> PathBuf {
        self.folder.join("saves")
    }

    /// Returns the folder for screenshots, after making it.
    pub fn screenshots_folder(&self) -> Result<PathBuf> {
        let folder = self.folder.join("screenshots");
        fs::create_dir_all(&folder).map_err(cannot_write(&folder))?;
        Ok(folder)
    }

    /// Returns what was last remembered. A damaged file must not keep the game from starting, so it is only warned of.
    pub fn preferences(&self) -> Preferences {
        Preferences::read(&self.preferences_path()).unwrap_or_else(|error| {
            log::warn!("{error}; the game starts with its own settings");
            Preferences::default()
        })
    }

    pub fn remember(&self, preferences: &Preferences) -> Result<()> {
        fs::create_dir_all(&self.folder).map_err(cannot_write(&self.folder))?;
        preferences.write(&self.preferences_path())
    }

    /// Adds a fatal error to the log, and returns the log's path.
    pub fn log(&self, error: &Error, adapter: Option<&str>) -> Result<PathBuf> {
        let path = self.folder.join("errors.log");
        let time = jiff::Timestamp::now();
        let adapter = adapter.unwrap_or("no adapter yet");
        let entry = format!("{time:.0}, {}, {adapter}\n{error}\n\n", super::build_name());
        let log = fs::create_dir_all(&self.folder).and_then(|()| File::options().create(true).append(true).open(&path));
        log.and_then(|mut log| log.write_all(entry.as_bytes())).map_err(cannot_write(&path))?;
        Ok(path)
    }

    fn preferences_path(&self) -> PathBuf {
        self.folder.join("preferences.json")
    }
}

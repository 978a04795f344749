//! What a packed game keeps for the person who plays it: a folder with saves, preferences and a log of errors.

mod preferences;

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

pub use self::preferences::Placement;
use self::preferences::Preferences;
use crate::output::cannot_write;
use crate::scene::RunSettings;
use crate::{Error, ErrorKind, Result};

const PREFERENCES_FILE: &str = "preferences.json";

/// The player of a packed game. A run that has one has none of the viewer's own controls.
#[derive(Clone, Debug)]
pub struct Player {
    /// The name that the game was packed under.
    pub game: String,
    /// The game's folder among the user's data.
    folder: PathBuf,
    /// What was remembered when the game last ended.
    last: Preferences,
    flags: WindowFlags,
}

/// What the command line asks of the window. It holds for one run, and is not remembered.
#[derive(Clone, Copy, Debug)]
pub struct WindowFlags {
    pub size: Option<[u32; 2]>,
    pub fullscreen: bool,
}

impl Player {
    pub fn of(game: &str, flags: WindowFlags) -> Result<Self> {
        let missing = || Error::new(ErrorKind::File, "this user has no folder for data, so the game could not save");
        let folder = dirs::data_dir().ok_or_else(missing)?.join(game);
        // A damaged file must not keep the game from starting.
        let last = Preferences::read(&folder.join(PREFERENCES_FILE)).unwrap_or_else(|error| {
            log::warn!("{error}; the game starts with its own settings");
            Preferences::default()
        });
        Ok(Self { game: game.to_owned(), folder, last, flags })
    }

    /// Returns the placement that the window opens with, if one is remembered and no flag gives a size.
    pub fn first_placement(&self) -> Option<Placement> {
        self.last.placement.filter(|_| self.flags.size.is_none())
    }

    /// Returns the settings that the game starts with.
    pub fn first_settings(&self) -> RunSettings {
        let fullscreen = self.last.settings.fullscreen.filter(|_| !self.flags.fullscreen);
        RunSettings { fullscreen, ..self.last.settings.clone() }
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

    /// Stores the window and the settings as the game ends. A size or full screen that only a flag asked for is not
    /// stored, and the earlier value stays.
    pub fn remember(&self, placement: Option<Placement>, mut settings: RunSettings) -> Result<()> {
        let placement = placement.filter(|placement| Some(placement.size) != self.flags.size).or(self.last.placement);
        if self.flags.fullscreen && settings.fullscreen == Some(true) {
            settings.fullscreen = self.last.settings.fullscreen;
        }
        fs::create_dir_all(&self.folder).map_err(cannot_write(&self.folder))?;
        Preferences { placement, settings }.write(&self.folder.join(PREFERENCES_FILE))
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
}

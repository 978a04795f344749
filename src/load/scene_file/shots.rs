//! Reads a film's shots, from a file of their own or from a scene.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::source::Source;
use crate::files::Files;
use crate::keys::{Patch, Shot, ShotTarget, Value, key_set};
use crate::{Error, Result, limits};

const VERSION: u32 = 1;

key_set! {
    /// The shots of a film.
    struct Shots {
        /// The version of the format of shots.
        version: u32 = VERSION,
        /// The shots, in the order in which they play.
        shot: Vec<Shot>,
    }
}

/// The part of a scene that has its shots.
#[derive(Deserialize)]
struct InScene {
    #[serde(default)]
    shot: Patch<Vec<Shot>>,
}

/// A film's shots, with the text that they came from. The default has none.
#[derive(Clone, Debug, Default)]
pub struct ShotList {
    pub shots: Vec<Shot>,
    source: Option<Arc<Source>>,
}

impl ShotList {
    pub fn read(files: &Files, path: &Path) -> Result<Self> {
        Self::parse(path, files.text(path, limits::SCENE_BYTES)?)
    }

    pub fn parse(path: &Path, text: String) -> Result<Self> {
        let source = Source::new(path.to_owned(), text)?;
        if source.has_batches() {
            return Err(Error::bad_value("this has nodes, so it is a scene; give it as FILE").at(path.display()));
        }
        let keys: Shots = source.head()?;
        if let other @ (0 | 2..) = keys.or_default().version() {
            let cause = format!("this program reads shots of version {VERSION}, not {other}");
            return Err(source.locate(Error::bad_value(cause).in_key("version")));
        }
        Self::checked(keys.shot, source)
    }

    pub fn of_scene(files: &Files, path: &Path) -> Result<Self> {
        let text = files.text(path, limits::SCENE_BYTES)?;
        // A scene may be very long, so one that cannot have shots is not parsed for them.
        if !text.contains("shot") {
            return Ok(Self::default());
        }
        let source = Source::new(path.to_owned(), text)?;
        Self::checked(source.head::<InScene>()?.shot, source)
    }

    fn checked(shots: Patch<Vec<Shot>>, source: Source) -> Result<Self> {
        let list = Self { shots: shots.get().cloned().unwrap_or_default(), source: Some(Arc::new(source)) };
        let counted = Error::check_count(list.shots.len(), limits::SHOTS, "shots");
        counted.map_err(|error| list.locate(limits::SHOTS, error))?;
        for (index, shot) in list.shots.iter().enumerate() {
            shot.check().map_err(|error| list.locate(index, error))?;
            if shot.seconds.get().is_none() {
                return Err(list.locate(index, Error::bad_value("a shot needs `seconds`, its length in the film")));
            }
        }
        let counted = Error::check_count(list.followed_names().len(), limits::SHOT_TARGETS, "nodes to follow");
        counted.map_err(|error| list.locate(0, error))?;
        Ok(list)
    }

    /// Adds its file and line to an error in one shot.
    pub fn locate(&self, index: usize, error: Error) -> Error {
        let error = error.in_key(index).in_key("shot");
        match &self.source {
            Some(source) => source.locate(error),
            None => error,
        }
    }

    /// Returns the name of each node that a shot follows, once.
    pub fn followed_names(&self) -> Vec<&str> {
        let targets = self.shots.iter().filter_map(|shot| shot.target.get());
        let names = targets.filter_map(|target| if let ShotTarget::Node(name) = target { Some(&**name) } else { None });
        Vec::from_iter(std::collections::BTreeSet::from_iter(names))
    }

    /// Returns whether world time may go back. That cannot be settled until the scene's tables have been read.
    pub fn may_go_back(&self) -> bool {
        let has_cut = self.shots.iter().skip(1).any(|shot| shot.from.get().is_some());
        has_cut || self.shots.iter().any(|shot| shot.to.get().is_some() || shot.speed.or(0.0) < 0.0)
    }
}

//! What logic keeps from one run to the next.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::World;
use crate::{Error, ErrorKind, Result};

/// The text of each save as a run first found it, by name. `None` is a save that did not exist.
pub(crate) type FoundSaves = BTreeMap<String, Option<String>>;

/// The saves as a run first read them. An input file keeps these, so that its replay loads the same saves even after
/// the files have changed.
#[derive(Default)]
pub(super) struct SaveLog {
    /// The saves that this run has read or written.
    known: BTreeSet<String>,
    /// What has been found since `take_found_saves`. It is `None` unless the input is being written out.
    found: Option<FoundSaves>,
    /// What an input file says was found. Each stands in for its file until the run saves over it.
    replayed: FoundSaves,
}

impl World {
    /// Writes a value as JSON to `NAME.json` in the folder of saves. A crash leaves the old file whole.
    pub fn save(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        let mut json = Vec::new();
        serde_path_to_error::serialize(value, &mut serde_json::Serializer::new(&mut json)).map_err(|error| {
            Error::bad_value(error.inner()).in_key(format_args!("{name:.80}{:.80}", key_path(error.path())))
        })?;
        self.assets.write_save(name, &json)?;
        let log = self.save_log.get_mut();
        log.replayed.remove(name);
        if log.found.is_some() {
            log.known.insert(name.to_owned());
        }
        Ok(())
    }

    /// Reads what [`save`](Self::save) wrote, or returns `None` if there is no such file.
    pub fn load<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let Some((path, json)) = self.read_save(name)? else { return Ok(None) };
        serde_json::from_str(&json).map(Some).map_err(|error| {
            Error::new(ErrorKind::File, format!("the save is damaged: {error:.300}"))
                .with_source(error)
                .at(path.display())
        })
    }

    fn read_save(&self, name: &str) -> Result<Option<(PathBuf, String)>> {
        let SaveLog { known, found, replayed } = &mut *self.save_log.borrow_mut();
        let save = match replayed.get(name) {
            Some(json) => json.clone().map(|json| (format!("{name}.json").into(), json)),
            None => self.assets.read_save(name)?,
        };
        if let Some(found) = found
            && known.insert(name.to_owned())
        {
            found.insert(name.to_owned(), save.as_ref().map(|(_, json)| json.clone()));
        }
        Ok(save)
    }

    /// Makes loads find what they found in a play, and says whether to note what they find in this run.
    pub(crate) fn log_saves(&mut self, replayed: FoundSaves, notes_finds: bool) {
        *self.save_log.get_mut() = SaveLog { replayed, found: notes_finds.then(FoundSaves::new), ..SaveLog::default() };
    }

    /// Takes the saves that the run has read for the first time since the last call, apart from those that it wrote itself.
    pub(crate) fn take_found_saves(&self) -> FoundSaves {
        self.save_log.borrow_mut().found.as_mut().map(std::mem::take).unwrap_or_default()
    }
}

/// Formats the path to a value inside a save as `.items[2].name`.
fn key_path(path: &serde_path_to_error::Path) -> String {
    path.iter().map(|segment| format!(".{segment}").replace(".[", "[")).collect()
}

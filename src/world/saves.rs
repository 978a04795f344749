//! What logic keeps from one run to the next.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::World;
use crate::{Error, ErrorKind, Result};

impl World {
    /// Writes a value as JSON to `NAME.json` in the folder of saves. A crash leaves the old file whole.
    pub fn save(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        let mut json = Vec::new();
        serde_path_to_error::serialize(value, &mut serde_json::Serializer::new(&mut json)).map_err(|error| {
            Error::bad_value(error.inner()).in_key(format_args!("{name:.80}{:.80}", key_path(error.path())))
        })?;
        self.assets.write_save(name, &json)
    }

    /// Reads what [`save`](Self::save) wrote, or returns `None` if there is no such file.
    pub fn load<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let Some((path, json)) = self.assets.read_save(name)? else { return Ok(None) };
        serde_json::from_str(&json).map(Some).map_err(|error| {
            Error::new(ErrorKind::File, format!("the save is damaged: {error:.300}"))
                .with_source(error)
                .at(path.display())
        })
    }
}

/// Formats the path to a value inside a save as `.items[2].name`.
fn key_path(path: &serde_path_to_error::Path) -> String {
    path.iter().map(|segment| format!(".{segment}").replace(".[", "[")).collect()
}

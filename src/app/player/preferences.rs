//! The file in which a packed game remembers its window and its settings.

use std::path::Path;

use serde::{Deserialize, Serialize, Serializer};

use crate::files::Files;
use crate::keys::{Render, Value, Written, check_range};
use crate::limits::{SAVE_BYTES, VOLUME};
use crate::output::{Draft, Guard, cannot_write};
use crate::scene::{RunSettings, check_size};
use crate::{Error, ErrorKind, Result};

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Preferences {
    pub placement: Option<Placement>,
    pub settings: RunSettings,
}

/// A window's place on the desktop, in pixels. The size and the position are those that it has when it is neither
/// maximised nor filling the screen.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    pub size: [u32; 2],
    /// The top left corner. Wayland does not tell a program where its window is.
    pub position: Option<[i32; 2]>,
    pub maximized: bool,
}

/// The file's JSON.
#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    window: Option<Placement>,
    fullscreen: Option<bool>,
    volume: Option<f32>,
    #[serde(default, serialize_with = "write_keys")]
    render: Render,
}

impl Preferences {
    /// Reads the file. If there is none, nothing is remembered.
    pub(super) fn read(path: &Path) -> Result<Self> {
        match Files::disk().text(path, SAVE_BYTES) {
            Err(error) if error.is_not_found() => Ok(Self::default()),
            text => Self::parse(&text?).map_err(|error| error.at(path.display())),
        }
    }

    fn parse(text: &str) -> Result<Self> {
        let Stored { version, window, fullscreen, volume, render } =
            serde_json::from_str(text).map_err(|error| Error::caused_by(ErrorKind::File, error))?;
        if version != VERSION {
            return Err(Error::bad_value(format!(
                "this program reads preferences of version {VERSION}, not {version}"
            )));
        }
        window.map_or(Ok(()), |window| check_size(window.size)).map_err(|error| error.in_key("window"))?;
        volume.map_or(Ok(()), |volume| check_range(volume, VOLUME)).map_err(|error| error.in_key("volume"))?;
        render.check().map_err(|error| error.in_key("render"))?;
        Ok(Self { placement: window, settings: RunSettings { render, fullscreen, volume, ..RunSettings::default() } })
    }

    pub(super) fn write(&self, path: &Path) -> Result<()> {
        let RunSettings { render, fullscreen, volume, .. } = self.settings.clone();
        let stored = Stored { version: VERSION, window: self.placement, fullscreen, volume, render };
        let json = serde_json::to_string_pretty(&stored).map_err(cannot_write(path))? + "\n";
        Draft::of(path, json.as_bytes(), &Guard::default())?.commit()
    }
}

fn write_keys<S: Serializer>(keys: &Render, serializer: S) -> Result<S::Ok, S::Error> {
    keys.written().serialize(serializer)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::keys::Quality;

    #[test]
    fn the_stored_file_opens_whole_and_is_written_back_the_same() {
        let stored = Preferences::read(Path::new("tests/compat/packed/preferences.json")).unwrap();
        let render = Render::new().quality(Quality::Medium).exposure(0.5).bloom(false).shadow_size(1024);
        let settings = RunSettings { render, fullscreen: Some(false), volume: Some(0.25), ..RunSettings::default() };
        let placement = Some(Placement { size: [640, 360], position: Some([-20, 30]), maximized: true });
        assert_eq!(stored, Preferences { placement, settings });

        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("preferences.json");
        stored.write(&path).unwrap();
        assert_eq!(Preferences::read(&path).unwrap(), stored);
    }

    #[test]
    fn a_value_out_of_range_is_refused_by_its_key() {
        for (key, value) in
            [("window", r#"{"size": [0, 9], "maximized": false}"#), ("volume", "-1"), ("render", r#"{"samples": 0}"#)]
        {
            let error = Preferences::parse(&format!(r#"{{"version": 1, "{key}": {value}}}"#)).unwrap_err();
            assert_eq!(error.key()[0], key);
        }
    }
}

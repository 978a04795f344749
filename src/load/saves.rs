//! The folder of saves, and nothing outside it.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Files;
use crate::{Error, ErrorKind, Result, limits};

pub fn write(folder: &Path, name: &str, json: &[u8]) -> Result<()> {
    let path = path_of(folder, name)?;
    Error::check_count(json.len(), limits::SAVE_BYTES as usize, "bytes").map_err(|error| error.at(path.display()))?;
    let replace = || {
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::Builder::new().prefix(".unfinished-").tempfile_in(folder)?;
        draft.write_all(json)?;
        draft.as_file().sync_all()?;
        draft.persist(&path).map(drop).map_err(io::Error::from)
    };
    replace().map_err(|error| {
        Error::new(ErrorKind::File, format!("cannot save: {error}")).with_source(error).at(path.display())
    })
}

pub fn read(folder: &Path, name: &str) -> Result<Option<(PathBuf, String)>> {
    let path = path_of(folder, name)?;
    match fs::symlink_metadata(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Ok(file) if file.is_symlink() => Err(Error::new(ErrorKind::File, "a save cannot be a link").at(path.display())),
        // Not through the scene's own files, which are watched: saving must not restart the scene.
        _ => Files::disk().text(&path, limits::SAVE_BYTES).map(|json| Some((path, json))),
    }
}

/// A name must do on every system, so that saves can be carried from one to another.
fn path_of(folder: &Path, name: &str) -> Result<PathBuf> {
    let is_odd = |c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c);
    if name.is_empty() || name.len() > limits::SAVE_NAME_BYTES || name.contains(is_odd) {
        let (shown, most) = (name.escape_debug().to_string(), limits::SAVE_NAME_BYTES);
        let rule = format!(r#"it has 1 to {most} bytes, with no path separator and none of : * ? " < > |"#);
        return Err(Error::bad_value(format!("`{shown:.80}` cannot name a save: {rule}")));
    }
    Ok(folder.join(format!("{name}.json")))
}

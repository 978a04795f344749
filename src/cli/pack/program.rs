//! The program that a game is packed with, which may be built for another system.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::manifest::{MARKER, Manifest};
use crate::files::{Files, is_forbidden_in_names};
use crate::{Error, ErrorKind, Result, limits};

/// The position of the number that says where a Windows program's PE header starts.
const PE_POINTER: usize = 0x3c;
/// The position of the `Subsystem` field in that header, and the value with which Windows opens no console.
const SUBSYSTEM: usize = 92;
const WINDOWS_GUI: u16 = 2;

pub struct Program {
    /// The canonical path that it was read from.
    pub path: PathBuf,
    bytes: Vec<u8>,
}

impl Program {
    /// Reads a build of inbetween, or else the running one, and makes it ready to pack.
    pub fn read(chosen: Option<&Path>) -> Result<Self> {
        let failure = |error| Error::caused_by(ErrorKind::File, error);
        let path = chosen.map_or_else(std::env::current_exe, |path| Ok(path.to_owned())).map_err(failure)?;
        let mut bytes = Files::disk().bytes(&path, limits::PROGRAM_BYTES)?.into_owned();
        if memchr::memmem::find(&bytes, MARKER).is_none() {
            let cause = format!("this is not a build of inbetween {} that can be packed", env!("CARGO_PKG_VERSION"));
            return Err(Error::new(ErrorKind::File, cause).at(path.display()));
        }
        if let Some((_, start)) = Manifest::find(&bytes) {
            bytes.truncate(start);
        }
        if let Some(field) = subsystem_field(&bytes) {
            bytes[field..field + 2].copy_from_slice(&WINDOWS_GUI.to_le_bytes());
        }
        Ok(Self { path: path.canonicalize().map_err(failure)?, bytes })
    }

    pub fn is_for_windows(&self) -> bool {
        subsystem_field(&self.bytes).is_some()
    }

    pub fn file_name(&self, game: &str) -> String {
        format!("{game}{}", if self.is_for_windows() { ".exe" } else { "" })
    }

    pub fn write(&self, path: &Path, manifest: &Manifest) -> io::Result<()> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o777);
        let mut file = options.write(true).create_new(true).open(path)?;
        file.write_all(&self.bytes)?;
        file.write_all(&manifest.to_bytes()?)
    }
}

/// Returns the position of the `Subsystem` field, if the bytes are a Windows program.
fn subsystem_field(bytes: &[u8]) -> Option<usize> {
    let header = u32::from_le_bytes(*bytes.get(PE_POINTER..)?.first_chunk()?) as usize;
    let has_header = bytes.get(header..)?.get(..SUBSYSTEM + 2)?.starts_with(b"PE\0\0");
    (bytes.starts_with(b"MZ") && has_header).then_some(header + SUBSYSTEM)
}

/// Refuses paths that Windows cannot hold, since their files would be lost when the game is unpacked there.
pub fn check_windows_names<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let mut seen = HashMap::new();
    for path in paths {
        check_windows_name(path)?;
        if let Some(twin) = seen.insert(path.to_string_lossy().to_lowercase(), path) {
            let cause = format!("Windows cannot tell this name from {}; rename one", twin.display());
            return Err(Error::new(ErrorKind::File, cause).at(path.display()));
        }
    }
    Ok(())
}

fn check_windows_name(path: &Path) -> Result<()> {
    let is_device = |stem: &str| match stem.to_ascii_uppercase().as_bytes() {
        b"CON" | b"PRN" | b"AUX" | b"NUL" => true,
        [b'C', b'O', b'M', digit] | [b'L', b'P', b'T', digit] => matches!(digit, b'1'..=b'9'),
        _ => false,
    };
    let is_forbidden = |name: &str| {
        name.contains(is_forbidden_in_names)
            || name.ends_with(['.', ' '])
            || name.split('.').next().is_some_and(is_device)
    };
    if path.iter().any(|part| part.to_str().is_none_or(is_forbidden)) {
        return Err(
            Error::new(ErrorKind::File, "Windows cannot have a file of this name; rename it").at(path.display())
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_names_follow_its_documented_rules() {
        let is_allowed = |path| check_windows_name(Path::new(path)).is_ok();
        assert_eq!(["art/é 1.png", "console.luau", "com0.png", "a.aux"].map(is_allowed), [true; 4]);
        assert_eq!(["a:b.png", "art./a.png", "Aux.luau", "lpt1", "why?.txt"].map(is_allowed), [false; 5]);
        assert!(check_windows_names(["art/Icon.png", "Art/icon.png"].map(Path::new)).is_err());
    }
}

//! Where a relative path is looked up.

use std::io;
use std::path::{Component, Path, PathBuf};

use super::normalized;
use crate::{Error, ErrorKind};

/// The path and contents of each file that is compiled into the binary.
pub type BuiltInFiles = &'static [(&'static str, &'static [u8])];

/// The place that relative paths start from. An absolute path, which a flag may supply, goes straight to the disk.
#[derive(Clone, Debug, Default)]
pub enum Home {
    #[default]
    WorkingDirectory,
    BuiltIn(BuiltInFiles),
    /// A packed game's folder.
    Folder(PathBuf),
    /// The canonical path of a folder that is about to be packed. No path may lead out of it, not even an absolute one.
    Confined(PathBuf),
}

impl Home {
    /// Returns the contents of a built-in file, or `None` if the path is of a file on the disk.
    pub(super) fn built_in(&self, path: &Path) -> Option<io::Result<&'static [u8]>> {
        let Self::BuiltIn(files) = self else { return None };
        let missing = || io::Error::new(io::ErrorKind::NotFound, "no such file is built in");
        path.is_relative().then(|| {
            let path = normalized(path);
            files.iter().find(|(name, _)| Path::new(name) == path).map(|(_, bytes)| *bytes).ok_or_else(missing)
        })
    }

    /// Refuses a packed game that has lost its files.
    pub fn check_exists(&self) -> crate::Result<()> {
        match self {
            Self::Folder(folder) if !folder.is_dir() => {
                let name = folder.file_name().unwrap_or_default().display();
                let advice = "If the game came in an archive, such as a zip file, extract all of it first";
                Err(Error::new(ErrorKind::File, format!("the folder `{name}` is missing beside the program. {advice}")))
            }
            _ => Ok(()),
        }
    }

    /// Returns the path by which the system knows a file.
    pub fn on_disk(&self, path: &Path) -> io::Result<PathBuf> {
        match self {
            Self::WorkingDirectory | Self::BuiltIn(_) => Ok(path.to_owned()),
            Self::Folder(folder) => Ok(folder.join(path)),
            Self::Confined(folder) => confined(folder, path),
        }
    }
}

fn confined(folder: &Path, path: &Path) -> io::Result<PathBuf> {
    let refusal = |cause: &str| Err(io::Error::other(format!("{cause}, so a player would not have it")));
    let on_disk = folder.join(path);
    match normalized(path).components().next() {
        Some(Component::ParentDir) => refusal("it is outside the scene's folder"),
        Some(Component::RootDir | Component::Prefix(_)) => refusal("its path does not start from the scene's folder"),
        _ if on_disk.canonicalize().is_ok_and(|real| !real.starts_with(folder)) => {
            refusal("it lies behind a link that leads outside the scene's folder")
        }
        _ => Ok(on_disk),
    }
}

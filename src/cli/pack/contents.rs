//! Decides which of the files in a scene's folder are packed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::program::Program;
use super::{GAME_FOLDER, NOTICES_FILE};
use crate::app::{has_mark, interrupt};
use crate::files::has_extension;
use crate::logic::is_input_file;
use crate::terminal::printable;
use crate::{Error, ErrorKind, Result, limits};

/// The most names that the summary gives of what is packed, and of each kind of omission.
const MOST_PACKED_SHOWN: usize = 40;
const MOST_OMITTED_SHOWN: usize = 6;
/// The endings of archives, and of the copies that editors keep. No game can load either.
const ARCHIVES: [&str; 7] = [".zip", ".7z", ".rar", ".tar", ".tgz", ".tar.gz", ".tar.xz"];
const BACKUPS: [&str; 4] = ["~", ".bak", ".orig", ".blend1"];

/// Why a file or a folder is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Omission {
    Saves,
    Hidden,
    Recording,
    Backup,
    /// It is a program, a packed game, an archive or a compiler's cache.
    Build,
    /// It is a link that leads out of the folder, nowhere, or back up it.
    Link,
    /// It is a pipe, a socket or a device.
    Special,
}

impl Omission {
    fn heading(self) -> &'static str {
        match self {
            Self::Saves => "saves",
            Self::Hidden => "hidden",
            Self::Recording => "recordings",
            Self::Backup => "backups",
            Self::Build => "builds and archives",
            Self::Link => "links that lead outside",
            Self::Special => "not files",
        }
    }
}

/// The files of a game. Every path starts from the scene's folder.
pub struct Contents {
    /// The canonical path of the scene's folder.
    folder: PathBuf,
    /// The files that are packed.
    files: BTreeSet<PathBuf>,
    omitted: BTreeMap<PathBuf, Omission>,
    /// The total length of `files`.
    bytes: u64,
    /// The number of files and folders that have been taken in.
    entries: usize,
}

impl Contents {
    pub fn list(folder: &Path, program: &Program) -> Result<Self> {
        let mut contents =
            Self { folder: folder.to_owned(), files: BTreeSet::new(), omitted: BTreeMap::new(), bytes: 0, entries: 0 };
        let running = std::env::current_exe().and_then(|path| path.canonicalize()).unwrap_or_default();
        let mut unlisted = vec![PathBuf::new()];
        while let Some(parent) = unlisted.pop() {
            interrupt::check()?;
            let on_disk = folder.join(&parent);
            for entry in fs::read_dir(&on_disk).map_err(unreadable(&on_disk))? {
                let path = parent.join(entry.map_err(unreadable(&on_disk))?.file_name());
                match contents.omission(&path, [&program.path, &running]) {
                    Some(omission) => _ = contents.omitted.insert(path, omission),
                    None if folder.join(&path).is_dir() => {
                        contents.count_entry(0)?;
                        unlisted.push(path);
                    }
                    None => contents.add(&path)?,
                }
            }
        }
        Ok(contents)
    }

    /// Adds each of these files that exists, even if it is of a kind that is left out, since the game names it.
    pub fn add_named<'a>(&mut self, paths: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
        for path in paths {
            if !self.files.contains(path) && self.folder.join(path).is_file() {
                self.omitted.remove(path);
                self.add(path)?;
            }
        }
        Ok(())
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(PathBuf::as_path)
    }

    /// Copies the files into a new folder. Each gets the usual permissions, so that a private one can still be read by
    /// whoever plays.
    pub fn copy_to(&self, folder: &Path) -> Result<()> {
        for path in self.files() {
            interrupt::check()?;
            let target = folder.join(path);
            let copy = || {
                fs::create_dir_all(target.parent().unwrap_or(folder))?;
                io::copy(&mut File::open(self.folder.join(path))?, &mut File::create(&target)?)
            };
            copy()
                .map_err(|error| Error::new(ErrorKind::File, format!("cannot copy it: {error}")).at(path.display()))?;
        }
        Ok(())
    }

    /// Returns the number of files and their size, and the names at the top of the folder.
    pub fn description(&self) -> String {
        let top_name = |path: &Path| {
            let slash = if path.iter().count() > 1 { "/" } else { "" };
            Some(printable(path.iter().next()?.display()) + slash)
        };
        let mut names = Vec::from_iter(self.files().filter_map(top_name));
        names.dedup();
        let noun = if self.files.len() == 1 { "file" } else { "files" };
        format!(
            "{} {noun}, {}: {}",
            self.files.len(),
            indicatif::HumanBytes(self.bytes),
            listed(&names, MOST_PACKED_SHOWN)
        )
    }

    /// Returns a line for each kind of thing that is left out, under a heading.
    pub fn omissions(&self) -> String {
        let mut kinds = BTreeMap::<Omission, Vec<String>>::new();
        for (path, &omission) in &self.omitted {
            kinds.entry(omission).or_default().push(printable(path.display()));
        }
        let line = |(omission, names): (&Omission, &Vec<String>)| {
            format!("  {}: {}\n", omission.heading(), listed(names, MOST_OMITTED_SHOWN))
        };
        let heading = if kinds.is_empty() { "" } else { "Left out:\n" };
        heading.to_owned() + &String::from_iter(kinds.iter().map(line))
    }

    fn add(&mut self, path: &Path) -> Result<()> {
        let on_disk = self.folder.join(path);
        let length = fs::metadata(&on_disk).map_err(unreadable(&on_disk))?.len();
        self.files.insert(path.to_owned());
        self.count_entry(length)
    }

    fn count_entry(&mut self, length: u64) -> Result<()> {
        self.entries += 1;
        self.bytes += length;
        if self.entries > limits::PACKED_FILES || self.bytes > limits::PACKED_BYTES {
            let most = format!("{} files and {} GiB", limits::PACKED_FILES, limits::PACKED_BYTES >> 30);
            let cause = format!("a packed game has {most} at most; give the scene a folder of its own");
            return Err(Error::new(ErrorKind::Limit, cause).at(self.folder.display()));
        }
        Ok(())
    }

    /// Returns why an entry is left out, if it is. `programs` are the canonical paths of builds of inbetween.
    fn omission(&self, path: &Path, programs: [&Path; 2]) -> Option<Omission> {
        let name = path.file_name().unwrap_or_default();
        // `require` reads its aliases from a `.luaurc`.
        if name.as_encoded_bytes().starts_with(b".") && name != ".luaurc" {
            return Some(Omission::Hidden);
        }
        let on_disk = self.folder.join(path);
        let Some(real) = on_disk.canonicalize().ok().filter(|real| real.starts_with(&self.folder)) else {
            return Some(Omission::Link);
        };
        if real.is_dir() {
            let is_above = |above: &Path| above.canonicalize().is_ok_and(|above| above == real);
            let is_loop = on_disk.is_symlink() && on_disk.ancestors().skip(1).any(is_above);
            return if is_loop { Some(Omission::Link) } else { folder_omission(&real, path) };
        }
        let ends_with = |endings: &[&str]| {
            let name = name.to_string_lossy().to_lowercase();
            endings.iter().any(|ending| name.ends_with(ending))
        };
        match real.is_file() {
            false => Some(Omission::Special),
            true if programs.contains(&real.as_path()) || ends_with(&ARCHIVES) => Some(Omission::Build),
            true if ends_with(&BACKUPS) => Some(Omission::Backup),
            true => is_recording(&real).then_some(Omission::Recording),
        }
    }
}

fn folder_omission(on_disk: &Path, path: &Path) -> Option<Omission> {
    let holds_only_json = || {
        let is_json = |entry: fs::DirEntry| has_extension(&entry.path(), "json");
        fs::read_dir(on_disk).is_ok_and(|entries| entries.flatten().all(is_json))
    };
    // Deeper down, a folder of this name holds either another scene's saves or the art of a menu.
    if path == "saves" || (path.ends_with("saves") && holds_only_json()) {
        return Some(Omission::Saves);
    }
    let is_packed_game = on_disk.join(NOTICES_FILE).is_file() && on_disk.join(GAME_FOLDER).is_dir();
    (is_packed_game || on_disk.join("CACHEDIR.TAG").is_file()).then_some(Omission::Build)
}

/// Returns whether a file is a film, a saved run, a play, a frame of a recording, or a window's screenshot.
fn is_recording(path: &Path) -> bool {
    // A picture that inbetween drew under any other name may be the game's own art.
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_numbered = stem.trim_start_matches("inbetween-").bytes().all(|letter| letter.is_ascii_digit());
    ["mp4", "gif", "feed"].iter().any(|extension| has_extension(path, extension))
        || (has_extension(path, "png") && is_numbered && has_mark(path))
        || (has_extension(path, "jsonl") && is_input_file(path))
}

/// Joins the first `most` names, and says how many are left.
fn listed(names: &[String], most: usize) -> String {
    let (shown, rest) = names.split_at(names.len().min(most));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    shown.join(", ") + &more
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::caused_by(ErrorKind::File, error).at(path.display())
}

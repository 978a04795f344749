//! A folder of numbered frames, written whole or in parts.

use std::fs::{self, File, TryLockError};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::png::{has_mark, save_png};
use super::sink::Sink;
use crate::output::{Guard, Hidden, cannot_write};
use crate::scene::Image;
use crate::{Error, ErrorKind, Result};

/// Numbered files still count as an old recording's frames after a gap of fewer than this many missing numbers.
const WIDEST_GAP: u64 = 100;
/// A recording whose length is not known yet is expected to need every five-digit name.
const EXPECTED_FRAMES: u64 = 100_000;

/// A folder that is locked against other recordings for as long as this value lives.
struct LockedFolder {
    path: PathBuf,
    guard: Guard,
    _lock: Option<File>,
}

impl LockedFolder {
    fn open(path: &Path, guard: &Guard, try_lock: fn(&File) -> Result<(), TryLockError>) -> Result<Self> {
        fs::create_dir_all(path).map_err(cannot_write(path))?;
        // A file system that has no locks can still be recorded to.
        let lock = file_to_lock(path).ok();
        if let Some(Err(TryLockError::WouldBlock)) = lock.as_ref().map(try_lock) {
            let cause = "another recording is writing to this folder; wait for it, or name another";
            return Err(Error::new(ErrorKind::File, cause).at(path.display()));
        }
        Ok(Self { path: path.to_owned(), guard: guard.clone(), _lock: lock })
    }

    /// Fails if any of these frame numbers has a file that must be kept: an input, or without `--overwrite` a file with
    /// contents that inbetween did not write.
    fn check_replaceable(&self, numbers: impl IntoIterator<Item = u64>) -> Result<()> {
        numbers.into_iter().try_for_each(|number| {
            self.guard.check_holds_only(&frame_path(&self.path, number), "a frame that inbetween wrote", has_mark)
        })
    }

    fn write_frame(&self, picture: &Image, number: u64) -> Result<()> {
        self.check_replaceable([number])?;
        save_png(picture, &frame_path(&self.path, number), &self.guard)
    }

    /// Returns the numbers of the files that are named like frames, in order.
    fn numbers(&self) -> Result<Vec<u64>> {
        let mut numbers = Vec::new();
        for entry in fs::read_dir(&self.path).map_err(cannot_write(&self.path))? {
            let path = entry.map_err(cannot_write(&self.path))?.path();
            let number = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
            numbers.extend(number.filter(|&number| path == frame_path(&self.path, number) && !path.is_dir()));
        }
        numbers.sort_unstable();
        Ok(numbers)
    }

    /// Returns the numbers of the files that a whole recording of this many frames replaces or removes.
    fn old_frames(&self, frames: u64) -> Result<Vec<u64>> {
        let mut next = frames;
        let mut numbers = self.numbers()?;
        // A number past the new recording's end is a frame only if it continues the sequence, so a screenshot called
        // 90210.png stays.
        numbers.retain(|&number| {
            let is_frame = number < next.saturating_add(WIDEST_GAP);
            if is_frame {
                next = next.max(number.saturating_add(1));
            }
            is_frame
        });
        Ok(numbers)
    }
}

/// Opens the folder itself for locking, so that no lock file is added to it.
#[cfg(unix)]
fn file_to_lock(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// Opens a temporary file that is named after the folder's path, since Windows cannot lock a folder.
#[cfg(not(unix))]
fn file_to_lock(folder: &Path) -> io::Result<File> {
    let mut checksum = flate2::Crc::new();
    checksum.update(fs::canonicalize(folder)?.as_os_str().as_encoded_bytes());
    let path = std::env::temp_dir().join(format!("inbetween-{:08x}.lock", checksum.sum()));
    File::options().create(true).truncate(false).read(true).write(true).open(path)
}

/// A recording of some of a folder's frames. Other parts may be writing to the folder at the same time.
pub struct Part {
    folder: LockedFolder,
    /// The number of the next frame to write.
    next: u64,
}

impl Part {
    pub fn create(path: &Path, frames: Range<u64>, guard: &Guard) -> Result<Self> {
        let folder = LockedFolder::open(path, guard, File::try_lock_shared)?;
        folder.check_replaceable(folder.numbers()?.into_iter().filter(|number| frames.contains(number)))?;
        Ok(Self { folder, next: frames.start })
    }
}

impl Sink for Part {
    fn add(&mut self, picture: Image, _until: f64) -> Result<()> {
        self.folder.write_frame(&picture, self.next)?;
        self.next += 1;
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}

/// A whole recording, which has its folder to itself.
pub struct Whole {
    /// If the folder has an old recording, the new frames wait in this hidden folder until all are made.
    waiting: Option<Hidden>,
    folder: LockedFolder,
    frames: u64,
}

impl Whole {
    pub fn create(path: &Path, frames_due: Option<u64>, guard: &Guard) -> Result<Self> {
        let folder = LockedFolder::open(path, guard, File::try_lock)?;
        let old_frames = folder.old_frames(frames_due.unwrap_or(EXPECTED_FRAMES))?;
        let has_old_frames = !old_frames.is_empty();
        folder.check_replaceable(old_frames)?;
        let mut waiting = None;
        if has_old_frames {
            let (hidden, ()) = Hidden::create(path, |path| fs::create_dir(path)).map_err(cannot_write(path))?;
            waiting = Some(hidden);
        }
        Ok(Self { waiting, folder, frames: 0 })
    }

    /// Moves the waiting frames into the folder. If one cannot be moved, the others go back, so that the new recording
    /// stays whole.
    fn move_in(&self, waiting: &Path) -> io::Result<()> {
        let path = &self.folder.path;
        for number in 0..self.frames {
            if let Err(error) = fs::rename(frame_path(waiting, number), frame_path(path, number)) {
                (0..number).try_for_each(|moved| fs::rename(frame_path(path, moved), frame_path(waiting, moved)))?;
                return Err(error);
            }
        }
        Ok(())
    }
}

impl Sink for Whole {
    fn add(&mut self, picture: Image, _until: f64) -> Result<()> {
        match &self.waiting {
            Some(waiting) => save_png(&picture, &frame_path(waiting.path(), self.frames), &self.folder.guard)?,
            None => self.folder.write_frame(&picture, self.frames)?,
        }
        self.frames += 1;
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        let Some(waiting) = self.waiting.take() else { return Ok(()) };
        let path = &self.folder.path;
        let mut old_frames = Vec::new();
        waiting.publish(&path.join("frames"), |waiting| {
            // The folder is listed and checked again, since the user may have added pictures during the recording.
            old_frames = self.folder.old_frames(self.frames)?;
            self.folder.check_replaceable(old_frames.iter().copied())?;
            self.move_in(waiting).map_err(cannot_write(path))
        })?;
        let mut left_over = old_frames.into_iter().filter(|&number| number >= self.frames);
        left_over.try_for_each(|number| fs::remove_file(frame_path(path, number))).map_err(cannot_write(path))
    }
}

fn frame_path(folder: &Path, number: u64) -> PathBuf {
    folder.join(format!("{number:05}.png"))
}

//! A screenshot, and a folder of numbered frames.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::sink::Sink;
use crate::Result;
use crate::app::draft::{Draft, cannot_write};
use crate::app::hidden::Hidden;
use crate::scene::Image;

/// Frames that may be missing in a row from an old recording.
const WIDEST_GAP: u64 = 100;

pub fn save_png(picture: &Image, path: &Path) -> Result<()> {
    Draft::write(path, &picture.to_png().map_err(cannot_write(path))?)
}

pub struct Screenshot(pub PathBuf);

impl Sink for Screenshot {
    fn add(&mut self, picture: Image, _until: f64) -> Result<()> {
        save_png(&picture, &self.0)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}

/// Some frames of a folder, which others may be writing to as well.
pub struct Part {
    path: PathBuf,
    next: u64,
}

impl Part {
    pub fn create(path: &Path, first: u64) -> Result<Self> {
        fs::create_dir_all(path).map_err(cannot_write(path))?;
        Ok(Self { path: path.to_owned(), next: first })
    }
}

impl Sink for Part {
    fn add(&mut self, picture: Image, _until: f64) -> Result<()> {
        self.next += 1;
        save_png(&picture, &self.path.join(frame_name(self.next - 1)))
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}

pub struct Folder {
    path: PathBuf,
    /// Where there is an old recording, new frames wait here until all are made.
    waiting: Option<Hidden>,
    frames: u64,
}

impl Folder {
    pub fn create(path: &Path) -> Result<Self> {
        let open = || {
            fs::create_dir_all(path)?;
            let occupied = !numbered(path)?.is_empty();
            occupied.then(|| Hidden::create(path, |path| fs::create_dir(path)).map(|(hidden, ())| hidden)).transpose()
        };
        Ok(Self { path: path.to_owned(), waiting: open().map_err(cannot_write(path))?, frames: 0 })
    }

    /// If one cannot be moved, the others go back, so that the new recording stays whole.
    fn replace_old_frames(&self, waiting: &Path) -> io::Result<()> {
        for number in 0..self.frames {
            if let Err(error) = fs::rename(waiting.join(frame_name(number)), self.path.join(frame_name(number))) {
                for name in (0..number).map(frame_name) {
                    fs::rename(self.path.join(&name), waiting.join(&name))?;
                }
                return Err(error);
            }
        }
        Ok(())
    }

    fn remove_frames_left_over(&self) -> io::Result<()> {
        let mut next = self.frames;
        for stale in numbered(&self.path)?.into_iter().filter(|&number| number >= self.frames) {
            // A number is a frame only if it continues the run; 90210.png is someone's photograph.
            if stale - next < WIDEST_GAP {
                fs::remove_file(self.path.join(frame_name(stale)))?;
                next = stale + 1;
            }
        }
        Ok(())
    }
}

impl Sink for Folder {
    fn add(&mut self, picture: Image, _until: f64) -> Result<()> {
        let folder = self.waiting.as_ref().map_or(self.path.as_path(), Hidden::path);
        save_png(&picture, &folder.join(frame_name(self.frames)))?;
        self.frames += 1;
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        let Some(waiting) = self.waiting.take() else { return Ok(()) };
        let published = waiting.publish(&self.path.join("frames"), |waiting| self.replace_old_frames(waiting));
        published.and_then(|()| self.remove_frames_left_over()).map_err(cannot_write(&self.path))
    }
}

fn frame_name(number: u64) -> String {
    format!("{number:05}.png")
}

/// The numbers of the files that are named like frames, in order.
fn numbered(folder: &Path) -> io::Result<Vec<u64>> {
    let mut numbers = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name();
        let number = name.to_str().and_then(|name| name.strip_suffix(".png")?.parse().ok());
        numbers.extend(number.filter(|&number| name == *frame_name(number) && !entry.path().is_dir()));
    }
    numbers.sort_unstable();
    Ok(numbers)
}

//! PNG files, which carry a mark that says inbetween wrote them.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::sink::Sink;
use crate::Result;
use crate::output::{Draft, Guard, cannot_write};
use crate::scene::Image;

/// The length of a PNG's signature and header chunk. The mark comes right after them.
const HEADER_BYTES: usize = 33;
/// The type of the mark, which is an empty, private chunk. A capital last letter tells an editor that changes the
/// picture to drop the chunk.
const MARK_TYPE: &[u8; 4] = b"inBW";

/// Writes a picture as a PNG that has the mark.
pub fn save_png(picture: &Image, path: &Path, guard: &Guard) -> Result<()> {
    let mut png = picture.to_png().map_err(cannot_write(path))?;
    png.splice(HEADER_BYTES..HEADER_BYTES, mark());
    Draft::of(path, &png, guard)?.commit()
}

/// Returns whether a file is a PNG that inbetween wrote.
pub fn has_mark(path: &Path) -> bool {
    let mut start = [0; HEADER_BYTES + 12];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start.ends_with(&mark())
}

/// Returns the mark as a whole chunk: its length, its type and its checksum.
fn mark() -> Vec<u8> {
    let mut checksum = flate2::Crc::new();
    checksum.update(MARK_TYPE);
    [0_u32.to_be_bytes(), *MARK_TYPE, checksum.sum().to_be_bytes()].concat()
}

pub struct Screenshot {
    pub path: PathBuf,
    pub guard: Guard,
}

impl Sink for Screenshot {
    fn add(&mut self, picture: Image, _until: f64) -> Result<()> {
        save_png(&picture, &self.path, &self.guard)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}

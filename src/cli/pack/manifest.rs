//! What makes a program a packed game: a marker and a line of JSON, added to the end of its file. Since they are in the
//! program, it still knows what it is after it has been renamed, or moved away from its files.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::GAME_FOLDER;
use crate::app::{Options, Player, WindowFlags};
use crate::cli::flags::Flags;
use crate::cli::options::usage;
use crate::files::Home;
use crate::{Error, ErrorKind, Result};

/// Every build holds these bytes, since it searches for them. So they also tell a build of this version from any other
/// program.
pub(super) const MARKER: &[u8] = concat!("\0a game for inbetween ", env!("CARGO_PKG_VERSION"), "\0").as_bytes();
/// The marker is looked for among this many bytes at the end of the file, since signing a program adds to its end too.
const TAIL_BYTES: usize = 64 << 10;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// The name that the game was packed under, which its player's folder has.
    pub(super) name: String,
    /// The scene's name in the game's folder.
    pub(super) scene: String,
    /// The window's size on the first run.
    pub(super) size: Option<[u32; 2]>,
}

impl Manifest {
    /// Returns the running program's manifest, if it is a packed game.
    pub fn of_this_program() -> Option<Self> {
        let read_tail = || -> io::Result<Vec<u8>> {
            let mut file = File::open(std::env::current_exe()?)?;
            let mut tail = vec![0; TAIL_BYTES];
            file.seek(SeekFrom::End(-(TAIL_BYTES as i64)))?;
            file.read_exact(&mut tail).map(|()| tail)
        };
        Self::find(&read_tail().ok()?).map(|(manifest, _)| manifest)
    }

    /// Returns the manifest at the end of a program's bytes, and the index at which its marker starts.
    pub(super) fn find(program: &[u8]) -> Option<(Self, usize)> {
        let tail = program.len().saturating_sub(TAIL_BYTES);
        let start = tail + memchr::memmem::rfind(&program[tail..], MARKER)?;
        let json = &mut serde_json::Deserializer::from_slice(&program[start + MARKER.len()..]);
        Some((Self::deserialize(json).ok()?, start))
    }

    pub(super) fn to_bytes(&self) -> io::Result<Vec<u8>> {
        Ok([MARKER, &serde_json::to_vec(self)?].concat())
    }

    /// Returns the options that play the game. A flag overrides what the player last chose, which overrides the game's own.
    pub fn options(&self, mut flags: Flags) -> Result<Options> {
        if flags.was_given("file") || flags.pack.is_some() {
            return Err(usage(format!("this program plays {}, and takes no FILE or --pack", self.name)));
        }
        let size = flags.size.filter(|_| flags.was_given("size"));
        let player = Player::of(&self.name, WindowFlags { size, fullscreen: flags.was_given("fullscreen") })?;
        let settings = player.first_settings();
        flags.fullscreen = settings.fullscreen.unwrap_or(flags.fullscreen);
        flags.size = flags.size.or(self.size);

        let mut options = flags.into_options(None)?;
        options.sources.open_game(Home::Folder(game_folder()?), self.scene.clone().into())?;
        options.sources.saves.get_or_insert_with(|| player.saves_folder());
        options.sources.chosen_settings = settings;
        Ok(Options { player: Some(player), ..options })
    }
}

/// Returns the folder of the game's files, which is beside the program itself and not beside a link to it.
fn game_folder() -> Result<PathBuf> {
    let program = std::env::current_exe().map_err(|error| Error::caused_by(ErrorKind::File, error))?;
    Ok(program.canonicalize().unwrap_or(program).with_file_name(GAME_FOLDER))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_manifest_is_found_before_a_signature_but_a_bare_marker_is_none() {
        let manifest = Manifest { name: "Quête".into(), scene: "scene.toml".into(), size: Some([640, 360]) };
        let signed = [&b"code"[..], &manifest.to_bytes().unwrap(), b"\0\0\0a signature"].concat();
        assert_eq!(Manifest::find(&signed), Some((manifest, 4)));
        assert_eq!(Manifest::find(&[b"code", MARKER, b"more code"].concat()), None);
    }
}

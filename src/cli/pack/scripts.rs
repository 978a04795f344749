//! Checks a game's scripts by reading them. A run sees only the modules and files that it gets as far as loading, and a
//! later level may need others.

use std::path::Path;

use super::contents::Contents;
use crate::error::Place;
use crate::files::{Files, has_extension, is_model, normalized, portable};
use crate::load::Library;
use crate::logic::Script;
use crate::scene::Assets;
use crate::terminal::printable;
use crate::{Error, ErrorKind, Result, limits};

/// A text that ends with one of these extensions is taken to be a path.
const ASSETS: &str = "glb gltf vrm png jpg jpeg webp ktx2 hdr exr tif tiff wav ogg flac mp3 ttf otf wgsl";

/// Compiles each script, and looks up each path that stands in quotes in one, so that `files` records it. `main` is the
/// main script, from whose folder those paths start. A script that does not compile and a file that is missing are only
/// warned of, since the game may never use them.
pub fn check(files: &Files, main: &Path, contents: &Contents) -> Result<()> {
    let folder = normalized(main.parent().unwrap_or(main));
    let mut strict = files.clone();
    strict.is_strict = true;
    let mut library = Library::new(strict);
    for script in contents.files().filter(|path| path.starts_with(&folder) && is_script(path)) {
        if let Err(error) = Script::new(files, script, 0) {
            log::warn!("{error}");
            continue;
        }
        for (number, line) in (1..).zip(files.text(script, limits::SCRIPT_BYTES)?.lines()) {
            for text in quoted_texts(line).filter(|text| Path::new(text).extension().is_some()) {
                let path = normalized(&folder.join(text));
                if contents.folder().join(&path).is_file() {
                    let checked = check_file(files, &mut library, contents, &path);
                    checked.map_err(|error| error.at(Place::of_line(script, number)))?;
                } else if is_missing_asset(text, contents) {
                    log::warn!("{}:{number}: the game has no file `{}`", printable(script.display()), printable(text));
                }
            }
        }
    }
    Ok(())
}

/// Returns whether a file is Luau that can run. A `.d.luau` only declares types, for an editor.
fn is_script(path: &Path) -> bool {
    (has_extension(path, "luau") || has_extension(path, "lua")) && !has_extension(&path.with_extension(""), "d")
}

/// Refuses a file that is outside the scene's folder. A model is loaded too, since it may name files of its own.
fn check_file(files: &Files, library: &mut Library, contents: &Contents, path: &Path) -> Result<()> {
    files.home.on_disk(path).map_err(|cause| Error::caused_by(ErrorKind::File, cause).at(path.display()))?;
    // Asking whether the file exists also records it, so that it is packed even if it is hidden.
    if files.exists(path) && is_model(&contents.folder().join(path)) {
        library.model(path)?;
    }
    Ok(())
}

/// Returns whether a text looks like an asset's path, and is neither a pattern nor the end of a path that the game has.
fn is_missing_asset(text: &str, contents: &Contents) -> bool {
    ASSETS.split(' ').any(|extension| has_extension(Path::new(text), extension))
        && !text.contains(['{', '%'])
        && !contents.files().any(|path| portable(path).ends_with(text))
}

/// Returns the texts between quotes in a line of Luau, up to any comment.
fn quoted_texts(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (code, quoted) = line.split_at(line.find(['"', '\'', '`'])?);
        let (text, rest) = quoted[1..].split_once(&quoted[..1]).filter(|_| !code.contains("--"))?;
        line = rest;
        Some(text)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_kind_of_quote_is_read_and_a_comment_is_not() {
        let line = r#"spawn{ model = "it's--a.glb", sound = 'b.ogg', font = `c.ttf` } -- was "../d.png""#;
        assert_eq!(Vec::from_iter(super::quoted_texts(line)), ["it's--a.glb", "b.ogg", "c.ttf"]);
    }
}

//! Finds the files that a game's scripts name. A check sees only those that are loaded at the start, and a later level
//! may need others.

use std::path::{Path, PathBuf};

use super::contents::Contents;
use crate::error::Place;
use crate::files::{Files, Home, has_extension, normalized};
use crate::{Error, ErrorKind, Result, limits};

/// Returns each file whose path stands in quotes in a script, and refuses one that is outside the scene's folder. `main`
/// is the main script, from whose folder all those paths start.
pub fn named_files(folder: &Path, main: Option<&Path>, contents: &Contents) -> Result<Vec<PathBuf>> {
    let Some(start) = main.and_then(Path::parent).map(normalized) else { return Ok(Vec::new()) };
    let home = Home::Confined(folder.to_owned());
    let is_script =
        |path: &&Path| path.starts_with(&start) && (has_extension(path, "luau") || has_extension(path, "lua"));
    let mut named = Vec::new();
    for script in contents.files().filter(is_script) {
        let source = Files::disk().text(&folder.join(script), limits::SCRIPT_BYTES)?;
        for (number, line) in (1..).zip(source.lines()) {
            let paths = quoted_texts(line).map(|text| normalized(&start.join(text)));
            for path in paths.filter(|path| path.extension().is_some() && folder.join(path).is_file()) {
                let refusal = |cause| Error::caused_by(ErrorKind::File, cause).at(path.display());
                home.on_disk(&path).map_err(|cause| refusal(cause).at(Place::of_line(script, number)))?;
                named.push(path);
            }
        }
    }
    Ok(named)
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

//! Decides which files a run may replace.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::{is_piped, is_stream};
use crate::lock::lock;
use crate::{Error, ErrorKind, Result};

/// Records the files that a run has read, and refuses outputs that would replace them. Clones share the record.
#[derive(Clone, Debug, Default)]
pub struct Guard {
    /// The canonical path of each input.
    inputs: Arc<Mutex<HashSet<PathBuf>>>,
    /// Whether `--overwrite` was given.
    overwrites: bool,
}

impl Guard {
    pub fn new(overwrites: bool) -> Self {
        Self { overwrites, ..Self::default() }
    }

    /// Records a file as an input. `-` is standard input, which the shell may have redirected from a file.
    pub fn note_input(&self, path: &Path) {
        let path = if path == "-" { Path::new("/dev/stdin") } else { path };
        // Windows opens a file to resolve its path, and that would use up a pipe's one connection.
        if !is_piped(path)
            && let Ok(canonical) = fs::canonicalize(path)
        {
            lock(&self.inputs).insert(canonical);
        }
    }

    /// Refuses an output that the run has read. `--overwrite` does not lift this.
    pub fn check_is_no_input(&self, output: &Path) -> Result<()> {
        if !is_stream(output) && fs::canonicalize(output).is_ok_and(|path| lock(&self.inputs).contains(&path)) {
            let cause = "this would write over a file that this run reads; name another";
            return Err(Error::new(ErrorKind::Usage, cause).at(output.display()));
        }
        Ok(())
    }

    /// Refuses an output that is an input, or that already holds something other than `kind` if `--overwrite` was not
    /// given. `is_of_kind` reads the file to decide.
    pub fn check_holds_only(&self, output: &Path, kind: &str, is_of_kind: fn(&Path) -> bool) -> Result<()> {
        self.check_is_no_input(output)?;
        let has_contents = !is_stream(output) && fs::metadata(output).is_ok_and(|old| old.is_file() && old.len() > 0);
        if has_contents && !self.overwrites && !is_of_kind(output) {
            let cause =
                format!("this is not {kind}, so it is kept; write elsewhere, or give --overwrite to replace it");
            return Err(Error::new(ErrorKind::File, cause).at(output.display()));
        }
        Ok(())
    }
}

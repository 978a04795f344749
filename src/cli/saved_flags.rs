//! The flags that a saved run keeps, and that `--print-scene` writes into its scene.

use std::ffi::{OsStr, OsString};
use std::sync::Arc;

use clap::ArgMatches;
use clap::parser::ValueSource;

use super::flags::Flags;
use crate::files::{has_extension, portable};
use crate::logic::{SavedFlags, SavedRun};
use crate::terminal::quoted;
use crate::{Error, ErrorKind, Result};

/// The flags that bear on what a run shows. None of them writes a file, so a run from someone else cannot.
const KEPT: &str = "animation variant track map script feed-start seed tick-rate tick-ms speed interpolation camera eye \
    target follow shots turntable fov size title quality samples environment background tonemap exposure set";
/// The kept flags whose value is a path. They are saved with `/`, so that a run from Windows opens on any system.
const PATHS: [&str; 4] = ["map", "script", "shots", "environment"];
/// The flags that say the same as a key of a scene, each with that key.
const AS_KEYS: [(&str, &str); 8] = [
    ("script", "script"),
    ("tick-rate", "tick_rate"),
    ("tick-ms", "tick_ms"),
    ("environment", "environment.hdr"),
    ("background", "environment.background"),
    ("tonemap", "render.tonemap"),
    ("exposure", "render.exposure"),
    ("samples", "render.samples"),
];
/// The flags that no key of a scene can stand for.
const NOT_AS_KEYS: [&str; 7] = ["speed", "follow", "shots", "turntable", "quality", "interpolation", "size"];

pub fn given_in(matches: &ArgMatches) -> SavedFlags {
    let values = |flag: &str| {
        let id = flag.replace('-', "_");
        let given = matches.get_raw(&id).filter(|_| matches.value_source(&id) == Some(ValueSource::CommandLine))?;
        let text = |value: &OsStr| if PATHS.contains(&flag) { portable(value) } else { value.to_string_lossy().into() };
        Some((flag.to_owned(), given.map(text).collect()))
    };
    KEPT.split(' ').filter_map(values).collect()
}

impl Flags {
    /// If FILE is a saved run, returns the flags that play it. `read` parses the program's own flags over some others.
    pub fn with_saved_run(self, read: impl Fn(Vec<OsString>) -> Result<Self, clap::Error>) -> Result<Self> {
        let [path] = &self.file[..] else { return Ok(self) };
        if !has_extension(path, "feed") {
            return Ok(self);
        }
        if self.feed.is_some() || self.save.is_some() {
            return Err(Error::new(ErrorKind::Usage, "a saved run has its own feed, and takes no --feed or --save"));
        }
        let run = SavedRun::open(path)?;
        let kept = run.flags().iter().filter(|(flag, _)| KEPT.split(' ').any(|known| known == *flag));
        let words = kept.flat_map(|(flag, values)| values.iter().map(move |value| format!("--{flag}={value}").into()));
        let mut flags = read(words.collect())
            .map_err(|error| Error::new(ErrorKind::File, error.to_string().trim_end()).at(path.display()))?;
        flags.file = run.opens().to_vec();
        flags.feed = Some(path.clone());
        flags.saved_run = Some(Arc::new(run));
        Ok(flags)
    }

    /// Returns the text of `--print-scene`.
    pub fn printed_scene(self) -> Result<String> {
        let value = |flag: &str| self.kept.get(flag).and_then(|values| values.last());
        let mut assignments = self.set.clone();
        assignments.extend(AS_KEYS.iter().filter_map(|(flag, key)| Some(format!("{key}={}", value(flag)?))));
        let left_out = NOT_AS_KEYS.iter().filter_map(|flag| Some(format!(" --{flag} {}", quoted(value(flag)?))));
        let left_out = String::from_iter(left_out);
        let sources = self.into_options(None)?.sources;
        if !sources.is_table() {
            return Err(Error::new(ErrorKind::Usage, "--print-scene is for tables; give one or more as FILE"));
        }
        let heading = if left_out.is_empty() { String::new() } else { format!("# Open this with{left_out}\n\n") };
        Ok(heading + &sources.printed_scene(&assignments)?)
    }
}

//! Implements `--pack`, which writes a folder that a player runs with nothing else installed.

mod contents;
mod manifest;
mod program;
mod scripts;

use std::fs;
use std::path::{Path, PathBuf};

use self::contents::Contents;
pub use self::manifest::Manifest;
use self::program::Program;
use super::flags::Flags;
use super::options::usage;
use crate::app::{self, Mode, Options, interrupt};
use crate::files::{Home, PathRecord, has_extension};
use crate::lock::lock;
use crate::output::{Hidden, cannot_write};
use crate::terminal::{printable, quoted};
use crate::{Error, ErrorKind, Logic, Result};

/// The folder beside a packed program that holds the scene's files.
const GAME_FOLDER: &str = "game";
const NOTICES_FILE: &str = "NOTICES.txt";
/// The licences of all that the program is built from. `scripts/notices` writes them.
const NOTICES: &str = include_str!("../../../NOTICES.txt");
/// The ticks that a game is checked for, if no play is given.
const IDLE_TICKS: u64 = 10;
/// The flags that go with `--pack`. A packed game would not keep any other.
const FLAGS: [&str; 5] = ["file", "pack", "pack_program", "size", "input"];

/// Checks a game and packs it into `destination`. Returns the message to print. `scene` is the file to pack if the
/// flags name none.
pub fn pack(
    mut flags: Flags,
    destination: &Path,
    scene: Option<PathBuf>,
    logic: Option<Box<dyn Logic>>,
) -> Result<String> {
    if let Some(flag) = flags.given.iter().find(|flag| !FLAGS.contains(&flag.as_str())) {
        let flag = flag.replace('_', "-");
        return Err(usage(format!("a packed game would not keep --{flag}; leave it out, or set its key in the scene")));
    }
    let name = game_name(destination)?;
    check_is_free(destination)?;
    let program = Program::read(flags.pack_program.as_deref())?;
    let size = flags.size;

    // As under `--check`, a missing texture is then an error, and no save is written.
    flags.check = true;
    let mut options = Options { mode: Mode::Check { idle_ticks: IDLE_TICKS }, ..flags.into_options(scene)? };
    let (folder, scene) = split_scene_path(options.sources.file.as_deref())?;
    let record = PathRecord::default();
    options.sources.open_game(Home::Confined(folder.clone()), scene.clone().into())?;
    options.sources.record = Some(record.clone());
    // The game is checked as a new player has it, with no saves. The destination holds none.
    options.sources.saves = Some(destination.to_owned());
    app::run(options.clone(), logic)?;

    let mut contents = Contents::list(&folder, &program)?;
    contents.add_named(lock(&record).iter())?;
    if let Some(main) = options.sources.main_script()? {
        scripts::check(&options.sources.files(), &main, &contents)?;
        contents.add_named(lock(&record).iter())?;
    }
    let program_name = program.file_name(&name);
    if program.is_for_windows() {
        program::check_windows_names([Path::new(&program_name)])?;
        program::check_windows_names(contents.files())?;
    }

    let manifest = Manifest { name, scene, size };
    write_whole(destination, |draft| {
        program.write(&draft.join(&program_name), &manifest).map_err(cannot_write(destination))?;
        fs::write(draft.join(NOTICES_FILE), NOTICES).map_err(cannot_write(destination))?;
        contents.copy_to(&draft.join(GAME_FOLDER))
    })?;
    let checked = match &options.sources.input {
        Some(play) => format!("Checked by playing {}.", quoted(play)),
        None => format!("Checked for {IDLE_TICKS} ticks with no input. To check more, give --input a play."),
    };
    Ok(format!("{}{checked}\n", summary(destination, &program_name, &contents)))
}

fn summary(destination: &Path, program_name: &str, contents: &Contents) -> String {
    let rows = [
        (printable(program_name), "the program".to_owned()),
        (format!("{GAME_FOLDER}/"), contents.description()),
        (NOTICES_FILE.to_owned(), "licences, which must stay with the program".to_owned()),
    ];
    let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let rows = String::from_iter(rows.iter().map(|(name, what)| format!("  {name:width$}  {what}\n")));
    format!("Packed {}:\n{rows}{}", quoted(destination), contents.omissions())
}

/// Returns the name of the game, which is that of its folder.
fn game_name(destination: &Path) -> Result<String> {
    let name = destination.file_name().and_then(|name| name.to_str());
    let name = name.ok_or_else(|| usage("the program is named after this folder, so give its name, such as Quest"));
    let name = name.map_err(|error| error.at(destination.display()))?;
    if [GAME_FOLDER, NOTICES_FILE].iter().any(|taken| name.eq_ignore_ascii_case(taken)) {
        let cause =
            format!("the program is named after this folder, and `{name}` beside it has that name; give another");
        return Err(usage(cause).at(destination.display()));
    }
    if ["exe", "zip"].iter().any(|extension| has_extension(destination, extension)) {
        return Err(usage("--pack writes a folder; give its name with no suffix").at(destination.display()));
    }
    Ok(name.to_owned())
}

/// Refuses a destination that is anything but a new or an empty folder.
fn check_is_free(destination: &Path) -> Result<()> {
    let is_empty = || fs::read_dir(destination).is_ok_and(|mut entries| entries.next().is_none());
    if destination.symlink_metadata().is_ok_and(|old| !old.is_dir() || !is_empty()) {
        let cause = "it is already there, so nothing was written; remove it, or name another folder";
        return Err(Error::new(ErrorKind::File, cause).at(destination.display()));
    }
    Ok(())
}

/// Returns the canonical path of a scene's folder, and the scene's name in it.
fn split_scene_path(scene: Option<&Path>) -> Result<(PathBuf, String)> {
    let scene = scene.filter(|scene| has_extension(scene, "toml"));
    let scene = scene.ok_or_else(|| usage("--pack is for a game; give its scene, such as scene.toml, as FILE"))?;
    let at_scene = |error: Error| error.at(scene.display());
    let folder = fs::metadata(scene).and_then(|_| scene.with_file_name(".").canonicalize());
    let folder = folder.map_err(|error| at_scene(Error::caused_by(ErrorKind::File, error)))?;
    let name = scene.file_name().and_then(|name| name.to_str());
    Ok((folder, name.ok_or_else(|| at_scene(Error::bad_value("its name is not Unicode")))?.to_owned()))
}

/// Has `fill` write into a hidden folder, which takes the name `destination` only once it is whole.
fn write_whole(destination: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let parent = destination.with_file_name(".");
    let draft = fs::create_dir_all(destination.parent().unwrap_or(&parent))
        .and_then(|()| Hidden::create(&parent, |path| fs::create_dir(path)));
    let (draft, ()) = draft.map_err(cannot_write(destination))?;
    fill(draft.path())?;
    interrupt::check()?;
    draft.publish(destination, |draft| {
        // Windows renames onto no folder, not even an empty one. This removes only an empty one.
        _ = fs::remove_dir(destination);
        fs::rename(draft, destination).map_err(cannot_write(destination))
    })
}

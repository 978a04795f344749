//! Runs the binary in a folder of its own, and reads back what it made.
//!
//! Flags are one string, split at white space.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use image::RgbaImage;
use serde_json::Value;
use tempfile::TempDir;

/// The size of a picture, unless a test's flags give another.
pub const SIZE: &str = "160x120";

/// A temporary working directory.
pub struct Project(TempDir);

impl Project {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// Returns a project that holds `scene.toml`.
    pub fn with_scene(scene: &str) -> Self {
        Self::new().with("scene.toml", scene)
    }

    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        self.write(name, contents);
        self
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Returns the sorted names in one of the project's folders.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Returns a command that runs the binary in the project, with no display to open a window on.
    pub fn command(&self, flags: &str) -> Command {
        self.command_of(env!("CARGO_BIN_EXE_inbetween"), &format!("--size {SIZE} {flags}"))
    }

    /// Returns a command that runs any program in the project. A packed game keeps its player's files in `data`.
    pub fn command_of(&self, program: impl AsRef<OsStr>, flags: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).args(flags.split_whitespace()).env("XDG_DATA_HOME", self.path("data"));
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("RUST_LOG");
        // Mesa looks there for a Wayland display, and complains on standard error if it is not set.
        command.env("XDG_RUNTIME_DIR", self.0.path());
        command
    }

    /// Runs the binary, and asserts that it succeeds.
    #[track_caller]
    pub fn run(&self, flags: &str) -> Output {
        succeed(&mut self.command(flags))
    }

    /// Runs the binary, asserts this exit status, and returns standard error.
    #[track_caller]
    pub fn fails(&self, status: i32, flags: &str) -> String {
        let output = self.command(flags).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "`{flags}` said: {}", stderr(&output));
        stderr(&output)
    }

    #[track_caller]
    pub fn screenshot(&self, flags: &str) -> RgbaImage {
        self.run(&format!("{flags} --screenshot screenshot.png"));
        self.picture("screenshot.png")
    }

    #[track_caller]
    pub fn record(&self, flags: &str) -> Vec<RgbaImage> {
        self.run(&format!("{flags} --record frames"));
        self.list("frames").iter().map(|name| self.picture(&format!("frames/{name}"))).collect()
    }

    /// Runs the binary with `--headless`, and returns what `--stats` reports.
    #[track_caller]
    pub fn stats(&self, flags: &str) -> Value {
        serde_json::from_slice(&self.run(&format!("{flags} --headless --stats -")).stdout).unwrap()
    }

    #[track_caller]
    pub fn picture(&self, name: &str) -> RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }
}

/// Returns the absolute path of a file in the repository, such as `assets/cube.toml`.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Runs a command, and asserts that it succeeds.
#[track_caller]
pub fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?} ended with {}: {}", output.status, stderr(&output));
    output
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// Returns the centroid of the pixels that are within 40 levels of a colour in each channel. The picture's top left
/// corner is (0, 0), so its first pixel's centre is (0.5, 0.5).
pub fn centroid(picture: &RgbaImage, color: [u8; 3]) -> Option<[f64; 2]> {
    weighted_centroid(picture, |pixel| f64::from((0..3).all(|channel| pixel[channel].abs_diff(color[channel]) <= 40)))
}

/// Returns the weighted centroid of the picture's pixels, or `None` if every weight is zero.
pub fn weighted_centroid(picture: &RgbaImage, weight: impl Fn([u8; 4]) -> f64) -> Option<[f64; 2]> {
    let [x, y, total] = picture.enumerate_pixels().fold([0.0; 3], |[sum_x, sum_y, total], (x, y, pixel)| {
        let weight = weight(pixel.0);
        [sum_x + weight * (f64::from(x) + 0.5), sum_y + weight * (f64::from(y) + 0.5), total + weight]
    });
    (total > 0.0).then_some([x / total, y / total])
}

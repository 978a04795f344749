//! Runs the binary in a window on a virtual screen of its own, and drives it with `xdotool`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use image::RgbaImage;

use crate::support::{Project, centroid, succeed};

/// The longest that a test waits for a condition to come true. It is generous, to allow for a busy machine.
const DEADLINE: Duration = Duration::from_secs(120);

/// A process that does not outlive its test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// The program, running in a window on its own X server.
pub struct Desktop {
    pub project: Project,
    pub program: Running,
    window: String,
    pub display: String,
    pub server: Running,
}

impl Desktop {
    pub fn open(project: Project, flags: &str) -> Self {
        let command = project.command(&format!("--size 400x300 --fps 20 --stats stats.json {flags}"));
        let mut desktop = Self::start(project, command);
        desktop.until_logged("frame 0");
        desktop
    }

    /// Starts a command on a new screen, and waits for nothing.
    pub fn start(project: Project, mut command: Command) -> Self {
        let mut server = Command::new("Xvfb");
        server.args("-displayfd 1 -screen 0 800x600x24 -noreset -nolisten tcp".split(' ')).stdout(Stdio::piped());
        let mut server = Running(server.stderr(Stdio::null()).spawn().expect("Xvfb runs"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");

        command.env("DISPLAY", &display).env("RUST_LOG", "inbetween=warn,inbetween::frames=debug");
        // ALSA reads only the project's `alsa.conf`, so no test reaches a real sound device. A test that needs a device
        // writes that file.
        command.env("ALSA_CONFIG_PATH", project.path("alsa.conf"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(File::create(project.path("log.txt")).unwrap());
        let program = Running(command.spawn().unwrap());
        Self { project, program, window: String::new(), display, server }
    }

    /// Opens the window and gives it the keyboard focus.
    pub fn focused(project: Project, flags: &str) -> Self {
        let mut desktop = Self::open(project, flags);
        desktop.focus("inbetween");
        desktop
    }

    /// Waits for a window whose title matches a pattern, and gives it the keyboard focus.
    #[track_caller]
    pub fn focus(&mut self, title: &str) {
        let search = |desktop: &Self| {
            let mut xdotool = Command::new("xdotool");
            let found = xdotool.env("DISPLAY", &desktop.display).args(["search", "--onlyvisible", "--name", title]);
            String::from_utf8(found.output().unwrap().stdout).unwrap().trim().to_owned()
        };
        self.until(title, |desktop| !search(desktop).is_empty());
        self.window = search(self);
        self.xdotool("windowfocus --sync WINDOW");
    }

    pub fn window(&self) -> u32 {
        self.window.parse().unwrap()
    }

    pub fn xdotool(&self, words: &str) -> String {
        let words = words.replace("WINDOW", &self.window);
        let output = succeed(Command::new("xdotool").env("DISPLAY", &self.display).args(words.split(' ')));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    pub fn screen(&self) -> RgbaImage {
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.args(["-f", "x11grab", "-draw_mouse", "0", "-video_size", "800x600", "-i", &self.display]);
        let grabbed = succeed(ffmpeg.args("-frames:v 1 -f rawvideo -pix_fmt rgba -".split(' ')));
        RgbaImage::from_raw(800, 600, grabbed.stdout).unwrap()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.project.path("log.txt")).unwrap()
    }

    pub fn count(&self, text: &str) -> usize {
        self.log().matches(text).count()
    }

    /// Polls until a condition holds. `what` names the condition in the message of a failure.
    #[track_caller]
    pub fn until(&mut self, what: &str, condition: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        loop {
            let ended = self.program.0.try_wait().unwrap();
            if condition(self) {
                return;
            }
            assert!(ended.is_none() && start.elapsed() < DEADLINE, "never saw {what} ({ended:?}):\n{}", self.log());
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    #[track_caller]
    pub fn until_logged(&mut self, text: &str) {
        self.until(text, |desktop| desktop.count(text) > 0);
    }

    /// Waits until a text has been logged `more` further times.
    #[track_caller]
    pub fn until_more(&mut self, text: &str, more: usize) {
        let before = self.count(text);
        self.until(text, |desktop| desktop.count(text) >= before + more);
    }

    #[track_caller]
    pub fn until_titled(&mut self, text: &str) {
        self.until(text, |desktop| desktop.xdotool("getwindowname WINDOW").ends_with(text));
    }

    #[track_caller]
    pub fn until_seen(&mut self, color: [u8; 3], [x, y]: [f64; 2]) {
        let near = |seen: [f64; 2]| (seen[0] - x).hypot(seen[1] - y) < 1.5;
        self.until(&format!("{color:?} at {x}, {y}"), |desktop| centroid(&desktop.screen(), color).is_some_and(near));
    }

    /// Waits for a clean exit, and returns what `--stats` reported.
    #[track_caller]
    pub fn closed(mut self) -> serde_json::Value {
        self.until("the exit", |desktop| desktop.project.path("stats.json").exists());
        assert!(self.program.0.wait().unwrap().success(), "{}", self.log());
        serde_json::from_slice(&fs::read(self.project.path("stats.json")).unwrap()).unwrap()
    }

    #[track_caller]
    pub fn quit(self) -> serde_json::Value {
        self.xdotool("key Escape");
        self.closed()
    }
}

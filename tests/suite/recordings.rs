//! Tests recordings under signals, resource limits and a misbehaving ffmpeg.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Lines, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, ChildStderr, Command, Stdio};

use crate::support::{Project, stderr, succeed};

const CUBE: &str = "[[node]]\nmesh = 'cube'\nspin = { degrees_per_second = 90 }";

/// A recording that goes on for as long as its feed is open.
struct Recording {
    child: Child,
    log: Lines<BufReader<ChildStderr>>,
}

impl Recording {
    fn start(mut command: Command) -> Self {
        command.args("--feed - --fps 10 --quality low".split(' ')).env("RUST_LOG", "inbetween::frames=debug");
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.as_ref().unwrap().write_all(b"{}\n{}\n").unwrap();
        Self { log: BufReader::new(child.stderr.take().unwrap()).lines(), child }
    }

    fn after_two_frames(command: Command) -> Self {
        let mut recording = Self::start(command);
        assert!(recording.log.any(|line| line.unwrap().ends_with("frame 1")));
        recording
    }

    fn signal(&self, name: &str) {
        succeed(Command::new("sh").args(["-c", "kill -s $0 $1", name, &self.child.id().to_string()]));
    }

    /// Closes the feed, and returns the exit status and the last line of standard error.
    fn end(mut self) -> (Option<i32>, String) {
        self.child.stdin = None;
        let message = self.log.map(Result::unwrap).last().unwrap_or_default();
        (self.child.wait().unwrap().code(), message)
    }
}

/// Returns a command that runs `setup` in a shell, and then `command`.
fn after(setup: &str, command: &Command) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{setup}; exec \"$0\" \"$@\"")]).arg(command.get_program()).args(command.get_args());
    shell.current_dir(command.get_current_dir().unwrap());
    shell
}

/// Returns a command that finds this script on its `PATH` in place of ffmpeg.
fn with_ffmpeg(project: &Project, script: &str, flags: &str) -> Command {
    project.write("bin/ffmpeg", format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(project.path("bin/ffmpeg"), fs::Permissions::from_mode(0o755)).unwrap();
    after("PATH=$PWD/bin:$PATH", &project.command(flags))
}

#[test]
fn a_finished_recording_that_cannot_take_its_name_is_kept_whole_under_another() {
    let project = Project::with_scene(CUBE).with("film-kept-1.gif", "mine").with("out/00000.png", "old");
    for (target, obstacle, kept) in
        [("film.gif", "film.gif", "film-kept-2.gif"), ("out", "out/00001.png", "out/frames-kept-1")]
    {
        let recording =
            Recording::after_two_frames(project.command(&format!("scene.toml --overwrite --record {target}")));
        fs::create_dir(project.path(obstacle)).unwrap();
        let (status, message) = recording.end();
        assert!(status == Some(1) && message.ends_with(kept), "{message}");
    }
    assert_eq!(project.list(""), ["film-kept-1.gif", "film-kept-2.gif", "film.gif", "out", "scene.toml"]);
    assert_eq!(gif::Decoder::new(File::open(project.path("film-kept-2.gif")).unwrap()).unwrap().into_iter().count(), 2);
    assert_eq!(project.list("out/frames-kept-1"), ["00000.png", "00001.png"]);
}

#[test]
fn a_signal_ends_a_recording_unless_it_was_ignored_at_the_start() {
    for name in ["HUP", "INT", "TERM"] {
        let project = Project::with_scene(CUBE);
        let command = project.command("scene.toml --record film.gif");
        let ignoring = Recording::after_two_frames(after(&format!("trap '' {name}"), &command));
        ignoring.signal(name);
        assert_eq!(ignoring.end().0, Some(0), "{name}");
        assert_eq!(project.list(""), ["film.gif", "scene.toml"]);
    }
    let project = Project::with_scene(CUBE).with("out/00000.png", "old");
    for (target, signals) in [("film.gif", &["TERM"][..]), ("film.gif", &["TERM"; 2]), ("out", &["TERM"; 2])] {
        let mut recording =
            Recording::after_two_frames(project.command(&format!("scene.toml --overwrite --record {target}")));
        let _open_feed = recording.child.stdin.take();
        signals.iter().for_each(|name| recording.signal(name));
        assert_eq!(recording.end(), (Some(1), "error: interrupted".into()));
        assert_eq!([project.list(""), project.list("out")], [vec!["out", "scene.toml"], vec!["00000.png"]]);
    }
}

#[test]
fn a_file_size_limit_is_an_error_that_leaves_no_draft() {
    let project = Project::with_scene(CUBE).with("out/00000.png", "old");
    for capture in ["--record film.gif", "--record out", "--screenshot still.png"] {
        let command =
            project.command(&format!("scene.toml --quality low --duration 0.2 --fps 10 --overwrite {capture}"));
        let output = after("ulimit -f 1", &command).env("MESA_SHADER_CACHE_DISABLE", "true").output().unwrap();
        assert!(output.status.code() == Some(1) && stderr(&output).contains("too large"), "{}", stderr(&output));
        assert_eq!([project.list(""), project.list("out")], [vec!["out", "scene.toml"], vec!["00000.png"]]);
    }
}

#[test]
fn a_stuck_ffmpeg_does_not_hold_off_a_signal() {
    let project = Project::with_scene(CUBE);
    let script = "case $* in *null*) exec cat >/dev/null;; esac; head -c 1 >bin/stuck; exec sleep 600";
    let recording = Recording::start(with_ffmpeg(&project, script, "scene.toml --size 320x240 --record film.mp4"));
    while !fs::metadata(project.path("bin/stuck")).is_ok_and(|file| file.len() == 1) {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    recording.signal("TERM");
    assert_eq!(recording.end(), (Some(1), "error: interrupted".into()));
    assert_eq!(project.list(""), ["bin", "scene.toml"]);
}

#[test]
fn the_first_h264_encoder_that_works_is_named_and_none_is_an_error_before_any_frame() {
    let flags = "scene.toml --quality low --duration 0.1 --fps 10 --record film.mp4";
    let project = Project::with_scene(CUBE);
    let script = "case $* in *'-c:v h264_mf -b:v'*) cat >/dev/null; echo $* >>calls;; *) exit 1;; esac";
    succeed(&mut with_ffmpeg(&project, script, flags));
    assert!(fs::read_to_string(project.path("calls")).unwrap().lines().last().unwrap().contains("-f mp4"));

    let mut command = with_ffmpeg(&project, "echo Unknown encoder >&2; exit 1", flags);
    let message = stderr(&command.env("RUST_LOG", "inbetween::frames=debug").output().unwrap());
    assert!(message.contains("no H.264 encoder") && !message.contains("frame 0"), "{message}");
}

#[test]
#[ignore = "needs ffmpeg"]
fn an_mp4_is_h264_and_states_its_colours() {
    let project = Project::with_scene(CUBE);
    project.run("scene.toml --quality low --duration 0.2 --fps 10 --record film.mp4");
    let mut ffprobe = Command::new("ffprobe");
    let streams =
        String::from_utf8(succeed(ffprobe.arg("-show_streams").arg(project.path("film.mp4"))).stdout).unwrap();
    let tags = "codec_name=h264 color_range=tv color_space=bt709 color_primaries=bt709 color_transfer=iec61966-2-1";
    assert!(tags.split(' ').all(|tag| streams.lines().any(|line| line == tag)), "{streams}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_and_a_closed_pipe_exit_1() {
    let project = Project::with_scene(CUBE);
    for (flag, name) in [("--screenshot", "full.png"), ("--record", "full.gif"), ("--check --stats", "full.json")] {
        std::os::unix::fs::symlink("/dev/full", project.path(name)).unwrap();
        assert!(project.fails(1, &format!("scene.toml --duration 0.1 {flag} {name}")).contains("No space left"));
    }
    for flags in ["scene.toml --check --stats -", "--help"] {
        let (_, closed) = std::io::pipe().unwrap();
        let output = project.command(flags).stdout(closed).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{}", stderr(&output));
    }
}

#[test]
fn ctrl_c_ends_a_capture_that_waits_on_its_feed() {
    let project = Project::with_scene(CUBE).with("old.gif", "old");
    let mut command = project.command("scene.toml --feed - --record old.gif --stats stats.json");
    command.env("RUST_LOG", "inbetween::frames=debug").stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut feed = child.stdin.take().unwrap();
    feed.write_all(b"{}\n").unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(log.any(|line| line.ends_with("frame 1")));
    succeed(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]));
    assert_eq!(log.last().unwrap(), "error: interrupted");
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!(project.list(""), ["old.gif", "scene.toml", "stats.json"]);
    assert_eq!(fs::read(project.path("old.gif")).unwrap(), b"old");
}

#[test]
fn a_missing_or_dying_ffmpeg_is_reported_and_loses_nothing() {
    let project = Project::with_scene(CUBE).with("old.mp4", "old");
    let record = || {
        let mut command = project.command("scene.toml --record old.mp4 --duration 0.1");
        let output = command.env("PATH", project.path("bin")).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        stderr(&output)
    };
    assert!(record().contains("apt install ffmpeg"));
    project.write("bin/ffmpeg", "#!/bin/sh\necho 'out of luck' >&2\nexit 3\n");
    fs::set_permissions(project.path("bin/ffmpeg"), fs::Permissions::from_mode(0o755)).unwrap();
    assert!(record().contains("out of luck"));
    assert_eq!(project.list(""), ["bin", "old.mp4", "scene.toml"]);
    assert_eq!(fs::read(project.path("old.mp4")).unwrap(), b"old");
}

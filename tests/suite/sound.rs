//! Tests sound in a recording and through a device, from the samples.

use std::f32::consts::TAU;
use std::process::Command;

use glam::Vec2;

use crate::desktop::Desktop;
use crate::support::{Project, succeed};

const RATE: usize = 48_000;

/// Returns a project with `beep.wav`, a tone of 1 kHz that lasts a tenth of a second, and `hum.ogg`, one of 200 Hz.
fn project(scene: &str) -> Project {
    let project = Project::with_scene(scene);
    for (name, hertz, seconds) in [("beep.wav", 1000, 0.1), ("hum.ogg", 200, 3.0)] {
        let tone = format!("aevalsrc=0.4*sin(2*PI*{hertz}*t):d={seconds}");
        succeed(Command::new("ffmpeg").args(["-f", "lavfi", "-i", &tone]).arg(project.path(name)));
    }
    project
}

fn frames_in(bytes: &[u8]) -> Vec<Vec2> {
    let samples = Vec::from_iter(bytes.as_chunks().0.iter().map(|&sample| f32::from_le_bytes(sample)));
    samples.as_chunks().0.iter().map(|&frame| Vec2::from_array(frame)).collect()
}

/// Records an MP4, and returns its sound if it has any.
fn recorded(project: &Project, flags: &str) -> Option<Vec<Vec2>> {
    project.run(&format!("scene.toml --size 32x32 --quality low --record a.mp4 {flags}"));
    let mut ffmpeg = Command::new("ffmpeg");
    let output = ffmpeg.arg("-i").arg(project.path("a.mp4")).args("-vn -f f32le -".split(' ')).output().unwrap();
    output.status.success().then(|| frames_in(&output.stdout))
}

fn onset(frames: &[Vec2]) -> Option<usize> {
    frames.iter().position(|frame| frame.abs().max_element() > 0.05)
}

fn loudness(frames: &[Vec2]) -> Vec2 {
    (frames.iter().map(|frame| frame * frame).sum::<Vec2>() / frames.len() as f32).map(f32::sqrt)
}

const BEEP_AT_TICK_3: &str = r#"{"tick": 3, "spawn": [{"sound": "beep.wav"}]}"#;

#[test]
#[ignore = "needs ffmpeg"]
fn an_mp4_has_a_sound_on_the_sample_of_its_tick_at_any_speed_that_can_be_heard() {
    let project = project("").with("a.jsonl", BEEP_AT_TICK_3);
    let frames = recorded(&project, "--feed a.jsonl --fps 7 --duration 1").unwrap();
    assert!((RATE..RATE + 1024).contains(&frames.len()), "AAC fills its last block");
    let due = |index: usize| 0.4 * (TAU * index as f32 / 48.0).sin();
    assert!((200..4000).all(|index| (frames[14_400 + index].x - due(index)).abs() < 0.02));
    assert!(onset(&frames).unwrap().abs_diff(14_400) <= 2);

    let at_speed =
        |flags: &str| onset(&recorded(&project, &format!("--feed a.jsonl --fps 5 --duration 0.4 {flags}")).unwrap());
    assert!(at_speed("--speed 2 --samples 2 --set render.shutter=1").unwrap().abs_diff(7200) <= 2);
    assert_eq!([at_speed("--speed 8"), at_speed("--speed -1 --at 0.5")], [None, None]);
    assert_eq!(recorded(&project, "--feed a.jsonl --fps 5 --duration 0.4 --mute"), None);
    assert_eq!(recorded(&project, "--fps 5 --duration 0.4"), None, "a scene with no sound gets no track");
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_recording_from_a_later_time_has_the_samples_of_that_stretch_of_the_whole() {
    let scene = "node = [{ camera = {} }, { position = [-4, 0, -1], velocity = [4, 0, 0], sound = { file = 'hum.ogg', range = 20 } }]";
    let project = project(scene).with("a.jsonl", BEEP_AT_TICK_3);
    // This `ffmpeg` keeps the samples that it is given, which AAC would change.
    project.write("tools/ffmpeg", "#!/bin/sh\ncase \"$*\" in *f32le*) cat > samples ;; *) cat > /dev/null ;; esac\n");
    succeed(Command::new("chmod").arg("+x").arg(project.path("tools/ffmpeg")));
    let samples = |flags: &str| {
        let mut command = project.command(&format!("scene.toml --feed a.jsonl --size 32x32 --record a.mp4 {flags}"));
        succeed(command.env("PATH", format!("{}:/usr/bin:/bin", project.path("tools").display())));
        frames_in(&std::fs::read(project.path("samples")).unwrap())
    };
    let whole = samples("--fps 2 --duration 2");
    let part = samples("--fps 5 --duration 1 --at 0.333");
    assert_eq!([whole.len(), part.len()], [2 * RATE, RATE]);
    assert!(part == whole[15_984..][..RATE]);
    let [on_the_left, on_the_right] = [0, 90_000].map(|start| loudness(&whole[start..][..4800]));
    assert!(on_the_left.x > 3.0 * on_the_left.y && on_the_right.y > 3.0 * on_the_right.x);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_damaged_or_oversized_file_is_refused_by_a_check() {
    let project = project("[[node]]\nsound = { file = 'bad.wav' }");
    project.write("bad.wav", &std::fs::read(project.path("beep.wav")).unwrap()[..999]);
    let said = project.fails(1, "scene.toml --check");
    assert!(["scene.toml:2", "bad.wav", "damaged"].iter().all(|part| said.contains(part)), "{said}");
    std::fs::File::create(project.path("bad.wav")).unwrap().set_len((256 << 20) + 1).unwrap();
    assert!(project.fails(1, "scene.toml --check").contains("the limit is 268435456"));
}

const HUMMING: &str = "node = [{ sound = { file = 'hum.ogg', loop = true } }]";

#[test]
#[ignore = "needs Xvfb"]
fn a_window_plays_into_a_device_and_falls_silent_in_a_pause() {
    let device = "pcm.!default { type file; slave.pcm { type null }; file \"device.raw\"; format raw }";
    let mut desktop = Desktop::focused(project(HUMMING).with("alsa.conf", device), "scene.toml");
    let latest = |desktop: &Desktop| {
        let frames = frames_in(&std::fs::read(desktop.project.path("device.raw")).unwrap_or_default());
        frames.last_chunk::<4800>().map(|frames| loudness(frames))
    };
    let is_humming = |desktop: &Desktop| {
        latest(desktop).is_some_and(|level| level.abs_diff_eq(Vec2::splat(0.4 / 2_f32.sqrt()), 0.01))
    };
    desktop.until("the hum", is_humming);
    desktop.xdotool("key F5");
    desktop.until("silence", |desktop| latest(desktop) == Some(Vec2::ZERO));
    desktop.xdotool("key F5");
    desktop.until("the hum again", is_humming);
    assert_eq!(desktop.count("WARN"), 0, "{}", desktop.log());
    desktop.quit();
}

#[test]
#[ignore = "needs Xvfb"]
fn with_no_device_a_window_runs_with_one_note_and_with_mute_it_opens_none() {
    let mut desktop = Desktop::focused(project(HUMMING), "scene.toml");
    desktop.until_logged("no sound device");
    desktop.until_more("frame", 3);
    assert_eq!(desktop.log().lines().filter(|line| !line.contains("DEBUG")).count(), 1, "{}", desktop.log());
    desktop.quit();

    let mut muted = Desktop::focused(project(HUMMING), "scene.toml --mute");
    muted.until_more("frame", 3);
    assert_eq!(muted.count("sound"), 0);
}

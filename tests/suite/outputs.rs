//! Tests that no ordinary command loses a file.

use std::fs;
use std::io::Write;
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::capture::{SLIDER, centiseconds};
use crate::game::stage;
use crate::support::{Project, stderr};

pub const SCENE: &str = "node = [{ name = 'box', mesh = 'cube' }]";
pub const QUICK: &str = "scene.toml --size 16x12 --quality low --fps 10";
/// A script that adds one to a saved count in each tick, and prints it.
pub const COUNTER: &str = "
function tick(world)
  local count = (world:load('slot') or { count = 0 }).count + 1
  world:save('slot', { count = count })
  print(count)
end";

pub fn read(project: &Project, name: &str) -> String {
    fs::read_to_string(project.path(name)).unwrap()
}

fn wait_for(condition: impl Fn() -> bool) {
    let has_happened = (0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        condition()
    });
    assert!(has_happened);
}

/// Starts a run and pipes it this many empty feed lines. The run goes on until its standard input is closed.
pub fn start_piped(project: &Project, flags: &str, lines: usize) -> Child {
    let mut command = project.command(&format!("{QUICK} --feed - {flags}"));
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all("{}\n".repeat(lines).as_bytes()).unwrap();
    child
}

#[test]
fn a_recording_replaces_only_frames_that_it_wrote() {
    let project = Project::with_scene(SCENE);
    project.run(&format!("{QUICK} --record scans --duration 0.5"));
    project.run(&format!("{QUICK} --record scans --duration 0.3"));
    assert_eq!(project.list("scans").len(), 3);

    image::RgbaImage::new(2, 2).save(project.path("scans/00002.png")).unwrap();
    let contents =
        || Vec::from_iter(project.list("scans").iter().map(|name| fs::read(project.path("scans").join(name)).unwrap()));
    let before = contents();
    // The first and the last of these would replace the user's picture, and the second would delete it.
    for flags in ["--duration 0.5", "--duration 0.1", "--duration 0.5 --frames 1..3"] {
        let message = project.fails(1, &format!("{QUICK} --at 9 --record scans {flags}"));
        assert!(message.contains("00002.png") && message.contains("--overwrite"), "{message}");
        assert!(contents() == before, "{flags}");
    }
    project.run(&format!("{QUICK} --record scans --duration 0.5 --frames 0..2"));
    project.run(&format!("{QUICK} --record scans --duration 0.4 --overwrite"));
    assert_eq!(project.picture("scans/00002.png").dimensions(), (16, 12));
}

#[test]
fn a_whole_recording_has_its_folder_to_itself_and_parts_share_it() {
    let project = Project::with_scene(SCENE);
    for (folder, first_flags, lets_a_part_in) in [("whole", "", false), ("parts", "--frames 0..5", true)] {
        let first = start_piped(&project, &format!("--record {folder} {first_flags}"), 2);
        wait_for(|| project.path(folder).join("00000.png").exists());
        let second = format!("{QUICK} --record {folder} --duration 1");
        assert!(project.fails(1, &second).contains("another recording"));
        let part = project.command(&format!("{second} --frames 8..9")).output().unwrap();
        assert_eq!(part.status.success(), lets_a_part_in);
        assert!(first.wait_with_output().unwrap().status.success());
    }
}

#[test]
fn only_live_play_writes_saves_unless_a_folder_is_named() {
    let project = Project::with_scene(SCENE)
        .with("count.luau", COUNTER)
        .with("saves/slot.json", r#"{"count":5}"#)
        .with("input.jsonl", "{}\n{}\n");
    let flags = format!("{QUICK} --script count.luau --input input.jsonl");
    for mode in ["--check", "--headless", "--record out.gif", "--screenshot out.png --at 0.2"] {
        let flags = if mode == "--check" || mode.contains("screenshot") {
            flags.replace("--fps 10", "")
        } else {
            flags.clone()
        };
        assert!(stderr(&project.run(&format!("{flags} {mode}"))).starts_with("6\n"), "{mode}");
        assert_eq!(read(&project, "saves/slot.json"), r#"{"count":5}"#);
    }
    let checked = "scene.toml --script count.luau --input input.jsonl --check";
    assert_eq!(stderr(&project.run(checked)), "6\n7\n");
    project.run(&format!("{checked} --saves saves"));
    assert!(read(&project, "saves/slot.json").contains('7'));
}

#[test]
fn no_output_replaces_an_input_or_a_file_of_another_kind() {
    let project =
        Project::with_scene("node = [{ mesh = 'cube', material = 'own' }]\nmaterials.own.texture = 'own.png'")
            .with("notes.txt", "mine")
            .with("empty", "");
    image::RgbaImage::new(1, 1).save(project.path("own.png")).unwrap();
    let contents = || ["scene.toml", "own.png", "notes.txt"].map(|name| fs::read(project.path(name)).unwrap());
    let before = contents();
    for flag in ["--stats", "--input-out"] {
        assert!(project.fails(1, &format!("--check {flag} scene.toml")).contains("--overwrite"));
        assert!(project.fails(1, &format!("scene.toml --check {flag} notes.txt")).contains("--overwrite"));
        assert!(
            project.fails(2, &format!("scene.toml --check --overwrite {flag} ./scene.toml")).contains("this run reads")
        );
    }
    assert!(project.fails(2, "scene.toml --screenshot own.png").contains("this run reads"));
    assert!(project.fails(2, "scene.toml --check --stats a --input-out ./a").contains("two outputs"));
    assert!(project.fails(2, "scene.toml --record film.webm").contains(".mp4"));
    assert!(contents() == before);
    for flags in ["--stats empty", "--stats empty", "--stats notes.txt --overwrite"] {
        project.run(&format!("scene.toml --check {flags}"));
    }
    assert!(read(&project, "empty").contains("ticks") && read(&project, "notes.txt").contains("ticks"));
}

#[test]
fn an_old_play_is_replaced_only_by_a_new_one() {
    const OLD: &str = "{\"tick\":1,\"down\":[\"KeyA\"]}\n";
    let project =
        Project::with_scene(SCENE).with("play.jsonl", OLD).with("broken.luau", "function tick() error('no') end");
    project.run("scene.toml --check --input-out play.jsonl");
    project.fails(1, "absent.toml --headless --input-out play.jsonl");
    project.fails(1, "scene.toml --input-out play.jsonl");
    project.fails(1, &format!("{QUICK} --script broken.luau --headless --duration 1 --input-out play.jsonl"));
    assert_eq!(read(&project, "play.jsonl"), OLD);
    assert_eq!(project.list(""), ["broken.luau", "play.jsonl", "scene.toml"]);

    let mut crashing = start_piped(&project, "--headless --input-out play.jsonl", 3);
    wait_for(|| read(&project, "play.jsonl").lines().count() >= 3);
    crashing.kill().unwrap();
    crashing.wait().unwrap();
    assert!(!read(&project, "play.jsonl").contains("KeyA"));
    project.run("scene.toml --check --input play.jsonl");
}

#[test]
fn a_feed_that_lacks_its_last_line_publishes_nothing() {
    let project = Project::with_scene(SCENE)
        .with("film.gif", "old")
        .with("cut.jsonl", "{}\n{}\n")
        .with("whole.jsonl", "{}\n{}\nend\n");
    assert!(
        project.fails(1, &format!("{QUICK} --feed cut.jsonl --feed-end end --record film.gif")).contains("cut off")
    );
    assert_eq!(read(&project, "film.gif"), "old");
    project.run(&format!("{QUICK} --feed whole.jsonl --feed-end end --record film.gif"));
    assert!(fs::read(project.path("film.gif")).unwrap().starts_with(b"GIF"));
}

#[test]
fn a_shorter_recording_replaces_old_frames_and_nothing_else() {
    let others = ["00001.jpg", "1.png", "20240101.png", "90210.png", "notes.txt"];
    let project = Project::with_scene(SLIDER);
    project.run("scene.toml --record out --fps 10 --duration 0.5");
    others.iter().for_each(|name| project.write(&format!("out/{name}"), "mine"));
    fs::remove_file(project.path("out/00003.png")).unwrap();
    project.run("scene.toml --record out --fps 10 --duration 0.2 --at 1");
    assert_eq!(
        project.list("out"),
        ["00000.png", "00001.jpg", "00001.png", "1.png", "20240101.png", "90210.png", "notes.txt"]
    );
    assert_eq!(centiseconds(&project.picture("out/00001.png")), 110);
}

#[test]
fn a_failed_capture_leaves_old_files_whole() {
    let old = ["old.png", "old.gif", "stats.json", "out/00000.png", "out/00007.png"];
    let project = Project::with_scene(SLIDER).with("feed.jsonl", "{}\n{}\n{\"set\":");
    old.iter().for_each(|name| project.write(name, "old"));
    let before = (project.list(""), project.list("out"));
    for capture in ["--screenshot old.png --at 1", "--record old.gif --fps 10", "--record out --fps 10"] {
        let message =
            project.fails(1, &format!("scene.toml --feed feed.jsonl --stats stats.json --overwrite {capture}"));
        assert!(message.contains("feed.jsonl:3"), "{message}");
    }
    assert_eq!((project.list(""), project.list("out")), before);
    assert!(old.iter().all(|name| fs::read(project.path(name)).unwrap() == b"old"));
}

#[test]
fn a_place_that_cannot_be_written_is_named() {
    let project = Project::with_scene(SLIDER);
    for (flag, path) in
        [("--screenshot", "nowhere/a.png"), ("--record", "scene.toml/out"), ("--record", "nowhere/a.gif")]
    {
        assert!(project.fails(1, &format!("scene.toml --duration 0.1 {flag} {path}")).contains(path));
    }
}

#[test]
fn input_is_never_written_over_what_is_read_or_by_a_scene_that_fails() {
    let project = stage("scale = 1").with("kept.jsonl", "{}").with("bad.luau", "error('no')");
    assert!(project.fails(2, "scene.toml --check --input kept.jsonl --input-out ./kept.jsonl").contains("write over"));
    project.fails(1, "scene.toml --check --script bad.luau --input-out kept.jsonl");
    assert_eq!(std::fs::read(project.path("kept.jsonl")).unwrap(), b"{}");
}

#[test]
#[cfg(unix)]
fn a_replaced_file_keeps_its_permissions_and_a_log_is_added_to() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::with_scene(SCENE).with("private.json", "old").with("log", "earlier\n");
    fs::set_permissions(project.path("private.json"), fs::Permissions::from_mode(0o600)).unwrap();
    project.run("scene.toml --check --stats private.json --overwrite");
    assert_eq!(fs::metadata(project.path("private.json")).unwrap().permissions().mode() & 0o777, 0o600);
    let log = fs::File::options().append(true).open(project.path("log")).unwrap();
    crate::support::succeed(project.command("scene.toml --check --stats /dev/stdout").stdout(log));
    assert!(fs::read_to_string(project.path("log")).unwrap().starts_with("earlier\n{"));
}

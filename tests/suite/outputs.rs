//! No ordinary command loses a file.

use std::fs;
use std::io::Write;
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::support::{Project, stderr};

const SCENE: &str = "node = [{ name = 'box', mesh = 'cube' }]";
const QUICK: &str = "scene.toml --size 16x12 --quality low --fps 10";
const COUNTER: &str = "
function tick(world)
  local count = (world:load('slot') or { count = 0 }).count + 1
  world:save('slot', { count = count })
  print(count)
end";

fn read(project: &Project, name: &str) -> String {
    fs::read_to_string(project.path(name)).unwrap()
}

fn wait_for(is_so: impl Fn() -> bool) {
    let has_happened = (0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        is_so()
    });
    assert!(has_happened);
}

/// A run that goes on until its standard input is closed.
fn start_piped(project: &Project, flags: &str, lines: usize) -> Child {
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
    // The user's picture would be replaced by the first and the last, and deleted by the second.
    for flags in ["--duration 0.5", "--duration 0.1", "--duration 0.5 --frames 1..3"] {
        let said = project.fails(1, &format!("{QUICK} --at 9 --record scans {flags}"));
        assert!(said.contains("00002.png") && said.contains("--overwrite"), "{said}");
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
fn a_script_that_is_run_again_to_go_back_prints_and_saves_once() {
    let project = Project::with_scene(SCENE).with("count.luau", COUNTER);
    let flags = "--script count.luau --saves saves --history 0 --speed -1 --at 0.3 --duration 0.3 --headless";
    assert_eq!(stderr(&project.run(&format!("{QUICK} {flags}"))), "1\n2\n3\n");
    assert!(read(&project, "saves/slot.json").contains('3'));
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
fn going_back_past_the_history_of_a_pipe_fails() {
    let project = Project::with_scene(SCENE);
    let child = start_piped(&project, "--history 0 --speed -1 --at 0.3 --duration 0.3 --record film.gif", 4);
    let output = child.wait_with_output().unwrap();
    assert!(!output.status.success() && stderr(&output).contains("--history"), "{}", stderr(&output));
    assert_eq!(project.list(""), ["scene.toml"]);
}

/// A limit on the size of files stands in for a full disk.
#[test]
#[cfg(unix)]
fn a_new_project_that_cannot_be_written_leaves_nothing() {
    let project = Project::new();
    let limited = "trap '' XFSZ; ulimit -f 2; exec \"$0\" --new game a/b";
    let mut shell = std::process::Command::new("sh");
    let output =
        shell.args(["-c", limited, env!("CARGO_BIN_EXE_inbetween")]).current_dir(project.path("")).output().unwrap();
    assert!(stderr(&output).contains("cannot write"), "{}", stderr(&output));
    assert!(project.list("").is_empty());
    project.run("--new game a/b");
}

#[test]
#[cfg(unix)]
fn a_hint_quotes_a_files_name_and_prints_no_control_character() {
    let project = Project::new().with("$(run)\u{1b}.toml", SCENE).with("$(run).toml", SCENE);
    assert!(project.fails(1, "$(run).toml").contains("inbetween '$(run).toml' --screenshot"));
    assert!(project.fails(1, "$(run)\u{1b}.toml").contains(r"inbetween $'\044\050run\051\033.toml' --screenshot"));
}

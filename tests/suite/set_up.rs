//! Tests what a newcomer meets first: `--new`, `--completions`, `-h` and `--help`, and advice on common mistakes.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::{Project, stderr, succeed};

fn printed(flags: &str) -> String {
    String::from_utf8(Project::new().run(flags).stdout).unwrap()
}

#[test]
fn a_new_game_can_be_played_and_has_its_editors_files() {
    let project = Project::new().with("input.jsonl", "{\"down\": [\"KeyD\"]}\n".repeat(5));
    project.run("--new game a/b");
    let script = fs::read_to_string(project.path("a/b/game.luau")).unwrap();
    let probe = "local own = tick\nfunction tick(world) own(world) print(world:find('hero').position.x) end";
    project.write("a/b/game.luau", format!("{script}{probe}"));
    let message = stderr(&project.run("a/b/scene.toml --input input.jsonl --check"));
    // The hero has walked for half a second at six metres a second.
    assert!((message.lines().last().unwrap().parse::<f32>().unwrap() - 3.0).abs() < 1e-3, "{message}");

    let scene = fs::read_to_string(project.path("a/b/scene.toml")).unwrap();
    let schema = scene.lines().next().unwrap().strip_prefix("#:schema ").unwrap();
    assert_eq!(fs::read_to_string(project.path("a/b").join(schema)).unwrap(), printed("--schema scene"));
    let settings: Value =
        serde_json::from_slice(&fs::read(project.path("a/b/.vscode/settings.json")).unwrap()).unwrap();
    let types = settings["luau-lsp.types.definitionFiles"]["@inbetween"].as_str().unwrap();
    assert_eq!(fs::read_to_string(project.path("a/b").join(types)).unwrap(), printed("--schema luau"));
}

#[test]
fn a_new_simulation_feeds_its_scene() {
    let project = Project::new();
    project.run("--new Simulation .");
    let mut python = Command::new("python3").arg(project.path("simulate.py")).stdout(Stdio::piped()).spawn().unwrap();
    let mut viewer = project.command("scene.toml --feed - --quality low --headless --fps 2 --duration 1 --stats -");
    let stats: Value = serde_json::from_slice(&succeed(viewer.stdin(python.stdout.take().unwrap())).stdout).unwrap();
    drop(viewer);
    assert_eq!(stats["nodes"], 3 + 1 + 60);
    assert!(python.wait().unwrap().success());
}

#[test]
fn new_writes_nothing_if_any_of_its_files_is_there() {
    let project = Project::new().with("mine/game.luau", "mine");
    assert!(project.fails(1, "--new game mine").contains("game.luau"));
    assert_eq!(project.list("mine"), ["game.luau"]);
    assert_eq!(fs::read(project.path("mine/game.luau")).unwrap(), b"mine");
    assert!(project.fails(2, "--new gane other").contains("`simulation`"));
    project.fails(2, "--new game");
    assert_eq!(project.list(""), ["mine"]);
}

#[test]
fn the_short_help_fits_a_screen_and_both_begin_with_examples() {
    let [short, long] = ["-h", "--help"].map(printed);
    assert!(short.lines().count() <= 24 && short.lines().all(|line| line.chars().count() <= 80), "{short}");
    assert!([short, long].iter().all(|help| help.lines().nth(2) == Some("Examples:")));
}

#[test]
#[cfg(unix)]
fn bash_completes_a_flag_and_its_choices() {
    let completed = |words: &str| {
        let ask = format!("COMP_WORDS=(inbetween {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))");
        let call = r#"_inbetween inbetween "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}""#;
        let script = format!("{}\n{ask}\n{call}", printed("--completions bash"));
        String::from_utf8(succeed(Command::new("bash").args(["-c", &script])).stdout).unwrap()
    };
    assert_eq!([completed("--qual"), completed("--quality f")], ["--quality\n", "film\n"]);
}

#[test]
fn choices_match_in_any_letter_case() {
    let scene = "environment.background = 'Sky'\nnode = [{ name = 'a', mesh = 'CUBE', hud.anchor = 'Top-Left' }]";
    let project = Project::with_scene(scene)
        .with("feed.jsonl", r#"{"set": {"a": {"motion": "Curved"}}}"#)
        .with("input.jsonl", r#"{"clicks": [{"button": "RIGHT"}]}"#)
        .with("a.luau", "function tick(world) world:spawn{ mesh = 'Cone' } print(world.input.clicks[1].button) end");
    let flags = "--quality LOW --tonemap Aces --show Depth --background TRANSPARENT --set render.tonemap=NONE";
    let message =
        project.run(&format!("scene.toml --feed feed.jsonl --input input.jsonl --script a.luau --check {flags}"));
    assert_eq!(stderr(&message), "right\n");
    assert!(Project::with_scene("node = [{ mesh = 'cub' }]").fails(1, "scene.toml --check").contains("`cube`"));
}

#[test]
fn a_newcomers_slips_are_answered_with_what_to_do() {
    let project = Project::new()
        .with("read.luau", "function init(world) print(world:spawn{}.hud) end")
        .with("color.luau", "function init(world) world:spawn{ color = '#ff0000' } end");
    for (flags, advice) in [
        ("read.luau", "--script"),
        (".", "scene.toml"),
        ("--script read.luau", "set{ hud"),
        ("--script color.luau", "`tint`"),
    ] {
        let message = project.fails(1, &format!("{flags} --check"));
        assert!(message.contains(advice), "{message}");
    }
    assert!(stderr(&project.run("--check --duration 5")).contains("runs no ticks"));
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

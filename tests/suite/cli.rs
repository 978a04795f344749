//! Tests flags, exit statuses, error messages and the Rust entry point.

use std::collections::BTreeSet;
use std::fs;
use std::sync::mpsc::channel;

use inbetween::{App, ErrorKind, Input, World};

use crate::support::{Project, repository, stderr, succeed};

const CUBE: &str = "[[node]]\nname = 'cube'\nmesh = 'cube'\n";

/// Returns every long flag that a text mentions.
fn flags_in(text: &str) -> BTreeSet<&str> {
    let words = text.split(|c: char| !c.is_ascii_lowercase() && c != '-');
    words.filter(|word| word.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic))).collect()
}

#[test]
fn the_manual_lists_the_flags_that_help_does() {
    let help = String::from_utf8(Project::new().run("--help").stdout).unwrap();
    let manual = fs::read_to_string(repository("docs/cli.md")).unwrap();
    let first_cells = manual.lines().filter_map(|line| line.strip_prefix("| `-")?.split(" | ").next());
    let listed: String = first_cells.map(|cell| format!("-{cell} ")).collect();
    assert_eq!(flags_in(&listed), flags_in(&help));
    assert!(flags_in(&manual).is_subset(&flags_in(&help)));
    assert!(help.contains("Examples:"));
}

#[test]
fn version_is_the_crates() {
    let version = Project::new().run("--version").stdout;
    assert_eq!(String::from_utf8(version).unwrap().trim(), concat!("inbetween ", env!("CARGO_PKG_VERSION")));
}

#[test]
fn bad_values_exit_2_and_name_their_flag() {
    let project = Project::new();
    let cases = [
        ("--tick-rate", "0 0.09 1001 nan fast -1"),
        ("--tick-ms", "0 0.5 10001 inf"),
        ("--speed", "-1e7 nan inf 1e300"),
        ("--max-stall", "0 -1"),
        ("--at", "-1 nan 1e300"),
        ("--duration", "-1 inf"),
        ("--fps", "0 -30 nan 1e9"),
        ("--size", "0x0 100 100x x100 8193x1 -1x5 99999999999x1 1x2x3"),
        ("--eye", "1,2 1,2,3,4 a,b,c nan,0,0 1e30,0,0"),
        ("--target", "1 inf,0,0"),
        ("--fov", "0 180 -45"),
        ("--background", "red #12345 #gggggg"),
        ("--tonemap", "filmic"),
        ("--exposure", "nan 1000"),
        ("--quality", "ultra"),
        ("--show", "everything"),
        ("--interpolation", "maybe"),
        ("--seed", "-1 1.5"),
        ("--set", "render.bloom render.blom=true render.bloom=3 node.name=a"),
    ];
    for (flag, values) in cases {
        for value in values.split(' ') {
            let message = project.fails(2, &format!("--check {flag}={value}"));
            assert!(message.contains(flag), "{flag}={value} gave: {message}");
        }
    }
    assert!(project.fails(2, "--tickrate 5").contains("--tick-rate"));
}

#[test]
fn contradictions_exit_2_and_write_nothing() {
    let project = Project::new();
    for flags in [
        "--screenshot a.png --record a --duration 1",
        "--screenshot a.png --headless",
        "--record a --headless --duration 1",
        "--check --paused",
        "--record a --frame-times t --fps 30",
        "--record a --frame-times t --duration 1",
        "--screenshot a.png --camera c --eye 1,1,1",
        "--screenshot a.png --paused",
        "--headless --feed f --live",
        "--record a",
        "--headless",
        "--record a --duration 0",
        "--record a.gif --duration 1 --fps 51",
        "--check --tick-rate 10 --tick-ms 100",
        "--screenshot a.png --eye 1,2,3 --target 1,2,3",
        "--screenshot a.jpg",
    ] {
        assert!(project.fails(2, flags).starts_with("error: "));
    }
    assert_eq!(project.list(""), [""; 0]);
}

#[test]
fn a_flag_with_nothing_to_act_on_only_warns() {
    let project = Project::with_scene(CUBE);
    let message = stderr(&succeed(&mut project.command("scene.toml --check --animation Walk")));
    assert!(message.contains("--animation does nothing"), "{message}");
    // These flags apply to a window, so the run goes on until it finds that the scene is missing.
    for (flags, warning) in [("--live", "--live does nothing"), ("--frame-times t", "--frame-times does nothing")] {
        let message = project.fails(1, &format!("missing.toml {flags}"));
        assert!(message.contains(warning) && message.contains("missing.toml"), "{message}");
    }
}

#[test]
fn bad_files_exit_1_with_their_place() {
    let project = Project::with_scene(CUBE)
        .with("typo.toml", "[[node]]\n\npositon = [0, 0, 0]\n")
        .with("feed.jsonl", "{}\n\n{\"set\": {\"cub\": {}}}\n")
        .with("script.lua", "function init()\n  error('no')\nend\n")
        .with("quiet.jsonl", "{}")
        .with("times.txt", "10\nsoon\n")
        .with("model.obj", "");
    for (flags, position) in [
        ("missing.toml --check", "missing.toml"),
        ("model.obj --check", "model.obj"),
        ("typo.toml --check", "typo.toml:3"),
        ("typo.toml", "typo.toml:3"),
        ("scene.toml --feed feed.jsonl --check", "feed.jsonl:3"),
        ("scene.toml --feed feed.jsonl --at 1 --screenshot a.png", "feed.jsonl:3"),
        ("--script script.lua --check", "script.lua:2"),
        ("scene.toml --frame-times times.txt --headless", "times.txt:2"),
        ("scene.toml --camera cub --check", "did you mean `cube`"),
        ("--feed quiet.jsonl --camera nobody --check", "unknown camera `nobody`"),
        ("scene.toml --environment missing.hdr --check", "missing.hdr"),
    ] {
        let message = project.fails(1, flags);
        assert!(message.contains(position), "`{flags}` gave: {message}");
    }
}

#[test]
fn check_runs_a_feed_to_its_end_with_no_adapter() {
    let project = Project::with_scene(CUBE).with("feed.jsonl", "{\"spawn\": [{}]}\n{}\n{}");
    let output = succeed(project.command("scene.toml --feed feed.jsonl --check --stats -").env("WGPU_BACKEND", "noop"));
    let stats: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!([&stats["frames"], &stats["ticks"], &stats["nodes"]], [0, 3, 2]);
}

#[test]
fn check_saves_nothing_of_a_capture() {
    let project = Project::with_scene(CUBE);
    for capture in ["--screenshot a.png", "--record a --duration 1", "--headless"] {
        succeed(project.command(&format!("scene.toml {capture} --check")).env("WGPU_BACKEND", "noop"));
    }
    project.fails(2, "scene.toml --check --record a.gif --fps 60");
    assert_eq!(project.list(""), ["scene.toml"]);
}

#[test]
fn without_an_adapter_it_names_the_package() {
    let project = Project::with_scene(CUBE);
    let output = project.command("scene.toml --screenshot a.png").env("WGPU_BACKEND", "noop").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(stderr(&output).contains("mesa-vulkan-drivers"));
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_display_it_gives_the_screenshot_command() {
    let message = Project::with_scene(CUBE).fails(1, "scene.toml");
    assert!(message.contains("no display") && message.contains("--screenshot"), "{message}");
}

#[test]
fn the_tick_rate_comes_from_a_flag_then_set_then_the_file() {
    let project = Project::with_scene("tick_ms = 500");
    let ticks = |flags| project.stats(&format!("scene.toml --at 2 --duration 1 --fps 1 {flags}"))["ticks"].clone();
    assert_eq!(["", "--set tick_rate=3", "--tick-ms 200 --set tick_rate=3"].map(ticks), [4, 6, 10]);
}

#[test]
fn rust_logic_sees_the_same_ticks_at_any_speed_and_no_demo() {
    let run = |speed: &str, duration: &str| {
        let (sender, seen) = channel();
        let logic = move |world: &mut World, _: &Input| {
            sender.send((world.tick(), world.time(), world.dt(), world.height(0.0, 0.0))).unwrap();
            Ok(())
        };
        let flags = ["--headless", "--size", "8x8", "--fps", "0.4", "--speed", speed, "--duration", duration];
        App::new().flags(flags).logic(logic).run().unwrap();
        seen.iter().collect::<Vec<_>>()
    };
    // Frames are 2.5 s apart, and the last shows 10 s.
    for seen in [run("0.25", "42.5"), run("1", "12.5"), run("4", "5")] {
        assert_eq!(seen.len(), 100);
        for (number, (tick, time, dt, ground)) in (1..).zip(seen) {
            assert_eq!((tick, dt, ground), (number, 0.1, None));
            assert!((time - number as f64 / 10.0).abs() < 1e-12);
        }
    }
}

#[test]
fn errors_and_panics_in_rust_logic_come_back_from_run() {
    let app = || App::new().flags(["--headless", "--duration", "1", "--at", "1"]);
    let failed = app().logic(|world: &mut World, _: &Input| world.turn("nobody", [0.0, 1.0, 0.0], 1.0)).run();
    assert_eq!(failed.unwrap_err().kind(), ErrorKind::UnknownName);
    let panicked = app().logic(|_: &mut World, _: &Input| panic!("as the test intends")).run();
    assert_eq!(panicked.unwrap_err().kind(), ErrorKind::Logic);
    assert_eq!(App::new().flags(["--nonsense"]).run().unwrap_err().kind(), ErrorKind::Usage);
}

#[test]
#[cfg(unix)]
fn a_hint_quotes_a_files_name_and_prints_no_control_character() {
    let project = Project::new().with("$(run)\u{1b}.toml", CUBE).with("$(run).toml", CUBE);
    assert!(project.fails(1, "$(run).toml").contains("inbetween '$(run).toml' --screenshot"));
    assert!(project.fails(1, "$(run)\u{1b}.toml").contains(r"inbetween $'\044\050run\051\033.toml' --screenshot"));
}

#[test]
fn errors_name_no_rust_type_and_hint_only_at_what_is_close() {
    let cases = [
        ("position = 'f32'", "found \"f32\", expected a list of 3 numbers"),
        ("position = [1, true, 3]", "found `true`, expected a number"),
        ("terrain.seed = 1.5", "found `1.5`, expected a whole number from 0 to 4294967295"),
        ("mesh = 3", "found `3`, expected a word, in quotes"),
        ("visible = [1]", "found a list, expected true or false"),
        ("intesnity = 1", "unknown key `intesnity`"),
        ("light.intesnity = 1", "did you mean `intensity`?"),
        ("pos = 1", "did you mean `position`?"),
        ("location = 1", "unknown key `location`"),
        ("mass = 1", "unknown key `mass`"),
        ("size = 1", "unknown key `size`"),
    ];
    for (line, ending) in cases {
        let message = Project::with_scene(&format!("[[node]]\n{line}")).fails(1, "scene.toml --check");
        assert!(message.lines().any(|line| line.ends_with(ending)), "{message}");
    }
    let project = Project::new()
        .with("feed.jsonl", r#"{"spawn": [{"scale": 1, "velocity": 2}]}"#)
        .with("game.luau", "function init(world) world:height('a', 0) end")
        .with("model.gltf", r#"{"asset": {"version": "2.0"}, "nodes": [3]}"#);
    for (input, expected) in
        [("--feed feed.jsonl", "a list of 3 numbers"), ("--script game.luau", "a number"), ("model.gltf", "an object")]
    {
        let message = stderr(&project.command(&format!("{input} --check")).output().unwrap());
        assert!(message.contains(&format!("expected {expected}")), "{message}");
    }
}

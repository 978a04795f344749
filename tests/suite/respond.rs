//! Tests `respond` and the settings that logic can change, in replays and in a real window.

use serde_json::Value;

use crate::support::{Project, centroid, stderr};

const RED: [u8; 3] = [255, 0, 0];

/// M shows or hides a red menu, P pauses, Q quits, and letters are typed while the menu shows.
const MENU: &str = r##"
local menu, is_paused, typed = nil, false, ""
function respond(world)
  local input = world.input
  if input:pressed("KeyM") then
    if menu then menu:despawn() end
    menu = not menu and world:spawn{ hud = { size = { 400, 200 }, font_size = 90, background = "#ff0000", typing = true } }
    print(`menu at {world.time}`)
  elseif input:pressed("KeyP") then
    is_paused = not is_paused
    world:pause(is_paused)
    print(`paused {is_paused}`)
  elseif input:pressed("KeyQ") then
    world:quit()
  elseif menu and input.text ~= "" then
    typed ..= input.text
    menu:set{ hud = { text = typed } }
    print(`typed {typed} at {world.time}`)
  end
end
function tick(world)
  world:find("cube").position += vector.create(#typed / 9, 0, 0)
  print(`tick {world.tick} reads "{world.input.text}"`)
end"##;

fn game() -> Project {
    let scene = "tick_rate = 1\nscript = 'a.luau'\nenvironment.background = '#000000'\nnode = [{ name = 'cube', mesh = 'cube' }]";
    Project::with_scene(scene).with("a.luau", MENU)
}

fn frames_with_menu(project: &Project, flags: &str) -> Vec<usize> {
    let frames = project.record(&format!("scene.toml --quality low --input a.jsonl --fps 10 {flags}"));
    (0..frames.len()).filter(|&index| centroid(&frames[index], RED).is_some()).collect()
}

#[test]
fn a_replay_shows_each_answer_at_its_time_going_either_way() {
    // The second call came after tick 2 had been made, and before the picture reached tick 1.
    let lines = r#"{"tick": 2, "between": [{"time": 0.3, "pressed": ["KeyM"]}]}
        {"tick": 3, "between": [{"time": 0.85, "pressed": ["KeyM"]}, {"time": 1.2, "pressed": ["KeyM"]}]}"#;
    let project = game().with("a.jsonl", lines);
    assert_eq!(frames_with_menu(&project, "--duration 1.4"), [3, 4, 5, 6, 7, 8, 12, 13]);
    assert_eq!(frames_with_menu(&project, "--duration 1.4 --at 1.3 --speed -1"), [0, 1, 5, 6, 7, 8, 9, 10]);
    let shows_at =
        |seconds| centroid(&project.screenshot(&format!("scene.toml --input a.jsonl --at {seconds}")), RED).is_some();
    assert_eq!([0.84, 0.85].map(shows_at), [true, false]);
}

#[test]
fn calls_reach_respond_alone_and_are_written_out_again() {
    let lines = r#"{"between": [{"time": 0.5, "pressed": ["KeyM"]}, {"time": 0.6, "text": "a"}], "text": "b"}"#;
    let project = game().with("a.jsonl", lines);
    let printed = stderr(&project.run("scene.toml --input a.jsonl --input-out b.jsonl --check"));
    assert_eq!(printed, "menu at 0.5\ntyped a at 0.6\ntick 1 reads \"b\"\n");
    assert_eq!(stderr(&project.run("scene.toml --input b.jsonl --check")), printed);

    project.write("a.luau", "function tick() end");
    let line: Value =
        serde_json::from_slice(&project.run("scene.toml --input a.jsonl --input-out - --check").stdout).unwrap();
    assert_eq!(line.get("between"), None, "a script with no `respond` writes none");
}

#[test]
fn a_replay_loads_the_saves_that_its_play_found() {
    let script = "function init(world) print(world:load('options').volume, world:load('slot')) end
        function respond(world)
            world:save('options', { volume = world:load('options').volume - 1 })
            world:save('slot', {})
            print(world:load('options').volume)
        end";
    let project = game().with("a.luau", script).with("saves/options.json", r#"{"volume": 4}"#);
    project.write("a.jsonl", r#"{"between": [{"time": 0}, {"time": 0}]}"#);
    let played = stderr(&project.run("scene.toml --input a.jsonl --input-out b.jsonl --saves saves --check"));
    assert_eq!(played, "4\tnil\n3\n2\n");
    assert_eq!(stderr(&project.run("scene.toml --input b.jsonl --check")), played);
    assert!(stderr(&project.run("scene.toml --input a.jsonl --check")).starts_with("2\ttable"));
}

#[test]
fn a_capture_passes_over_a_pause_and_ends_at_an_answer_that_quits() {
    let calls =
        r#"{"time": 0.1, "pressed": ["KeyP"]}, {"time": 0.2, "pressed": ["KeyM"]}, {"time": 0.4, "pressed": ["KeyQ"]}"#;
    let project = game().with("a.jsonl", format!(r#"{{"tick": 2, "between": [{calls}]}}"#));
    assert_eq!(frames_with_menu(&project, "--duration 9"), [2, 3, 4]);
}

#[test]
fn a_wrong_call_or_a_wrong_answer_is_refused_with_its_place() {
    for (line, cause) in [
        (r#"{"between": [{"pressed": ["KeyM"]}]}"#, "needs a `time`"),
        (r#"{"between": [{"time": 0.5}, {"time": 0.25}]}"#, "0.25 comes before 0.5"),
        (r#"{"time": 0.5}"#, "belongs to a call"),
        (r#"{"between": [{"time": 0, "clicks": [{"node": "cub"}]}]}"#, "did you mean `cube`"),
    ] {
        let said = game().with("a.jsonl", line).fails(1, "scene.toml --input a.jsonl --check");
        assert!(said.contains("a.jsonl:1") && said.contains(cause), "{said}");
    }
    for (script, cause) in [
        ("function respond(world)\nworld:find('cube').position = vector.one end", "a.luau:2"),
        ("function tick(world) world:pause(true) end", "needs a global function `respond`"),
        ("function init(world) world:set{ volume = -1 } end", "volume"),
        ("function init(world) world:set{ render = { quality = 'best' } } end", "medium"),
    ] {
        let project = game().with("a.luau", script).with("a.jsonl", r#"{"between": [{"time": 0}]}"#);
        let said = project.fails(1, "scene.toml --input a.jsonl --check");
        assert!(said.contains(cause), "{said}");
    }
}

#[test]
fn a_script_s_render_keys_give_the_picture_that_the_flags_would() {
    let scene = "script = 'a.luau'\nrender.bloom = true\nnode = [{ mesh = 'plane', scale = 4 }, { mesh = 'sphere', position = [0, 1, 0] }]";
    let script =
        "function tick(world) if world.tick == 2 then world:set{ render = { quality = 'low', exposure = -1 } } end end";
    let project = Project::with_scene(scene).with("a.luau", script).with("none.luau", "function tick() end");
    let by_flags = project.screenshot("scene.toml --script none.luau --quality low --exposure -1");
    assert!(project.screenshot("scene.toml --at 0.2") == by_flags);
    assert!(project.screenshot("scene.toml --at 0.19") != by_flags);
}

#[cfg(target_os = "linux")]
mod in_a_window {
    use super::*;
    use crate::desktop::Desktop;

    /// Returns the lines that the script printed, and not the window's own.
    fn printed(log: &str) -> Vec<&str> {
        log.lines()
            .filter(|line| ["menu", "typed", "tick", "paused"].iter().any(|word| line.starts_with(word)))
            .collect()
    }

    #[test]
    #[ignore = "needs Xvfb"]
    fn a_menu_and_typing_are_answered_between_slow_ticks_and_replay_alike() {
        let mut desktop = Desktop::focused(game(), "scene.toml --tick-rate 0.1 --input-out play.jsonl");
        // The script reads text, and has no typing box yet.
        desktop.until_logged("input methods are on");
        desktop.xdotool("key m");
        desktop.until("the menu", |desktop| centroid(&desktop.screen(), RED).is_some());
        for letter in ["a", "b", "c"] {
            desktop.xdotool(&format!("key {letter}"));
            desktop.until_logged(&format!("{letter} at"));
        }
        desktop.xdotool("key m");
        desktop.until_logged("input methods are off");
        desktop.xdotool("key q");
        desktop.until("the exit", |desktop| desktop.project.path("stats.json").exists());

        let log = desktop.log();
        let replayed = stderr(&desktop.project.run("scene.toml --tick-rate 0.1 --input play.jsonl --check"));
        assert_eq!(printed(&replayed), printed(&log));
        let opened_at: f64 = log.lines().find_map(|line| line.strip_prefix("menu at ")).unwrap().parse().unwrap();
        let shows_at = |seconds: f64| {
            let flags = format!("scene.toml --tick-rate 0.1 --input play.jsonl --at {seconds}");
            centroid(&desktop.project.screenshot(&flags), RED).is_some()
        };
        assert_eq!([opened_at * 0.999, opened_at].map(shows_at), [false, true]);
    }

    #[test]
    #[ignore = "needs Xvfb"]
    fn a_pause_holds_the_ticks_while_respond_goes_on_and_closing_keeps_its_calls() {
        let mut desktop = Desktop::focused(game(), "scene.toml --tick-rate 50 --input-out play.jsonl");
        desktop.xdotool("key p");
        desktop.until_logged("paused true");
        let ticks = desktop.count("reads");
        desktop.xdotool("key m");
        desktop.until("the menu", |desktop| centroid(&desktop.screen(), RED).is_some());
        assert_eq!(desktop.count("reads"), ticks);
        desktop.xdotool("key p");
        desktop.until_logged("reads \"pmp\"");
        desktop.xdotool("key p");
        desktop.until("the second pause", |desktop| desktop.count("paused true") == 2);
        desktop.xdotool("key Escape");
        desktop.until("the exit", |desktop| desktop.project.path("stats.json").exists());
        assert_eq!(
            stderr(&desktop.project.run("scene.toml --tick-rate 50 --input play.jsonl --check"))
                .matches("paused")
                .count(),
            3
        );
    }

    #[test]
    #[ignore = "needs Xvfb"]
    fn frames_go_on_during_a_slow_answer_and_a_game_that_reads_no_text_has_no_input_methods() {
        let script =
            "function respond(world) if world.input:pressed('KeyS') then print('begun') while true do end end end";
        let mut desktop = Desktop::focused(game().with("a.luau", script), "scene.toml --tick-rate 0.1");
        desktop.until_more("frame", 2);
        desktop.xdotool("key s");
        desktop.until_logged("begun");
        desktop.until_logged("is a loop endless?");
        let log = desktop.log();
        let during = &log[log.find("begun").unwrap()..log.find("is a loop endless?").unwrap()];
        assert!(during.matches("frame ").count() >= 2, "{log}");
        assert!(!log.contains("input methods") && !log.contains("sound"));
    }

    #[test]
    #[ignore = "needs Xvfb"]
    fn a_click_lands_though_the_mouse_moves_and_the_wheel_scrolls_with_no_logic() {
        let script =
            "function respond(world) for _, click in world.input.clicks do print(`click on {click.node}`) end end";
        let mut desktop = Desktop::focused(game().with("a.luau", script), "scene.toml");
        desktop.xdotool("mousemove 200 150 mousedown 1 mousemove 205 154 mouseup 1");
        desktop.until_logged("click on node cube");

        let scene = "node = [{ name = 'list', hud = { size = [240, 240], clip = true } },
            { parent = 'list', hud = { size = [240, 48], offset = [0, 240], background = '#ff0000' } }]";
        let mut desktop = Desktop::focused(Project::with_scene(scene), "scene.toml");
        desktop.xdotool("mousemove 80 60 click --repeat 3 5");
        desktop.until_seen(RED, [50.0, 90.0]);
    }
}

//! Tests a real window on a virtual screen of its own, with a mouse and keyboard that `xdotool` drives.

use std::fs;
use std::io::Write;
use std::process::Command;

use crate::desktop::Desktop;
use crate::support::{Project, centroid, succeed};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const ERROR_BANNER: [u8; 3] = [120, 20, 20];

/// A red hero on blue ground, seen from above at 20 px to the metre in a window 300 px high.
const FIELD: &str = r##"
script = "walk.lua"
environment = { background = "#000000" }
render = { tonemap = "none" }
materials.hero = { color = "#ff0000", unlit = true }
materials.ground = { color = "#0000ff", unlit = true }
node = [
    { name = "ground", mesh = "plane", material = "ground", scale = 30 },
    { name = "hero", mesh = "cube", material = "hero", position = [3, 0, 0] },
    { camera = { ortho_height = 15, orbit = true }, position = [0, 20, 0], rotation = [-90, 0, 0] },
]
"##;

const WALK: &str = r#"
function init() print("init") end
function tick(world)
  for _, click in world.input.clicks do
    print(`{click.button} click on {click.node.name}`)
    world:find("hero").position = click.position
  end
  for _, key in {"KeyW", "Tab"} do
    if world.input:pressed(key) then print(`pressed {key}`) end
  end
  if world.input:pressed("KeyX") then error("as the test intends") end
  print(`tick {world.tick}`)
end
"#;

fn field() -> Project {
    Project::with_scene(FIELD).with("walk.lua", WALK)
}

#[test]
#[ignore = "needs Xvfb"]
fn the_demo_moves_and_closes_after_its_duration() {
    let mut desktop = Desktop::focused(Project::new(), "--size 200x150");
    desktop.until_logged("frame 1");
    let corner = |desktop: &Desktop| image::imageops::crop_imm(&desktop.screen(), 0, 0, 200, 100).to_image();
    let first = corner(&desktop);
    desktop.until("movement", |desktop| corner(desktop) != first);
    desktop.until_titled("ticks/s");
    assert!(desktop.quit()["ticks"].as_u64().unwrap() > 0);
    assert!(Desktop::open(field(), "scene.toml --duration 0.5").closed()["frames"].as_u64().unwrap() > 0);
}

#[test]
#[ignore = "needs Xvfb"]
fn the_window_lives_through_moves_resizes_and_hiding() {
    let mut desktop = Desktop::focused(field(), "scene.toml");
    desktop.until_seen(RED, [260.0, 150.0]);
    desktop.xdotool("windowmove WINDOW 100 50 windowsize WINDOW 1 1");
    desktop.until_more("frame", 3);
    let storm = (1..60).map(|step| format!("windowsize WINDOW {} {}", step * 37 % 500 + 1, step * 91 % 400 + 1));
    desktop.xdotool(&storm.collect::<Vec<_>>().join(" "));
    desktop.xdotool("windowsize WINDOW 600 450");
    desktop.until_seen(RED, [100.0 + 300.0 + 90.0, 50.0 + 225.0]);
    desktop.xdotool("windowunmap --sync WINDOW");
    desktop.until_more("tick", 15);
    desktop.xdotool("windowmap --sync WINDOW windowfocus --sync WINDOW");
    desktop.until_seen(RED, [490.0, 275.0]);
    desktop.quit();
}

#[test]
#[ignore = "needs Xvfb"]
fn a_click_walks_the_hero_and_a_drag_orbits_and_is_no_click() {
    let mut desktop = Desktop::focused(field(), "scene.toml");
    desktop.xdotool("mousemove 100 150 click 1");
    desktop.until_seen(RED, [100.0, 150.0]);
    // A drag as long as the window is high orbits by 4 radians, so this is a quarter turn,
    // which takes what was on the left to the near side.
    desktop.xdotool("mousemove 200 20 mousedown 1 mousemove 260 20 mousemove 318 20 mouseup 1");
    desktop.until_seen(RED, [200.0, 250.0]);
    desktop.xdotool("mousemove 200 250 click 3 key w key Tab");
    desktop.until_logged("pressed Tab");
    desktop.until_more("tick", 3);
    let counts =
        ["click", "left click on ground", "right click on hero", "pressed KeyW"].map(|text| desktop.count(text));
    assert_eq!(counts, [2, 1, 1, 1]);
    desktop.quit();
}

#[test]
#[ignore = "needs Xvfb"]
fn keys_pause_step_and_save_a_screenshot() {
    let mut desktop = Desktop::focused(field(), "scene.toml --paused --at 0.25 --samples 1");
    desktop.until_titled(" 0 fps, 0 ticks/s - paused at tick 2");
    for tick in [3, 4] {
        desktop.xdotool("key F6");
        desktop.until_titled(&format!("paused at tick {tick}"));
    }
    assert_eq!(desktop.count("tick"), 4);
    desktop.xdotool("key F5");
    desktop.until_logged("tick 9");
    desktop.until("a frame rate", |desktop| !desktop.xdotool("getwindowname WINDOW").contains(" 0 fps"));
    desktop.xdotool("key F5 key F12");
    desktop.until("rest", |desktop| desktop.xdotool("getwindowname WINDOW").contains(" 0 fps, 0 ticks/s - paused"));
    desktop.until("the screenshot", |desktop| desktop.project.path("inbetween-001.png").exists());
    assert_eq!(centroid(&desktop.project.picture("inbetween-001.png"), RED), Some([260.0, 150.0]));
    desktop.quit();
}

#[test]
#[ignore = "needs Xvfb"]
fn a_paused_picture_is_refined_and_saved_as_a_capture_has_it_and_playing_drops_back() {
    let scene = FIELD.replace("[3, 0, 0]", "[3.025, 0, 0]");
    let mut desktop = Desktop::focused(field().with("scene.toml", scene), "scene.toml --paused --samples 8");
    // The hero's left edge halves a column of pixels.
    let is_refined = |desktop: &Desktop| (150..215).contains(&desktop.screen()[(250, 150)][0]);
    desktop.until("the mean of its samples", is_refined);
    desktop.xdotool("key F12");
    desktop.until("the screenshot", |desktop| desktop.project.path("inbetween-001.png").exists());
    assert!(
        desktop.project.picture("inbetween-001.png")
            == desktop.project.screenshot("scene.toml --size 400x300 --samples 8")
    );
    desktop.xdotool("key F5");
    desktop.until("one sample", |desktop| !is_refined(desktop));
    desktop.quit();
}

#[test]
#[ignore = "needs Xvfb"]
fn the_inspector_covers_the_right_and_keeps_its_clicks() {
    let mut desktop = Desktop::focused(field(), "scene.toml --size 800x600");
    let ground_shows = |desktop: &Desktop| desktop.screen().get_pixel(797, 300).0[..3] == [0, 0, 255];
    desktop.until("the ground", ground_shows);
    desktop.xdotool("key F1");
    desktop.until("the inspector", |desktop| !ground_shows(desktop));
    desktop.xdotool("mousemove 797 3 click 3 mousemove 200 300 click 1 key w key F1");
    desktop.until_logged("pressed KeyW");
    assert_eq!([desktop.count("left click"), desktop.count("right click")], [1, 0]);
    desktop.until("the ground", ground_shows);
    desktop.quit();
}

#[test]
#[ignore = "needs Xvfb"]
fn a_save_shows_a_broken_one_says_so_and_the_fix_recovers_with_the_view_kept() {
    let mut desktop = Desktop::focused(field(), "scene.toml");
    desktop.xdotool("mousemove 200 150 mousedown 3 mousemove 200 200 mouseup 3");
    desktop.until_seen(RED, [260.0, 200.0]);
    desktop.project.write("new.toml", FIELD.replace("#ff0000", "#00ff00"));
    fs::rename(desktop.project.path("new.toml"), desktop.project.path("scene.toml")).unwrap();
    desktop.until_seen(GREEN, [260.0, 200.0]);

    let banner_shows = |desktop: &Desktop| desktop.screen().get_pixel(12, 20).0[..3] == ERROR_BANNER;
    desktop.project.write("scene.toml", FIELD.replace("scale", "scael"));
    desktop.until_logged("scene.toml:8");
    desktop.until("the message", banner_shows);
    desktop.until_seen(GREEN, [260.0, 200.0]);
    desktop.project.write("scene.toml", FIELD);
    desktop.until_seen(RED, [260.0, 200.0]);
    assert!(!banner_shows(&desktop));

    desktop.xdotool("key x");
    desktop.until_titled("stopped by an error");
    desktop.until_logged("walk.lua:11");
    desktop.project.write("walk.lua", "function tick(world) world:find('hero').position = {-3, 0, 0} end");
    desktop.until_seen(RED, [140.0, 200.0]);
    desktop.quit();
}

#[test]
#[ignore = "needs Xvfb"]
fn a_live_feed_is_followed_and_a_silent_one_blocks_nothing() {
    let mut desktop = Desktop::focused(field(), "scene.toml --feed - --live");
    desktop.until_more("frame", 5);
    let lines = (1..=5).map(|step| format!("{{\"set\": {{\"hero\": {{\"position\": [3, 0, {step}]}}}}}}\n"));
    desktop.program.0.stdin.as_mut().unwrap().write_all(lines.collect::<String>().as_bytes()).unwrap();
    desktop.until_seen(RED, [260.0, 250.0]);
    assert_eq!(desktop.quit()["ticks"], 5);
}

#[test]
#[ignore = "needs Xvfb"]
fn the_program_ends_with_a_message_when_its_x_server_goes() {
    for flags in ["scene.toml --paused", "scene.toml --fps 1000", "scene.toml --fps 1000 --no-vsync"] {
        let mut desktop = Desktop::open(field(), flags);
        desktop.server.0.kill().unwrap();
        desktop.until_logged("X server was lost");
        assert_eq!(desktop.program.0.wait().unwrap().code(), Some(1));
        assert_eq!(desktop.count("panicked"), 0, "{}", desktop.log());
    }
}

const SKIRMISH: &str = r##"
script = "skirmish.luau"
title = "inbetween skirmish"
escape_quits = false
environment = { background = "#000000" }
render = { tonemap = "none" }
materials.white = { unlit = true }
node = [
    { name = "a", mesh = "cube", material = "white", tint = "#ff0000", position = [3, 0, 0], hover = { tint = "#00ff00" } },
    { mesh = "cube", material = "white", tint = "#0000ff", position = [-3, 0, 0], velocity = [0, 0, 0.01] },
    { name = "button", hud = { size = [200, 100], background = "#404040" } },
    { camera = { ortho_height = 15, controls = "map" }, position = [0, 20, 0], rotation = [-90, 0, 0] },
]
"##;

const ORDERS: &str = r#"
local typed = ""
function tick(world)
  local input = world.input
  typed ..= input.text
  for _, drag in input.drags do
    print(`say: {drag.button} drag over {#drag.nodes}`)
    for _, node in drag.nodes do node.scale *= 1.5 end
  end
  for _, click in input.clicks do print(`say: click on {click.node}`) end
  if input.text:find("\n") then print(`say: typed {typed:gsub(".\b", "")}`) end
  print(`say: {world.tick} {input.wheel} {input.view.eye} {input.pointer and input.pointer.node} {world:find("a").scale}`)
  if input:pressed("Escape") then world:quit() end
end
"#;

#[test]
#[ignore = "needs Xvfb"]
fn a_game_is_hovered_boxed_clicked_and_typed_at_and_its_input_replays_tick_for_tick() {
    let project = Project::with_scene(SKIRMISH).with("skirmish.luau", ORDERS);
    let mut desktop = Desktop::focused(project, "scene.toml --input-out input.jsonl");
    desktop.until_titled("inbetween skirmish");
    desktop.xdotool("mousemove 260 150");
    desktop.until_seen(GREEN, [260.0, 150.0]);
    let before = desktop.screen().get_pixel(200, 110).0;
    desktop.xdotool("mousemove 100 100 mousedown 1 mousemove 200 150 mousemove 300 200");
    desktop.until("the box", |desktop| desktop.screen().get_pixel(200, 110).0 != before);
    desktop.xdotool("mouseup 1 mousemove 20 20 click 1");
    desktop.until_logged("left drag over 2");
    desktop.until_logged("click on node button");
    desktop.xdotool("mousemove 200 250 mousedown 3 mousemove 210 250 mousemove 240 220 mouseup 3");
    desktop.until_seen(RED, [300.0, 120.0]);
    succeed(Command::new("xdotool").env("DISPLAY", &desktop.display).args(["type", "Hello, worx\u{8}ld!"]));
    desktop.xdotool("click 4 key ctrl+c key Return");
    desktop.until_logged("typed Hello, world!\n");
    assert_eq!(desktop.count("drag"), 1);
    desktop.xdotool("key Escape");
    desktop.until("the exit", |desktop| desktop.project.path("stats.json").exists());
    let message = |log: &str| Vec::from_iter(log.lines().filter(|line| line.starts_with("say: ")).map(String::from));
    let replayed = desktop.project.run("scene.toml --check --input input.jsonl");
    assert_eq!(message(&crate::support::stderr(&replayed)), message(&desktop.log()));
    desktop.closed();
}

#[test]
#[ignore = "needs Xvfb"]
fn hover_needs_no_tick() {
    let project = Project::with_scene(SKIRMISH).with("skirmish.luau", ORDERS);
    let mut desktop = Desktop::focused(project, "scene.toml --tick-rate 1 --paused");
    desktop.xdotool("mousemove 260 150");
    desktop.until_seen(GREEN, [260.0, 150.0]);
    desktop.xdotool("mousemove 700 500");
    desktop.until_seen(RED, [260.0, 150.0]);
    assert_eq!(desktop.count("say: "), 0);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_server_answers_a_window_line_for_line_and_either_may_close_first() {
    for answers in [5, u64::MAX] {
        let mut desktop = Desktop::focused(field(), "scene.toml --feed - --input-out -");
        let input = desktop.program.0.stdout.take().unwrap();
        let feed = desktop.program.0.stdin.take().unwrap();
        let server = std::thread::spawn(move || crate::server::serve(input, feed, answers));
        desktop.until_logged("tick 10");
        assert!(desktop.quit()["nodes"].as_u64().unwrap() >= 3 + 5);
        server.join().unwrap();
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn the_timeline_is_scrubbed_and_stepped_in_a_table_and_in_a_feed_with_no_history() {
    let lines = String::from_iter(
        (1..=10).map(|x| format!("{{\"set\": {{\"hero\": {{\"position\": [{}, 0, 0]}}}}}}\n", x - 5)),
    );
    let rows = String::from_iter((0..=10).map(|x| format!("{},{},0\n", f64::from(x) / 10.0, x - 5)));
    let tracks = "tracks = { file = 't.csv', color_by = 'none' }, each = { mesh = 'cube', material = 'hero' }";
    let scene = FIELD.replace("script = \"walk.lua\"", "").replace("[3, 0, 0]", "[-5, 0, 0]");
    let table = scene.replace("mesh = \"cube\", material = \"hero\", position = [-5, 0, 0]", tracks);
    for (scene, flags) in [(table, ""), (scene, "--feed feed.jsonl --history 0")] {
        let project = Project::with_scene(&scene).with("feed.jsonl", &lines).with("t.csv", format!("t,x,y\n{rows}"));
        let mut desktop = Desktop::focused(project, &format!("scene.toml --paused --samples 1 {flags}"));
        for (keys, x) in [("End", 300.0), ("Left Left", 260.0), ("Home Right", 120.0)] {
            for key in keys.split(' ') {
                desktop.xdotool(&format!("key {key}"));
            }
            desktop.until_seen(RED, [x, 150.0]);
        }
        desktop.xdotool("mousemove 390 295 sleep 0.5 mousemove 200 254 sleep 0.5 mousedown 1 sleep 0.5 mouseup 1");
        desktop.until_seen(RED, [200.0, 150.0]);
        desktop.quit();
    }
}

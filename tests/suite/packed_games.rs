//! Tests a packed game's window, as its player has it.

use std::fs;

use serde_json::{Value, json};
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt};

use crate::desktop::Desktop;
use crate::support::{Project, centroid, stderr};

const SCENE: &str = "script = 'main.luau'
    icon = 'icon.png'
    environment.background = '#000000'
    render.tonemap = 'none'
    materials.red = { color = '#ff0000', unlit = true }
    node = [{ mesh = 'quad', material = 'red' }, { camera = { ortho_height = 4 }, position = [0, 0, 5] }]";
const SCRIPT: &str = r#"
function init(world)
  print("init with", (world:load("slot") or {}).coins)
  world:set{ render = { exposure = 0 } }
end
function respond(world)
  if world.input:pressed("KeyD") then world:set{ render = { exposure = -2 }, volume = 0.5 } end
end
function tick(world)
  for _, key in {"F1", "F5", "F9"} do
    if world.input:pressed(key) then print(`pressed {key}`) end
  end
  if world.input:pressed("KeyS") then world:save("slot", { coins = 7 }) end
  if world.input:pressed("KeyQ") then world:set{ render = { quality = "medium", tonemap = "aces" }, volume = 0 } print("faded") end
  if world.input:pressed("KeyX") then error("as the test intends") end
  print(`tick {world.tick}`)
end
"#;

/// Returns a project with a game that is packed as `Jeu`.
fn packed() -> Project {
    let icon = image::RgbaImage::from_pixel(3, 2, image::Rgba([0x11, 0x22, 0x33, 0xff]));
    let project = Project::new().with("source/scene.toml", SCENE).with("source/main.luau", SCRIPT);
    let project = project.with_image("source/icon.png", icon);
    project.run("source/scene.toml --size 400x300 --pack Jeu");
    project
}

fn start(project: Project) -> Desktop {
    let command = project.command_of(project.path("Jeu/Jeu"), "--fps 20");
    Desktop::start(project, command)
}

fn play(project: Project) -> Desktop {
    let mut desktop = start(project);
    desktop.until_logged("frame 0");
    desktop.focus("^Jeu$");
    desktop
}

fn read_json(project: &Project, name: &str) -> Value {
    serde_json::from_slice(&fs::read(project.path(name)).unwrap()).unwrap()
}

/// Presses Escape, asserts the exit status, and returns the project.
#[track_caller]
fn escape(mut desktop: Desktop, status: i32) -> Project {
    desktop.xdotool("key Escape");
    assert_eq!(desktop.program.0.wait().unwrap().code(), Some(status), "{}", desktop.log());
    desktop.project
}

#[test]
#[ignore = "needs Xvfb"]
fn the_viewers_keys_go_to_logic_and_all_that_is_written_goes_to_the_players_folder() {
    let mut desktop = play(packed());
    let (connection, _) = x11rb::connect(Some(&desktop.display)).unwrap();
    let atom = connection.intern_atom(true, b"_NET_WM_ICON").unwrap().reply().unwrap().atom;
    let icon = connection.get_property(false, desktop.window(), atom, AtomEnum::CARDINAL, 0, 3).unwrap().reply();
    assert_eq!(Vec::from_iter(icon.unwrap().value32().unwrap()), [3, 2, 0xff11_2233]);

    desktop.until_seen([255, 0, 0], [200.0, 150.0]);
    let picture = desktop.screen();
    desktop.project.write("Jeu/game/main.luau", "error('it was reloaded')");
    desktop.xdotool("key F1 F5 F9 s");
    for key in ["F1", "F5", "F9"] {
        desktop.until_logged(&format!("pressed {key}"));
    }
    desktop.until_more("tick", 8);
    assert!(desktop.screen() == picture && desktop.count("init") == 1, "{}", desktop.log());

    desktop.xdotool("key F12");
    desktop.until("a screenshot", |desktop| desktop.project.path("data/Jeu/screenshots/Jeu-001.png").exists());
    let project = escape(desktop, 0);
    assert_eq!(read_json(&project, "data/Jeu/saves/slot.json"), json!({"coins": 7}));
    assert_eq!(project.list("Jeu/game"), ["icon.png", "main.luau", "scene.toml"]);
}

#[test]
#[ignore = "needs Xvfb"]
fn the_window_and_the_players_choices_are_remembered_but_a_ticks_effects_are_not() {
    // Two stops down, full red is a quarter of the light, which is 137 in sRGB.
    const DIM: [u8; 3] = [137, 0, 0];
    let mut desktop = play(packed());
    desktop.xdotool("windowsize --sync WINDOW 300 200 windowmove --sync WINDOW 50 40");
    desktop.xdotool("key s d");
    desktop.until_seen(DIM, [200.0, 140.0]);
    desktop.xdotool("key q");
    desktop.until_logged("faded");
    desktop.until_more("tick", 2);
    let project = escape(desktop, 0);
    let mut stored = read_json(&project, "data/Jeu/preferences.json");
    assert_eq!(stored["window"]["size"], json!([300, 200]));
    assert_eq!((&stored["render"], &stored["volume"]), (&json!({"quality": "medium", "exposure": -2}), &json!(0.5)));

    // With no window manager, winit reports every window's frame as at the origin. So the position is written here.
    stored["window"]["position"] = json!([50, 40]);
    project.write("data/Jeu/preferences.json", stored.to_string());
    let mut desktop = play(project);
    desktop.until_logged("init with\t7");
    desktop.until_seen(DIM, [200.0, 140.0]);
    let project = escape(desktop, 0);

    // Flags hold for one run.
    let before = read_json(&project, "data/Jeu/preferences.json");
    let command = project.command_of(project.path("Jeu/Jeu"), "--size 200x100 --fullscreen --duration 0.2");
    let mut desktop = Desktop::start(project, command);
    assert!(desktop.program.0.wait().unwrap().success(), "{}", desktop.log());
    let project = desktop.project;
    assert_eq!(read_json(&project, "data/Jeu/preferences.json"), before);

    project.write("data/Jeu/preferences.json", "{");
    let mut desktop = play(project);
    desktop.until_logged("preferences.json");
    desktop.until_seen([255, 0, 0], [200.0, 150.0]);
}

/// Asserts that a window shows an error until Escape, and that the log has it.
#[track_caller]
fn assert_alerts(mut desktop: Desktop, cause: &str) -> Project {
    desktop.focus("^Jeu has stopped$");
    desktop.until("dark text on paper", |desktop| {
        let screen = image::imageops::crop_imm(&desktop.screen(), 0, 0, 600, 100).to_image();
        screen[(2, 2)].0[..3] == [245; 3] && centroid(&screen, [20; 3]).is_some()
    });
    let log = fs::read_to_string(desktop.project.path("data/Jeu/errors.log")).unwrap();
    assert!(log.contains(cause), "{log}");
    escape(desktop, 1)
}

#[test]
#[ignore = "needs Xvfb"]
fn a_fatal_error_is_shown_and_logged_in_play_with_no_adapter_and_with_no_files() {
    let desktop = play(packed());
    desktop.xdotool("key x");
    let project = assert_alerts(desktop, "main.luau:15: as the test intends");

    let mut command = project.command_of(project.path("Jeu/Jeu"), "");
    command.env("WGPU_BACKEND", "metal");
    let project = assert_alerts(Desktop::start(project, command), "no graphics adapter");

    fs::remove_dir_all(project.path("Jeu/game")).unwrap();
    let project = assert_alerts(start(project), "the folder `game` is missing");
    // With no display there is nobody to wait for.
    let output = project.command_of(project.path("Jeu/Jeu"), "").output().unwrap();
    assert!(output.status.code() == Some(1) && stderr(&output).contains("is missing"));
}

#[test]
fn a_bad_icon_is_an_error_at_its_key() {
    let project = Project::with_scene("\nicon = 'icon.png'").with("icon.png", "GIF89a");
    let said = project.fails(1, "scene.toml --check");
    assert!(said.contains("scene.toml:2:") && said.contains("icon: icon.png: not a PNG image"), "{said}");
}

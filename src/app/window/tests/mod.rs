#[cfg(target_os = "linux")]
mod on_screen;
mod platforms;

use std::sync::mpsc::channel;
use std::time::Duration;

use glam::{Vec2, Vec3};
use tempfile::TempDir;

use super::*;
use crate::app::{Mode, PictureOptions};
use crate::logic::Sources;
use crate::render::Show;
use crate::view::{Interpolation, Pace, Start};
use crate::{Input, Logic, World};

const SIZE: [u32; 2] = [200, 100];
pub const WINDOW: WindowOptions = WindowOptions {
    fullscreen: false,
    vsync: true,
    paused: true,
    fps_cap: None,
    duration: None,
    has_default_size: false,
};
/// This camera looks at the origin, and shows ten pixels to the metre.
const FRONT: &str = "[[node]]\ncamera = { ortho_height = 10 }\nposition = [0, 0, 20]\n";

pub fn options(sources: Sources, at: f64) -> Options {
    let picture = PictureOptions {
        interpolation: Interpolation::On,
        show: Show::Final,
        quality: None,
        tonemap: None,
        exposure: None,
        samples: None,
    };
    let pace = Pace { at: Some(Start::Seconds(at)), ..Pace::default() };
    Options {
        mode: Mode::Window(WINDOW),
        sources,
        pace,
        history: 1 << 20,
        picture,
        size: SIZE,
        is_muted: true,
        stats: None,
        player: None,
    }
}

/// Makes a session that is paused `at` seconds into a scene. The scene may use the model `morphed.gltf`.
pub fn session(scene: &str, at: f64, logic: Option<Box<dyn Logic>>) -> (Session, TempDir) {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("scene.toml");
    std::fs::write(&file, scene).unwrap();
    std::fs::write(folder.path().join("morphed.gltf"), morphed_triangle()).unwrap();
    let options = options(Sources { file: Some(file), ..Sources::default() }, at);
    (Session::load(&options, true, logic.map(SharedLogic::new), &mut Stats::default()).unwrap(), folder)
}

/// Returns the glTF of a triangle about the origin, which its morph takes 5 m along X.
fn morphed_triangle() -> String {
    let floats = [[-1.0_f32, -1.0, 0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.0], [5.0, 0.0, 0.0, 5.0, 0.0, 0.0, 5.0, 0.0, 0.0]];
    let data = base64_simd::STANDARD.encode_to_string(bytemuck::bytes_of(&floats));
    let accessor = |offset| {
        serde_json::json!({ "bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 3, "type": "VEC3",
                            "min": [-1, -1, 0], "max": [5, 1, 0] })
    };
    let primitive = serde_json::json!({ "attributes": { "POSITION": 0 }, "targets": [{ "POSITION": 1 }] });
    let model = serde_json::json!({
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "name": "inner", "mesh": 0 }],
        "meshes": [{ "primitives": [primitive], "weights": [1] }], "accessors": [accessor(0), accessor(36)],
        "bufferViews": [{ "buffer": 0, "byteLength": 72 }],
        "buffers": [{ "byteLength": 72, "uri": format!("data:application/octet-stream;base64,{data}") }],
    });
    model.to_string()
}

/// Picks at a position in metres from the picture's middle. Returns the node's name and the point, to the centimetre.
fn hit(session: &mut Session, x: f32, y: f32) -> Option<(String, [f32; 3])> {
    let click = session.pick(Vec2::new(100.0 + 10.0 * x, 50.0 - 10.0 * y), SIZE);
    let name = session.run.playback.node(click.node?)?.name.as_deref()?.to_owned();
    Some((name, ((click.position? * 100.0).round() / 100.0).to_array()))
}

fn at(name: &str, point: [f32; 3]) -> Option<(String, [f32; 3])> {
    Some((name.to_owned(), point))
}

#[test]
fn a_click_on_a_fast_node_hits_where_it_was_drawn() {
    let scene = format!("{FRONT}[[node]]\nname = 'fast'\nmesh = 'cube'\nvelocity = [80, 0, 0]\nposition = [-4, 0, 0]");
    let (mut session, _folder) = session(&scene, 0.075, None);
    assert_eq!([-4.0, 2.0, 4.0].map(|x| hit(&mut session, x, 0.0)), [None, at("fast", [2.0, 0.0, 0.5]), None]);
    session.picture.interpolation = Interpolation::Compare;
    assert_eq!([-4.0, 2.0].map(|x| hit(&mut session, x, 0.0).is_some()), [true, true]);
}

#[test]
fn a_click_hits_the_nearest_triangle_that_is_drawn() {
    let nodes = r#"
        node = [
            { camera = { ortho_height = 10 }, position = [0, 0, 20] },
            { name = "wall", mesh = "quad", scale = [16, 8, 0], position = [0, 0, -3] },
            { name = "ball", mesh = "sphere", scale = 2 },
            { name = "hidden", visible = false },
            { mesh = "cube", parent = "hidden", position = [-2, 0, 0] },
            { name = "away", mesh = "quad", position = [-4, 0, 0], rotation = [0, 180, 0] },
            { name = "sprite", mesh = "quad", position = [-6, 0, 1], rotation = [0, 90, 0], billboard = true },
            { name = "mirrored", mesh = "cube", position = [3, 0, 0], scale = [-1, 1, 1] },
            { name = "model", model = "morphed.gltf", position = [0, 3, 2] },
        ]"#;
    let (mut session, _folder) = session(nodes, 0.0, None);
    assert_eq!(hit(&mut session, 0.0, 0.0), at("ball", [0.0, 0.0, 1.0]));
    assert_eq!(hit(&mut session, -6.0, 0.0), at("sprite", [-6.0, 0.0, 1.0]));
    assert_eq!(hit(&mut session, 3.0, 0.0), at("mirrored", [3.0, 0.0, 0.5]));
    assert_eq!(hit(&mut session, 5.0, 3.0), at("model", [5.0, 3.0, 2.0]));
    for (x, y) in [(0.9, 0.9), (-2.0, 0.0), (-4.0, 0.0), (3.7, 0.0), (0.0, 3.0)] {
        assert_eq!(hit(&mut session, x, y), at("wall", [x, y, -3.0]));
    }
    assert_eq!(hit(&mut session, 9.0, 0.0), None);
}

#[test]
fn terrain_and_water_are_hit_from_above() {
    let nodes = r#"
        node = [
            { camera = { ortho_height = 10 }, position = [0, 20, 0], rotation = [-90, 0, 0] },
            { name = "land", terrain = { size = [4, 1, 4], seed = 1 }, position = [0, 2, 0] },
            { name = "sea", water = { size = [12, 8] }, position = [0, 1, 0] },
        ]"#;
    let (mut session, _folder) = session(nodes, 0.0, None);
    let (name, [_, height, _]) = hit(&mut session, 0.5, 0.5).unwrap();
    assert!(name == "land" && (2.0..=3.0).contains(&height));
    assert_eq!([5.0, 7.0].map(|x| hit(&mut session, x, 3.0)), [at("sea", [5.0, 1.0, -3.0]), None]);
}

#[test]
fn an_orbit_camera_follows_its_parent_and_the_mouse_between_ticks() {
    let scene = |orbit| {
        let camera = format!("{{ parent = 'hero', camera = {{ orbit = {orbit} }}, position = [0, 0, 8] }}");
        format!("node = [{{ name = 'hero', velocity = [20, 0, 0] }}, {camera}]")
    };
    let moved = |orbit| {
        let (mut session, _folder) = session(&scene(orbit), 0.05, None);
        session.frame(SIZE);
        session.director.camera.orbit(Vec2::new(-std::f32::consts::FRAC_PI_8, 0.0));
        session.director.camera.zoom(1.0);
        let viewpoint = session.frame(SIZE).vantage.viewpoint;
        [viewpoint.position, viewpoint.rotation * Vec3::NEG_Z].map(|vector| (vector * 1e3).round() / 1e3)
    };
    assert_eq!(moved(true), [Vec3::new(5.0, 0.0, 0.0), Vec3::NEG_X]);
    assert_eq!(moved(false), [Vec3::new(1.0, 0.0, 8.0), Vec3::NEG_Z]);
}

#[test]
fn frames_go_on_while_a_tick_is_stuck_and_a_tap_reaches_one_tick() {
    let (release, released) = channel::<()>();
    let (tell, told) = channel();
    let logic = move |_: &mut World, input: &Input| {
        tell.send(input.pressed("Space")).unwrap();
        _ = released.recv();
        Ok(())
    };
    let (mut session, _folder) = session(FRONT, 0.0, Some(Box::new(logic)));
    let mut stats = Stats::default();
    session.clock.paused = false;
    session.update(Duration::from_millis(16), &mut stats);
    assert!(!told.recv().unwrap());
    session.run.ticker.input(|input| {
        input.press("Space");
        input.release("Space");
    });
    assert!((0..100).all(|_| !session.update(Duration::from_millis(16), &mut stats)));
    assert_eq!(session.clock.time(), Duration::ZERO);

    drop(release);
    let end = Duration::from_millis(400);
    session.run.seek(end, &mut stats).unwrap();
    assert_eq!(told.try_iter().collect::<Vec<_>>(), [true, false, false]);
}

#[test]
fn steps_add_up_while_the_scene_runs_again_to_a_time_that_history_has_lost() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("scene.toml");
    std::fs::write(&file, "node = [{ mesh = 'cube', velocity = [1, 0, 0] }]").unwrap();
    let mut options = options(Sources { file: Some(file), ..Sources::default() }, 1.0);
    options.history = 0;
    let mut session = Session::load(&options, true, None, &mut Stats::default()).unwrap();
    for is_back in [true, true, true, false] {
        session.step(is_back);
    }
    assert_eq!(session.destination(), Duration::from_millis(800));
    let deadline = std::time::Instant::now() + Duration::from_secs(60);
    while session.is_rewinding() && std::time::Instant::now() < deadline {
        session.update(Duration::ZERO, &mut Stats::default());
    }
    assert_eq!(session.clock.time(), Duration::from_millis(800));
}

#[test]
fn a_table_has_its_timeline_even_with_a_script() {
    let folder = TempDir::new().unwrap();
    let table = folder.path().join("log.csv");
    let script = folder.path().join("script.luau");
    std::fs::write(&table, "time,x,y\n0,0,0\n1,1,0\n2,2,0\n").unwrap();
    for text in ["function init(world) end", "function tick(world) end"] {
        std::fs::write(&script, text).unwrap();
        let sources = Sources { file: Some(table.clone()), script: Some(script.clone()), ..Sources::default() };
        let session = Session::load(&options(sources, 0.0), true, None, &mut Stats::default()).unwrap();
        assert!(inspector::Inspector::default().has_controls(&session), "{text}");
        assert_eq!(session.end(), Duration::from_secs(2));
    }
    let (without_table, _folder) = session(FRONT, 0.0, None);
    assert!(!inspector::Inspector::default().has_controls(&without_table));
}

#[test]
fn a_new_filter_keeps_the_moment_and_the_view_and_a_bad_one_keeps_the_table() -> Result<()> {
    let folder = TempDir::new().unwrap();
    let table = folder.path().join("log.csv");
    std::fs::write(&table, "id,time,x,y\na,0,0,0\na,9,90,0\nb,2,0,1\nb,9,7,1\n").unwrap();
    let stats = &mut Stats::default();
    let sources = Sources { file: Some(table), ..Sources::default() };
    let mut session = Session::load(&options(sources, 5.0), true, None, stats)?;
    let eye = session.frame(SIZE).vantage.viewpoint.position;
    let objects =
        |session: &Session| session.run.playback.nodes.iter().flatten().filter_map(|node| node.tracked()).count();

    session.set_filter("id!=a and x<50");
    while objects(&session) == 2 && session.refusal.is_none() && session.failure.is_none() {
        session.update(Duration::ZERO, stats);
    }
    // The table now starts at b's first row, which is at 2 s.
    assert_eq!(session.clock.time(), Duration::from_secs(3));
    assert_eq!(session.frame(SIZE).vantage.viewpoint.position, eye);

    session.set_filter("id=nobody");
    while session.refusal.is_none() && session.failure.is_none() {
        session.update(Duration::ZERO, stats);
    }
    assert!(objects(&session) == 1 && session.failure.is_none() && session.filter_text() == "id!=a and x<50");
    Ok(())
}

#[test]
fn a_chosen_node_stays_in_the_middle_and_the_view_stays_where_following_ends() {
    let scene = "node = [
        { camera = { controls = 'orbit' }, position = [0, 0, 8] },
        { name = 'hero', position = [1, 0, 0], velocity = [10, 0, 0] },
    ]";
    let (mut session, _folder) = session(scene, 0.0, None);
    let eye_at = |session: &mut Session, milliseconds| {
        session.run.seek(Duration::from_millis(milliseconds), &mut Stats::default()).unwrap();
        (session.frame(SIZE).vantage.viewpoint.position * 1e3).round() / 1e3
    };
    let playback = &session.run.playback;
    let scene = playback.at(playback.moment(), None);
    let hero = crate::scene::Posed::nodes(&scene).find(|node| node.name.is_some()).unwrap().id;
    session.director.camera.follow(hero, playback);
    assert_eq!(eye_at(&mut session, 250), Vec3::new(3.5, 0.0, 8.0));
    session.director.camera.stop_following();
    assert_eq!(eye_at(&mut session, 500), Vec3::new(3.5, 0.0, 8.0));
}

#[test]
fn the_view_that_the_mouse_made_comes_back_after_the_shots() {
    let scene =
        "[[shot]]\nseconds = 1\ntarget = [0, 0, 0]\ndistance = 7\nheading = 0\npitch = 0\n\n[[node]]\nmesh = 'cube'\n";
    let (mut session, _folder) = session(scene, 0.0, None);
    let eye = |session: &mut Session| {
        session.frame(SIZE);
        session.director.camera.last_pose().unwrap().position
    };
    session.play_shots(false);
    let framed = eye(&mut session);
    session.director.camera.zoom(1.0);
    assert!(eye(&mut session).abs_diff_eq(framed / 2.0, 1e-3));

    session.play_shots(true);
    assert!(eye(&mut session).abs_diff_eq(Vec3::Z * 7.0, 1e-3));
    session.play_shots(false);
    assert!(eye(&mut session).abs_diff_eq(framed / 2.0, 1e-3));
}

//! Plays the demo, the example scenes and the manual's listings, without a GPU.

use std::fs;
use std::path::{Path, PathBuf};

use glam::Vec3;

use super::harness::Harness;
use crate::Result;
use crate::files::Files;
use crate::logic::{Button, Click, Input, demo};
use crate::scene::NodeState;
use crate::scene::Posed;

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn open(scene: &Path) -> Result<Harness> {
    Harness::open(Files::disk(), scene, None, 0)
}

/// Returns the text of a page's fenced blocks in one of the languages.
fn listings(page: &str, languages: &[&str]) -> Vec<String> {
    let text = fs::read_to_string(in_repository(page)).unwrap();
    let blocks = text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    blocks.filter(|(language, _)| languages.contains(&language.trim())).map(|(_, code)| code.to_owned()).collect()
}

fn click(button: Button, position: [f32; 3]) -> Input {
    let mut queue = Input::default();
    queue.click(Click::new(button, None, Some(position.into())));
    queue.take()
}

fn assert_turned(run: &Harness, degrees: f32) {
    let (sin, cos) = degrees.to_radians().sin_cos();
    assert!(run.matrix("cube").transform_vector3(Vec3::Z).distance(Vec3::new(sin, 0.0, cos)) < 1e-4);
}

#[test]
fn the_cube_turns_alike_as_a_scene_as_a_script_and_in_the_manual() -> Result<()> {
    let script = fs::read_to_string(in_repository("assets/cube.luau")).unwrap();
    let listing = &listings("docs/scripting.md", &["lua"])[0];
    for run in [open(&in_repository("assets/cube.toml")), Harness::of("", "", &script), Harness::of("", "", listing)] {
        let mut run = run?;
        assert_turned(run.show(5.0)?, 90.0);
        assert_turned(run.show(5.5)?, 99.0);
        assert_turned(run.show(20.0)?, 360.0);
    }
    Ok(())
}

#[test]
fn the_manuals_feed_plays() -> Result<()> {
    let mut run = Harness::of("", &listings("docs/feed.md", &["json"])[0], "")?;
    run.show(1.5)?.assert_at("box", [0.5, 0.0, 0.0]);
    assert!(run.show(4.0)?.node("box").is_none());
    Harness::of("", &listings("docs/feed.md", &["json"])[1], "")?.show(1.5)?.assert_at("dust/1", [2.0, 0.5, 0.0]);
    Ok(())
}

#[test]
fn the_listings_of_effects_run() -> Result<()> {
    let listed = |language| listings("docs/effects.md", &[language]).concat();
    let scene = format!("materials.own.shader = 'own.wgsl'\n{}", listed("toml"));
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in
        [("own.wgsl", listed("wgsl")), ("a.luau", listed("lua")), ("a.toml", format!("script = 'a.luau'\n{scene}"))]
    {
        fs::write(folder.path().join(name), text).unwrap();
    }
    assert_eq!(open(&folder.path().join("a.toml"))?.show(20.0)?.playback.node_count(), 6 + 8);
    Ok(())
}

#[test]
fn orbits_are_round_between_ticks() -> Result<()> {
    let mut run = open(&in_repository("assets/solar.toml"))?;
    // After 0.25 s the earth has gone 7.5°, and the moon 60° more.
    let on_circle = |radius: f32, degrees: f32| radius * Vec3::X.rotate_y(degrees.to_radians());
    run.show(0.5)?.assert_at("earth", on_circle(6.0, 7.5));
    run.assert_at("moon", on_circle(6.0, 7.5) + on_circle(1.1, 67.5));
    Ok(())
}

fn play_the_game(mut run: Harness) -> Result<()> {
    let nodes = run.playback.node_count();
    run.play(&click(Button::Left, [2.3, 0.0, -0.4]))?.assert_at("hero", Vec3::X);
    run.show(1.9)?.assert_at("hero", [1.9, 0.0, 0.0]);
    assert_eq!(run.playback.node_count(), nodes, "the coin waits for the hero");
    run.show(3.0)?.assert_at("hero", [2.0, 0.0, 0.0]);
    assert_eq!(run.playback.node_count(), nodes - 1);

    run.play(&click(Button::Right, [4.0, 0.0, -4.0]))?.show(6.5)?;
    let t = 2.5 / 4.0;
    let due = Vec3::new(2.0, 0.8, 0.0).lerp(Vec3::new(4.0, 0.0, -4.0), t) + Vec3::Y * 10.0 * t * (1.0 - t);
    let is_ball = |node: &NodeState| run.playback.at(run.moment, None).local_pose(node).position.distance(due) < 1e-3;
    assert!(run.playback.nodes.iter().flatten().any(is_ball), "no ball is on the parabola");
    assert_eq!(run.show(8.0)?.playback.node_count(), nodes - 2, "the ball takes a coin with it");
    Ok(())
}

#[test]
fn the_game_can_be_played() -> Result<()> {
    play_the_game(open(&in_repository("assets/walk.toml"))?)
}

#[test]
fn each_step_of_the_tutorial_runs_and_the_last_is_the_game() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let scene = folder.path().join("walk.toml");
    fs::write(folder.path().join("walk.luau"), "").unwrap();
    for listing in listings("docs/tutorial.md", &["toml", "lua"]) {
        let file = folder.path().join(listing.split_whitespace().nth(1).unwrap());
        fs::write(&file, fs::read_to_string(&file).unwrap_or_default() + &listing).unwrap();
        open(&scene)?.play(&click(Button::Left, [0.0, 0.0, 3.0]))?;
    }
    play_the_game(open(&scene)?)
}

#[test]
fn the_demo_is_all_built_in_and_comes_round_through_night_to_its_first_light() -> Result<()> {
    let mut run = Harness::open(Files::built_in(demo::FILES), Path::new(demo::SCENE), None, 0)?;
    let toward_sun = |run: &Harness| run.matrix("sun").transform_vector3(Vec3::Z);
    let first_light = toward_sun(&run);
    let nodes = run.playback.node_count();
    let triangles: usize =
        run.playback.nodes.iter().flatten().flat_map(NodeState::parts).map(|part| part.mesh.indices.len() / 3).sum();
    assert!(triangles < 25_000, "{triangles} triangles are too many for a software rasteriser");
    assert!(first_light.y > 0.0 && toward_sun(run.show(500.0)?).y < 0.0);
    assert!(toward_sun(run.show(1200.0)?).distance(first_light) < 1e-3);
    assert_eq!(run.playback.node_count(), nodes);
    Ok(())
}

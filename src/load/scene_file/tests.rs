use std::fs;

use glam::Vec3;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::load::Library;

const HARBOUR: &str = r##"version = 1
tick_ms = 500
script = "harbour.lua"

[environment]
background = "#203040"
fog = { color = "#c0d0e0", density = 0.01 }

[[node]]
name = "lamp"
parent = "boat"
position = [
    0, 1, 0,
]

[materials.flame]
alpha = "add"
flipbook = { columns = 5, rows = 4, frames = 20, frame_ms = 100, mode = "once" }

[node.light]
kind = "spot"

[[node]]
name = "boat"
position = [3, 0, 0]
rotation = [0, 90, 0]
mesh = "cube"
material = "flame"
spin = { axis = [0, 1, 0], degrees_per_second = 9 }

[render]
bloom = true
exposure = 1
"##;

fn read(text: impl AsRef<[u8]>) -> Result<SceneFile> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.toml");
    fs::write(&path, text).unwrap();
    SceneFile::read(&Files::disk(), &path)
}

fn populated(scene: SceneFile) -> Result<World> {
    let mut world = World::new(Box::new(Library::new(Files::disk())));
    scene.populate(&mut world).map(|()| world)
}

/// Returns the error message for a scene, starting at the file's name.
fn refusal(text: &str) -> String {
    let message = read(text).and_then(populated).err().expect("the scene should be refused").to_string();
    message[message.find("scene.toml").expect(&message)..].to_owned()
}

#[test]
fn tables_come_in_any_order_and_untidy_text_reads_like_clean() {
    for text in [HARBOUR.to_owned(), format!("\u{feff}{}", HARBOUR.trim_end().replace('\n', "\r\n"))] {
        let scene = read(text).unwrap();
        assert_eq!(scene.tick_rate(), 2.0);
        assert_eq!(scene.script(), Some(scene.folder().join("harbour.lua")));
        assert_eq!(scene.render(), Render::new().bloom(true).exposure(1.0));
        assert_eq!(populated(scene).unwrap().world_position("lamp").unwrap(), Vec3::new(3.0, 1.0, 0.0));
    }
    assert_eq!(read("").unwrap().tick_rate(), 10.0);
}

#[test]
fn pieces_parse_to_the_nodes_that_the_whole_does() {
    let tricky =
        "[[node]] # [render]\nname = \"\"\"\n[[node]]\n\"\"\"\n  [[ 'node' ]]\n[render]\n[node . camera]\nfov = 9\n";
    for text in [HARBOUR.to_owned(), tricky.to_owned() + &"[[node]]\nscale = 2\n".repeat(600)] {
        let source = Source::new(PathBuf::new(), text.clone()).unwrap();
        let nodes: Vec<Node> = source.batches().flat_map(|batch| take_nodes(&mut batch.unwrap())).collect();
        assert_eq!(nodes, take_nodes(&mut toml::from_str(&text).unwrap()));
    }
}

#[test]
fn nodes_may_be_one_inline_list() {
    let world = populated(read("node = [{ name = 'a' }, { name = 'b' }]").unwrap()).unwrap();
    assert!(world.find("b").is_some());
    assert!(refusal("node = [{},\n{ parent = 'x' }]").starts_with("scene.toml:2:12: "));
    assert!(refusal("node = []\n[[node]]").contains("not both"));
}

#[test]
fn an_error_shows_its_line() {
    let expected = "scene.toml:2:2: unknown key `postion`; did you mean `position`?\n \
                    2 |     postion = [1, 2, 3]\n   \
                      |     ^^^^^^^";
    assert_eq!(refusal("[[node]]\r\n\tpostion = [1, 2, 3]\r\n"), expected);
}

#[test]
fn the_underline_allows_for_characters_that_are_two_columns_wide() {
    let expected = " 1 | node = [{ name = '日本', oops = 1 }]\n   |                          ^^^^";
    let message = refusal("node = [{ name = '日本', oops = 1 }]");
    assert!(message.starts_with("scene.toml:1:24: ") && message.ends_with(expected), "{message}");
}

#[test]
fn an_invisible_character_at_fault_is_spelt_out() {
    let message = refusal("[[node]]\n\u{feff} = 1");
    assert!(message.ends_with(" 2 | \\u{feff} = 1\n   | ^^^^^^^^"), "{message}");
}

#[test]
fn every_kind_of_fault_is_placed() {
    let cases = [
        ("\ntick_rate = 0", "2:13", "outside 0.1 to 1000"),
        ("tick_rate = 5\ntick_ms = 5", "2:11", "not both"),
        ("version = 2\nportals = 1", "1:11", "version 1, not 2"),
        ("[[node]]\n[rendre]", "2:2", "did you mean `render`"),
        ("[render]\n[[node]]\n[render]", "3:2", "duplicate key"),
        ("[[node]]\nname = 'a\n", "2:10", "string"),
        ("[[node]]\nscale = [1,\n\n", "2:12", "array"),
        ("[[node]]\n[render]\n[node.light]\ncone = 91", "4:8", "outside 0 to 90"),
        ("[[node]]\nname = 'é'\n[[node]]\nname = 'é'", "4:8", "duplicate name"),
        ("[[node]]\nname = 'a'\nparent = 'a'", "3:10", "cycle"),
        ("[[node]]\nposition = [0, nan, 0]", "2:12", "not a finite number"),
        ("[[node]]\nwater.size = [40, 1, 40]", "2:14", "too many items"),
        ("[[node]]\nposition = [1, 2, 3, 'x']", "2:12", "too many items"),
        ("render.shadow_cascades = false", "1:26", "found `false`, expected a whole number"),
        ("[node]", "1:1", "`[[node]]`"),
        ("[[node]]\nmaterial = 'oak'", "2:12", "unknown material `oak`"),
        ("[[node]]\nmodel = 'gone.glb'", "2:9", "gone.glb"),
        ("[materials.'a.b']\ntexture = 'gone.png'", "2:11", "gone.png"),
        ("environment.hdr = 'gone.hdr'", "1:19", "gone.hdr"),
    ];
    for (text, position, cause) in cases {
        let message = refusal(text);
        assert!(message.starts_with(&format!("scene.toml:{position}: ")) && message.contains(cause), "{message}");
    }
}

#[test]
fn faults_far_down_a_file_are_placed_and_a_parse_error_wins() {
    let filler = "[[node]]\n".repeat(1000);
    assert!(refusal(&format!("{filler}parent = 'x'")).starts_with("scene.toml:1001:10: "));
    let message = refusal(&format!("[[node]]\nparent = 'x'\n{filler}name = 'x'\noops = 1"));
    assert!(message.starts_with("scene.toml:1004:1: unknown key"), "{message}");
}

#[test]
fn a_long_line_is_shown_in_part() {
    assert!(refusal(&format!("node = [{}{{ oops = 1 }}]", "{}, ".repeat(5000))).len() < 400);
}

#[test]
fn assignments_merge_over_the_file() {
    let mut scene = read(HARBOUR).unwrap();
    for assignment in ["render.bloom=false", "render.tonemap=aces", "tick_rate = 4", "script=my game.lua"] {
        scene.set(assignment).unwrap();
    }
    let tonemap = crate::keys::Tonemap::Aces;
    assert_eq!(scene.render(), Render::new().bloom(false).exposure(1.0).tonemap(tonemap));
    assert_eq!(scene.tick_rate(), 4.0);
    assert_eq!(scene.script(), Some(std::env::current_dir().unwrap().join("my game.lua")));

    scene.set("environment.background=#102030").unwrap();
    scene.set("environment.fog.density=0.5").unwrap();
    let fog = crate::Fog::new().color(crate::Color::hex(0xc0d0e0)).density(0.5);
    let expected = Environment::new().background(crate::Color::hex(0x102030)).fog(fog);
    assert_eq!(scene.keys.environment.get(), Some(&expected));
}

#[test]
fn a_bad_assignment_is_a_usage_error_and_is_not_blamed_on_the_file() {
    for assignment in ["bloom", "=1", "#=1", "render.blom=1", "render.supersample=9", "node.name=a", "version=2"] {
        assert_eq!(SceneFile::default().set(assignment).unwrap_err().kind(), ErrorKind::Usage, "{assignment}");
    }
    let mut scene = read(HARBOUR).unwrap();
    scene.set("environment.hdr=gone.hdr").unwrap();
    assert!(populated(scene).err().unwrap().to_string().starts_with("--set environment.hdr=gone.hdr: "));
}

#[test]
fn a_model_plays_its_first_clip_or_the_named_one_or_none() {
    const MODEL: &[u8] = br#"{"asset": {"version": "2.0"}, "animations": [
        {"name": "walk", "channels": [], "samplers": []}, {"name": "run", "channels": [], "samplers": []}]}"#;
    let mut library = Library::new(Files::built_in(&[("a.gltf", MODEL)]));
    let mut clip = |animation| {
        let mut scene = SceneFile::for_model(&mut library, Path::new("a.gltf"), animation, None)?;
        Ok::<_, Error>(take_nodes(&mut scene.keys)[0].animation.get().and_then(|playing| playing.clip.get().cloned()))
    };
    assert_eq!(clip(None).unwrap().as_deref(), Some("walk"));
    assert_eq!(clip(Some("run")).unwrap().as_deref(), Some("run"));
    assert_eq!(clip(Some("none")).unwrap(), None);
    assert!(clip(Some("rnu")).unwrap_err().to_string().starts_with("a.gltf: unknown clip `rnu`"));
    assert!(clip(Some("list")).unwrap_err().to_string().ends_with("(choose from walk, run, none)"));
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// Reading in pieces must refuse whatever parsing the whole file refuses, and give a line and column.
    #[test]
    fn a_mangled_scene_loads_or_is_refused_with_its_place(
        edits in prop::collection::vec((any::<Index>(), 0..6_usize, select(&[
            "", "\n", "[", "]", "{", "}", "\"", "'''", "#", "=", ".", ",", "-", "é", "\r", "\0", "0", "1e39", "nan", "false",
            "[[node]]\n", "[node.water]\n", "node", "\u{feff}", "\nparent = 'lamp'\n", "\nname = 'boat/x'\n",
        ][..])), 1..4),
    ) {
        let mut text = HARBOUR.to_owned();
        for (position, removed, inserted) in edits {
            let start = text.floor_char_boundary(position.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + removed), inserted);
        }
        match read(&text).and_then(populated) {
            Ok(_) => prop_assert!(toml::from_str::<Scene>(&text).is_ok()),
            Err(error) => prop_assert!(error.to_string().contains("scene.toml:") && error.to_string().ends_with('^')),
        }
    }
}

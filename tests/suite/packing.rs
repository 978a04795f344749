//! Tests what `--pack` writes, and what it refuses.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{Project, centroid, repository, stderr, succeed};

const WHITE_PNG: &[u8] = include_bytes!("../compat/white.png");
const SCENE: &str = "script = 'main.luau'
    environment.background = '#000000'
    materials.red = { color = '#ff0000', texture = 'art/white.png', unlit = true }
    node = [{ mesh = 'quad', material = 'red' }, { camera = { ortho_height = 4 }, position = [0, 0, 5] }]";

/// Returns a project with a small game in the folder `source`.
fn game() -> Project {
    let project = Project::new().with("source/level.toml", SCENE).with("source/art/white.png", WHITE_PNG);
    project.with("source/main.luau", "function tick() end")
}

/// Returns the path of every file under a folder, sorted.
fn files_under(folder: &Path) -> Vec<String> {
    let found = succeed(Command::new("find").current_dir(folder).args([".", "-not", "-type", "d"])).stdout;
    let mut paths = Vec::from_iter(String::from_utf8(found).unwrap().lines().map(|line| line[2..].to_owned()));
    paths.sort();
    paths
}

#[test]
fn a_packed_game_draws_its_own_scene_from_anywhere_under_any_name() {
    let project = game();
    let expected = project.screenshot("source/level.toml");
    assert_eq!(centroid(&expected, [255, 0, 0]), Some([80.0, 60.0]));
    succeed(project.command("source/level.toml --pack").arg("out/Mon Jeu 1.0"));
    let files = ["Mon Jeu 1.0", "NOTICES.txt", "game/art/white.png", "game/level.toml", "game/main.luau"];
    assert_eq!(files_under(&project.path("out/Mon Jeu 1.0")), files);

    fs::remove_dir_all(project.path("source")).unwrap();
    fs::rename(project.path("out/Mon Jeu 1.0"), project.path("déplacé")).unwrap();
    symlink(project.path("déplacé/Mon Jeu 1.0"), project.path("link")).unwrap();
    // The size is the one that it was packed with.
    succeed(&mut project.command_of(project.path("link"), "--screenshot packed.png"));
    assert!(project.picture("packed.png") == expected);

    let output = project.command_of(project.path("link"), "other.toml").output().unwrap();
    assert!(output.status.code() == Some(2) && stderr(&output).contains("takes no FILE"), "{}", stderr(&output));
}

#[test]
fn saves_hidden_files_recordings_and_builds_are_left_out_unless_the_game_names_them() {
    let project = game()
        .with("source/main.luau", "function later(world) world:spawn{ sound = '.cache/boss.ogg' } end")
        .with("source/.luaurc", "{}")
        .with("source/art/saves/disk.png", WHITE_PNG)
        .with("source/art/1.png", WHITE_PNG)
        .with("source/rows.jsonl", r#"{"id": "a", "t": 0, "x": 0, "y": 0}"#)
        .with("source/play.jsonl", r#"{"tick": 1, "pressed": ["KeyW"]}"#)
        .with("secret.txt", "");
    let others = ".cache/boss.ogg old.tar.gz main.luau~ .env art/.DS_Store saves/slot.json more/saves/a.json film.MP4 a.gif run.feed \
                  target/CACHEDIR.TAG Old/NOTICES.txt Old/game/level.toml";
    others.split(' ').for_each(|name| project.write(&format!("source/{name}"), ""));
    project.run("source/level.toml --record source/frames --fps 10 --duration 0.8");
    project.run("source/level.toml --screenshot source/art/drawn.png");
    for (target, link) in [("../secret.txt", "out"), ("..", "art/up"), ("gone", "broken"), ("art/1.png", "alias.png")] {
        symlink(target, project.path(&format!("source/{link}"))).unwrap();
    }

    let said = String::from_utf8(project.run("source/level.toml --pack source/Game1").stdout).unwrap();
    let kept = ".cache/boss.ogg .luaurc alias.png art/1.png art/drawn.png art/saves/disk.png art/white.png level.toml \
                main.luau rows.jsonl";
    assert_eq!(files_under(&project.path("source/Game1/game")).join(" "), kept);
    for line in [
        "game/        10 files, ",
        "saves: more/saves, saves\n",
        "hidden: .cache, .env, art/.DS_Store\n",
        "recordings: a.gif, film.MP4, frames/00000.png, frames/00001.png, frames/00002.png, frames/00003.png and 6 more\n",
        "backups: main.luau~\n",
        "builds and archives: Old, old.tar.gz, target\n",
        ": .cache/, .luaurc, alias.png, art/, level.toml, main.luau, rows.jsonl\n",
        "links that lead outside: art/up, broken, out\n",
    ] {
        assert!(said.contains(line), "{said}");
    }
}

#[test]
fn a_file_outside_the_folder_is_an_error_that_names_it_and_its_place() {
    let project = game().with("far.png", WHITE_PNG).with("far.luau", "");
    symlink("..", project.path("source/above")).unwrap();
    let absolute = project.path("source/art/white.png");
    for texture in ["../far.png", "../source/art/white.png", "above/far.png", absolute.to_str().unwrap()] {
        project.write("source/level.toml", SCENE.replace("art/white.png", texture));
        project.run("source/level.toml --check");
        let said = project.fails(1, "source/level.toml --pack Out");
        assert!(
            said.contains("level.toml:3:") && said.contains(texture) && said.contains("a player would not"),
            "{said}"
        );
    }
    project.write("source/level.toml", SCENE.replace("main.luau", "../far.luau"));
    assert!(project.fails(1, "source/level.toml --pack Out").contains("../far.luau: it is outside"));

    // No check would run this line.
    project.write("source/level.toml", SCENE);
    project.write("source/levels/nine.luau", "\nreturn { image = \"../far.png\" }");
    let said = project.fails(1, "source/level.toml --pack Out");
    assert!(said.contains("levels/nine.luau:2: ../far.png: it is outside"), "{said}");

    let model = r#"{"asset": {"version": "2.0"}, "buffers": [{"uri": "../../far.png", "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "nodes": [{"mesh": 0}], "scenes": [{"nodes": [0]}]}"#;
    project.write("source/art/boss.gltf", model);
    project.write("source/levels/nine.luau", "return { model = 'art/boss.gltf' }");
    let said = project.fails(1, "source/level.toml --pack Out");
    assert!(said.contains("nine.luau:1: art/boss.gltf") && said.contains("far.png: it is outside"), "{said}");
    assert_eq!(project.list(""), ["far.luau", "far.png", "source"]);
}

#[test]
fn a_later_level_that_would_fail_is_warned_of() {
    let project = game()
        .with(
            "source/one.luau",
            "return { 'art/gone.png', 'art/' .. 'white.png', `art/{1}.png`, 'The end. Well done.' }",
        )
        .with("source/two.luau", "return { 1 2 }")
        .with("source/types.d.luau", "declare function tick(): ()");
    let said = stderr(&project.run("source/level.toml --pack Out"));
    assert!(said.contains("one.luau:1: the game has no file `art/gone.png`") && said.contains("two.luau:1:"), "{said}");
    assert_eq!(said.matches("WARN").count(), 2, "{said}");
}

#[test]
fn the_game_is_checked_as_a_new_player_has_it_and_by_any_play() {
    let script = "function init(world) assert(world:load('slot'), 'no save') end";
    let project = game().with("source/main.luau", script).with("source/saves/slot.json", "{}");
    project.run("source/level.toml --check");
    assert!(project.fails(1, "source/level.toml --pack Out").contains("no save"));

    project.write("source/main.luau", "function tick(world) assert(world.tick < 10, 'at ten') end");
    assert!(project.fails(1, "source/level.toml --pack Out").contains("at ten"));

    project.write("source/main.luau", "function tick(world) assert(world.tick < 50, 'too late') end");
    project.write("play.jsonl", r#"{"tick": 50}"#);
    assert!(project.fails(1, "source/level.toml --pack Out --input play.jsonl").contains("too late"));
    assert_eq!(project.list(""), ["play.jsonl", "source"]);
}

#[test]
fn nothing_that_exists_is_harmed_and_no_flag_is_dropped() {
    let project = game().with("Taken/mine.txt", "mine").with("file", "mine");
    for taken in ["Taken", "file", "source"] {
        assert!(project.fails(1, &format!("source/level.toml --pack {taken}")).contains("already there"));
    }
    for flags in
        ["--pack game", "--pack Out.zip", "--pack .", "--pack Out --overwrite", "--pack Out --set render.bloom=false"]
    {
        project.fails(2, &format!("source/level.toml {flags}"));
    }
    project.fails(2, "--pack Out");
    assert!(
        project.fails(1, "source/level.toml --pack Out --pack-program /bin/sh").contains("not a build of inbetween")
    );
    assert_eq!(files_under(&project.path("")).len(), 5);

    fs::create_dir(project.path("Empty")).unwrap();
    project.run("source/level.toml --pack Empty/");
    assert_eq!(project.list("Empty"), ["Empty", "NOTICES.txt", "game"]);
}

#[test]
fn a_windows_program_is_packed_to_open_no_console() {
    // By the PE format, the number at 0x3c is the header's position, and `Subsystem` is 92 bytes into that.
    let mut program = vec![0; 0x200];
    program[..2].copy_from_slice(b"MZ");
    program[0x3c] = 0x80;
    program[0x80..0x84].copy_from_slice(b"PE\0\0");
    program[0x80 + 92] = 3;
    program.extend(concat!("\0a game for inbetween ", env!("CARGO_PKG_VERSION"), "\0").bytes());
    let project = game().with("inbetween.exe", &program);
    project.run("source/level.toml --pack Quest --pack-program inbetween.exe");
    program[0x80 + 92] = 2;
    assert!(fs::read(project.path("Quest/Quest.exe")).unwrap().starts_with(&program));

    project.write("source/art/why?.png", "");
    assert!(project.fails(1, "source/level.toml --pack Other --pack-program inbetween.exe").contains("art/why?.png"));
}

#[test]
fn the_packed_quest_plays_to_its_end_and_saves() {
    let project = Project::new();
    succeed(project.command("--pack Quest").arg(repository("assets/quest/scene.toml")));
    let before = files_under(&project.path("Quest"));
    let mut command = project.command_of(project.path("Quest/Quest"), "--check --saves saves --input");
    assert_eq!(stderr(&succeed(command.arg(repository("assets/quest/playthrough.jsonl")))), "");
    let save: Value = serde_json::from_slice(&fs::read(project.path("saves/quest.json")).unwrap()).unwrap();
    assert_eq!(save["is_won"], true);
    assert_eq!(files_under(&project.path("Quest")), before);
}

#[test]
fn the_notices_name_every_crate_that_is_linked() {
    let notices = fs::read_to_string(repository("NOTICES.txt")).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(repository("")).args("tree --frozen --edges normal,no-proc-macro --prefix none".split(' '));
    let tree = String::from_utf8(succeed(&mut cargo).stdout).unwrap();
    assert!(tree.contains("\nwgpu v"));
    for line in tree.lines() {
        let (name, rest) = line.split_once(" v").unwrap();
        let entry = format!("\n{name} {}", rest.split(' ').next().unwrap());
        assert!(notices.contains(&entry), "{entry} is not in NOTICES.txt; run scripts/notices");
    }
}

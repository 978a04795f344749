//! Tests of `require`, `save` and `load`.

use std::fs;

use tempfile::TempDir;

use crate::Result;
use crate::files::Files;
use crate::logic::tests::harness::assert_says;
use crate::logic::{Input, Simulation, Sources};

/// A folder of scripts, and the record of which files were read from it.
struct Game(TempDir, Files);

impl Game {
    /// Writes these files. The main script is `game/main.luau`.
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in [("game/main.luau", "")].iter().chain(files) {
            fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
            fs::write(folder.path().join(name), text).unwrap();
        }
        Self(folder, Files::disk())
    }

    /// Runs a main script whose `init` has this body.
    fn init(&self, body: &str) -> Result<()> {
        let script = self.0.path().join("game/main.luau");
        fs::write(&script, format!("function init(world) {body} end")).unwrap();
        Simulation::load(&Sources { script: Some(script), ..Sources::default() }, &self.1)?
            .tick(&Input::new())
            .map(drop)
    }
}

#[test]
fn a_module_runs_once_is_found_from_its_caller_and_is_watched() -> Result<()> {
    let game = Game::with(&[
        ("game/map.luau", "leak = 1 return { size = 3 }"),
        ("game/lib/init.luau", "return require('@self/deep')"),
        ("game/lib/deep.lua", "return require('../map')"),
        ("game/quiet.luau", ""),
    ]);
    game.init(
        "assert(require('./lib') == require('./map') and require('./lib/../map').size == 3)
        assert(require('map') == require('./map.luau') and require('lib/init.luau') == require('lib/deep.lua'))
        assert(not leak and require('./quiet') == true)",
    )?;
    assert!(game.1.take_touched().keys().any(|path| path.ends_with("deep.lua")));
    Ok(())
}

#[test]
fn an_init_file_stands_for_its_folder_and_aliases_come_from_luaurc() -> Result<()> {
    let game = Game::with(&[
        ("game/util.luau", "return 'outer'"),
        ("game/lib/util.luau", "return 'inner'"),
        ("game/lib/init.luau", "return require('@self/util') .. require('./util') .. require('@Tools/util')"),
        ("game/.luaurc", r#"{"languageMode": "strict", "aliases": {"tools": "./lib", "out": ".."}}"#),
        ("x.luau", ""),
    ]);
    game.init("assert(require('./lib') == 'innerouterinner')")?;
    assert_says(game.init("require('@out/x')"), &["not in or under"]);
    assert_says(game.init("require('@nothing/x')"), &["main.luau:1", "alias `nothing`"]);
    Ok(())
}

#[test]
fn a_name_starts_from_its_own_file_inside_pcall_and_coroutines_too() -> Result<()> {
    let user = "local _, protected = pcall(require, './util')
        return protected .. coroutine.wrap(function() return require('./util') end)()";
    let game = Game::with(&[
        ("game/util.luau", "return 'outer'"),
        ("game/lib/util.luau", "return 'inner'"),
        ("game/lib/user.luau", user),
    ]);
    game.init(
        "assert(not pcall(require, '@nothing') and not pcall(require, './absent'))
        assert(coroutine.wrap(function() return require('./lib/user') end)() == 'innerinner')",
    )
}

#[test]
fn a_luaurc_is_only_ever_read_as_json_and_only_inside_the_folder() {
    let as_program = "return { luau = { aliases = { tools = './' } } }";
    let game = Game::with(&[("game/.luaurc", as_program), ("game/util.luau", "")]);
    assert_says(game.init("require('@tools/util')"), &[".luaurc: expected value"]);
    let game = Game::with(&[(".luaurc", r#"{"aliases": {"tools": "./game"}}"#), ("game/util.luau", "")]);
    assert_says(game.init("require('@tools/util')"), &["alias `tools`"]);
    let game = Game::with(&[("game/.luaurc", r#"{"aliases": {"a": "@b", "b": "@a"}}"#)]);
    assert_says(game.init("require('@a/util')"), &["main.luau:1", "cycle"]);
}

#[test]
fn a_name_that_breaks_luaus_rules_is_refused() {
    let game = Game::with(&[
        ("game/down/init.luau", "return require('./part')"),
        ("game/down/part.luau", ""),
        ("game/up/init.luau", "return require('../map')"),
        ("game/map.luau", ""),
        ("game/twice.luau", ""),
        ("game/twice/init.luau", ""),
    ]);
    assert_says(game.init("require('./down')"), &["init.luau:1", "no file", "part.luau"]);
    assert_says(game.init("require('./up')"), &["init.luau:1", "not in or under"]);
    assert_says(game.init("require('./down/init/')"), &["the name of its folder"]);
    assert_says(game.init("require('./twice')"), &["twice.luau or", "rename one"]);
}

#[test]
fn faults_in_modules_name_their_files() {
    let game = Game::with(&[
        ("game/a.luau", "return require('./b')"),
        ("game/b.luau", "\nreturn require('./a')"),
        ("game/typo.luau", "\n\nlocal = 1"),
        ("game/late.luau", "return function(world)\nworld:spawn{ mesh = 'cub' } end"),
    ]);
    assert_says(game.init("require('./a')"), &["b.luau:2", "cannot require each other"]);
    assert_says(game.init("require('./typo')"), &["typo.luau:3"]);
    assert_says(game.init("require('./late')(world)"), &["late.luau:2: mesh"]);
    assert_says(game.init("require('./absent')"), &["main.luau:1", "no file", "absent.luau"]);
}

#[test]
fn neither_require_nor_saves_reach_outside_their_folders() {
    let game = Game::with(&[("x.luau", "return 1"), ("game/x.json", "{}"), ("game/saves/a.json", "{}")]);
    let absolute = game.0.path().join("x");
    assert_says(game.init(&format!("require({absolute:?})")), &["./, ../, or @"]);
    let aliases = serde_json::json!({ "aliases": { "absolute": absolute } });
    fs::write(game.0.path().join("game/.luaurc"), aliases.to_string()).unwrap();
    for call in ["require('../x')", "require('./a/../../x')", "require('../../x')", "require('@absolute')"] {
        assert_says(game.init(call), &["not in or under"]);
    }
    for call in ["world:save('../x', {})", "world:load('../x')", r"world:save('a\\b', {})", "world:load('')"] {
        assert_says(game.init(call), &["cannot name a save"]);
    }
    #[cfg(unix)]
    for (target, link, call, cause) in [
        ("x.luau", "game/link.luau", "require('./link')", "not in or under"),
        ("game/x.json", "game/saves/link.json", "world:load('link')", "cannot be a link"),
    ] {
        std::os::unix::fs::symlink(game.0.path().join(target), game.0.path().join(link)).unwrap();
        assert_says(game.init(call), &[cause]);
    }
}

#[test]
fn a_save_comes_back_in_a_later_run_and_a_refused_one_leaves_it_whole() -> Result<()> {
    let game = Game::with(&[]);
    game.init(
        "assert(world:load('slot 1') == nil)
        world:save('slot 1', { n = 0.1, big = 2^53, at = vector.create(1, 0.1, 3), bag = { 'é', true, {} } })",
    )?;
    for (table, cause) in [
        ("{ bag = { print } }", "bag[0]: a function cannot be saved"),
        ("{ world:spawn{} }", "a node cannot be saved"),
        ("{ n = 0 / 0 }", "finite"),
        ("{ [2] = 1 }", "no gaps"),
        ("{ 1, a = 1 }", "no gaps"),
        ("(function() local t = {} t.t = t return t end)()", "hold itself"),
        ("(function() local t = { string.rep('x', 1e6) } for _ = 1, 60 do t = { t, t } end return t end)()", "64 MiB"),
    ] {
        assert_says(game.init(&format!("world:save('slot 1', {table})")), &[cause]);
    }
    assert_eq!(fs::read_dir(game.0.path().join("game/saves")).unwrap().count(), 1);
    game.init(
        "local s = world:load('slot 1')
        assert(s.n == 0.1 and s.big == 2^53 and s.at == vector.create(1, 0.1, 3) and s.bag[1] == 'é' and #s.bag == 3)",
    )
}

#[test]
fn a_damaged_save_is_an_error_that_can_be_caught() -> Result<()> {
    let game = Game::with(&[
        ("game/saves/cut.json", "{\"a\": [1,"),
        ("game/saves/empty.json", ""),
        ("game/saves/odd.json", "7"),
        ("game/saves/gap.json", "[1, null, 2]"),
    ]);
    game.init(
        "for _, name in { 'cut', 'empty', 'odd', 'gap' } do
        local ok, fault = pcall(world.load, world, name)
        assert(not ok and fault:find(name .. '.json: the save is damaged'), fault) end",
    )
}

//! Tests of the script API and the sandbox. Scripts check what they read with `assert`, and the tests check what would
//! be drawn.

mod files;

use glam::Vec3;

use super::*;
use crate::logic::tests::harness::{Harness, assert_says};
use crate::logic::{Button, Click, Input};

const SCENE: &str = r#"
node = [
    { name = "cube", mesh = "cube" },
    { name = "hub", position = [100, 0, 0] },
    { name = "first", camera = {} },
    { name = "second", camera = {} },
]"#;

/// Starts a script whose `tick` has this body. The body starts on line 2.
fn ticking(body: &str) -> Result<Harness> {
    Harness::of(SCENE, "", &format!("function tick(world) local cube = world:find('cube')\n{body}\nend"))
}

fn compiled(source: &str) -> Script {
    Script::compile(&Files::disk(), Path::new("lone.luau"), source, 0).unwrap()
}

fn initialised(mut script: Script) -> Result<World> {
    let mut world = World::new(Box::new(Library::new(Files::disk())));
    script.init(&mut world, &Input::new()).map(|()| world)
}

fn one_tick(body: &str) -> Result<Harness> {
    let mut run = ticking(body)?;
    run.show(1.0)?;
    Ok(run)
}

#[test]
fn init_is_part_of_tick_0_and_all_in_a_tick_read_one_clock() -> Result<()> {
    let script = "
        local node
        function init(world) node = world:spawn{ name = 'clock', position = { world.tick, world.time, world.dt } } end
        function tick(world) node.position = vector.create(world.tick, world.time, world.dt) end";
    let mut run = Harness::of("tick_ms = 600", "", script)?;
    run.assert_at("clock", [0.0, 0.0, 0.6]);
    run.show(5.0)?.assert_at("clock", [5.0, 3.0, 0.6]);
    Ok(())
}

#[test]
fn behaviours_come_first_then_the_feed_then_the_script_then_rust() -> Result<()> {
    let scene = "node = [{ name = 'a', velocity = [10, 0, 0] }]";
    let feed = r#"{"spawn": [{"name": "b", "position": [1, 0, 0]}], "reparent": {"b": "a"}}"#;
    let script = "function tick(world) world:find('b').position += vector.create(0, 2, 0) end";
    let mut run = Harness::of(scene, feed, script)?;
    let mut seen = Vec3::NAN;
    let mut logic = |world: &mut World, _: &Input| world.pose("b").map(|pose| seen = pose.position);
    run.simulation.tick_with(&Input::new(), &mut logic)?;
    assert_eq!(seen, Vec3::new(0.0, 2.0, 0.0));
    Ok(())
}

#[test]
fn reads_reflect_writes_and_lists_serve_as_vectors() -> Result<()> {
    let run = one_tick(
        "cube.position = { 1, 2, 3 }
        cube.scale = 2
        cube.visible = false
        assert(cube.position == vector.create(1, 2, 3) and cube.scale == 2 * vector.one and cube.visible == false)
        cube:set{ parent = 'hub', scale = vector.one }
        assert(cube.world_position.x == 101 and cube.name == 'cube' and tostring(cube) == 'node cube')
        assert(world:find('nobody') == nil and world:height(0, 0) == nil and world:spawn{}.name == nil)
        world:spawn{ terrain = { size = { 10, 0, 10 } }, position = { 0, 4, 0 } }
        assert(world:height(1, -2) == 4)",
    )?;
    run.assert_at("cube", [101.0, 2.0, 3.0]);
    Ok(())
}

#[test]
fn a_rotation_reads_back_as_the_degrees_written() -> Result<()> {
    one_tick(
        "for _, angles in { {0, 90, 0}, {0, 180, 0}, {10, -20, 30}, {120, 0, 0}, {90, 45, 0}, {-90, 45, 0}, {0, 0, -170} } do
            cube.rotation = angles
            assert(cube.rotation == vector.create(unpack(angles)), tostring(cube.rotation))
        end
        cube.rotation = { 0, math.sqrt(0.5), 0, math.sqrt(0.5) }
        assert(cube.rotation == vector.create(0, 90, 0))",
    )
    .map(drop)
}

#[test]
fn any_rotation_survives_being_read_and_written() {
    let steps = [-180.0, -135.0, -90.0, -89.999, -30.0, 0.0, 1e-3, 45.0, 89.99, 90.0, 170.0];
    let quat = |angles: [f32; 3]| crate::Rotation::from(angles).quat();
    for angles in steps.into_iter().flat_map(|x| steps.into_iter().flat_map(move |y| steps.map(|z| [x, y, z]))) {
        let written = quat(angles);
        let again = quat(values::angles(written).into());
        assert!((written - again).length().min((written + again).length()) < 1e-5, "{angles:?}");
    }
}

#[test]
fn a_node_or_its_name_serves_and_nodes_are_keys() -> Result<()> {
    let run = one_tick(
        "local hub = world:find('hub')
        assert(({ [hub] = 7 })[world:find('hub')] == 7 and hub == world:find(hub) and hub ~= cube)
        world:spawn{ name = 'a', parent = hub, position = vector.create(1, 0, 0) }
        world:spawn{ name = 'b', parent = 'hub' }:set{ parent = false }
        cube:reparent(hub)
        assert(cube.position.x == -100 and cube.parent == hub)
        cube:reparent(nil)
        assert(cube.parent == nil)
        world:set{ environment = { background = vector.create(0.1, 0.2, 0.3) } }
        cube:reparent('a')
        assert(cube.position.x == -101)
        world:set{ camera = 'first' }
        world:set{ camera = world:find('second') }
        local gone = world:spawn{}
        gone:despawn()
        assert(world:find(gone) == nil)",
    )?;
    run.assert_at("a", [101.0, 0.0, 0.0]);
    run.assert_at("b", Vec3::ZERO);
    run.assert_at("cube", Vec3::ZERO);
    assert_eq!(run.playback.summary.camera.node, run.node("second").map(|node| node.id));
    Ok(())
}

#[test]
fn a_script_does_all_that_a_feed_does() -> Result<()> {
    let mut run = ticking(
        "world:set{ materials = { red = { color = '#ff0000', metallic = 1 } }, environment = { fog = { density = 0.5 } } }
        cube:set{ material = 'red', position = { 10, 0, 0 } }
        cube:turn({ 0, 0, 1 }, 270)
        cube:teleport{ position = { 500, 0, 0 } }
        world:find('first'):despawn()",
    )?;
    run.show(0.5)?.assert_at("cube", [5.0, 0.0, 0.0]);
    assert!(run.matrix("cube").transform_vector3(Vec3::X).distance(Vec3::new(-1.0, 1.0, 0.0).normalize()) < 1e-5);
    assert!(run.node("first").is_some());
    run.show(1.0)?.assert_at("cube", [500.0, 0.0, 0.0]);
    assert!(run.node("first").is_none());
    assert_eq!(
        run.playback.materials[run.node("cube").unwrap().parts()[0].material as usize].from.factors.metallic,
        1.0
    );
    Ok(())
}

#[test]
fn input_reaches_the_script_without_despawned_nodes() -> Result<()> {
    let mut run = ticking(
        "local input = world.input
        if world.tick == 1 then
            local hit, miss = unpack(input.clicks)
            assert(input:pressed('KeyW') and input:down('KeyW') and not input:down('Space'))
            assert(hit.button == 'left' and hit.node == cube and hit.position == vector.one)
            assert(miss.button == 'middle' and miss.node == nil and miss.position == nil)
            cube:despawn()
        else
            assert(input:down('KeyW') and not input:pressed('KeyW'))
            assert(#input.clicks == 1 and input.clicks[1].node == nil and input.clicks[1].position == vector.one)
        end",
    )?;
    let hit = Click::new(Button::Left, run.node("cube").map(|node| node.id), Some(Vec3::ONE));
    let mut queue = Input::default();
    queue.press("KeyW");
    queue.click(hit);
    queue.click(Click::new(Button::Middle, None, None));
    run.tick(&queue.take())?;
    queue.click(hit);
    run.tick(&queue.take())
}

#[test]
fn the_same_seed_gives_the_same_world() -> Result<()> {
    let script = "function init(world)
        local weights, sum = {}, 0
        for i = 1, 50 do weights[world:spawn{}] = math.random() end
        for _, weight in weights do sum = sum / 2 + weight end
        world:spawn{ name = 'sum', position = { sum, 0, 0 } }
    end";
    let run = Harness::of("", "", script)?;
    let with_seed = |seed| Harness::open(Files::disk(), &run.folder().join("scene.toml"), None, seed);
    assert_eq!(with_seed(0)?.position("sum"), run.position("sum"));
    assert_ne!(with_seed(1)?.position("sum"), run.position("sum"));
    assert_ne!(with_seed(1 << 32)?.position("sum"), run.position("sum"));
    Ok(())
}

#[test]
fn the_sandbox_has_no_way_out() -> Result<()> {
    one_tick(
        "assert(not (io or os or loadstring or load or dofile or package or getfenv or gcinfo))
        assert(not pcall(function() math.random = nil end) and not pcall(function() world.dt = 1 end))
        assert(getmetatable(cube) == false and getmetatable(world) == false)",
    )
    .map(drop)
}

#[test]
fn a_mistake_gives_its_file_line_and_cause() {
    let cases = [
        ("cube.position = { 0/0, 0, 0 }", "position: NaN is not a finite number"),
        ("cube.position = vector.one / 0", "position: inf is not a finite number"),
        ("cube.position = { 1, 2, 3, 4 }", "position: the list has too many items"),
        ("cube.position = nil", "position: found nil, expected a list of 3 numbers"),
        ("cube.positon = vector.one", "unknown member `positon`; did you mean `position`?"),
        ("cube.material = 'red'", "write `node:set{ material = … }`"),
        ("cube:trun({ 0, 1, 0 }, 1)", "unknown member `trun`; did you mean `turn`?"),
        ("cube:turn({ 0, 0, 0 }, 1)", "axis: an axis cannot be zero"),
        ("cube.turn({ 0, 1, 0 }, 1)", "call it with a colon: `node:turn(…)`"),
        ("cube:set{ light = { colour = 1 } }", "light: unknown key `colour`; did you mean `color`?"),
        ("cube:set{ name = '\\xff' }", "name: the string is not UTF-8 text"),
        ("cube:reparent('hbu')", "unknown node `hbu`"),
        ("cube:reparent(cube)", "its own ancestor"),
        ("cube:despawn() print(cube.position)", "the node was despawned"),
        ("cube:despawn() cube.visible = true", "the node was despawned"),
        ("cube:despawn() world:spawn{ parent = cube }", "parent: the node was despawned"),
        ("world.find('cube')", "call it with a colon: `world:find(…)`"),
        ("world:spwan{}", "world: unknown member `spwan`; did you mean `spawn`?"),
        ("world:spawn{ name = 'cube' }", "duplicate name"),
        ("world:set{ material = {} }", "unknown key `material`; did you mean `materials`?"),
        ("world:set{ materials = { red = { metallic = 2 } } }", "materials.red.metallic: 2 is outside 0 to 1"),
        ("world.input:down('w')", "unknown key code `w`; did you mean `KeyW`?"),
        ("world.input:pressed('space')", "did you mean `Space`?"),
        ("world:find('nobody').position = vector.one", "attempt to index nil"),
        ("local t = {} t.light = t world:spawn(t)", "light: unknown key `light`"),
        ("local t = {} for i = 1, 1e5 do t = { t } end cube.scale = t", "scale: found a list"),
        ("error({})", "raised with a table"),
        ("error('plain', 0)", "plain"),
        ("coroutine.wrap(function() cube.scale = 'big' end)()", "scale: expected one number or three"),
        ("local x = = 1", "Expected identifier"),
    ];
    for (body, cause) in cases {
        assert_says(one_tick(body), &["script.luau:2: ", cause]);
    }
}

#[test]
fn an_error_has_a_traceback() {
    for fault in ["error('no')", "world:spawn(3)"] {
        let script = format!("local function inner(world)\n{fault}\nend\nfunction init(world)\ninner(world)\nend");
        assert_says(
            Harness::of("", "", &script),
            &["script.luau:2 in function `inner`", "script.luau:5 in function `init`"],
        );
    }
    assert_says(
        Harness::of("", "", "tick = 3").unwrap().show(1.0),
        &["script.luau: the global `tick` must be a function"],
    );
}

#[test]
fn a_caught_error_is_a_string_and_leaves_no_trace() -> Result<()> {
    let run = one_tick(
        "local function fail() cube:set{ position = { 1, 0, 0 }, material = 'none' } end
        local _, first = pcall(fail)
        local _, second = xpcall(fail, string.upper)
        local _, third = coroutine.resume(coroutine.create(fail))
        assert(first:find('script.luau:2: material: unknown material') and second == first:upper() and third == first)
        assert(select('#', pcall(function() return 1, nil, nil end)) == 4)
        assert(coroutine.wrap(function() pcall(coroutine.yield, 7) end)() == 7)",
    )?;
    run.assert_at("cube", Vec3::ZERO);
    Ok(())
}

#[test]
fn an_untidy_script_reads_like_a_clean_one() -> Result<()> {
    let script = "\u{feff}function init(world)\r\n  world:spawn{ name = 'größe', position = { 1, 2, 3 } }\r\nend";
    Harness::of("", "", script)?.assert_at("größe", [1.0, 2.0, 3.0]);
    Ok(())
}

#[test]
fn an_endless_loop_is_stopped_wherever_it_hides() {
    for body in [
        "spin()",
        "pcall(spin)",
        "while true do pcall(spin) end",
        "while true do xpcall(spin, spin) end",
        "while true do coroutine.resume(coroutine.create(spin)) end",
        "local function deeper() while true do pcall(deeper) end end deeper()",
        "table.sort({ 1, 2 }, spin)",
        "pcall(string.find, ('a'):rep(99), ('a*'):rep(99) .. 'b')",
    ] {
        let script = compiled(&format!("local function spin() while true do end end {body}"));
        script.host.budget.allowed_steps.set(1_000_000);
        assert_says(initialised(script), &["lone.luau:1: the script ran past its budget of 1 million", "traceback"]);
    }
}

#[test]
fn each_tick_has_a_budget_of_its_own() -> Result<()> {
    let mut script = compiled("function tick() for step = 1, 900 do end end");
    script.host.budget.allowed_steps.set(1000);
    let mut world = World::new(Box::new(Library::new(Files::disk())));
    script.init(&mut world, &Input::new())?;
    (0..3).try_for_each(|_| script.tick(&mut world, &Input::default()))
}

#[test]
fn runaway_memory_is_stopped_but_garbage_is_not_counted() -> Result<()> {
    for body in [
        "local t = {} while true do table.insert(t, buffer.create(1e7)) end",
        "pcall(function() local s = 'x' while true do s ..= s end end)",
    ] {
        assert_says(one_tick(body), &["script.luau:2: ", "memory limit of 512 MiB"]);
    }
    one_tick("local kept = buffer.create(3e8) for i = 1, 8 do buffer.create(1e8) end assert(kept)").map(drop)
}

#[test]
fn deep_recursion_is_an_error() {
    for body in [
        "local function f() return 1 + f() end f()",
        "local function f() return (('x'):gsub('.', f)) end f()",
        "local function f() coroutine.wrap(f)() end f()",
        "local t = setmetatable({}, { __index = function(t, k) return t[k] end }) print(t.x)",
    ] {
        assert_says(one_tick(body), &["script.luau:2: ", "stack overflow"]);
    }
    assert_says(ticking(&format!("x = {}", "{(".repeat(100_000))), &["script.luau:2: ", "recursion depth"]);
}

#[test]
fn the_budget_leaves_room_for_a_million_spawns() -> Result<()> {
    let world = initialised(compiled(
        "function init(world)
            for i = 1, 1e6 do
                world:spawn{ mesh = 'cube', position = { math.random(), 0, i }, name = i == 1e6 and 'last' }
            end
        end",
    ))?;
    assert_eq!(world.pose("last")?.position.z, 1e6);
    Ok(())
}

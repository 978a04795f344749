//! Tests scenes that lie far from the origin.

use crate::measure::differing;
use crate::support::Project;

/// Returns a scene and a feed that are centred on this point of the ground. `camera` is the camera's key, or is empty.
fn rover([x, z]: [f64; 2], camera: &str) -> Project {
    let at = |dx: f64, y: f64, dz: f64| format!("[{}, {y}, {}]", x + dx, z + dz);
    let scene = format!(
        "node = [{{ mesh = 'plane', scale = 20, position = {} }}, {{ name = 'rover', mesh = 'cube', position = {} }},
        {{ name = 'view', {camera} position = {}, look_at = {} }}, {{ light = {{ kind = 'directional' }}, rotation = [-45, -60, 0] }}]",
        at(0.0, 0.0, 0.0), at(0.3, 0.5, 0.1), at(0.2, 4.0, 8.1), at(0.3, 0.0, 0.1)
    );
    let lines = [
        format!(r#"{{"set": {{"rover": {{"position": {}, "velocity": [0, 0, 1]}}}}}}"#, at(0.45, 0.5, 0.1)),
        format!(
            r#"{{"spawn": [{{"parent": "rover", "mesh": "sphere", "position": [0.1, 1, 0]}}, {{"mesh": "cone", "position": {}}}]}}"#,
            at(-2.2, 0.5, 0.0)
        ),
    ];
    Project::with_scene(&scene).with_feed(&lines)
}

#[test]
fn a_far_scene_draws_as_it_would_at_the_origin() {
    for has_camera in [true, false] {
        let [near, far] = [[0.0, 0.0], [5_394_975.0, -458_000.0]].map(|[x, z]| {
            let flags = if has_camera {
                String::new()
            } else {
                format!("--eye {},3,{} --target {},0,{z}", x + 0.2, z + 7.3, x + 0.1)
            };
            rover([x, z], if has_camera { "camera = {}," } else { "" })
                .record(&format!("scene.toml --feed feed.jsonl --fps 8 --duration 0.5 {flags}"))
        });
        assert!(near.iter().zip(&far).all(|(near, far)| differing(near, far, 2) == 0), "with a camera: {has_camera}");
    }
}

#[test]
fn logic_reads_and_writes_a_far_scenes_own_coordinates() {
    let script = "function tick(world)
        local v, rover = vector.create, world:find('rover')
        rover.position = v(100004, 0.5, 0)
        assert(rover.position.x == 100004 and rover.world_position.x == 100004 and world:near(v(100004, 0.5, 0), 0.1)[1] == rover)
        assert(world:raycast(v(100004, 9, 0), v(0, -1, 0)).position == v(100004, 1, 0) and math.round(world.input.view.eye.x) == 100000)
        local child = world:spawn{ parent = rover, position = v(0.1, 0, 0) }
        assert(child.position == v(0.1, 0, 0) and world:spawn{}.position == vector.zero)
        child:reparent(nil)
        assert(math.abs(child.position.x - 100004.1) < 0.01) end";
    rover([1e5, 0.0], "camera = {},")
        .with("far.luau", script)
        .with("input.jsonl", "{}")
        .run("scene.toml --script far.luau --check --input input.jsonl");
}

#[test]
fn a_slow_move_that_starts_in_init_survives_the_choice_of_origin() {
    let script = "function init(world) world:find('a'):set{ position = { 100008, 0, 0 }, over = 0.4 } end
        function tick(world) print(world:find('a').position.x) end";
    let project = Project::with_scene("node = [{ name = 'a', mesh = 'cube', position = [1e5, 0, 0] }]");
    let message =
        project.with("a.luau", script).with("f", "{}\n".repeat(4)).run("scene.toml --script a.luau --feed f --check");
    assert_eq!(String::from_utf8(message.stderr).unwrap().lines().last(), Some("100008"));
}

//! Tests going back in time.

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::measure::*;
use crate::outputs::{COUNTER, QUICK, SCENE, read, start_piped};
use crate::support::{Project, repository, stderr};

/// The kinds of node that a generated script spawns, as Luau keys.
const KINDS: [&str; 4] = [
    "mesh = 'cube', trail = { seconds = 0.4, width = 20 }, spin = { degrees_per_second = 400 }",
    "model = 'gull.glb', animation = 'flap', scale = 2",
    "particles = { rate = 60, burst = 9, speed = 5, size = 0.4, life = 0.5 }",
    "mesh = 'sphere', label = { text = world.tick, font_size = 90 }, lifetime = 0.3, motion = 'curved'",
];
const FRAMES: i32 = 20;
const FRAME_MS: i32 = 75;
/// This many ticks cover all the frames.
const TICKS: usize = 15;

/// Generates a Luau vector that is in the camera's view.
fn any_point() -> impl Strategy<Value = String> {
    (-6.0..6.0_f32, -4.0..4.0_f32).prop_map(|(x, y)| format!("vector.create({x}, {y}, 0)"))
}

/// Generates a Luau statement that changes one of the six newest nodes, if that is still alive.
fn any_change() -> impl Strategy<Value = String> {
    let call = prop_oneof![
        1 => Just("despawn()".to_owned()),
        1 => any_point().prop_map(|point| format!("teleport{{ position = {point} }}")),
        1 => (0..0xff_ffff).prop_map(|tint| format!("set{{ tint = '#{tint:06x}', flash = {{}} }}")),
        5 => (any_point(), any_point()).prop_map(|(end, via)| format!("set{{ position = {end}, via = {{ {via} }} }}")),
    ];
    (0..6, call).prop_map(|(age, call)| {
        format!("node = nodes[#nodes - {age}] if node and world:find(node) then node:{call} end")
    })
}

/// Generates a script in which each tick spawns a node, and then moves, teleports, restyles or despawns some.
fn any_script() -> impl Strategy<Value = String> {
    let any_tick = (any_point(), vec(any_change(), 2..7));
    (Just(KINDS).prop_shuffle(), vec(any_tick, TICKS)).prop_map(|(kinds, ticks)| {
        let mut script = String::from("local nodes = {}\nfunction tick(world)\nlocal node\n");
        for (tick, (point, changes)) in (1..).zip(ticks) {
            let spawn =
                format!("table.insert(nodes, world:spawn{{ {}, position = {point} }})", kinds[tick % kinds.len()]);
            script += &format!("if world.tick == {tick} then\n{spawn}\n{}\nend\n", changes.join("\n"));
        }
        script + "end"
    })
}

/// Generates a table of one object, whose rows come at uneven times.
fn any_table() -> impl Strategy<Value = String> {
    btree_map(0..FRAMES * FRAME_MS, (-6.0..6.0_f32, -4.0..4.0_f32), 4..9).prop_map(|rows| {
        let lines = rows.iter().map(|(&ms, (x, y))| format!("{},{x},{y},at {ms}\n", f64::from(ms) / 1000.0));
        format!("t,x,y,note\n{}", String::from_iter(lines))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::default() })]

    /// The playback's own tests try many more cases, with no pictures.
    #[test]
    fn frames_in_any_order_equal_those_drawn_going_forward(
        script in any_script(),
        table in any_table(),
        order in Just(Vec::from_iter(0..FRAMES)).prop_shuffle(),
    ) {
        let tracks = "{ tracks = { file = 't.csv', id = 'none', up = 'y', trail = 0.5, color_by = 'speed', label_by = 'note' } }";
        let frame_times = order.windows(2).map(|pair| format!("{}\n", (pair[1] - pair[0]) * FRAME_MS));
        let project = darkroom("", &[FRONT, tracks, "{ light = { kind = 'directional' } }"])
            .with("t.csv", table)
            .with("chaos.luau", script)
            .with("gull.glb", std::fs::read(repository("assets/harbour/gull.glb")).unwrap())
            .with("times.txt", String::from_iter(frame_times));
        let flags = "scene.toml --script chaos.luau";
        let forward = project.record(&format!("{flags} --fps 10 --speed 0.75 --duration 2"));
        let start = f64::from(order[0] * FRAME_MS) / 1000.0;
        let shuffled = project.record(&format!("{flags} --frame-times times.txt --at {start}"));
        prop_assert_eq!(shuffled.len(), order.len());
        for (frame, index) in shuffled.iter().zip(order) {
            prop_assert!(*frame == forward[index as usize], "frame {index} differs");
        }
    }
}

#[test]
fn a_feed_file_and_a_script_go_back_with_no_history() {
    let lines = Vec::from_iter((1..=4).map(|x| format!(r#"{{"set": {{"ball": {{"position": [{x}, 0, 0]}}}}}}"#)));
    let script = "function tick(world) world:find('ball').position = vector.create(world.tick, 0, 0) end";
    let project = red_cube().with_feed(&lines).with("move.luau", script);
    for flags in
        ["--feed feed.jsonl", "--feed feed.jsonl --history 0", "--script move.luau --at 0.4 --duration 0.4 --history 0"]
    {
        assert_eq!(red_xs(&project, &format!("--speed -1 {flags}")), [4.0, 3.0, 2.0, 1.0].map(Some), "{flags}");
    }
}

#[test]
fn a_script_that_is_run_again_to_go_back_prints_and_saves_once() {
    let project = Project::with_scene(SCENE).with("count.luau", COUNTER);
    let flags = "--script count.luau --saves saves --history 0 --speed -1 --at 0.3 --duration 0.3 --headless";
    assert_eq!(stderr(&project.run(&format!("{QUICK} {flags}"))), "1\n2\n3\n");
    assert!(read(&project, "saves/slot.json").contains('3'));
}

#[test]
fn going_back_past_the_history_of_a_pipe_fails() {
    let project = Project::with_scene(SCENE);
    let child = start_piped(&project, "--history 0 --speed -1 --at 0.3 --duration 0.3 --record film.gif", 4);
    let output = child.wait_with_output().unwrap();
    assert!(!output.status.success() && stderr(&output).contains("--history"), "{}", stderr(&output));
    assert_eq!(project.list(""), ["scene.toml"]);
}

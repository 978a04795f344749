//! Going back, and what a feed says of its ticks.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::measure::*;
use crate::support::{Project, repository, stderr};

/// Each tick spawns, moves, teleports, restyles and despawns at random.
const CHAOS: &str = "
local nodes = {}
local function anywhere() return vector.create(math.random() * 12 - 6, math.random() * 8 - 4, 0) end
function tick(world)
  local kinds = {
    { mesh = 'cube', trail = { seconds = 0.4, width = 20 }, spin = { degrees_per_second = 400 } },
    { model = 'gull.glb', animation = 'flap', scale = 2 },
    { particles = { rate = 60, burst = 9, speed = 5, size = 0.4, life = 0.5 } },
    { mesh = 'sphere', label = { text = world.tick, font_size = 90 }, lifetime = 0.3, motion = 'curved' },
  }
  local new = world:spawn(kinds[world.tick % 4 + 1])
  new.position = anywhere()
  table.insert(nodes, new)
  for _, node in nodes do
    local action = if world:find(node) then math.random(8) else 0
    if action == 1 then node:despawn()
    elseif action == 2 then node:teleport{ position = anywhere() }
    elseif action == 3 then node:set{ tint = { math.random(), math.random(), 1 }, flash = {} }
    elseif action > 3 then node:set{ position = anywhere(), via = { anywhere() } } end
  end
end";

proptest! {
    #![proptest_config(ProptestConfig { cases: 2, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::default() })]

    #[test]
    fn frames_in_any_order_equal_those_drawn_going_forward(seed: u16, order in Just(Vec::from_iter(0..20_i32)).prop_shuffle()) {
        let tracks = "{ tracks = { file = 't.csv', up = 'y', trail = 0.5, color_by = 'speed' } }";
        let project = darkroom("", &[FRONT, tracks, "{ light = { kind = 'directional' } }"])
            .with("t.csv", "t,x,y\n0.2,0,0\n0.3,3,1\n0.7,-2,3\n1.1,-4,-3")
            .with("chaos.luau", CHAOS)
            .with("gull.glb", std::fs::read(repository("assets/harbour/gull.glb")).unwrap())
            .with("times.txt", String::from_iter(order.windows(2).map(|pair| format!("{}\n", (pair[1] - pair[0]) * 75))));
        let flags = format!("scene.toml --script chaos.luau --seed {seed}");
        let forward = project.record(&format!("{flags} --fps 10 --speed 0.75 --duration 2"));
        let shuffled = project.record(&format!("{flags} --frame-times times.txt --at {}", f64::from(order[0]) * 0.075));
        for (frame, index) in shuffled.iter().zip(order) {
            prop_assert!(*frame == forward[index as usize], "frame {index} differs");
        }
    }
}

fn ball() -> Project {
    darkroom("", &[FRONT, "{ name = 'ball', mesh = 'cube', material = 'red' }"])
}

fn places(project: &Project, flags: &str) -> Vec<Option<f32>> {
    let frames = project.record(&format!("scene.toml --fps 10 {flags}"));
    frames.iter().map(|frame| place_of(frame, RED).map(|place| place.x)).collect()
}

#[test]
fn a_feed_file_and_a_script_go_back_with_no_history() {
    let lines = Vec::from_iter((1..=4).map(|x| format!(r#"{{"set": {{"ball": {{"position": [{x}, 0, 0]}}}}}}"#)));
    let script = "function tick(world) world:find('ball').position = vector.create(world.tick, 0, 0) end";
    let project = ball().with_feed(&lines).with("move.luau", script);
    for flags in
        ["--feed feed.jsonl", "--feed feed.jsonl --history 0", "--script move.luau --at 0.4 --duration 0.4 --history 0"]
    {
        assert_eq!(places(&project, &format!("--speed -1 {flags}")), [4.0, 3.0, 2.0, 1.0].map(Some), "{flags}");
    }
}

#[test]
fn a_long_frame_time_counts_as_written_unless_a_stall_is_given() {
    let moving = "{ mesh = 'cube', material = 'red', velocity = [2, 0, 0] }";
    let project = darkroom("", &[FRONT, moving]).with("times.txt", "2500");
    for (flags, due) in [("", 5.0), ("--max-stall 1", 2.0)] {
        let frames = project.record(&format!("scene.toml --frame-times times.txt {flags}"));
        assert_eq!(place_of(&frames[1], RED).map(|place| place.x), Some(due));
    }
}

#[test]
fn a_feed_may_start_at_tick_0_and_name_its_ticks() {
    let project = ball().with_feed(&[
        r#"{"set": {"ball": {"position": [1, 0, 0]}}}"#,
        r#"{"set": {"ball": {"position": [2, 0, 0]}}, "tick": 3}"#,
        "{}",
    ]);
    assert_eq!(places(&project, "--feed feed.jsonl"), [0.0, 1.0, 1.0, 2.0].map(Some));
    assert_eq!(places(&project, "--feed feed.jsonl --feed-start 0"), [1.0, 1.0, 1.0, 2.0].map(Some));
    assert!(
        project
            .fails(1, "scene.toml --check --feed feed.jsonl --input-out out")
            .contains("feed.jsonl:2: tick: with --input-out")
    );
    let project = project.with_feed(&["{}", "{}", r#"{"tick": 1}"#]);
    assert!(
        project
            .fails(1, "scene.toml --check --feed feed.jsonl --feed-start 0 --input-out new")
            .contains(":3: tick: 1 does not come after 1")
    );
    assert!(std::fs::read_to_string(project.path("new")).unwrap().starts_with("{\"tick\":0}\n{\"tick\":1,"));
}

#[test]
fn a_pose_that_is_not_finite_is_skipped_with_one_warning_except_under_check() {
    let project = ball().with_feed(&[
        r#"{"set": {"ball": {"position": [1, 0, 0], "rotation": [0, NaN, 0], "label": {"text": "\" NaN", "color": [0, 0, 0, 0]}}}}"#,
        r#"{"set": {"ball": {"position": [NaN, 0, 0], "scale": -Infinity}}}"#,
        r#"{"set": {"ball": {"position": [3, 0, 0]}}}"#,
        "{}",
    ]);
    assert_eq!(places(&project, "--feed feed.jsonl"), [0.0, 1.0, 1.0, 3.0].map(Some));
    assert_eq!(stderr(&project.run("scene.toml --feed feed.jsonl --headless --fps 5")).lines().count(), 1);
    assert!(project.fails(1, "scene.toml --feed feed.jsonl --check").contains("feed.jsonl:1: set.ball: NaN"));
    let project = project.with_feed(&[r#"{"set": {"ball": {"velocity": [NaN, 0, 0]}}}"#]);
    assert!(project.fails(1, "scene.toml --feed feed.jsonl --headless").contains("NaN is not a finite number"));
    let project = project.with_feed(&[r#"{"set": {"ball": {"position": [NaN, 0, 0]}, "infinite_loop": {}}}"#]);
    assert!(project.fails(1, "scene.toml --feed feed.jsonl --headless").contains("unknown node `infinite_loop`"));
}

#[test]
fn a_scale_that_changes_sign_keeps_its_size_and_flips_at_the_tick() {
    let nodes =
        [FRONT, "{ name = 'arm' }", "{ parent = 'arm', mesh = 'cube', material = 'red', position = [3, 0, 0] }"];
    let project =
        darkroom("", &nodes).with_feed(&[r#"{"set": {"arm": {"scale": [-1, 1, 1], "position": [2, 0, 0]}}}"#]);
    assert_eq!(places(&project, "--feed feed.jsonl --speed 0.5 --duration 0.3"), [3.0, 4.0, -1.0].map(Some));
}

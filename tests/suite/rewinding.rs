//! Tests going back in time.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::measure::*;
use crate::outputs::{COUNTER, QUICK, SCENE, read, start_piped};
use crate::support::{Project, repository, stderr};

/// A script whose every tick spawns, moves, teleports, restyles and despawns nodes at random.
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

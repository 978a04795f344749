//! Counts the ticks that a table needs, with and without logic beside it.

use std::fs;
use std::time::Duration;

use glam::Vec3;

use crate::{Input, Playback, Result, Simulation, World};

/// A boat that goes east at a metre a second for 100 s.
const LOG: &str = "time,id,x,y\n0,boat,0,0\n50,boat,50,0\n100,boat,100,0\n";
const TITLE: &str = "function init(world) world:spawn{ hud = { text = 'The morning ferries' } } end";

/// Seeks to 90 s as the manual's loop does, and returns the number of ticks that it took after tick 0.
fn ticks_to_seek(script: &str, has_rust_logic: bool) -> Result<u64> {
    let folder = tempfile::tempdir().unwrap();
    let [log_path, script_path] = ["log.csv", "title.luau"].map(|name| folder.path().join(name));
    fs::write(&log_path, LOG).unwrap();
    fs::write(&script_path, script).unwrap();
    let mut simulation = Simulation::builder().file(log_path).script(script_path).build()?;
    let mut playback = Playback::with_history(64 << 20);
    let time = Duration::from_secs(90);
    while playback.horizon() < time {
        let changes = if has_rust_logic {
            simulation.tick_with(&Input::new(), &mut |_: &mut World, _: &Input| Ok(()))?
        } else {
            simulation.tick(&Input::new())?
        };
        playback.push(changes)?;
    }

    let mut boat_at = |time| {
        playback.seek(time);
        let boat = playback.nodes.iter().flatten().find(|node| node.name.as_deref() == Some("tracks/boat")).unwrap();
        Vec3::from(playback.world_from_node(boat, playback.moment(), None).translation)
    };
    let start = boat_at(Duration::ZERO);
    for seconds in [90, 60, 1, 90] {
        assert!((boat_at(Duration::from_secs(seconds)) - start).distance(Vec3::X * seconds as f32) < 1e-3);
    }
    Ok(simulation.world().tick())
}

#[test]
fn a_script_with_no_tick_costs_a_table_no_ticks() -> Result<()> {
    assert_eq!(ticks_to_seek(TITLE, false)?, 0);
    Ok(())
}

#[test]
fn ticks_end_with_the_last_thing_that_needs_them() -> Result<()> {
    let passing_title = TITLE.replace("hud =", "lifetime = 2, hud =");
    assert_eq!(ticks_to_seek(&passing_title, false)?, 20);
    let glides = "function init(world) world:spawn{}:set{ position = { 5, 0, 0 }, over = 3 } end";
    // The glide arrives in tick 30, and tick 31 finds nothing left to move.
    assert_eq!(ticks_to_seek(glides, false)?, 31);
    Ok(())
}

#[test]
fn ticks_go_on_while_anything_may_change() -> Result<()> {
    let defines_tick_late = "function init() tick = function() end end";
    let spins = "function init(world) world:spawn{ spin = { degrees_per_second = 9 } } end";
    for (script, has_rust_logic) in [(defines_tick_late, false), (spins, false), (TITLE, true)] {
        assert_eq!(ticks_to_seek(script, has_rust_logic)?, 900, "{script}");
    }
    Ok(())
}

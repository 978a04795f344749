//! Tests the keys for labels, lines, particles and the like, as each kind of logic gives them.

use std::time::Duration;

use glam::Vec3;

use crate::logic::tests::harness::{Harness, assert_says};
use crate::scene::NodeState;
use crate::{Color, Geometry, Input, Line, Node, Panel, Particles, Playback, Result, Simulation, Trail, World, limits};

/// Describes a node's effects as the playback has them, without the ids of their assets.
fn described(node: &NodeState) -> String {
    let label = node.label().unwrap();
    let hud = node.hud().unwrap();
    let emitter = node.emitter().unwrap();
    let mesh = &node.parts()[0].mesh;
    let looks = (label.look, hud.look, node.line(), node.trail(), emitter);
    format!("{looks:?} {:?}", (&mesh.positions, &mesh.colors, &mesh.indices))
}

#[test]
fn a_scene_file_a_feed_a_script_and_rust_give_one_node() -> Result<()> {
    let scene = "[[node]]\nname = 'a'\nlabel = 12\nhud = { text = 'Ω', bar = 0.5 }\nline.points = [0, 0, 0, 1, 2, 3]
        trail.seconds = 2\nparticles = { rate = 3, size = [1, 2], color = '#ff0000' }
        geometry = { positions = [0, 0, 0, 1, 0, 0, 0, 1, 0], colors = ['#ff0000', '#ff0000', '#ff0000'] }";
    let feed = r#"{"spawn": [{"name": "a", "label": "12", "hud": {"text": "Ω", "bar": 0.5},
        "line": {"points": [[0, 0, 0], [1, 2, 3]]}, "trail": {"seconds": 2},
        "particles": {"rate": 3, "size": [1, 2], "color": [1, 0, 0]},
        "geometry": {"positions": [0, 0, 0, 1, 0, 0, 0, 1, 0], "colors": [1, 0, 0, 1, 0, 0, 1, 0, 0]}}]}"#;
    let script = "function init(world) local red = vector.create(1, 0, 0)
        world:spawn{ name = 'a', label = { text = 12 }, hud = { text = 'Ω', bar = 0.5 },
          line = { points = { vector.zero, vector.create(1, 2, 3) } }, trail = { seconds = 2 },
          particles = { rate = 3, size = { 1, 2 }, color = { red } },
          geometry = { positions = { 0, 0, 0, 1, 0, 0, 0, 1, 0 }, colors = { red, red, red }, uvs = {} } } end";
    let red = Color::hex(0xff0000);
    let keys = Node::new()
        .label("12")
        .hud(Panel::new().text("Ω").bar(0.5))
        .line(Line::new().points([Vec3::ZERO, Vec3::new(1.0, 2.0, 3.0)]))
        .trail(Trail::new().seconds(2.0))
        .particles(Particles::new().rate(3.0).size([1.0, 2.0]).color(red))
        .geometry(Geometry::new().positions([Vec3::ZERO, Vec3::X, Vec3::Y]).indices([0, 1, 2]).colors([red; 3]));
    let mut simulation = Simulation::new(10.0)?;
    let mut playback = Playback::new();
    playback.push(simulation.tick(&Input::new())?)?;
    playback
        .push(simulation.tick_with(&Input::new(), &mut |world: &mut World, _: &Input| world.spawn(&keys).map(drop))?)?;
    playback.advance_to(Duration::MAX);

    let at_start = [Harness::of(scene, "", "")?, Harness::of("", "", script)?];
    let [from_scene, from_script] = at_start.map(|run| described(run.node("a").unwrap()));
    assert_eq!(from_scene, from_script);
    let from_feed = described(Harness::of("", feed.replace('\n', " "), "")?.show(1.0)?.node("a").unwrap());
    assert_eq!(from_feed, described(playback.nodes.iter().flatten().next().unwrap()));
    assert_eq!(from_feed.replace("start: 100ms", "start: 0ns"), from_scene);
    Ok(())
}

#[test]
fn bad_keys_are_named_and_nothing_of_their_tick_is_shown() -> Result<()> {
    let triangle = r#""positions": [0, 0, 0, 1, 0, 0, 0, 1, 0]"#;
    for (keys, due) in [
        (format!(r#""geometry": {{{triangle}, "indices": [0, 1, 3]}}"#), "geometry.indices.2: index 3 is out of range"),
        (format!(r#""geometry": {{{triangle}, "indices": [0, 1, -1]}}"#), "index -1 is out of range"),
        (
            format!(r#""geometry": {{{triangle}, "indices": [0, 1]}}"#),
            "indices: it has 2 numbers, which is not a multiple of 3",
        ),
        (
            format!(r#""geometry": {{{triangle}, "uvs": [0, 1]}}"#),
            "uvs: it needs one for each of the 3 vertices, and has 1",
        ),
        (
            format!(r#""geometry": {{{triangle}, "colors": [1, 1, 1, 1]}}"#),
            "colors: it has 4 numbers, and needs 9, or 12",
        ),
        (format!(r#""geometry": {{{triangle}}}, "mesh": "cube""#), "give `mesh` or `geometry`, not both"),
        (r#""geometry": {"positions": [[0, 0, 0], [1, 0]]}"#.into(), "the list is ragged"),
        (r#""geometry": {"positions": [0, 0, 0, 1, 0, 0]}"#.into(), "2 vertices make no whole number of triangles"),
        (r#""geometry": {}"#.into(), "it needs `positions`"),
        (r#""line": {"points": [[0, 0], [1, 0], [2, 0]]}"#.into(), "its rows have 2 numbers each, and need 3"),
        (r#""label": {"font": "scene.toml"}"#.into(), "not a TTF or OTF font"),
        (r#""label": {"anchor": "top"}"#.into(), "label.anchor: a label is centred on its node"),
        (format!(r#""hud": "{}""#, "a".repeat(limits::TEXT_BYTES + 1)), "hud.text: it may have 16384 bytes at most"),
        (r#""particles": {"rate": 1e6, "life": 5}"#.into(), "4000000 living particles at most"),
        (r#""particles": {"burst": 4000001}"#.into(), "burst: 4000001 is outside 0 to 4000000"),
        (format!(r#""particles": {{"size": {:?}}}"#, [1; 17]), "size: it may have 16 numbers at most"),
        (r#""particles": {"color": []}"#.into(), "color: it needs one colour or more"),
        (r#""particles": {"material": "smok"}"#.into(), "unknown material `smok`"),
        (r#""outline": {"width": 33}"#.into(), "width: 33 is outside 0 to 32"),
    ] {
        let line = format!(r#"{{"spawn": [{{"name": "good"}}, {{{keys}}}]}}"#);
        let mut run = Harness::of("", line, "")?;
        assert_says(run.tick(&Input::new()), &["feed.jsonl:1: spawn.1", due]);
        assert_eq!(run.playback.newest_tick(), Some(0));
    }
    Ok(())
}

#[test]
fn a_lifetime_is_rounded_up_to_a_tick_and_can_be_renewed_or_removed() -> Result<()> {
    let scene = "node = [{ name = 'whole', lifetime = 0.3 }, { name = 'part', lifetime = 0.11 },
        { name = 'child', parent = 'part', lifetime = 9 }, { name = 'renewed', lifetime = 0.2 }, { name = 'saved', lifetime = 0.2 }]";
    let mut run = Harness::of(scene, r#"{"set": {"renewed": {"lifetime": 0.3}, "saved": {"lifetime": null}}}"#, "")?;
    for (ticks, due) in [(1.99, 5), (2.0, 3), (2.99, 3), (3.0, 2), (4.0, 1), (100.0, 1)] {
        assert_eq!(run.show(ticks)?.playback.node_count(), due, "at tick {ticks}");
    }
    Ok(())
}

#[test]
fn a_rate_that_changes_every_tick_gives_its_integral_and_dead_particles_give_their_room_back() -> Result<()> {
    let script = "function tick(world)
        world:find('a'):set{ particles = { rate = world.tick } }
        if world.tick % 4 == 0 then world:spawn{ particles = { burst = 3e6, life = 0.3 } } end
    end";
    let mut run = Harness::of("node = [{ name = 'a', particles.life = 100 }]", "", script)?;
    let time = run.show(20.0)?.moment.time;
    let runs = run.node("a").unwrap().emitter().unwrap().emissions.iter().flat_map(|emission| emission.alive_at(time));
    let numbers: Vec<_> = runs.flat_map(|run| run.first..run.first + run.count).collect();
    // Rates of 1 to 19 for a tenth of a second each give 19 particles, and one more leaves at the very start.
    assert_eq!(numbers, Vec::from_iter(0..=19));
    Ok(())
}

#[test]
fn paths_keep_to_their_seconds_and_their_table_however_long_they_churn() -> Result<()> {
    let script = "function tick(world)
        for _ = 1, 20 do world:spawn{ velocity = { 1, 0, 0 }, trail = { seconds = 1 }, lifetime = 2 } end
    end";
    let mut run = Harness::of("node = [{ name = 'a', velocity = [1, 0, 0], trail.seconds = 0.5 }]", "", script)?;
    let paths = &run.show(300.0)?.playback.paths;
    assert!(paths.by_slot.len() == 401 && paths.rings.points.len() < 2 * 401 * 16 + 4096);
    let ring = paths.by_slot.values().next().unwrap().ring;
    let xs: Vec<_> = (0..ring.count).map(|index| paths.rings.get(&ring, index).position.x).collect();
    assert!(
        xs.len() <= 8 && xs[0] <= 29.5 && xs.windows(2).all(|pair| (pair[1] - pair[0] - 0.1).abs() < 1e-4),
        "{xs:?}"
    );
    Ok(())
}

//! A property test of going back: whatever logic does and whatever a table holds, each moment is the same in any order.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::Duration;

use glam::{Quat, Vec3};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Fixture, named};
use crate::color::Color;
use crate::id::NodeId;
use crate::keys::{Flash, Light, Motion, Node, Particles, Shape, Spin, Strays, Tracks, Trail, Up};
use crate::playback::Playback;
use crate::scene::{Lens, Viewpoint};
use crate::world::World;
use crate::{ErrorKind, Result};

const TICKS: usize = 12;

/// One thing that logic does. Each `usize` chooses one of the living nodes.
#[derive(Clone, Debug)]
enum Action {
    Spawn(Box<Node>),
    Set(usize, Box<Node>),
    Teleport(usize, Vec3),
    Reparent(usize, usize),
    Despawn(usize),
}

fn any_point() -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(-5.0..5.0_f32).prop_map(Vec3::from)
}

fn any_component() -> impl Strategy<Value = Node> {
    let any_color = || (0..0xff_ffff_u32).prop_map(Color::hex);
    prop_oneof![
        any_point().prop_map(|point| Node::new().position(point)),
        any_point().prop_map(|velocity| Node::new().velocity(velocity)),
        (-900.0..900.0_f32).prop_map(|degrees| Node::new().spin(Spin::new().degrees_per_second(degrees))),
        (0.05..1.0_f32).prop_map(|seconds| Node::new().trail(Trail::new().seconds(seconds))),
        (1.0..50.0).prop_map(|rate| Node::new().particles(Particles::new().rate(rate).life(0.3))),
        (0.0..9.0_f32).prop_map(|intensity| Node::new().light(Light::new().intensity(intensity))),
        any_color().prop_map(|tint| Node::new().tint(tint)),
        any_color().prop_map(|glow| Node::new().glow(glow).flash(Flash::new())),
        "[a-z]{1,4}".prop_map(|text| Node::new().label(text)),
        any::<bool>().prop_map(|visible| Node::new().visible(visible)),
        prop::sample::select(&[Motion::Curved, Motion::Stepped][..]).prop_map(|motion| Node::new().motion(motion)),
    ]
}

fn any_action() -> impl Strategy<Value = Action> {
    let any_node = || 0..64_usize;
    let any_glide = (any_point(), any_point(), 0.05..0.5)
        .prop_map(|(end, via, seconds)| Node::new().position(end).via(via.to_array()).over(seconds));
    prop_oneof![
        3 => any_component().prop_map(|keys| Action::Spawn(keys.mesh(Shape::Cube).into())),
        6 => (any_node(), any_component()).prop_map(|(node, keys)| Action::Set(node, keys.into())),
        2 => (any_node(), any_glide).prop_map(|(node, keys)| Action::Set(node, keys.into())),
        1 => (any_node(), any_point()).prop_map(|(node, point)| Action::Teleport(node, point)),
        1 => (any_node(), any_node()).prop_map(|(node, parent)| Action::Reparent(node, parent)),
        1 => any_node().prop_map(Action::Despawn),
    ]
}

/// Generates a table of up to three objects, whose rows come at uneven times and may have gaps between them.
fn any_table() -> impl Strategy<Value = String> {
    let any_rows = btree_map(0..1200_u32, (any_point(), 0..3_u8), 2..9);
    vec(any_rows, 1..4).prop_map(|objects| {
        let mut table = String::from("id,t,x,y,z,state\n");
        for (id, rows) in objects.iter().enumerate() {
            for (&milliseconds, (Vec3 { x, y, z }, state)) in rows {
                writeln!(table, "{id},{},{x},{y},{z},s{state}", f64::from(milliseconds) / 1000.0).unwrap();
            }
        }
        table
    })
}

fn act(world: &mut World, nodes: &mut Vec<NodeId>, action: &Action) -> Result<()> {
    nodes.retain(|&node| world.contains(node));
    let chosen = |choice: &usize| nodes[choice % nodes.len()];
    match action {
        Action::Spawn(keys) => world.spawn(keys).map(|node| nodes.push(node)),
        _ if nodes.is_empty() => Ok(()),
        Action::Set(node, keys) => world.set(chosen(node), keys),
        Action::Teleport(node, point) => world.teleport(chosen(node), &Node::new().position(*point)),
        Action::Despawn(node) => world.despawn(chosen(node)),
        Action::Reparent(node, parent) => match world.reparent(chosen(node), chosen(parent)) {
            Err(error) if error.kind() == ErrorKind::ParentCycle => Ok(()),
            outcome => outcome,
        },
    }
}

/// Runs all the ticks, and returns a playback that has them ahead of it.
fn run(table: &str, ticks: &[Vec<Action>], history: usize) -> Playback {
    let columns = Tracks::new().file("t.csv").id("id").time("t").x("x").y("y").z("z").up(Up::Y).strays(Strays::Keep);
    let keys = columns.max_gap(0.4).trail(0.3).color_by("state").label_by("state");
    let mut fixture =
        Fixture::with_table(table, history, &[named("log").tracks(keys).each(Node::new().mesh(Shape::Cube))]);
    let mut nodes = Vec::from_iter(fixture.playback.nodes.iter().flatten().map(|node| node.id));
    for actions in ticks {
        fixture.tick(|world| actions.iter().try_for_each(|action| act(world, &mut nodes, action)));
    }
    fixture.playback
}

/// Lists all that a renderer would read of the displayed moment, with every number in full.
fn describe(playback: &Playback) -> Vec<String> {
    let moment = playback.moment();
    let mut facts = Vec::new();
    for node in playback.nodes.iter().flatten() {
        let slot = node.id.slot();
        let pose = playback.world_from_node(node, moment, None);
        facts.push(format!("{slot}: {pose:?}, shown: {}", playback.is_shown(node)));
        facts.push(format!("{slot}: {:?}", playback.tracks.interval(slot)));
        facts.push(format!("{slot}: {:?}", playback.lights.get(&slot).map(|light| light.at(moment))));
        facts.push(format!("{slot}: {:?}", node.emitter()));
        let style = playback.styles.rows.get(slot as usize).copied().unwrap_or_default();
        let start = if style.tick == moment.approaching() { style.start } else { style.end.shade };
        facts.push(format!("{slot}: from {start:?} to {:?}", style.end));
    }
    for (slot, path) in &playback.paths.by_slot {
        let points = Vec::from_iter((0..path.ring.count).map(|index| playback.paths.rings.get(&path.ring, index)));
        facts.push(format!("{slot}: {points:?}"));
    }
    let viewpoint = Viewpoint::new(50.0 * Vec3::Z, Quat::IDENTITY, Lens::Perspective { fov: 45.0 });
    for label in playback.at(moment, Some(&viewpoint)).placed_labels(1.0) {
        facts.push(format!("{:?} at {:?}", label.state.text.as_ref().map(|layout| layout.text()), label.rect));
    }
    facts
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, max_shrink_iters: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn moments_in_any_order_equal_those_reached_going_forward(
        table in any_table(),
        ticks in vec(vec(any_action(), 0..5), TICKS),
        // Half of the times fall on ticks. The small budget makes many snapshots, and forgets some.
        milliseconds in vec(prop_oneof![0..=100 * TICKS as u64, (0..=TICKS as u64).prop_map(|tick| 100 * tick)], 2..16),
        history in prop::sample::select(&[1 << 17, 1 << 24][..]),
    ) {
        let mut rewound = run(&table, &ticks, history);
        let mut seen = BTreeMap::<_, Vec<_>>::new();
        for time in milliseconds.into_iter().map(Duration::from_millis) {
            let due = time.max(rewound.earliest());
            rewound.seek(time);
            prop_assert_eq!(rewound.time(), due);
            prop_assert!(history < 1 << 24 || due == time);
            seen.entry(due).or_default().push(describe(&rewound));
        }
        let mut forward = run(&table, &ticks, 0);
        for (time, visits) in seen {
            forward.advance_to(time);
            let due = describe(&forward);
            for facts in visits {
                prop_assert_eq!(facts.iter().zip(&due).find(|(fact, due)| fact != due), None, "at {:?}", time);
                prop_assert_eq!(facts.len(), due.len());
            }
        }
    }
}

//! Tests that a refused `set` or `spawn` changes nothing, whichever keys it has.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Map, Value as Json, json};

use super::{TestWorld, keys_of};
use crate::keys::{Form, Node, Value};
use crate::world::components::usage_of;
use crate::world::quota::{Quota, Usage};
use crate::{ErrorKind, limits};

/// Returns sample values for every node key. Some suit any node, some suit only certain nodes, and some suit none.
fn samples() -> Map<String, Json> {
    let pose = json!({
        "name": ["renamed", "plain", "a/b"],
        "parent": ["plain", "swarm/1", "figure", "nobody"],
        "position": [[1, 2, 3], [-4, 0, 9]],
        "rotation": [[0, 90, 0], [0, 0, 0, 0]],
        "scale": [2, [-1, 1, 1]],
        "look_at": [[5, 5, 5]],
        "via": [[0, 9, 0], [1, 2]],
        "over": [0.3],
        "motion": ["stepped", "curved"],
        "spin": [{ "degrees_per_second": 90 }, { "axis": [0, 0, 0] }],
        "velocity": [[1, 0, 0]],
        "lifetime": [0.2, 100],
    });
    let content = json!({
        "mesh": ["cube"],
        "geometry": [{ "positions": [0, 0, 0, 1, 0, 0, 0, 1, 0] }, { "indices": [0, 1, 7] }],
        "terrain": [
            { "heightmap": "ground.r16" },
            { "heightmap": "missing.png" },
            { "size": [0, 1, 1] },
            { "heightmap": "ground.r16", "layers": ["red", { "tiling": [2, 2] }] },
            { "heightmap": "ground.r16", "layers": [{ "roughness": 1 }, "nothing"] },
            { "heightmap": "ground.r16", "layers": [{ "normal_map": "missing.png" }] },
            { "heightmap": "ground.r16", "layers": ["red"], "splat": "missing.png" },
        ],
        "model": ["figure.gltf", "missing.gltf"],
        "material": ["red", "nothing"],
        "variant": ["Red", "nothing"],
        "animation": ["raise", "nothing"],
        "light": [{ "intensity": 3 }, { "cone": 1000 }],
        "camera": [{ "fov": 30 }, { "pitch": [50, 10] }],
        "water": [{ "foam": 1 }, { "size": [0, 1] }],
        "tracks": [{ "file": "ships.csv" }, { "legend": true, "size": 3 }, { "label_by": "flag" }, { "id": "nothing" }],
        "copies": [0, 3, 70],
        "max_step": [1],
        "markers": [true],
        "face": [true],
        "ground": [true],
        "legend": [{"range": [0, 1]}, {"palette": "nonesuch"}],
        "each": [{ "mesh": "cube" }, { "name": "child" }],
    });
    let looks = json!({
        "visible": [false],
        "cast_shadows": [false],
        "billboard": [true],
        "pickable": [false],
        "tint": ["#ff0000"],
        "glow": ["#00ff00"],
        "flash": [{ "seconds": 1 }],
        "outline": [{ "width": 2 }, { "through": true }],
        "hover": [{ "tint": "#0000ff" }],
        "label": ["a", { "occlude": true }, { "font_size": 30 }, { "font": "missing.ttf" }, { "anchor": "top" }],
        "hud": ["b", { "declutter": true }, { "occlude": true }, { "size": [-1, 0] }],
        "line": [{ "points": [0, 0, 0, 1, 1, 1] }, { "width": 5 }],
        "decal": [{ "material": "red" }, { "size": [2, 1, 2] }, { "material": "nothing" }, { "size": [1, -1, 1] }],
        "sound": [{ "volume": 0.5 }, { "file": "missing.wav" }, { "speed": 0 }],
        "trail": [{ "seconds": 2 }],
        "particles": [{ "rate": 10 }, { "material": "nothing" }, { "burst": limits::PARTICLES / 2 + 1 }],
    });
    [pose, content, looks].into_iter().flat_map(|keys| keys.as_object().unwrap().clone()).collect()
}

#[test]
fn the_samples_cover_every_node_key() {
    let Form::KeySet(form) = Node::form() else { panic!("a node is a key set") };
    let mut declared = Vec::from_iter(form().keys.iter().map(|key| key.name));
    declared.sort_unstable();
    let samples = samples();
    let mut sampled = Vec::from_iter(samples.keys().map(String::as_str));
    sampled.sort_unstable();
    assert_eq!(sampled, declared);
}

/// Generates a few keys, each with one of its samples or with the `null` that removes it.
fn some_keys(count: std::ops::Range<usize>) -> impl Strategy<Value = Map<String, Json>> {
    let key = (select(Vec::from_iter(samples())), any::<Index>()).prop_map(|((key, values), index)| {
        let mut values = values.as_array().unwrap().clone();
        values.push(Json::Null);
        (key, index.get(&values).clone())
    });
    prop::collection::vec(key, count).prop_map(Map::from_iter)
}

/// Generates the node to set, or `None` for a spawn, and its keys. A group is often given keys for its members.
fn change() -> impl Strategy<Value = (Option<&'static str>, Json)> {
    let any_node =
        select(vec![None, Some("plain"), Some("figure"), Some("figure/hand"), Some("swarm/1"), Some("fleet/b")]);
    let group = select(vec![Some("swarm"), Some("fleet")]);
    let to_group = (group, some_keys(0..3), some_keys(0..3)).prop_map(|(group, mut keys, each)| {
        keys.insert("each".to_owned(), each.into());
        (group, keys)
    });
    prop_oneof![(any_node, some_keys(1..5)), to_group].prop_map(|(node, keys)| (node, keys.into()))
}

fn populated() -> TestWorld {
    TestWorld::of(json!([
        { "name": "plain", "mesh": "cube", "label": "old" },
        { "name": "figure", "model": "figure.gltf" },
        { "name": "swarm", "copies": 3, "each": { "mesh": "cube" } },
        { "name": "fleet", "tracks": { "file": "ships.csv" } },
        { "name": "flag", "parent": "fleet/a" },
    ]))
}

/// Describes every node, and all that the tick has sent so far. Assets and materials are only outlined, since their
/// ids may differ between worlds.
fn describe(test: &TestWorld) -> Vec<String> {
    let world = &test.world;
    let nodes = world.nodes.living().map(|entry| {
        let mut state = entry.state.clone();
        let part_count = state.parts.take().map(|parts| parts.len());
        let assets = state.extras.as_mut().map(|extras| {
            let panels =
                [extras.label.take(), extras.hud.take()].map(|panel| panel.map(|panel| (panel.order, panel.look)));
            let model_nodes = extras.rig.take().map(|rig| rig.nodes.clone());
            let object = extras.tracked.take().map(|tracked| (tracked.index, tracked.delay));
            let seed = extras.emitter.take().map(|emitter| emitter.seed);
            let ground = extras.terrain.take().map(|ground| (ground.size, ground.samples, ground.heights.clone()));
            (panels, model_nodes, object, seed, ground)
        });
        let tint = world.components.styles.own_tint(state.id);
        format!("{state:?} {part_count:?} {assets:?} {tint:?} {:?} {:?} {}", entry.pose, entry.motion, entry.edited)
    });
    let pending = &world.pending;
    let sent = format!("{:?} {:?} {:?} {:?}", pending.movements, pending.edited, pending.despawned, world.summary);
    nodes.chain([sent]).collect()
}

fn apply(test: &mut TestWorld, node: Option<&str>, keys: &Json) -> crate::Result<()> {
    match node {
        Some(node) => test.world.set(node, &keys_of(keys.clone())),
        None => test.world.spawn(&keys_of(keys.clone())).map(drop),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// One world is given every change, and its twin only those that the first accepts. The two must never differ.
    /// That covers what a component remembers too, since later changes and ticks bring it out.
    #[test]
    fn a_refused_change_leaves_no_trace(changes in prop::collection::vec((change(), any::<bool>()), 1..16)) {
        let mut tried = populated();
        let mut twin = populated();
        for ((node, keys), ends_tick) in changes {
            if apply(&mut tried, node, &keys).is_ok() {
                prop_assert!(apply(&mut twin, node, &keys).is_ok());
            }
            prop_assert_eq!(describe(&tried), describe(&twin), "after {:?} was given {}", node, keys);
            if ends_tick {
                tried.next_tick();
                twin.next_tick();
            }
        }

        let mut measured = Usage::default();
        tried.world.nodes.living().for_each(|entry| measured += usage_of(&entry.state));
        for quota in [Quota::Primitives, Quota::Lights, Quota::Waters, Quota::Decals, Quota::Panels, Quota::TextBytes, Quota::Paths] {
            prop_assert_eq!(tried.world.usage[quota], measured[quota]);
        }
    }
}

#[test]
fn a_bad_each_neither_moves_a_table_nor_deletes_its_objects() {
    let mut test = populated();
    let before = describe(&test);
    let keys = json!({ "position": [5, 0, 0], "tracks": { "max_gap": 9 }, "each": { "material": "nothing" } });
    let error = test.set("fleet", keys).unwrap_err();
    assert_eq!(error.key(), ["each", "material"]);
    assert_eq!(describe(&test), before);
}

#[test]
fn the_members_of_a_group_must_fit_under_a_limit_together() {
    let mut test = TestWorld::of(json!([{ "name": "ponds", "copies": limits::WATERS + 1 }]));
    let before = describe(&test);
    assert_eq!(test.set("ponds", json!({ "each": { "water": {} } })).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(describe(&test), before);

    test.set("ponds", json!({ "copies": limits::WATERS, "each": { "water": {} } })).unwrap();
    assert_eq!(test.set("ponds", json!({ "copies": limits::WATERS + 1 })).unwrap_err().kind(), ErrorKind::Limit);
    // The table's objects take the room of the copies that they replace.
    test.set("ponds", json!({ "copies": null, "tracks": { "file": "ships.csv" } })).unwrap();
    assert_eq!(test.world.usage[Quota::Waters], 2);
}

#[test]
fn a_group_cannot_despawn_itself_through_a_member() {
    let mut test = populated();
    test.world.unparent("swarm/2").unwrap();
    test.set("swarm", json!({ "parent": "swarm/2" })).unwrap();
    assert!(test.set("swarm", json!({ "copies": 1 })).is_err());
    assert!(test.world.find("swarm/2").is_some());
}

#[test]
fn a_member_cannot_take_the_name_of_one_that_left_an_earlier_group() {
    let mut test = populated();
    test.world.unparent("swarm/2").unwrap();
    test.world.despawn("swarm").unwrap();
    let before = describe(&test);
    let spawned = test.world.spawn(&keys_of(json!({ "name": "swarm", "copies": 3 })));
    assert_eq!(spawned.unwrap_err().kind(), ErrorKind::DuplicateName);
    assert_eq!(describe(&test), before);
}

//! Tests that a group's `each` acts on its members as a `set` of each one would.

use serde_json::json;

use super::TestWorld;

#[test]
fn a_later_copy_plays_the_animation_that_replaced_an_earlier_one() {
    let held = json!({ "model": "figure.gltf", "animation": { "clip": "raise", "loop": false } });
    let mut test = TestWorld::of(json!([
        { "name": "crowd", "copies": 0, "each": held },
        { "name": "alone" },
    ]));
    test.set("crowd", json!({ "each": { "animation": "raise" } })).unwrap();
    test.set("crowd", json!({ "copies": 1 })).unwrap();
    test.set("alone", json!({ "model": "figure.gltf", "animation": "raise" })).unwrap();
    let player = |name| test.world.entry(name).unwrap().state.player();
    assert_eq!(player("crowd/0"), player("alone"));
}

#[test]
fn a_later_copy_has_no_indices_from_a_geometry_that_was_replaced() {
    let square = json!({ "positions": [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0], "indices": [0, 1, 2, 0, 2, 3] });
    let mut test = TestWorld::of(json!([{ "name": "tiles", "copies": 1, "each": { "geometry": square } }]));
    test.set("tiles", json!({ "each": { "geometry": { "positions": [0, 0, 0, 1, 0, 0, 0, 1, 0] } } })).unwrap();
    test.set("tiles", json!({ "copies": 2 })).unwrap();
    assert_eq!(test.world.entry("tiles/1").unwrap().state.parts()[0].mesh.indices.len(), 3);
}

#[test]
fn a_position_in_each_jumps_beyond_max_step() {
    let mut test = TestWorld::of(json!([{ "name": "swarm", "copies": 1, "max_step": 5 }]));
    let copy = test.world.find("swarm/0").unwrap();
    test.set("swarm", json!({ "each": { "position": [4, 0, 0] } })).unwrap();
    assert!(!test.world.has_jumped(copy));
    test.set("swarm", json!({ "each": { "position": [10, 0, 0] } })).unwrap();
    assert!(test.world.has_jumped(copy));
}

#[test]
fn a_removed_model_leaves_no_clip_playing() {
    let mut test = TestWorld::of(json!([{ "name": "figure", "model": "figure.gltf", "animation": "raise" }]));
    test.set("figure", json!({ "model": null, "animation": null })).unwrap();
    assert_eq!(test.world.entry("figure").unwrap().state.player(), Some(&Default::default()));
}

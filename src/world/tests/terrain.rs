//! Tests that the materials of a terrain's layers live as long as the terrain has them, and no longer.

use serde_json::json;

use super::TestWorld;
use crate::id::MaterialId;

fn material_of(test: &TestWorld, node: &str) -> MaterialId {
    test.world.entry(node).unwrap().state.parts()[0].material
}

#[test]
fn replaced_and_refused_layers_give_their_ids_back() {
    let mut test = TestWorld::of(json!([{ "name": "ground", "terrain": { "heightmap": "ground.r16" } }]));
    for _ in 0..50 {
        test.set("ground", json!({ "terrain": { "layers": [{}, {}] }, "material": "nothing" })).unwrap_err();
        test.set("ground", json!({ "terrain": { "layers": ["red", {}] } })).unwrap();
        // A tick adds five materials, and two of the tick before are still in use.
        assert!(material_of(&test, "ground") < 10);
        test.next_tick();
    }
    assert!(test.world.materials.is_used("red"));
    test.world.despawn("ground").unwrap();
    test.next_tick();
    assert!(!test.world.materials.is_used("red"));
}

#[test]
fn copies_share_their_layers_and_the_same_names_change_nothing() {
    let keys = json!({ "terrain": { "heightmap": "ground.r16", "layers": ["red"] } });
    let mut test = TestWorld::of(json!([{ "name": "fields", "copies": 2, "each": keys }]));
    let shared = material_of(&test, "fields/0");
    test.world.despawn("fields/0").unwrap();
    test.next_tick();
    test.set("fields/1", keys).unwrap();
    assert_eq!(material_of(&test, "fields/1"), shared);
}

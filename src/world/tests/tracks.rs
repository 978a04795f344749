//! Tests what a later `set` of `tracks` does to a table's objects.

use glam::Vec3;
use serde_json::json;

use super::TestWorld;
use crate::color::Color;
use crate::scene::NodeState;

/// Returns a world with two tables. A node named `flag` is attached to the object `fleet/a`.
fn fleet_with_a_flag() -> TestWorld {
    TestWorld::of(json!([
        { "name": "fleet", "tracks": { "file": "ships.csv" } },
        { "name": "other", "tracks": { "file": "ships.csv", "max_gap": 99 } },
        { "name": "flag", "parent": "fleet/a" },
    ]))
}

fn state<'a>(test: &'a TestWorld, name: &str) -> &'a NodeState {
    &test.world.entry(name).unwrap().state
}

#[test]
fn keys_that_change_no_data_respawn_nothing() {
    let mut test = fleet_with_a_flag();
    let ship = test.world.find("fleet/a");
    let changes = [
        json!({ "legend": true }),
        json!({ "clock": true }),
        json!({ "size": 4 }),
        json!({ "trail": 2 }),
        json!({ "color_by": "flag" }),
        json!({ "label_by": "flag" }),
        json!({ "file": "ships.csv" }),
    ];
    for tracks in changes {
        test.set("fleet", json!({ "tracks": tracks })).unwrap();
        test.next_tick();
        assert_eq!(test.world.find("fleet/a"), ship, "after {tracks}");
        assert_eq!(test.world.parent("flag").unwrap(), ship, "after {tracks}");
    }
}

#[test]
fn the_objects_that_stay_take_the_new_look_and_lose_it_again() {
    let mut test = fleet_with_a_flag();
    let look = json!({ "size": 4, "trail": 2, "color_by": "flag", "label_by": "flag" });
    test.set("fleet", json!({ "tracks": look })).unwrap();
    let ship = state(&test, "fleet/a");
    assert_eq!(test.world.pose("fleet/a").unwrap().scale, Vec3::splat(4.0));
    assert_eq!(ship.trail().unwrap().or_default().seconds(), 2.0);
    assert_eq!(ship.label().unwrap().text_bytes(), "red".len());
    assert_eq!(test.world.components.styles.own_tint(ship.id), Some(Color::hex(0xff0000).packed()));

    let plain = json!({ "size": null, "trail": null, "color_by": "none", "label_by": null });
    test.set("fleet", json!({ "tracks": plain })).unwrap();
    let ship = state(&test, "fleet/a");
    assert_eq!(test.world.pose("fleet/a").unwrap().scale, Vec3::ONE);
    assert!(ship.trail().is_none() && ship.label().is_none());
    assert_eq!(test.world.components.styles.own_tint(ship.id), None);
}

#[test]
fn a_model_given_later_replaces_the_marker() {
    let mut test = fleet_with_a_flag();
    test.set("fleet", json!({ "each": { "model": "figure.gltf" } })).unwrap();
    let ship = state(&test, "fleet/a");
    assert!(ship.rig().is_some() && ship.parts().is_empty() && ship.line().is_none());
}

#[test]
fn a_change_of_data_respawns_the_objects() {
    let mut test = fleet_with_a_flag();
    let ship = test.world.find("fleet/a").unwrap();
    test.set("fleet", json!({ "tracks": { "unit": "km" } })).unwrap();
    assert!(!test.world.contains(ship));
    assert_eq!(test.world.find("flag"), None);
    assert!(test.world.find("fleet/a").is_some());
}

#[test]
fn the_clock_goes_with_the_last_table_that_asks_for_it() {
    let mut test = fleet_with_a_flag();
    let shows_clock = |test: &TestWorld| {
        test.world.nodes.living().any(|entry| entry.state.figure().is_some_and(|figure| figure.shows_clock))
    };
    for name in ["fleet", "other"] {
        test.set(name, json!({ "tracks": { "clock": true } })).unwrap();
    }
    test.set("other", json!({ "tracks": null })).unwrap();
    test.next_tick();
    assert!(shows_clock(&test));
    test.world.despawn("fleet").unwrap();
    test.next_tick();
    assert!(!shows_clock(&test));
}

//! Tests of a table's objects: how they compose with their own movements, and which of them a frame touches.

use std::fmt::Write;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use super::{Fixture, alike, assert_near, named};
use crate::color::Color;
use crate::keys::{Node, Panel, Shape, Spin, Tracks, Up};
use crate::limits;
use crate::scene::{Lens, Ray, Viewpoint};

/// One object goes along +Z at 2 m/s, so its track does not turn it.
const ALONG_Z: &str = "id,t,x,y,z\na,0,0,0,0\na,1,0,0,2\na,2,0,0,4\n";

fn keys() -> Tracks {
    Tracks::new().file("t.csv").id("id").time("t").x("x").y("y").z("z").up(Up::Y)
}

fn fixture(table: &str, keys: Tracks, each: Node) -> Fixture {
    Fixture::with_table(table, 1 << 24, &[named("log").tracks(keys).each(each.mesh(Shape::Cube))])
}

fn trail(fixture: &Fixture, name: &str) -> Vec<Vec3> {
    let paths = &fixture.playback.paths;
    let ring = paths.by_slot[&fixture.node(name).unwrap().id.slot()].ring;
    (0..ring.count).map(|index| paths.rings.get(&ring, index).position).collect()
}

/// Returns the text and the width of each label that a camera far out on +Z sees.
fn labels(fixture: &Fixture) -> Vec<(String, f32)> {
    let viewpoint = Viewpoint::new(100.0 * Vec3::Z, Quat::IDENTITY, Lens::Perspective { fov: 45.0 });
    let scene = fixture.playback.at(fixture.moment, Some(&viewpoint));
    let placed = scene.placed_labels(1.0).into_iter();
    placed.map(|label| (label.state.text.as_ref().unwrap().text().to_owned(), label.rect.size().x)).collect()
}

fn label_texts(fixture: &Fixture) -> Vec<String> {
    labels(fixture).into_iter().map(|(text, _)| text).collect()
}

#[test]
fn a_label_shows_the_current_rows_value_in_any_order_of_times_and_of_rows() {
    let table = "id,t,x,y,z,flight\na,3,0,0,3,4444\nb,0,20,0,0,7\na,0,0,0,0,1\na,1,0,0,1,22\na,2,0,0,2,\nb,4,20,0,0,7\na,4,0,0,4,1\n";
    let mut fixture = fixture(table, keys().label_by("flight"), Node::new());
    let cases: [(f64, &[&str]); 8] = [
        (0.0, &["1", "7"]),
        (9.99, &["1", "7"]),
        (10.0, &["22", "7"]),
        (35.0, &["4444", "7"]),
        (25.0, &["7"]),
        (15.0, &["22", "7"]),
        (40.0, &["1", "7"]),
        (5.0, &["1", "7"]),
    ];
    for (ticks, due) in cases {
        assert_eq!(label_texts(fixture.show(ticks)), due, "at {ticks}");
    }
    // A digit of DejaVu Sans is 1303 of 2048 units wide. The font size is 14, and each side has 0.2 ems of padding.
    let width = labels(fixture.show(15.0))[0].1;
    assert!((width - 14.0 * (2.0 * 1303.0 / 2048.0 + 0.4)).abs() < 1e-3, "{width}");
}

#[test]
fn a_label_follows_its_rows_through_a_new_look_until_logic_gives_it_a_text() {
    let table = "id,t,x,y,z,state\na,0,0,0,0,parked\na,1,0,0,1,taxi\na,2,0,0,2,air\na,3,0,0,3,air\n";
    let mut fixture = fixture(table, keys().label_by("state"), Node::new());
    fixture.set("log/a", Node::new().label(Panel::new().font_size(30.0)));
    assert_eq!(label_texts(fixture.show(15.0)), ["taxi"]);
    fixture.set("log/a", Node::new().label("parked"));
    assert_eq!(label_texts(fixture.show(25.0)), ["parked"]);
    fixture.set("log", Node::new().tracks(Tracks::new().label_by("z")));
    assert_eq!(label_texts(fixture.show(27.0)), ["2"]);
}

#[test]
#[ignore = "needs a system font with Devanagari"]
fn a_rows_label_takes_the_letters_that_its_font_lacks_from_the_systems_fonts() {
    let first_glyph = |later: &str| {
        let table = format!("id,t,x,y,z,note\na,0,0,0,0,क\na,1,0,0,1,{later}\n");
        let fixture = fixture(&table, keys().label_by("note"), Node::new());
        let viewpoint = Viewpoint::new(100.0 * Vec3::Z, Quat::IDENTITY, Lens::Perspective { fov: 45.0 });
        let scene = fixture.playback.at(fixture.moment, Some(&viewpoint));
        Arc::clone(&scene.placed_labels(1.0)[0].state.text.as_ref().unwrap().glyphs[0].glyph)
    };
    // A label that never changes is shaped by the world.
    assert!(Arc::ptr_eq(&first_glyph("a longer text"), &first_glyph("क")));
}

#[test]
fn a_column_with_more_text_than_a_world_may_hold_labels_every_row() {
    let rows = limits::WORLD_TEXT_BYTES / 200 + 100;
    let mut table = String::from("id,t,x,y,z,note\n");
    for row in 0..rows {
        writeln!(table, "a,{},0,0,0,{row:x<250}", row as f64 / 1000.0).unwrap();
    }
    let mut fixture = fixture(&table, keys().label_by("note"), Node::new());
    for row in [10_000, 17] {
        assert_eq!(label_texts(fixture.show((f64::from(row) + 0.5) / 100.0)), [format!("{row:x<200}")]);
    }
}

#[test]
fn the_spin_and_velocity_of_each_blend_between_ticks_on_top_of_the_track() {
    let each = Node::new().spin(Spin::new().degrees_per_second(90.0)).velocity([3.0, 0.0, 0.0]);
    let mut fixture = fixture(ALONG_Z, keys(), each);
    for ticks in [0.0, 0.25, 0.5, 1.0, 9.75, 10.5, 19.9, 3.3] {
        let seconds = ticks as f32 / 10.0;
        let rotation = Quat::from_rotation_y((90.0 * seconds).to_radians());
        let due = Affine3A::from_rotation_translation(rotation, Vec3::new(3.0, 0.0, 2.0) * seconds);
        let shown = fixture.show(ticks).matrix("log/a");
        assert!(alike(shown, due), "{shown} at {ticks}");
    }
}

#[test]
fn a_trail_follows_its_objects_own_velocity_and_its_parent_between_ticks() {
    let mut fixture = fixture(ALONG_Z, keys().trail(8.0), Node::new().velocity([3.0, 0.0, 0.0]));
    assert_near(trail(fixture.show(0.25), "log/a")[1], [0.075, 0.0, 2.0]);
    assert_near(trail(fixture.show(0.75), "log/a")[1], [0.225, 0.0, 2.0]);
    fixture.set("log/a", Node::new().velocity(Vec3::ZERO));
    fixture.set("log", Node::new().position([0.0, 8.0, 0.0]));
    assert_near(trail(fixture.show(2.0), "log/a")[1], [0.6, 0.0, 2.0]);
    assert_near(trail(fixture.show(2.5), "log/a")[1], [0.6, 4.0, 2.0]);
}

#[test]
fn a_ray_meets_an_object_that_both_its_track_and_its_velocity_move() {
    let mut fixture = fixture(ALONG_Z, keys(), Node::new().velocity([50.0, 0.0, 0.0]));
    let viewpoint = Viewpoint::new(Vec3::Y, Quat::IDENTITY, Lens::Perspective { fov: 45.0 });
    for ticks in [0.1, 0.9, 5.5, 12.2, 2.1] {
        let above = Vec3::new(50.0, 0.0, 2.0) * ticks as f32 / 10.0 + 5.0 * Vec3::Y;
        let hit = fixture.show(ticks).playback.cast(&Ray::new(above, Vec3::NEG_Y), &viewpoint);
        assert_near(hit.expect("the ray meets the cube").position, above.with_y(0.5));
    }
}

#[test]
fn a_frame_changes_only_the_objects_that_pass_a_row_in_either_direction() {
    // Object n has a row at n hundredths past each second.
    let mut table = String::from("id,t,x,y,z\n");
    for object in 0..100 {
        for second in 0..4 {
            writeln!(table, "{object},{second}.{object:02},{object},0,{second}").unwrap();
        }
    }
    let mut fixture = fixture(&table, keys(), Node::new());
    fixture.show(20.15);
    for (ticks, objects) in [(20.19, 0..0), (20.45, 2..5), (23.05, 5..31), (23.01, 0..0), (23.15, 31..32)] {
        let seen = fixture.playback.version();
        let playback = &fixture.show(ticks).playback;
        let name = |slot| playback.slot(slot).unwrap().name.as_deref().unwrap().to_owned();
        let changed = Vec::from_iter(playback.tracks_since(seen).indices().into_iter().map(name));
        assert_eq!(changed, Vec::from_iter(objects.map(|object| format!("log/{object}"))), "at {ticks}");
        assert!(playback.movements_since(seen).is_empty() && playback.nodes_since(seen).is_empty());
    }
    let seen = fixture.playback.version();
    assert_eq!(fixture.show(23.05).playback.tracks_since(seen).count(), 1);
}

#[test]
fn a_rows_tint_outlasts_a_tick_that_restyles_its_object() {
    let table = "id,t,x,y,z,c\na,0,0,0,0,#ff0000\na,1,0,0,2,#00ff00\na,2,0,0,4,#0000ff\n";
    let mut fixture = fixture(table, keys().color_by("c"), Node::new());
    fixture.show(12.0).set("log/a", Node::new().glow(Color::WHITE));
    for ticks in [12.5, 13.0, 14.0] {
        let slot = fixture.show(ticks).node("log/a").unwrap().id.slot();
        let row = fixture.playback.styles.rows[slot as usize];
        assert_eq!([row.start.tint, row.end.shade.tint], [Color::hex(0x00ff00).packed(); 2], "at {ticks}");
    }
}

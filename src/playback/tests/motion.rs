//! Tests of what blends, what holds and what jumps between two ticks.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Affine3A, Vec3};

use super::{Fixture, alike, assert_near, at_x, named};
use crate::color::Color;
use crate::keys::{Camera, Environment, Fog, Light, Material, Motion, Node, Shape, Spin};
use crate::scene::Lens;

fn turned_about_y(degrees: f32) -> Affine3A {
    Affine3A::from_rotation_y(degrees.to_radians())
}

#[test]
fn a_spin_is_at_90_degrees_at_half_a_second_and_at_99_between_ticks() {
    let mut fixture = Fixture::of(&[named("cube").spin(Spin::new().degrees_per_second(180.0))]);
    assert!(alike(fixture.show(5.0).matrix("cube"), turned_about_y(90.0)));
    assert!(alike(fixture.show(5.5).matrix("cube"), turned_about_y(99.0)));
}

#[test]
fn the_child_of_a_turning_hub_travels_an_arc() {
    let mut fixture = Fixture::of(&[named("hub"), at_x(1.0).name("child").parent("hub")]);
    fixture.set("hub", Node::new().rotation([0.0, 0.0, 90.0]));
    fixture.show(0.5).assert_at("child", [FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0]);
}

#[test]
fn a_set_rotation_goes_the_short_way_and_turns_come_on_top() {
    let mut fixture = Fixture::of(&[named("short"), named("both")]);
    fixture.tick(|world| {
        world.set("short", &Node::new().rotation([0.0, 270.0, 0.0]))?;
        world.set("both", &Node::new().rotation([0.0, 270.0, 0.0]))?;
        world.turn("both", Vec3::Y, 1000.0)
    });
    fixture.show(0.25);
    assert!(alike(fixture.matrix("short"), turned_about_y(-22.5)));
    assert!(alike(fixture.matrix("both"), turned_about_y(250.0 - 22.5)));
}

#[test]
fn a_node_spawned_and_then_set_is_only_ever_where_it_was_set() {
    let mut fixture = Fixture::of(&[]);
    fixture.tick(|world| world.spawn(&named("new")).and_then(|new| world.set(new, &at_x(5.0))));
    assert!(fixture.show(0.99).node("new").is_none());
    for ticks in [1.0, 1.5, 2.0] {
        fixture.show(ticks).assert_at("new", [5.0, 0.0, 0.0]);
    }
}

#[test]
fn a_node_in_a_reused_slot_takes_nothing_from_the_last() {
    let mut fixture = Fixture::of(&[named("old").light(Light::new())]);
    let old = fixture.world.find("old").unwrap();
    fixture.tick(|world| world.set(old, &at_x(10.0)).and_then(|()| world.despawn(old)));
    let new = fixture.tick(|world| world.spawn(&at_x(-3.0).name("new")));
    assert_eq!(new.slot(), old.slot());
    assert!(!fixture.world.contains(old));
    fixture.show(2.0).assert_at("new", [-3.0, 0.0, 0.0]);
    assert!(fixture.playback.node(old).is_none() && fixture.playback.lights.is_empty());
}

#[test]
fn a_stepped_node_holds_until_its_tick() {
    let mut fixture = Fixture::of(&[named("pawn").motion(Motion::Stepped)]);
    fixture.set("pawn", at_x(1.0));
    fixture.show(0.99).assert_at("pawn", Vec3::ZERO);
    fixture.show(1.0).assert_at("pawn", Vec3::X);
}

#[test]
fn a_curved_throw_at_600_ms_ticks_stays_on_its_parabola() {
    let thrown = |t: f32| Vec3::new(4.0 * t, 20.0 * t - 9.81 / 2.0 * t * t, 0.0);
    let mut fixture = Fixture::ticking_every(600, &[named("curved").motion(Motion::Curved), named("chord")]);
    for tick in 1..=7 {
        let keys = Node::new().position(thrown(0.6 * tick as f32));
        fixture.tick(|world| world.set("curved", &keys).and_then(|()| world.set("chord", &keys)));
    }
    for eighths in 8..56 {
        let due = thrown(0.6 * eighths as f32 / 8.0);
        fixture.show(f64::from(eighths) / 8.0).assert_at("curved", due);
        if eighths % 8 == 4 {
            fixture.assert_at("chord", due - Vec3::Y * (9.81 * 0.6 * 0.6 / 8.0));
        }
    }
}

#[test]
fn a_throw_straight_up_rounds_a_top_that_lies_between_two_equal_heights() {
    // The height is 15t − 5t², which peaks at 1.5 s.
    let mut fixture = Fixture::ticking_every(600, &[named("ball").motion(Motion::Curved)]);
    for y in [7.2, 10.8, 10.8, 7.2] {
        fixture.set("ball", Node::new().position([0.0, y, 0.0]));
    }
    fixture.show(2.5).assert_at("ball", [0.0, 11.25, 0.0]);
    fixture.show(3.5).assert_at("ball", [0.0, 9.45, 0.0]);
}

#[test]
fn a_curve_restarts_at_a_teleport_and_stops_without_overshooting() {
    let mut fixture = Fixture::of(&[named("ball").motion(Motion::Curved)]);
    fixture.set("ball", at_x(8.0));
    fixture.tick(|world| world.set("ball", &at_x(16.0)).and_then(|()| world.teleport("ball", &at_x(100.0))));
    fixture.set("ball", at_x(101.0));
    fixture.set("ball", at_x(101.0));
    fixture.show(2.5).assert_at("ball", [100.5, 0.0, 0.0]);
    fixture.show(3.5).assert_at("ball", [101.0, 0.0, 0.0]);
}

#[test]
fn setting_a_parent_keeps_the_local_pose_and_jumps() {
    let mut fixture = Fixture::of(&[at_x(100.0).name("far"), at_x(1.0).name("child")]);
    fixture.set("child", Node::new().parent("far"));
    fixture.show(0.99).assert_at("child", Vec3::X);
    fixture.show(1.0).assert_at("child", [101.0, 0.0, 0.0]);
}

#[test]
fn reparenting_keeps_the_signs_of_a_scale_and_the_rotation_of_a_flat_node() {
    for scale in [Vec3::new(1.0, -1.0, 1.0), Vec3::NEG_ONE, Vec3::ZERO] {
        let child = named("child").rotation([0.0, 30.0, 0.0]).scale(scale);
        let mut fixture = Fixture::of(&[named("boat").rotation([0.0, 90.0, 0.0]).scale(2.0), child]);
        fixture.tick(|world| world.reparent("child", "boat"));
        assert_near(fixture.world.pose("child").unwrap().scale, scale / 2.0);
        fixture.set("child", Node::new().scale(0.5));
        assert!(alike(fixture.show(2.0).matrix("child"), turned_about_y(30.0)), "{scale}");
    }
}

#[test]
fn a_scale_that_changes_sign_keeps_its_size_until_its_tick() {
    let mut fixture = Fixture::of(&[named("card")]);
    fixture.set("card", Node::new().scale(-1.0));
    assert_eq!([0.5, 0.75, 1.0].map(|tick| fixture.show(tick).matrix("card").matrix3.determinant()), [1.0, 1.0, -1.0]);
    assert!(fixture.node("card").unwrap().may_be_mirrored);
}

#[test]
fn all_that_is_drawn_under_a_negative_scale_knows_of_it_and_nothing_else_does() {
    let under = |name: &str, parent: &str| named(name).parent(parent);
    let nodes = [named("card"), under("left", "card"), under("gone", "left"), under("kept", "card"), named("other")];
    let mut fixture = Fixture::of(&nodes);
    // `gone` and `left` are still under the card on the way to this tick.
    fixture.tick(|world| {
        world.despawn("gone")?;
        world.unparent("left")?;
        world.set("card", &Node::new().scale(-1.0))?;
        world.spawn(&under("new", "kept"))
    });
    let knows = |fixture: &Fixture, name| fixture.node(name).unwrap().may_be_mirrored;
    fixture.show(0.9);
    assert_eq!(["left", "gone", "kept", "other"].map(|name| knows(&fixture, name)), [true, true, true, false]);
    assert!(knows(fixture.show(1.0), "new"));
}

#[test]
fn lights_lenses_materials_and_atmosphere_blend_while_all_else_holds() {
    let light = Light::new().intensity(0.0).range(2.0).cone(20.0).color(Color::hex(0x000000));
    let mut fixture = Fixture::of(&[named("both").light(light).camera(Camera::new().fov(30.0))]);
    fixture.tick(|world| world.set_material("paint", &Material::new().roughness(0.0)));
    fixture.tick(|world| {
        let light = Light::new().intensity(10.0).range(4.0).cone(40.0).color(Color::hex(0xff0000)).shadows(true);
        world.set("both", &Node::new().light(light).camera(Camera::new().fov(60.0)).visible(false))?;
        world.set_material("paint", &Material::new().roughness(1.0).unlit(true))?;
        world.set_environment(&Environment::new().ambient(0.0).fog(Fog::new().density(0.5)))
    });
    let Fixture { playback, moment, .. } = fixture.show(1.5);
    let (&slot, lamp) = playback.lights.first_key_value().unwrap();
    let lamp = lamp.at(*moment);
    let atmosphere = playback.atmosphere.at(*moment);
    let paint = playback.materials.last().unwrap();
    assert_near(Vec3::new(lamp.intensity, lamp.range.unwrap(), lamp.cone.to_degrees()), [5.0, 3.0, 30.0]);
    assert_near(lamp.color, [0.5, 0.0, 0.0]);
    assert_eq!(playback.lenses[&slot].at(*moment), Lens::Perspective { fov: 45.0 });
    assert_eq!((atmosphere.ambient, atmosphere.fog_density), (0.5, 0.25));
    assert_eq!((paint.from.factors.roughness, paint.to.roughness), (0.0, 1.0));
    assert!(!lamp.shadows && !paint.from.unlit && playback.slot(slot).unwrap().visible);
}

#[test]
fn sun_and_framing_are_decided_once_at_the_first_tick_with_anything_to_draw() {
    let cube = Node::new().mesh(Shape::Cube);
    let components = Node::new().light(Light::new()).camera(Camera::new());
    for (first, second, chosen_for_it) in [(&cube, &components, true), (&components, &cube, false)] {
        let mut fixture = Fixture::of(&[]);
        fixture.tick(|world| world.spawn(first));
        fixture.tick(|world| world.spawn(second));
        let summary = fixture.show(2.0).playback.summary;
        assert_eq!([summary.drawing.default_sun, summary.camera.node.is_none()], [chosen_for_it; 2]);
    }
}

#[test]
fn a_scene_that_lost_its_camera_takes_the_next_to_come() {
    let mut fixture = Fixture::of(&[Node::new().mesh(Shape::Cube), named("first").camera(Camera::new())]);
    fixture.tick(|world| world.despawn("first"));
    let second = fixture.tick(|world| world.spawn(&Node::new().camera(Camera::new())));
    assert_eq!(fixture.show(1.9).playback.summary.camera.node, None);
    assert_eq!(fixture.show(2.0).playback.summary.camera.node, Some(second));
}

#[test]
fn a_tick_in_which_nothing_moves_sends_nothing() {
    let mut fixture = Fixture::of(&[named("arm").model("arm.glb"), named("mover")]);
    fixture.set("mover", at_x(1.0));
    let version = fixture.show(1.0).playback.version();
    fixture.show(3.5).assert_at("mover", Vec3::X);
    assert_eq!(fixture.playback.version(), version);
}

#[test]
fn what_is_hidden_decides_neither_sun_nor_framing() {
    let mut fixture = Fixture::of(&[named("pool").visible(false), at_x(50.0).mesh(Shape::Cube).parent("pool")]);
    assert!(!fixture.playback.summary.framing.has_drawn);
    fixture.set("pool", Node::new().visible(true));
    let subject = fixture.show(1.0).playback.summary.framing.subject.unwrap();
    assert!(subject.center.distance(Vec3::X * 50.0) < 3.0, "{subject:?}");
}

#[test]
fn the_default_sun_follows_its_key() {
    let mut fixture = Fixture::of(&[]);
    for (tick, wanted) in (1..).zip([false, true, false, true]) {
        fixture.tick(|world| {
            if tick == 2 {
                world.spawn(&Node::new().mesh(Shape::Cube))?;
            }
            world.set_environment(&crate::Environment::new().default_sun(wanted))
        });
        assert_eq!(fixture.show(f64::from(tick)).playback.summary.drawing.default_sun, wanted);
    }
}

#[test]
fn a_slow_node_far_from_the_origin_keeps_its_speed() {
    let mut fixture = Fixture::ticking_every(1, &[at_x(300.0).name("snail").velocity([0.01, 0.0, 0.0])]);
    fixture.show(5000.0).assert_at("snail", [300.05, 0.0, 0.0]);
}

#[test]
fn a_removed_material_keeps_its_look_while_worn_and_then_gives_up_its_room() {
    let mut fixture = Fixture::of(&[]);
    let rough = |roughness: f32| crate::Material::new().roughness(roughness);
    fixture.tick(|world| {
        world.set_material("kept", &rough(0.25))?;
        world.spawn(&named("user").mesh(Shape::Cube).material("kept"))?;
        world.remove_material("kept");
        assert!(world.spawn(&Node::new().material("kept")).is_err());
        Ok(())
    });
    for _ in 0..2000 {
        fixture.tick(|world| world.set_material("brief", &rough(1.0)).map(|()| world.remove_material("brief")));
    }
    let used = fixture.show(2001.0).node("user").unwrap().parts()[0].material;
    assert_eq!(fixture.playback.materials[used as usize].from.factors.roughness, 0.25);
    assert!(fixture.playback.materials.len() < 300, "{}", fixture.playback.materials.len());
}

#[test]
fn behaviours_stay_with_their_nodes_as_others_lose_theirs() {
    let mover = |name: &str, speed: f32| named(name).velocity([speed, 0.0, 0.0]);
    let mut fixture = Fixture::of(&[mover("a", 10.0), mover("b", 20.0), mover("c", 30.0), named("d")]);
    fixture.tick(|world| world.despawn("a").and(world.despawn("d")));
    fixture.set("c", Node::new().velocity([-10.0, 0.0, 0.0]));
    fixture.set("b", Node::new().velocity(Vec3::ZERO));
    fixture.show(5.0).assert_at("b", [6.0, 0.0, 0.0]);
    fixture.assert_at("c", [3.0, 0.0, 0.0]);
}

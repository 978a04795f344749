//! What glides, what holds and what jumps between two ticks.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Affine3A, Vec3};

use super::{Play, alike, assert_near, at_x, named};
use crate::scene::keys::{Camera, Environment, Fog, Light, Material, Motion, Node, Shape, Spin};
use crate::scene::{Color, Lens};

fn turned_about_y(degrees: f32) -> Affine3A {
    Affine3A::from_rotation_y(degrees.to_radians())
}

#[test]
fn a_spin_is_at_90_degrees_at_half_a_second_and_at_99_between_ticks() {
    let mut play = Play::of(&[named("cube").spin(Spin::new().degrees_per_second(180.0))]);
    assert!(alike(play.show(5.0).matrix("cube"), turned_about_y(90.0)));
    assert!(alike(play.show(5.5).matrix("cube"), turned_about_y(99.0)));
}

#[test]
fn the_child_of_a_turning_hub_travels_an_arc() {
    let mut play = Play::of(&[named("hub"), at_x(1.0).name("child").parent("hub")]);
    play.set("hub", Node::new().rotation([0.0, 0.0, 90.0]));
    play.show(0.5).assert_at("child", [FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0]);
}

#[test]
fn a_set_rotation_goes_the_short_way_and_turns_come_on_top() {
    let mut play = Play::of(&[named("short"), named("both")]);
    play.tick(|world| {
        world.set("short", &Node::new().rotation([0.0, 270.0, 0.0]))?;
        world.set("both", &Node::new().rotation([0.0, 270.0, 0.0]))?;
        world.turn("both", Vec3::Y, 1000.0)
    });
    play.show(0.25);
    assert!(alike(play.matrix("short"), turned_about_y(-22.5)));
    assert!(alike(play.matrix("both"), turned_about_y(250.0 - 22.5)));
}

#[test]
fn a_node_spawned_and_then_set_is_only_ever_where_it_was_set() {
    let mut play = Play::of(&[]);
    play.tick(|world| world.spawn(&named("new")).and_then(|new| world.set(new, &at_x(5.0))));
    assert!(play.show(0.99).node("new").is_none());
    for ticks in [1.0, 1.5, 2.0] {
        play.show(ticks).assert_at("new", [5.0, 0.0, 0.0]);
    }
}

#[test]
fn a_node_in_a_reused_slot_takes_nothing_from_the_last() {
    let mut play = Play::of(&[named("old").light(Light::new())]);
    let old = play.world.find("old").unwrap();
    play.tick(|world| world.set(old, &at_x(10.0)).and_then(|()| world.despawn(old)));
    let new = play.tick(|world| world.spawn(&at_x(-3.0).name("new")));
    assert_eq!(new.slot(), old.slot());
    assert!(!play.world.contains(old));
    play.show(2.0).assert_at("new", [-3.0, 0.0, 0.0]);
    assert!(play.stage.node(old).is_none() && play.stage.lights.is_empty());
}

#[test]
fn a_stepped_node_holds_until_its_tick() {
    let mut play = Play::of(&[named("pawn").motion(Motion::Stepped)]);
    play.set("pawn", at_x(1.0));
    play.show(0.99).assert_at("pawn", Vec3::ZERO);
    play.show(1.0).assert_at("pawn", Vec3::X);
}

#[test]
fn a_curved_throw_at_600_ms_ticks_stays_on_its_parabola() {
    let thrown = |t: f32| Vec3::new(4.0 * t, 20.0 * t - 9.81 / 2.0 * t * t, 0.0);
    let mut play = Play::ticking_every(600, &[named("curved").motion(Motion::Curved), named("chord")]);
    for tick in 1..=7 {
        let keys = Node::new().position(thrown(0.6 * tick as f32));
        play.tick(|world| world.set("curved", &keys).and_then(|()| world.set("chord", &keys)));
    }
    for eighths in 8..56 {
        let due = thrown(0.6 * eighths as f32 / 8.0);
        play.show(f64::from(eighths) / 8.0).assert_at("curved", due);
        if eighths % 8 == 4 {
            play.assert_at("chord", due - Vec3::Y * (9.81 * 0.6 * 0.6 / 8.0));
        }
    }
}

#[test]
fn a_throw_straight_up_rounds_a_top_that_lies_between_two_equal_heights() {
    // 15t − 5t², which peaks at 1.5 s.
    let mut play = Play::ticking_every(600, &[named("ball").motion(Motion::Curved)]);
    for y in [7.2, 10.8, 10.8, 7.2] {
        play.set("ball", Node::new().position([0.0, y, 0.0]));
    }
    play.show(2.5).assert_at("ball", [0.0, 11.25, 0.0]);
    play.show(3.5).assert_at("ball", [0.0, 9.45, 0.0]);
}

#[test]
fn a_curve_restarts_at_a_teleport_and_stops_without_overshooting() {
    let mut play = Play::of(&[named("ball").motion(Motion::Curved)]);
    play.set("ball", at_x(8.0));
    play.tick(|world| world.set("ball", &at_x(16.0)).and_then(|()| world.teleport("ball", &at_x(100.0))));
    play.set("ball", at_x(101.0));
    play.set("ball", at_x(101.0));
    play.show(2.5).assert_at("ball", [100.5, 0.0, 0.0]);
    play.show(3.5).assert_at("ball", [101.0, 0.0, 0.0]);
}

#[test]
fn setting_a_parent_keeps_the_local_pose_and_jumps() {
    let mut play = Play::of(&[at_x(100.0).name("far"), at_x(1.0).name("child")]);
    play.set("child", Node::new().parent("far"));
    play.show(0.99).assert_at("child", Vec3::X);
    play.show(1.0).assert_at("child", [101.0, 0.0, 0.0]);
}

#[test]
fn reparenting_keeps_the_signs_of_a_scale_and_the_rotation_of_a_flat_node() {
    for scale in [Vec3::new(1.0, -1.0, 1.0), Vec3::NEG_ONE, Vec3::ZERO] {
        let child = named("child").rotation([0.0, 30.0, 0.0]).scale(scale);
        let mut play = Play::of(&[named("boat").rotation([0.0, 90.0, 0.0]).scale(2.0), child]);
        play.tick(|world| world.reparent("child", "boat"));
        assert_near(play.world.pose("child").unwrap().scale, scale / 2.0);
        play.set("child", Node::new().scale(0.5));
        assert!(alike(play.show(2.0).matrix("child"), turned_about_y(30.0)), "{scale}");
    }
}

#[test]
fn the_stage_knows_of_a_negative_scale_before_its_tick_is_reached() {
    let mut play = Play::of(&[named("card")]);
    play.set("card", Node::new().scale(-1.0));
    assert!(play.show(0.5).matrix("card").is_finite());
    assert!(play.show(0.75).matrix("card").matrix3.determinant() < 0.0 && play.stage.summary.mirrors);
}

#[test]
fn lights_lenses_materials_and_air_blend_while_all_else_holds() {
    let light = Light::new().intensity(0.0).range(2.0).cone(20.0).color(Color::hex(0x000000));
    let mut play = Play::of(&[named("both").light(light).camera(Camera::new().fov(30.0))]);
    play.tick(|world| world.set_material("paint", &Material::new().roughness(0.0)));
    play.tick(|world| {
        let light = Light::new().intensity(10.0).range(4.0).cone(40.0).color(Color::hex(0xff0000)).shadows(true);
        world.set("both", &Node::new().light(light).camera(Camera::new().fov(60.0)).visible(false))?;
        world.set_material("paint", &Material::new().roughness(1.0).unlit(true))?;
        world.set_environment(&Environment::new().ambient(0.0).fog(Fog::new().density(0.5)))
    });
    let Play { stage, moment, .. } = play.show(1.5);
    let (&slot, lamp) = stage.lights.first_key_value().unwrap();
    let (lamp, air, paint) = (lamp.at(*moment), stage.air.at(*moment), stage.surfaces.last().unwrap());
    assert_near(Vec3::new(lamp.intensity, lamp.range.unwrap(), lamp.cone.to_degrees()), [5.0, 3.0, 30.0]);
    assert_near(lamp.color, [0.5, 0.0, 0.0]);
    assert_eq!(stage.lenses[&slot].at(*moment), Lens::Perspective { fov: 45.0 });
    assert_eq!((air.ambient, air.fog_density), (0.5, 0.25));
    assert_eq!((paint.surface.factors.roughness, paint.heading.roughness), (0.0, 1.0));
    assert!(!lamp.shadows && !paint.surface.unlit && stage.slot(slot).unwrap().visible);
}

#[test]
fn sun_and_framing_are_decided_once_at_the_first_tick_with_anything_to_draw() {
    let cube = Node::new().mesh(Shape::Cube);
    let fixtures = Node::new().light(Light::new()).camera(Camera::new());
    for (first, second, chosen_for_it) in [(&cube, &fixtures, true), (&fixtures, &cube, false)] {
        let mut play = Play::of(&[]);
        play.tick(|world| world.spawn(first));
        play.tick(|world| world.spawn(second));
        let summary = play.show(2.0).stage.summary;
        assert_eq!([summary.default_sun, summary.camera.is_none()], [chosen_for_it; 2]);
    }
}

#[test]
fn a_scene_that_lost_its_camera_takes_the_next_to_come() {
    let mut play = Play::of(&[Node::new().mesh(Shape::Cube), named("first").camera(Camera::new())]);
    play.tick(|world| world.despawn("first"));
    let second = play.tick(|world| world.spawn(&Node::new().camera(Camera::new())));
    assert_eq!(play.show(1.9).stage.summary.camera, None);
    assert_eq!(play.show(2.0).stage.summary.camera, Some(second));
}

#[test]
fn a_tick_in_which_nothing_moves_sends_nothing() {
    let mut play = Play::of(&[named("arm").model("arm.glb"), named("mover")]);
    play.set("mover", at_x(1.0));
    play.show(1.0).stage.dirty.clear();
    play.show(3.5).assert_at("mover", Vec3::X);
    assert!(play.stage.dirty.movements.indices().is_empty() && play.stage.dirty.nodes.indices().is_empty());
}

#[test]
fn what_is_hidden_decides_neither_sun_nor_framing() {
    let mut play = Play::of(&[named("pool").visible(false), at_x(50.0).mesh(Shape::Cube).parent("pool")]);
    assert!(!play.stage.summary.opened);
    play.set("pool", Node::new().visible(true));
    let subject = play.show(1.0).stage.subject().unwrap();
    assert!(subject.center.distance(Vec3::X * 50.0) < 3.0, "{subject:?}");
}

#[test]
fn the_default_sun_follows_its_key() {
    let mut play = Play::of(&[]);
    for (tick, wanted) in (1..).zip([false, true, false, true]) {
        play.tick(|world| {
            if tick == 2 {
                world.spawn(&Node::new().mesh(Shape::Cube))?;
            }
            world.set_environment(&crate::Environment::new().default_sun(wanted))
        });
        assert_eq!(play.show(f64::from(tick)).stage.summary.default_sun, wanted);
    }
}

#[test]
fn a_slow_node_far_from_the_origin_keeps_its_speed() {
    let mut play = Play::ticking_every(1, &[at_x(300.0).name("snail").velocity([0.01, 0.0, 0.0])]);
    play.show(5000.0).assert_at("snail", [300.05, 0.0, 0.0]);
}

#[test]
fn a_removed_material_keeps_its_look_while_worn_and_then_gives_up_its_room() {
    let mut play = Play::of(&[]);
    let rough = |roughness: f32| crate::Material::new().roughness(roughness);
    play.tick(|world| {
        world.set_material("kept", &rough(0.25))?;
        world.spawn(&named("wearer").mesh(Shape::Cube).material("kept"))?;
        world.remove_material("kept");
        assert!(world.spawn(&Node::new().material("kept")).is_err());
        Ok(())
    });
    for _ in 0..2000 {
        play.tick(|world| world.set_material("brief", &rough(1.0)).map(|()| world.remove_material("brief")));
    }
    let worn = play.show(2001.0).node("wearer").unwrap().parts()[0].surface;
    assert_eq!(play.stage.surfaces[worn as usize].surface.factors.roughness, 0.25);
    assert!(play.stage.surfaces.len() < 300, "{}", play.stage.surfaces.len());
}

#[test]
fn behaviours_stay_with_their_nodes_as_others_lose_theirs() {
    let mover = |name: &str, speed: f32| named(name).velocity([speed, 0.0, 0.0]);
    let mut play = Play::of(&[mover("a", 10.0), mover("b", 20.0), mover("c", 30.0), named("d")]);
    play.tick(|world| world.despawn("a").and(world.despawn("d")));
    play.set("c", Node::new().velocity([-10.0, 0.0, 0.0]));
    play.set("b", Node::new().velocity(Vec3::ZERO));
    play.show(5.0).assert_at("b", [6.0, 0.0, 0.0]);
    play.assert_at("c", [3.0, 0.0, 0.0]);
}

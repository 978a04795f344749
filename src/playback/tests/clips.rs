//! Tests of clips, against poses of the arm that follow from arithmetic.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::Vec3;

use super::{Fixture, assert_near, named};
use crate::keys::{Animation, Node};

fn clip(name: &str) -> Animation {
    Animation::new().clip(name)
}

fn arm(animation: Animation) -> Node {
    named("arm").model("arm.glb").animation(animation)
}

/// Checks the shoulder's position. Each pair is a moment in ticks and the X that is due then.
#[track_caller]
fn assert_shoulder(fixture: &mut Fixture, due: &[(f64, f32)]) {
    for &(ticks, x) in due {
        fixture.show(ticks).assert_at("shoulder", [x, 0.0, 0.0]);
    }
}

fn sleeve(fixture: &Fixture) -> [Vec3; 3] {
    let node = fixture.node("sleeve").unwrap();
    let (vertices, matrix) =
        crate::scene::posed_vertices(&fixture.playback.at(fixture.moment, None), node, &node.parts()[0].mesh);
    std::array::from_fn(|vertex| matrix.transform_point3(vertices[vertex]))
}

#[test]
fn each_type_of_key_is_sampled_between_ticks() {
    let fixture = |name| Fixture::ticking_every(1000, &[arm(clip(name))]);
    assert_shoulder(&mut fixture("step"), &[(0.49, 0.0), (0.5, 4.0), (0.99, 4.0), (1.0, 0.0), (1.5, 4.0)]);
    assert_shoulder(&mut fixture("linear"), &[(0.0, 0.0), (0.37, 3.7), (1.25, 2.5)]);
    assert_shoulder(&mut fixture("cubic"), &[(0.25, 0.125), (0.5, 1.0), (0.75, 3.375)]);
}

#[test]
fn keys_every_25_ms_are_all_reached_at_10_hz() {
    let keys: Vec<_> = (0..40).map(|key| (f64::from(key) / 4.0, (key % 2) as f32)).collect();
    assert_shoulder(&mut Fixture::of(&[arm(clip("zigzag"))]), &keys);
}

#[test]
fn a_skin_mixes_its_two_joints() {
    let mut fixture = Fixture::of(&[arm(clip("bend")).position([5.0, 0.0, 0.0])]);
    let [upper, shared, lower] = sleeve(fixture.show(5.0));
    assert_near(upper, [5.0, 2.0, 0.0]);
    assert_near(lower, [5.0 - FRAC_1_SQRT_2, 1.0 + FRAC_1_SQRT_2, 0.0]);
    assert_near(shared, [5.0 - FRAC_1_SQRT_2 / 2.0, 1.5 + FRAC_1_SQRT_2 / 2.0, 0.0]);
}

#[test]
fn a_morph_comes_before_the_skin() {
    let mut fixture = Fixture::of(&[arm(clip("stretch").looped(false))]);
    assert_near(sleeve(fixture.show(2.5))[0], [0.0, 2.25, 0.0]);
    assert_near(sleeve(fixture.show(10.0))[2], [-2.0, 1.0, 0.0]);
}

#[test]
fn a_clip_starts_with_the_movement_of_its_tick_and_fades_in() {
    let mut fixture = Fixture::of(&[arm(clip("aside"))]);
    fixture.set("arm", Node::new().animation(clip("linear")));
    // The shoulder is at −4 (1 − w) + 10 t w, where w = t / 0.2.
    assert_shoulder(&mut fixture, &[(0.0, -4.0), (0.5, -2.875), (1.0, -1.5), (2.0, 2.0), (3.0, 3.0)]);
}

#[test]
fn a_fade_that_interrupts_a_fade_does_not_jump() {
    let mut fixture = Fixture::of(&[arm(clip("aside"))]);
    fixture.set("arm", Node::new().animation(clip("linear")));
    fixture.set("arm", Node::new().without("animation").unwrap());
    assert_shoulder(&mut fixture, &[(1.0, -1.5), (1.0001, -1.4996), (2.0, 1.0), (3.0, 0.0)]);
}

#[test]
fn naming_the_current_clip_does_not_restart_it() {
    let mut fixture = Fixture::of(&[arm(clip("linear"))]);
    fixture.set("arm", Node::new().animation(clip("linear")));
    fixture.set("arm", Node::new().animation(clip("linear").speed(2.0)));
    fixture.tick(|world| {
        world.set("arm", &Node::new().animation(clip("aside")))?;
        world.set("arm", &Node::new().animation(clip("linear")))
    });
    assert_shoulder(&mut fixture, &[(0.5, 0.5), (1.5, 2.0), (2.0, 3.0), (2.5, 3.5), (4.0, 5.0)]);
}

#[test]
fn a_clip_that_has_ended_can_be_restarted() {
    let blow = clip("linear").looped(false).fade(0.0);
    let mut fixture = Fixture::of(&[arm(blow.clone())]);
    fixture.show(20.0).set("arm", Node::new().animation(blow.restart(true)));
    assert_shoulder(&mut fixture, &[(20.0, 10.0), (20.5, 0.5), (25.0, 5.0)]);
}

#[test]
fn a_clip_goes_on_in_another_model_that_has_it() {
    let mut fixture = Fixture::of(&[arm(clip("linear"))]);
    fixture.show(2.0).set("arm", Node::new().model("other arm.glb"));
    assert_shoulder(&mut fixture, &[(2.5, 2.5), (3.0, 3.0), (4.5, 4.5)]);
}

#[test]
fn an_unlooped_clip_holds_its_end_in_either_direction() {
    let fixture = |speed: f32| Fixture::of(&[arm(clip("linear").looped(false).speed(speed))]);
    assert_shoulder(&mut fixture(2.0), &[(2.5, 5.0), (5.0, 10.0), (37.3, 10.0)]);
    assert_shoulder(&mut fixture(-1.0), &[(0.0, 10.0), (2.5, 7.5), (37.3, 0.0)]);
}

#[test]
fn a_spawned_model_starts_its_clip_as_it_appears() {
    let mut fixture = Fixture::of(&[]);
    fixture.show(2.0).tick(|world| world.spawn(&arm(clip("linear"))));
    assert!(fixture.show(2.9).node("shoulder").is_none());
    assert_shoulder(&mut fixture, &[(3.0, 0.0), (4.5, 1.5)]);
}

#[test]
fn an_attachment_follows_its_joint_for_logic_and_in_the_picture() {
    let sword = named("sword").parent("arm/hand").position([0.0, 1.0, 0.0]);
    let mut fixture = Fixture::ticking_every(600, &[sword, arm(clip("bend"))]);
    let tip = |degrees: f32| [-2.0 * degrees.to_radians().sin(), 1.0 + 2.0 * degrees.to_radians().cos(), 0.0];
    fixture.show(0.5).assert_at("sword", tip(27.0));
    assert_near(fixture.world.world_position("sword").unwrap(), tip(54.0));
}

#[test]
fn a_part_plays_its_own_clip_until_that_is_removed() {
    let mut fixture = Fixture::ticking_every(500, &[arm(clip("linear"))]);
    fixture.set("arm/elbow", Node::new().animation(clip("bend").fade(0.0)));
    fixture.show(1.0).assert_at("hand", [5.0 - FRAC_1_SQRT_2, 1.0 + FRAC_1_SQRT_2, 0.0]);
    fixture.set("arm/elbow", Node::new().without("animation").unwrap());
    fixture.show(3.0).assert_at("hand", [5.0, 2.0, 0.0]);
}

#[test]
fn a_dozen_fades_overlap_with_no_jump() {
    let mut fixture = Fixture::of(&[arm(clip("aside"))]);
    for name in ["linear", "aside"].repeat(6) {
        fixture.set("arm", Node::new().animation(clip(name).speed(0.0).fade(2.0)));
    }
    // Twelve fades at most move it, each by no more than 4 m in 2 s.
    let mut last = -4.0;
    for hundredth in 1..1500 {
        let x = fixture.show(f64::from(hundredth) / 100.0).matrix("shoulder").translation.x;
        assert!((x - last).abs() <= 12.0 * 2.0 * 0.001, "from {last} to {x} at {hundredth}");
        last = x;
    }
    assert!(last > -3.0, "{last}");
}

//! Tests of `via`, of `over`, and of curves that must not overshoot.

use super::{Fixture, assert_near, at_x, named};
use crate::keys::{Motion, Node};

#[test]
fn via_passes_its_points_at_an_even_speed_with_or_without_over() {
    let way = Node::new().position([3.0, 0.0, 1.0]).via([3.0, 0.0, 0.0]);
    for (keys, ticks) in [(way.clone(), 1.0), (way.over(0.3), 3.0)] {
        let mut fixture = Fixture::of(&[named("a")]);
        fixture.set("a", keys);
        for (share, due) in
            [(0.25, [1.0, 0.0, 0.0]), (0.75, [3.0, 0.0, 0.0]), (0.875, [3.0, 0.0, 0.5]), (1.5, [3.0, 0.0, 1.0])]
        {
            fixture.show(share * ticks).assert_at("a", due);
        }
    }
}

#[test]
fn over_is_read_so_far_taken_over_by_a_set_and_cancelled_by_a_teleport() {
    let mut fixture = Fixture::of(&[named("a"), named("b"), named("c")]);
    fixture.tick(|world| {
        ["a", "b", "c"].into_iter().try_for_each(|name| world.set(name, &at_x(8.0).scale(5.0).over(0.4)))
    });
    assert_near(fixture.world.pose("a").unwrap().position, [2.0, 0.0, 0.0]);
    fixture.tick(|world| world.set("b", &at_x(-2.0).over(0.2)).and(world.teleport("c", &at_x(50.0))));
    fixture.show(2.0).assert_at("b", [0.0, 0.0, 0.0]);
    fixture.show(3.5).assert_at("a", [7.0, 0.0, 0.0]);
    for (name, x) in [("a", 8.0), ("b", -2.0), ("c", 50.0)] {
        fixture.show(6.0).assert_at(name, [x, 0.0, 0.0]);
    }
    assert_near(fixture.world.pose("b").unwrap().scale, [5.0; 3]);
}

#[test]
fn via_and_over_are_refused_outside_set() {
    let mut fixture = Fixture::of(&[named("a")]);
    for keys in [at_x(1.0).over(1.0), at_x(1.0).via([0.0; 3])] {
        assert!(fixture.world.spawn(&keys).is_err() && fixture.world.teleport("a", &keys).is_err());
    }
    assert!(fixture.world.set("a", &Node::new().via([0.0; 3])).is_err());
}

#[test]
fn a_curve_through_stairs_stays_between_its_steps() {
    let mut fixture = Fixture::of(&[named("a").motion(Motion::Curved)]);
    let steps = [0.0, 1.0, 1.01, 2.0, 2.01, 3.0, 3.01];
    steps[1..].iter().for_each(|&x| fixture.set("a", at_x(x)));
    for twentieth in 0..120 {
        let x = fixture.show(twentieth as f64 / 20.0).matrix("a").translation.x;
        assert!((steps[twentieth / 20] - 1e-5..=steps[twentieth / 20 + 1] + 1e-5).contains(&x), "{x} at {twentieth}");
    }
}

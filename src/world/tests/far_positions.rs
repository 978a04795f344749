//! Tests positions that Rust gives in 64 bits.

use glam::Vec3;

use super::TestWorld;
use crate::keys::{Node, Shape};

#[test]
fn far_nodes_keep_their_millimetres() {
    let mut test = TestWorld::of(serde_json::json!([]));
    // At this distance, neighbouring 32-bit numbers are half a metre apart.
    let cube = |east: f64| Node::new().mesh(Shape::Cube).position_f64([5_400_000.0 + east, 0.0, 0.0]);
    let first = test.world.spawn(&cube(0.001)).unwrap();
    let aimed = test.world.spawn(&cube(0.004).look_at_f64([5_400_000.005, 0.0, 0.0])).unwrap();
    test.next_tick();
    let later = test.world.spawn(&cube(0.009)).unwrap();

    let east_of_first = |id| test.world.nodes[id].pose.position.x - test.world.nodes[first].pose.position.x;
    assert!((east_of_first(aimed) - 0.003).abs() < 1e-6);
    assert!((east_of_first(later) - 0.008).abs() < 1e-6);
    assert!((test.world.nodes[aimed].pose.rotation * Vec3::Z).abs_diff_eq(Vec3::X, 1e-5));
}

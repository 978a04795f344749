//! What a history keeps, and what it gives back.

use std::time::Duration;

use super::{OnlyTheArm, arm, at_x, named};
use crate::scene::{History, Playback, World};

#[test]
fn it_keeps_to_its_budget_and_stops_at_the_oldest() {
    const NODES: usize = 100;
    const BUDGET: usize = 1 << 20;
    let mut world = World::new(Box::new(OnlyTheArm(arm::model().into())));
    let nodes = Vec::from_iter((0..NODES).map(|index| world.spawn(&named(&index.to_string())).unwrap()));
    let (mut history, mut playback) = (History::new(BUDGET), Playback::new());
    history.push(&mut playback, world.finish_tick()).unwrap();
    for tick in 1..=400 {
        world.begin_tick(Duration::from_secs(tick));
        nodes.iter().for_each(|&node| world.set(node, &at_x(tick as f32)).unwrap());
        history.push(&mut playback, world.finish_tick()).unwrap();
        history.go_to(&mut playback, Duration::from_secs(tick));
    }
    // A tick's movements alone take 108 bytes each.
    let (oldest, most) = (history.earliest(&playback).as_secs_f32(), (BUDGET / (108 * NODES)) as f32);
    assert!((most / 3.0..=most).contains(&(400.0 - oldest)), "{oldest}");
    for (seconds, due) in
        [(399.5, 399.5), (0.0, oldest), (398.25, 398.25), (oldest + 0.5, oldest + 0.5), (500.0, 400.0)]
    {
        history.go_to(&mut playback, Duration::from_secs_f32(seconds));
        assert_eq!(
            playback.world_from_node(playback.node(nodes[7]).unwrap(), playback.moment(), None).translation.x,
            due
        );
    }
}

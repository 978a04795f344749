//! Tests of how many ticks a history keeps within its budget.

use std::time::Duration;

use super::{OnlyTheArm, arm, at_x, named};
use crate::files::Files;
use crate::keys::{Material, Node, Particles};
use crate::load::Library;
use crate::playback::Playback;
use crate::scene::Image;
use crate::world::World;

#[test]
fn it_keeps_to_its_budget_and_stops_at_the_oldest() {
    const NODES: usize = 100;
    const BUDGET: usize = 1 << 20;
    let mut world = World::new(Box::new(OnlyTheArm(arm::model().into())));
    let nodes = Vec::from_iter((0..NODES).map(|index| world.spawn(&named(&index.to_string())).unwrap()));
    let mut playback = Playback::with_history(BUDGET);
    playback.push(world.finish_tick()).unwrap();
    for tick in 1..=400 {
        world.begin_tick(Duration::from_secs(tick));
        nodes.iter().for_each(|&node| world.set(node, &at_x(tick as f32)).unwrap());
        playback.push(world.finish_tick()).unwrap();
        playback.seek(Duration::from_secs(tick));
    }
    // A tick's movements alone take 108 bytes each.
    let oldest = playback.earliest().as_secs_f32();
    let most = (BUDGET / (108 * NODES)) as f32;
    assert!((most / 3.0..=most).contains(&(400.0 - oldest)), "{oldest}");
    for (seconds, due) in
        [(399.5, 399.5), (0.0, oldest), (398.25, 398.25), (oldest + 0.5, oldest + 0.5), (500.0, 400.0)]
    {
        playback.seek(Duration::from_secs_f32(seconds));
        assert_eq!(
            playback.world_from_node(playback.node(nodes[7]).unwrap(), playback.moment(), None).translation.x,
            due
        );
    }
}

/// Runs 200 ticks, and returns how many of them a history keeps.
fn ticks_kept(budget: usize, mut change: impl FnMut(&mut World, u64)) -> u64 {
    let mut world = World::new(Box::new(Library::new(Files::disk())));
    let mut playback = Playback::with_history(budget);
    for tick in 0..=200 {
        if tick > 0 {
            world.begin_tick(Duration::from_millis(100 * tick));
        }
        change(&mut world, tick);
        playback.push(world.finish_tick()).unwrap();
        playback.seek(Duration::MAX);
    }
    200 - playback.earliest().as_millis() as u64 / 100
}

fn show_new_texture(world: &mut World, side: u32) {
    world.add_texture("live", Image::new([side; 2], vec![0; (side * side * 4) as usize]).unwrap()).unwrap();
    world.set_material("screen", &Material::new().texture("live")).unwrap();
}

#[test]
fn a_new_texture_each_tick_is_weighed_with_its_copy_on_the_gpu() {
    // Each texture takes 256 KiB, and four thirds of that on the GPU, so 8 MiB holds 13.7 beside the one that is shown.
    let kept = ticks_kept(8 << 20, |world, _| show_new_texture(world, 256));
    assert!((7..=14).contains(&kept), "{kept}");
}

#[test]
fn a_texture_that_the_scene_still_shows_costs_history_nothing() {
    let kept = ticks_kept(1 << 20, |world, tick| {
        if tick == 50 {
            show_new_texture(world, 1024);
        }
    });
    assert_eq!(kept, 200);
}

#[test]
fn emitters_that_are_set_each_tick_are_weighed() {
    let kept = ticks_kept(1 << 20, |world, tick| {
        for index in 0..20 {
            let particles = Particles::new().life(10.0).rate(20.0 + (tick % 2) as f64);
            world.put(&index.to_string(), Node::new().particles(particles)).unwrap();
        }
    });
    // A tick has its own list of the last 100 rates of each emitter, at over 50 bytes a rate.
    assert!((2..=(1 << 20) / (20 * 100 * 50)).contains(&kept), "{kept}");
}

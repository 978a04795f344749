//! Reads a feed file ahead in a world of its own, so that a camera can frame all of its run.

use std::collections::HashMap;

use glam::Affine3A;

use super::Sources;
use crate::Result;
use crate::files::Files;
use crate::id::NodeId;
use crate::load::Library;
use crate::scene::{Posed, Sphere};
use crate::time::Cadence;
use crate::world::World;

/// Changes after which the rest of the run is left out, since the first frame waits for this.
const MOST_WORK: usize = 5_000_000;
/// What a tick weighs by itself, in changes.
const TICK_WORK: usize = 8;

/// Spheres about what moves or comes after the first tick with anything to draw.
pub fn survey(world: &mut World, sources: &Sources, files: &Files, cadence: Cadence) -> Vec<Sphere> {
    let (mut ahead, mut spheres) = (World::new(Box::new(Library::new(files.clone()))), Vec::new());
    // So each file is read once.
    ahead.swap_assets(world);
    // The real run reports a fault when it gets there. A script may make up for what is missing here.
    _ = run(&mut ahead, sources, files, cadence, &mut spheres);
    ahead.swap_assets(world);
    let shift = ahead.summary().origin - world.summary().origin;
    spheres.into_iter().map(|sphere| Sphere { center: sphere.center + shift, ..sphere }).collect()
}

fn run(world: &mut World, sources: &Sources, files: &Files, cadence: Cadence, spheres: &mut Vec<Sphere>) -> Result<()> {
    let Some(mut feed) = sources.open_feed()? else { return Ok(()) };
    feed.warns = false;
    let mut scene = sources.read_scene(files, world.assets())?;
    sources.override_keys(&mut scene)?;
    world.set_dt(cadence.dt());
    scene.populate(world)?;
    if feed.starts_at_0 {
        feed.tick(world)?;
    }
    let (mut first, mut work, mut due) = (None, 0, 0);
    loop {
        work += TICK_WORK + world.finish_tick().count();
        let is_last = work > MOST_WORK || !feed.has_next().unwrap_or(false);
        if world.summary().framing.has_drawn && (work >= due || is_last) {
            let poses = drawn_poses(&world.posed(None));
            // Measuring costs as much as there are nodes, so a large scene in which little changes is measured seldom.
            due = work + poses.len() / 4;
            spheres.extend(first.as_ref().and_then(|first| about_moved(&world.posed(None), &poses, first)));
            first.get_or_insert_with(|| HashMap::from_iter(poses));
        }
        if is_last {
            return Ok(());
        }
        world.begin_tick(cadence.time_of(world.tick() + 1));
        world.run_behaviours();
        feed.tick(world)?;
    }
}

fn drawn_poses(scene: &impl Posed) -> Vec<(NodeId, Affine3A)> {
    let drawn = scene.nodes().filter(|node| node.parts.is_some() && scene.is_shown(node));
    drawn.map(|node| (node.id, scene.world_from_node(node))).collect()
}

fn about_moved(scene: &impl Posed, poses: &[(NodeId, Affine3A)], first: &HashMap<NodeId, Affine3A>) -> Option<Sphere> {
    let moved = poses.iter().filter(|(id, pose)| first.get(id) != Some(pose));
    let parts = moved.filter_map(|&(id, pose)| Some((scene.node(id)?.parts(), pose)));
    let spheres = parts.flat_map(|(parts, pose)| parts.iter().map(move |part| part.mesh.bounds.transformed(pose)));
    Sphere::enclosing(&Vec::from_iter(spheres))
}

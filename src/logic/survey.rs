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

/// The number of changes after which the survey stops, because the first frame waits for it.
const MOST_WORK: usize = 5_000_000;
/// The cost of an empty tick, counted in changes.
const TICK_WORK: usize = 8;

/// Returns bounding spheres, in `world`'s coordinates, of the meshes that the feed moves or adds after the first tick
/// with anything to draw. It skips ticks in a large scene, and stops after `MOST_WORK` changes.
pub fn survey(world: &mut World, sources: &Sources, files: &Files, cadence: Cadence) -> Vec<Sphere> {
    let mut ahead = World::new(Box::new(Library::new(files.clone())));
    let mut spheres = Vec::new();
    // The survey borrows the real world's assets, so that each file is loaded once.
    ahead.swap_assets(world);
    // An error only ends the survey. The real run reports it, unless its script supplies what the feed lacks here.
    _ = run(&mut ahead, sources, files, cadence, &mut spheres);
    ahead.swap_assets(world);
    let shift = ahead.summary().origin - world.summary().origin;
    spheres.into_iter().map(|sphere| Sphere { center: sphere.center + shift, ..sphere }).collect()
}

/// Plays the scene and the feed in `world`, with no script, and adds a sphere for each tick that it measures.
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
    let mut first_poses = None;
    let mut work = 0;
    let mut next_measurement = 0;
    loop {
        work += TICK_WORK + world.finish_tick().count();
        let is_last = work > MOST_WORK || !feed.has_next().unwrap_or(false);
        if world.summary().framing.has_drawn && (work >= next_measurement || is_last) {
            let poses = drawn_poses(&world.posed(None));
            // Measuring visits every node, so a large scene in which little changes is measured seldom.
            next_measurement = work + poses.len() / 4;
            match &first_poses {
                Some(first_poses) => spheres.extend(bounds_of_moved(&world.posed(None), &poses, first_poses)),
                None => first_poses = Some(HashMap::from_iter(poses)),
            }
        }
        if is_last {
            return Ok(());
        }
        world.begin_tick(cadence.time_of(world.tick() + 1));
        world.run_behaviours();
        feed.tick(world)?;
    }
}

/// Returns the world transform of each visible node that has a mesh.
fn drawn_poses(scene: &impl Posed) -> Vec<(NodeId, Affine3A)> {
    let drawn = scene.nodes().filter(|node| node.parts.is_some() && scene.is_shown(node));
    drawn.map(|node| (node.id, scene.world_from_node(node))).collect()
}

/// Returns a sphere that bounds the nodes whose `poses` are new, or differ from the `first`.
fn bounds_of_moved(
    scene: &impl Posed,
    poses: &[(NodeId, Affine3A)],
    first: &HashMap<NodeId, Affine3A>,
) -> Option<Sphere> {
    let moved = poses.iter().filter(|(id, pose)| first.get(id) != Some(pose));
    let parts = moved.filter_map(|&(id, pose)| Some((scene.node(id)?.parts(), pose)));
    let spheres = parts.flat_map(|(parts, pose)| parts.iter().map(move |part| part.mesh.bounds.transformed(pose)));
    Sphere::enclosing(&Vec::from_iter(spheres))
}

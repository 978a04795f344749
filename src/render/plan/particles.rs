//! Finds the particles that are alive, as runs of evenly spaced ages. The work grows with the number of runs, and not
//! of particles.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;

use super::views::View;
use crate::id::{MaterialId, Slot};
use crate::limits;
use crate::playback::{Playback, Ring};
use crate::render::frame::Vantage;
use crate::scene::{ParticleKind, ParticleRun};

/// Particles of one kind whose ages are evenly spaced, with all that the GPU needs to compute them.
pub struct PlannedRun {
    pub run: ParticleRun,
    /// The index of the run's first particle among all the particles of the frame.
    pub first_instance: u32,
    pub kind: Arc<ParticleKind>,
    pub seed: u32,
    /// The emitter's past positions.
    pub path: Ring,
    /// The rate of the material's flipbook, or zero if it has none.
    pub frames_per_second: f32,
}

/// One emitter's particles of one material. They are sorted as one object, by the emitter's position.
pub struct ParticleGroup {
    pub slot: Slot,
    pub position: Vec3,
    pub material: MaterialId,
    pub instances: Range<u32>,
}

/// The particles that are alive in one vantage.
#[derive(Default)]
pub struct ParticlePlan {
    pub runs: Vec<PlannedRun>,
    pub groups: Vec<ParticleGroup>,
    pub count: u32,
}

impl ParticlePlan {
    /// Numbers the particles of the emitters that are shown, from the camera's farthest emitter to its nearest, so that
    /// neighbours can share a draw. Any beyond `limits::PARTICLES` are left out.
    pub fn new(playback: &Playback, vantage: &Vantage, camera: &View) -> Self {
        let emitters = playback.emitters.iter().filter_map(|&slot| {
            let node = playback.slot(slot).filter(|node| playback.is_shown(node))?;
            let position = playback.world_from_node(node, vantage.moment, None).translation.into();
            Some((camera.depth_of(position), slot, position, node.emitter()?, playback.paths.by_slot.get(&slot)?.ring))
        });
        let mut emitters: Vec<_> = emitters.collect();
        emitters.sort_by(|(a_depth, ..), (b_depth, ..)| b_depth.total_cmp(a_depth));

        let mut plan = Self::default();
        for (_, slot, position, emitter, path) in emitters {
            for emission in &emitter.emissions {
                let material = emission.kind.material;
                let flipbook = playback.materials[material as usize].from.flipbook;
                let frames_per_second = flipbook.map_or(0.0, |frames| frames.each.as_secs_f32().recip());
                for run in emission.alive_at(vantage.moment.time) {
                    let first_instance = plan.count;
                    plan.count = plan.count.saturating_add(run.count).min(limits::PARTICLES as u32);
                    plan.runs.push(PlannedRun {
                        run,
                        first_instance,
                        kind: Arc::clone(&emission.kind),
                        seed: emitter.seed,
                        path,
                        frames_per_second,
                    });
                    plan.add_group(ParticleGroup { slot, position, material, instances: first_instance..plan.count });
                }
            }
        }
        plan
    }

    /// Adds a group, or extends the last one if it has the same emitter and material.
    fn add_group(&mut self, group: ParticleGroup) {
        match self.groups.last_mut() {
            Some(last) if (last.slot, last.material) == (group.slot, group.material) => {
                last.instances.end = group.instances.end;
            }
            _ => self.groups.push(group),
        }
    }
}

//! Keeps the patches of one map, chooses those that a view needs, and has workers build the ones that are missing.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use glam::{Vec2, Vec3Swizzles};

use super::chart::Quad;
use super::patches::{Builder, BuiltPatch};
use super::sight::Sight;
use super::tiles::FINEST_LEVEL;
use crate::lock::lock;
use crate::scene::{GroundView, Patch, Patches, Surface};
use crate::terminal::warn_once;
use crate::weight::{Weigh, Weigher};
use crate::{Error, ErrorKind, Result};

const WORKERS: usize = 2;
/// A view stops dividing at this many patches, which is enough for 7680 by 4320 pixels.
const MOST_PATCHES: usize = 3000;
/// The number of patches that are kept after they have gone out of sight.
const IDLE_PATCHES: usize = 24;
/// A window tries a patch that has failed again after this long.
const RETRY: Duration = Duration::from_secs(30);

/// A map on the ground. Dropping it stops its workers.
pub struct Quadtree(Arc<Shared>);

struct Shared {
    builder: Builder,
    state: Mutex<State>,
    /// Workers wait on this for jobs, and a capture waits on it for patches.
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// Each patch, with the number of the last choice that used it.
    built: HashMap<Quad, (Arc<BuiltPatch>, u64)>,
    choices: u64,
    /// The patches that the latest view lacks, coarsest first. A new view replaces them, so nothing that has gone out of
    /// sight is fetched.
    jobs: VecDeque<Job>,
    in_progress: HashSet<Quad>,
    failures: HashMap<Quad, (Error, Instant)>,
    /// The scale of lines in all of `built`.
    texels_per_point: f32,
    workers: usize,
    is_stopped: bool,
}

struct Job {
    quad: Quad,
    parent: Option<Arc<BuiltPatch>>,
}

/// What a view gets from the patches so far.
#[derive(Default)]
struct Choice {
    patches: Vec<Arc<Patch>>,
    missing: Vec<Job>,
}

impl Quadtree {
    pub fn new(builder: Builder) -> Self {
        Self(Arc::new(Shared { builder, state: Mutex::default(), changed: Condvar::new() }))
    }

    fn start_workers(&self, state: &mut State) -> Result<()> {
        while state.workers < WORKERS {
            let shared = Arc::clone(&self.0);
            let thread = std::thread::Builder::new().name("map".into()).spawn(move || shared.work());
            thread.map_err(|error| Error::new(ErrorKind::Limit, format!("cannot start a thread: {error}")))?;
            state.workers += 1;
        }
        Ok(())
    }
}

impl Surface for Quadtree {
    fn height(&self, point: Vec2, waits: bool) -> f32 {
        let Shared { builder, state, .. } = &*self.0;
        if waits || builder.layers().relief.is_none() {
            return builder.height(point);
        }
        let state = lock(state);
        let uv = builder.uv_of(point);
        let finest = (0..=FINEST_LEVEL).map_while(|level| state.built.get(&Quad::holding(uv, level))).last();
        let vertices = finest.into_iter().flat_map(|(built, _)| &built.patch.mesh.positions);
        let nearest = vertices.min_by(|a, b| a.xz().distance_squared(point).total_cmp(&b.xz().distance_squared(point)));
        nearest.map_or(f32::MIN, |vertex| vertex.y)
    }

    fn patches(&self, view: &GroundView, waits: bool) -> Result<Patches> {
        let Shared { builder, state, changed } = &*self.0;
        let sight = Sight::new(view, builder.layers().relief.is_none());
        let mut state = lock(state);
        if builder.has_strokes() && state.texels_per_point != sight.texels_per_point() {
            state.texels_per_point = sight.texels_per_point();
            state.built.clear();
        }
        state.failures.retain(|_, (_, since)| since.elapsed() < RETRY);
        loop {
            let Choice { patches, mut missing } = state.choose(&sight);
            if let Some((error, _)) = missing.iter().find_map(|job| state.failures.get(&job.quad)) {
                if waits {
                    return Err(error.clone());
                }
                builder.layers().warn_of_failure(error);
            }
            missing.retain(|job| !state.failures.contains_key(&job.quad));
            let are_final = missing.is_empty();
            state.jobs = missing.into_iter().filter(|job| !state.in_progress.contains(&job.quad)).collect();
            if !state.jobs.is_empty() {
                self.start_workers(&mut state)?;
                changed.notify_all();
            }
            if are_final && state.failures.is_empty() {
                for source in builder.layers().sources_with_no_tile() {
                    warn_once(format_args!("{source}: no tile was found for this view"));
                }
            }
            if are_final || !waits {
                state.forget_idle();
                log::debug!("the map draws {} patches and keeps {}", patches.len(), state.built.len());
                return Ok(Patches { list: patches, are_final });
            }
            state = changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }
}

impl State {
    /// Walks the tree from its root, level by level, and divides each patch that is too coarse for any part of it.
    fn choose(&mut self, sight: &Sight) -> Choice {
        self.choices += 1;
        let mut choice = Choice::default();
        let mut unvisited = VecDeque::from_iter(self.take_up(Quad::ROOT));
        if unvisited.is_empty() {
            choice.missing.push(Job { quad: Quad::ROOT, parent: None });
        }
        while let Some(built) = unvisited.pop_front() {
            let seen = |quarter: usize| built.quarters[quarter].iter().filter(|piece| sight.sees(piece));
            let quarters = Vec::from_iter((0..4).filter(|&quarter| seen(quarter).next().is_some()));
            let is_too_coarse =
                built.has_more && quarters.iter().flat_map(|&quarter| seen(quarter)).any(|piece| sight.needs(piece));
            if !is_too_coarse || choice.patches.len() + unvisited.len() >= MOST_PATCHES {
                choice.patches.extend(quarters.first().map(|_| Arc::clone(&built.patch)));
                continue;
            }
            for quarter in quarters {
                let quad = built.quad.children()[quarter];
                if let Some(child) = self.take_up(quad) {
                    unvisited.push_back(child);
                } else {
                    choice.patches.push(built.stand_in(quarter));
                    choice.missing.push(Job { quad, parent: Some(Arc::clone(&built)) });
                }
            }
        }
        choice.patches.retain(|patch| !patch.mesh.indices.is_empty());
        choice
    }

    /// Returns a patch if it has been built, and notes that this choice uses it.
    fn take_up(&mut self, quad: Quad) -> Option<Arc<BuiltPatch>> {
        let (built, last_use) = self.built.get_mut(&quad)?;
        *last_use = self.choices;
        Some(Arc::clone(built))
    }

    fn forget_idle(&mut self) {
        let idle = self.built.iter().filter(|(_, (_, last_use))| *last_use < self.choices);
        let mut idle = Vec::from_iter(idle.map(|(&quad, &(_, last_use))| (last_use, quad)));
        idle.sort_unstable_by_key(|&(last_use, _)| std::cmp::Reverse(last_use));
        for (_, quad) in idle.into_iter().skip(IDLE_PATCHES) {
            self.built.remove(&quad);
        }
    }
}

impl Shared {
    fn work(&self) {
        while let Some((Job { quad, parent }, texels_per_point)) = self.next_job() {
            let built =
                catch_unwind(AssertUnwindSafe(|| self.builder.build(quad, parent.as_deref(), texels_per_point)));
            let built = built.unwrap_or_else(|_| Err(Error::new(ErrorKind::File, "a part of the map cannot be drawn")));
            let mut state = lock(&self.state);
            state.in_progress.remove(&quad);
            let now = state.choices;
            match built {
                Ok(built) if state.texels_per_point == texels_per_point => {
                    _ = state.built.insert(quad, (Arc::new(built), now))
                }
                Ok(_) => {}
                Err(error) => _ = state.failures.insert(quad, (error, Instant::now())),
            }
            self.changed.notify_all();
        }
    }

    /// Waits for a job, and returns it with the scale of its lines. Returns `None` once the map has been dropped.
    fn next_job(&self) -> Option<(Job, f32)> {
        let waited = self.changed.wait_while(lock(&self.state), |state| state.jobs.is_empty() && !state.is_stopped);
        let mut state: MutexGuard<'_, State> = waited.unwrap_or_else(PoisonError::into_inner);
        let job = state.jobs.pop_front().filter(|_| !state.is_stopped)?;
        state.in_progress.insert(job.quad);
        Some((job, state.texels_per_point))
    }
}

impl Drop for Quadtree {
    fn drop(&mut self) {
        lock(&self.0.state).is_stopped = true;
        self.0.changed.notify_all();
    }
}

/// The patches are a cache with a bound of its own, so a history is charged only for the layers.
impl Weigh for Quadtree {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        self.0.builder.layers().weigh(weigher);
    }
}

impl fmt::Debug for Quadtree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Quadtree").finish_non_exhaustive()
    }
}

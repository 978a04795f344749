//! Particles as a function of time. No particle is stored. An emitter keeps only the times of its rates and its bursts.

use std::sync::Arc;
use std::time::Duration;

use glam::Vec3;

use crate::color::Color;
use crate::id::MaterialId;
use crate::keys::Particles;
use crate::weight::weigh_fields;
use crate::{Error, Result, limits};

/// How the particles of an emission fly and look.
#[derive(Debug, PartialEq)]
pub struct ParticleKind {
    pub life: f64,
    pub speed: f32,
    /// The half-angle of the cone that the particles leave in, in radians.
    pub spread: f32,
    pub gravity: Vec3,
    /// The sizes that a particle passes through during its life. There is at least one.
    pub sizes: Vec<f32>,
    /// The colours that a particle passes through during its life. There is at least one.
    pub colors: Arc<[Color]>,
    pub material: MaterialId,
}

weigh_fields!(ParticleKind { heap: [sizes, colors], inline: [life, speed, spread, gravity, material] });

impl ParticleKind {
    pub fn new(keys: &Particles, material: MaterialId) -> Result<Self> {
        Ok(Self {
            life: keys.or_default().life(),
            speed: keys.or_default().speed(),
            spread: keys.or_default().spread().to_radians(),
            gravity: keys.or_default().gravity(),
            sizes: particle_sizes(keys).map_err(|error| error.in_key("size"))?,
            colors: particle_colors(keys).map_err(|error| error.in_key("color"))?,
            material,
        })
    }
}

fn particle_sizes(keys: &Particles) -> Result<Vec<f32>> {
    let Some(given) = keys.size.get() else { return Ok(vec![0.1]) };
    let sizes = given.at_most(limits::PARTICLE_STOPS)?;
    match sizes.iter().copied().reduce(f32::min) {
        Some(0.0..) => Ok(sizes.to_vec()),
        _ => Err(Error::bad_value("it needs one size or more, and none below zero")),
    }
}

fn particle_colors(keys: &Particles) -> Result<Arc<[Color]>> {
    let Some(given) = keys.color.get() else { return Ok([Color::WHITE].into()) };
    let colors = given.resolve(1)?;
    if colors.is_empty() {
        return Err(Error::bad_value("it needs one colour or more"));
    }
    Error::check_count(colors.len(), limits::PARTICLE_STOPS, "colours")?;
    Ok(colors)
}

/// One setting of an emitter: a burst at `start`, and a steady stream until `end`. Its particles keep their kind
/// whatever is set later.
#[derive(Clone, Debug)]
pub struct Emission {
    pub kind: Arc<ParticleKind>,
    start: Duration,
    end: Option<Duration>,
    /// The number of particles in the burst.
    burst: u32,
    /// The stream's particles a second.
    rate: f64,
    /// The number of particles that the emitter's earlier streams emitted, including a fraction of the next one.
    carried: f64,
    /// The number of particles in the emitter's earlier bursts.
    burst_before: u32,
}

weigh_fields!(Emission { heap: [kind], inline: [start, end, burst, rate, carried, burst_before] });

/// A run of one emission's living particles, oldest first and evenly spaced in age.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ParticleRun {
    /// The first particle's number in its emitter, which seeds its direction.
    pub first: u32,
    pub count: u32,
    pub oldest_age: f32,
    pub age_step: f32,
}

impl Emission {
    /// Returns the particles that are alive at a time: one run for the burst, and one for the stream.
    pub fn alive_at(&self, time: Duration) -> impl Iterator<Item = ParticleRun> {
        let runs = match time.checked_sub(self.start) {
            Some(age) => [self.burst_at(age.as_secs_f64()), self.stream_at(age.as_secs_f64())],
            None => [None; 2],
        };
        runs.into_iter().flatten().filter(|run| run.count > 0)
    }

    /// Returns the burst's particles at `age` seconds after the emission's start.
    fn burst_at(&self, age: f64) -> Option<ParticleRun> {
        if age >= self.kind.life {
            return None;
        }
        // The numbers of bursts count down from the top, so that no particle shares its number with a stream's.
        let first = 0_u32.wrapping_sub(self.burst_before).wrapping_sub(self.burst);
        Some(ParticleRun { first, count: self.burst, oldest_age: age as f32, age_step: 0.0 })
    }

    /// Returns the stream's living particles at `age` seconds after the emission's start.
    fn stream_at(&self, age: f64) -> Option<ParticleRun> {
        // Particle n is emitted when the stream's running total reaches n. This margin keeps rounding from delaying one
        // that is due exactly on a tick.
        const MARGIN: f64 = 1e-9;
        if self.rate <= 0.0 {
            return None;
        }
        let life = self.kind.life;
        let count_at = |seconds: f64| self.carried + self.rate * seconds + MARGIN;
        let first = (self.carried - MARGIN).ceil().max(count_at(age - life).floor() + 1.0);
        let end = self.end.map_or(f64::INFINITY, |end| (self.count_by(end) - MARGIN).ceil());
        let count = ((count_at(age).floor() + 1.0).min(end) - first) as u32;
        let oldest_age = (age - (first - self.carried) / self.rate) as f32;
        Some(ParticleRun {
            first: first as u64 as u32,
            count,
            oldest_age,
            age_step: self.rate.recip().min(life) as f32,
        })
    }

    /// Returns how many particles the emitter's streams have emitted by a time during this emission.
    fn count_by(&self, time: Duration) -> f64 {
        self.carried + self.rate * (time - self.start).as_secs_f64()
    }

    /// Returns an upper bound on the emission's living particles at `time` or later.
    fn most_alive(&self, time: Duration) -> usize {
        let alive: usize = self.alive_at(time).map(|run| run.count as usize).sum();
        alive.saturating_add(if self.end.is_none() { (self.rate * self.kind.life).ceil() as usize } else { 0 })
    }
}

/// All of a node's emissions that may still have living particles.
#[derive(Clone, Debug)]
pub struct Emitter {
    pub seed: u32,
    /// The emissions, oldest first. The last has no end.
    pub emissions: Vec<Emission>,
}

weigh_fields!(Emitter { heap: [emissions], inline: [seed] });

impl Emitter {
    /// Ends the last emission at a tick's `time` and starts another, unless that would change nothing.
    /// Emissions that have no living particles are dropped.
    pub fn emit(&mut self, kind: ParticleKind, rate: f64, burst: u32, time: Duration) {
        let mut next =
            Emission { kind: Arc::new(kind), start: time, end: None, burst, rate, carried: 0.0, burst_before: 0 };
        if let Some(last) = self.emissions.last_mut() {
            if last.kind == next.kind {
                next.kind = Arc::clone(&last.kind);
                if rate == last.rate && burst == 0 {
                    return;
                }
            }
            last.end = Some(time);
            next.carried = last.count_by(time);
            next.burst_before = last.burst_before.wrapping_add(last.burst);
        }
        self.emissions.retain(|emission| emission.alive_at(time).next().is_some());
        self.emissions.push(next);
    }

    /// Returns an upper bound on the emitter's living particles at `time` or later.
    pub fn most_alive(&self, time: Duration) -> usize {
        let life = f64::from(self.longest_life());
        let all = self.emissions.iter().fold(0_usize, |sum, emission| sum.saturating_add(emission.most_alive(time)));
        // Streams never overlap in time, so together they emit no more than the highest rate would.
        let highest = self.emissions.iter().map(|emission| emission.rate).fold(0.0, f64::max);
        let runs = self.emissions.iter().flat_map(|emission| emission.alive_at(time));
        let bursts: usize = runs.filter(|run| run.age_step == 0.0).map(|run| run.count as usize).sum();
        all.min(bursts.saturating_add((highest * life).round() as usize))
    }

    pub fn longest_life(&self) -> f32 {
        self.emissions.iter().map(|emission| emission.kind.life as f32).fold(0.0, f32::max)
    }
}

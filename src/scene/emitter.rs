//! Particles as a function of time. No particle is stored: only when each rate began and each burst left.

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
    /// In radians.
    pub spread: f32,
    pub gravity: Vec3,
    /// Neither list is empty.
    pub sizes: Vec<f32>,
    pub colors: Arc<[Color]>,
    pub material: MaterialId,
}

weigh_fields!(ParticleKind { heap: [sizes, colors], inline: [life, speed, spread, gravity, material] });

impl ParticleKind {
    pub fn new(keys: &Particles, material: MaterialId) -> Result<Self> {
        let sizes = keys.size.get().map_or(Ok(&[0.1][..]), |sizes| sizes.at_most(limits::PARTICLE_STOPS));
        let sizes = sizes.and_then(|sizes| match sizes.iter().copied().reduce(f32::min) {
            Some(0.0..) => Ok(sizes.to_vec()),
            _ => Err(Error::bad_value("it needs one size or more, and none below zero")),
        });
        let colors = keys.color.get().map_or(Ok([Color::WHITE].into()), |colors| colors.resolve(1));
        let colors = colors.and_then(|colors| match colors.len() {
            0 => Err(Error::bad_value("it needs one colour or more")),
            count => Error::check_count(count, limits::PARTICLE_STOPS, "colours").map(|()| colors),
        });
        Ok(Self {
            life: keys.or_default().life(),
            speed: keys.or_default().speed(),
            spread: keys.or_default().spread().to_radians(),
            gravity: keys.or_default().gravity(),
            sizes: sizes.map_err(|error| error.in_key("size"))?,
            colors: colors.map_err(|error| error.in_key("color"))?,
            material,
        })
    }
}

/// A burst, and a steady stream from then on. Its particles keep their kind whatever is set later.
#[derive(Clone, Debug)]
pub struct Emission {
    pub kind: Arc<ParticleKind>,
    start: Duration,
    end: Option<Duration>,
    burst: u32,
    rate: f64,
    /// What the emitter's streams had given before, with the fraction that was on its way.
    carried: f64,
    /// The particles of the emitter's earlier bursts.
    burst_before: u32,
}

weigh_fields!(Emission { heap: [kind], inline: [start, end, burst, rate, carried, burst_before] });

/// Particles of one emission that are alive, oldest first and evenly spaced in age.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ParticleRun {
    /// The first one's number in its emitter, from which its direction follows.
    pub first: u32,
    pub count: u32,
    pub oldest_age: f32,
    pub age_step: f32,
}

impl Emission {
    /// Its burst, and its stream.
    pub fn alive_at(&self, time: Duration) -> impl Iterator<Item = ParticleRun> {
        let (age, life) = (time.checked_sub(self.start).map(|age| age.as_secs_f64()), self.kind.life);
        // Bursts count down from the top, so that none shares a number with a stream.
        let first = 0_u32.wrapping_sub(self.burst_before).wrapping_sub(self.burst);
        let burst = age.filter(|&age| age < life);
        let burst = burst.map(|age| ParticleRun { first, count: self.burst, oldest_age: age as f32, age_step: 0.0 });
        let stream = age.filter(|_| self.rate > 0.0).map(|age| {
            // Particle n leaves as the count passes n. The nudge keeps one that is due on a tick from being late.
            let count_at = |seconds: f64| self.carried + self.rate * seconds + 1e-9;
            let first = (self.carried - 1e-9).ceil().max(count_at(age - life).floor() + 1.0);
            let end = self.end.map_or(f64::INFINITY, |end| (self.count_by(end) - 1e-9).ceil());
            let count = ((count_at(age).floor() + 1.0).min(end) - first) as u32;
            let oldest_age = (age - (first - self.carried) / self.rate) as f32;
            ParticleRun { first: first as u64 as u32, count, oldest_age, age_step: self.rate.recip().min(life) as f32 }
        });
        burst.into_iter().chain(stream).filter(|run| run.count > 0)
    }

    fn count_by(&self, time: Duration) -> f64 {
        self.carried + self.rate * (time - self.start).as_secs_f64()
    }

    /// The most that it has alive at `time` or later.
    fn most_alive(&self, time: Duration) -> usize {
        let alive: usize = self.alive_at(time).map(|run| run.count as usize).sum();
        alive.saturating_add(if self.end.is_none() { (self.rate * self.kind.life).ceil() as usize } else { 0 })
    }
}

#[derive(Clone, Debug)]
pub struct Emitter {
    pub seed: u32,
    /// Oldest first. The last has no end.
    pub emissions: Vec<Emission>,
}

weigh_fields!(Emitter { heap: [emissions], inline: [seed] });

impl Emitter {
    /// Ends the last emission at a tick's `time` and starts another, unless that would change nothing.
    /// Emissions with nothing left alive go.
    pub fn emit(&mut self, kind: ParticleKind, rate: f64, burst: u32, time: Duration) {
        let mut next =
            Emission { kind: Arc::new(kind), start: time, end: None, burst, rate, carried: 0.0, burst_before: 0 };
        if let Some(last) = self.emissions.last_mut() {
            if last.kind == next.kind {
                next.kind = Arc::clone(&last.kind);
                if (rate, burst) == (last.rate, 0) {
                    return;
                }
            }
            last.end = Some(time);
            (next.carried, next.burst_before) = (last.count_by(time), last.burst_before.wrapping_add(last.burst));
        }
        self.emissions.retain(|emission| emission.alive_at(time).next().is_some());
        self.emissions.push(next);
    }

    /// The most particles that it has alive at `time` or later.
    pub fn most_alive(&self, time: Duration) -> usize {
        let (Some((last, earlier)), life) = (self.emissions.split_last(), f64::from(self.longest_life())) else {
            return 0;
        };
        let all = self.emissions.iter().fold(0_usize, |sum, emission| sum.saturating_add(emission.most_alive(time)));
        // Streams follow each other, so however many there are, no more leave than at the highest rate.
        let highest = earlier.iter().fold(last.rate, |rate, emission| rate.max(emission.rate));
        let runs = self.emissions.iter().flat_map(|emission| emission.alive_at(time));
        let bursts: usize = runs.filter(|run| run.age_step == 0.0).map(|run| run.count as usize).sum();
        all.min(bursts.saturating_add((highest * life).round() as usize))
    }

    pub fn longest_life(&self) -> f32 {
        self.emissions.iter().map(|emission| emission.kind.life as f32).fold(0.0, f32::max)
    }
}

//! The legs of a film, each of which plays world time at one speed after easing into it. Each shot is a leg, and a film
//! with no shots is one leg that never ends.

use std::time::Duration;

use super::Start;
use super::skips::Skips;
use crate::keys::{Patch, WrittenTime, check_range};
use crate::limits::SPEED;
use crate::load::ShotList;
use crate::scene::TableTimes;
use crate::time::nearest;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub struct Leg {
    /// The playhead at its start.
    pub start: f64,
    /// The world time at its start, in seconds.
    pub world_start: f64,
    /// The speed that it starts with, which is that of the leg before.
    pub first_speed: f64,
    pub speed: f64,
    /// The seconds in which it passes from the one speed to the other.
    ease: f64,
    /// Whether it passes over idle time, as it does until a shot has chosen a speed.
    pub skips_idle_time: bool,
    /// Whether the time or the camera jumps at its start.
    pub is_cut: bool,
}

/// Rises from 0 to 1, with no slope at either end.
pub fn smoothstep(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

impl Leg {
    pub fn steady(world_start: f64, speed: f64) -> Self {
        Self { start: 0.0, world_start, first_speed: speed, speed, ease: 0.0, skips_idle_time: true, is_cut: false }
    }

    pub fn speed_at(&self, playhead: f64) -> f64 {
        let share = if self.ease > 0.0 { smoothstep((playhead - self.start) / self.ease) } else { 1.0 };
        self.first_speed + (self.speed - self.first_speed) * share
    }

    /// Returns the world time at a playhead, in seconds. It is the integral of `speed_at`.
    pub fn world_at(&self, playhead: f64, skips: &Skips) -> f64 {
        let seconds = playhead - self.start;
        let easing = if self.ease > 0.0 { (seconds / self.ease).clamp(0.0, 1.0) } else { 0.0 };
        let at_first_speed = self.ease * (easing - easing.powi(3) + easing.powi(4) / 2.0);
        let advance = self.speed * seconds + (self.first_speed - self.speed) * at_first_speed;
        // The first frame shows `--at`, even in a stretch that is passed over.
        if !self.skips_idle_time || advance == 0.0 {
            return (self.world_start + advance).max(0.0);
        }
        skips.world_time(skips.played_time(self.world_start) + advance).max(0.0)
    }

    /// Chooses the speed that covers these world seconds in these of film.
    fn cover(&mut self, world_seconds: f64, seconds: f64) {
        self.ease = shortened_ease(self.ease, self.first_speed, world_seconds);
        self.speed = (world_seconds - self.first_speed * self.ease / 2.0) / (seconds - self.ease / 2.0);
    }
}

/// Shortens an ease until the speed before it covers at most half of a shot's world seconds. Otherwise a slow shot after
/// a fast one would pass its end and come back.
pub fn shortened_ease(ease: f64, first_speed: f64, world_seconds: f64) -> f64 {
    if first_speed * world_seconds >= 0.0 { ease.min((world_seconds / first_speed).abs()) } else { ease }
}

/// Lays shots end to end. `run` is the leg that the flags alone would give. `table_end` is the time that no shot may name
/// a later one than.
pub fn legs_of(
    list: &ShotList,
    run: Leg,
    skips: &Skips,
    tables: Option<TableTimes>,
    table_end: Option<Duration>,
) -> Result<Vec<Leg>> {
    let mut legs = Vec::new();
    let mut next = run;
    for (index, shot) in list.shots.iter().enumerate() {
        let time_of = |key: &str, written: &Patch<WrittenTime>| {
            let seconds = written.get().map(|written| seconds_of(written, tables, table_end)).transpose();
            seconds.map_err(|error| list.locate(index, error.in_key(key)))
        };
        let mut leg = Leg { first_speed: next.speed, ease: shot.ease_seconds(), ..next };
        let from = time_of("from", &shot.from)?;
        leg.is_cut = index > 0 && (from.is_some() || leg.ease == 0.0);
        leg.world_start = from.unwrap_or(leg.world_start);
        // There is no speed to carry on from at the film's start, or after a cut in time.
        if index == 0 || from.is_some() {
            leg.ease = 0.0;
        }
        let to = time_of("to", &shot.to)?;
        leg.speed = shot.speed.or(leg.speed);
        if let Some(to) = to {
            leg.cover(to - leg.world_start, shot.length());
            let too_fast = |_| Error::bad_value(format!("reaching it needs a speed of over {SPEED}")).in_key("to");
            check_range(leg.speed, -SPEED..=SPEED).map_err(|error| list.locate(index, too_fast(error)))?;
        }
        leg.skips_idle_time &= to.is_none() && shot.speed.get().is_none();
        legs.push(leg);
        let end = leg.start + shot.length();
        next = Leg { start: end, world_start: to.unwrap_or(leg.world_at(end, skips)), ..leg };
    }
    Ok(if legs.is_empty() { vec![run] } else { legs })
}

fn seconds_of(written: &WrittenTime, tables: Option<TableTimes>, table_end: Option<Duration>) -> Result<f64> {
    let seconds = Start::parse(&written.0)?.seconds(tables)?;
    let is_of_calendar = written.0.parse::<f64>().is_err();
    let end = table_end.or(tables.map(|tables| tables.end).filter(|_| is_of_calendar));
    match tables.zip(end) {
        Some((tables, end)) if nearest(seconds) > end => {
            let [first, last] = [Duration::ZERO, end].map(|time| tables.calendar.text(time));
            let length = end.as_secs_f64();
            Err(Error::bad_value(format!("it is outside the table, which lasts {length} s, from {first} to {last}")))
        }
        _ => Ok(seconds),
    }
}

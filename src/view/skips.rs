//! The long stretches of a table in which nothing shows, which a film passes over.

use std::ops::Range;

use crate::scene::{Nanos, SECOND};

/// A stretch is passed over if it would last longer than this many seconds of film.
const LONGEST_WAIT: f64 = 2.0;

/// Spans of world time that take no time in the film. *Played time* is world time less the spans before it.
#[derive(Clone, Debug, Default)]
pub struct Skips(Vec<Skip>);

#[derive(Clone, Debug)]
struct Skip {
    /// The world seconds that are passed over.
    span: Range<f64>,
    /// The played time at which that happens.
    played: f64,
}

impl Skips {
    /// Chooses among the `idle` spans of a table that lasts this many seconds. `speed_for` gives the speed at which a
    /// table of some length is played.
    pub fn new(idle: &[Range<Nanos>], seconds: f64, speed_for: impl Fn(f64) -> f64) -> Self {
        let spans = idle.iter().map(|span| span.start as f64 / SECOND as f64..span.end as f64 / SECOND as f64);
        let busy = seconds - spans.clone().map(|span| span.end - span.start).sum::<f64>();
        // A table whose objects show only for instants would have nothing left.
        let longest = if busy > 1e-6 { LONGEST_WAIT * speed_for(busy) } else { f64::INFINITY };
        let mut skipped = 0.0;
        let skip = |span: Range<f64>| {
            let played = span.start - skipped;
            skipped += span.end - span.start;
            Skip { span, played }
        };
        Self(spans.filter(|span| span.end - span.start > longest).map(skip).collect())
    }

    pub fn played_time(&self, world: f64) -> f64 {
        let started = &self.0[..self.0.partition_point(|skip| skip.span.start <= world)];
        started.last().map_or(world, |skip| skip.played + (world - skip.span.end).max(0.0))
    }

    /// Returns the latest world time that has this played time.
    pub fn world_time(&self, played: f64) -> f64 {
        let passed = &self.0[..self.0.partition_point(|skip| skip.played <= played)];
        passed.last().map_or(played, |skip| skip.span.end + (played - skip.played))
    }

    /// Returns the end of the last span that has ended by a world time.
    pub fn last_end(&self, world: f64) -> Option<f64> {
        self.0[..self.0.partition_point(|skip| skip.span.end <= world)].last().map(|skip| skip.span.end)
    }

    /// Returns the span that a world time is inside, if it is in one.
    pub fn around(&self, world: f64) -> Option<Range<f64>> {
        let next = self.0.get(self.0.partition_point(|skip| skip.span.end <= world))?;
        (next.span.start < world).then(|| next.span.clone())
    }
}

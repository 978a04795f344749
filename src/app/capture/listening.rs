//! Steps a capture's playback through the moments between its frames, and gives what is heard at each to the soundtrack.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::time::Duration;

use super::exposure::Exposure;
use super::soundtrack::SAMPLE_RATE;
use crate::app::{Run, Stats, interrupt};
use crate::audio::{BLOCK_FRAMES, Hearing, is_audible};
use crate::keys::Quality;
use crate::view::{Director, FilmMoment};
use crate::{Error, ErrorKind, Result};

impl Exposure<'_> {
    /// Mixes the sound up to the opening of a frame's shutter. Returns the time spent waiting for ticks.
    pub fn listen_up_to(&mut self, run: &mut Run, frame: u64, stats: &mut Stats) -> Result<Duration> {
        self.listen(run, self.film_time(frame, self.opening_playhead(frame, Duration::ZERO)), stats)
    }

    /// Returns the film time of a playhead within a frame's exposure.
    pub fn film_time(&self, frame: u64, playhead: f64) -> f64 {
        self.schedule.frame_times.film_time(frame) - (self.playhead(frame) - playhead).abs()
    }

    /// Mixes the blocks of sound that end by a film time. The playback may not be able to go back, so this must be called
    /// before it is moved there. Returns the time spent waiting for ticks.
    pub fn listen(&mut self, run: &mut Run, until: f64, stats: &mut Stats) -> Result<Duration> {
        let mut waited = Duration::ZERO;
        let Some(mut soundtrack) = self.soundtrack.take() else { return Ok(waited) };
        while soundtrack.next_block()[1] <= until {
            interrupt::check()?;
            let Director { time_map, film, .. } = &self.director;
            let film_times = soundtrack.next_block();
            let playhead = time_map.playhead(film_times[1]);
            let [start, end] = film_times.map(|time| time_map.world_time(time_map.playhead(time)));
            let speed = (end.as_secs_f64() - start.as_secs_f64()) / (film_times[1] - film_times[0]);
            let can_be_heard = is_audible(speed) && end >= run.earliest();
            let needed = film.ticks_needed(time_map, &run.scout, playhead).max(end);
            if can_be_heard && !run.covers(needed) {
                waited += run.seek_with_ticks(start, needed, stats)?;
            }
            let heard = (can_be_heard && run.logic.has_sounds).then(|| self.hear(run, start..end, playhead));
            soundtrack.add_block(heard).map_err(cannot_keep_sound)?;
        }
        self.soundtrack = Some(soundtrack);
        Ok(waited)
    }

    /// Goes to the end of a span of world time, and returns that span in seconds with what is heard there.
    fn hear(&mut self, run: &mut Run, span: Range<Duration>, playhead: f64) -> (Range<f64>, Hearing) {
        run.go_to(span.end);
        let at = FilmMoment { playhead: Some(playhead), world_time: span.end };
        let listener = || {
            run.frame(&mut self.director, at, &self.options.picture, Quality::High, self.options.size).vantage.viewpoint
        };
        (span.start.as_secs_f64()..span.end.as_secs_f64(), Hearing::of(&run.playback, listener).without_pile_ups())
    }

    /// Returns the samples of a film that ends with this frame, or `None` if it has no sound.
    pub fn finish_sound(mut self, run: &mut Run, last_frame: u64, stats: &mut Stats) -> Result<Option<File>> {
        if !run.logic.has_sounds {
            return Ok(None);
        }
        let seconds = self.schedule.frame_times.film_time(last_frame + 1);
        // The last block may end after the film does.
        self.listen(run, seconds + (BLOCK_FRAMES - 1) as f64 / f64::from(SAMPLE_RATE), stats)?;
        self.soundtrack.map(|soundtrack| soundtrack.finish(seconds).map_err(cannot_keep_sound)).transpose()
    }
}

fn cannot_keep_sound(error: io::Error) -> Error {
    Error::new(ErrorKind::File, format!("cannot keep the recording's sound in a temporary file: {error}"))
        .with_source(error)
}

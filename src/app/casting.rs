//! Fits a film's shots to a run that has loaded, and checks that the nodes which they follow exist.

use std::time::Duration;

use super::{Ending, Run, Stats};
use crate::Result;
use crate::load::ShotList;
use crate::logic::Sources;
use crate::view::{Director, Film, Scout};

/// A rehearsal runs this many ticks between its looks for the nodes that it lacks.
const TICKS_BETWEEN_LOOKS: u64 = 16;

impl Run {
    /// Gives the director these shots in place of any others. If they do not fit the scene, it keeps those.
    pub fn direct(&mut self, director: &mut Director, list: ShotList, sources: &Sources) -> Result<()> {
        let summary = self.playback.summary;
        let ends_with_tables = summary.logic.is_final || (sources.is_table() && sources.feed.is_none());
        let mut time_map = director.time_map.clone();
        time_map.play(&list, summary.tables, summary.tables.filter(|_| ends_with_tables).map(|tables| tables.end))?;
        let film = Film::new(list, sources.aspect())?;
        let scout = self.scout_for(&film);
        let may_spawn = self.reads_input || sources.feed.is_some();
        if let Some(name) = unseen_names(&film, &scout).first().filter(|_| !may_spawn) {
            return Err(film.unknown_target(name, &self.playback));
        }
        self.scout = scout;
        director.time_map = time_map;
        director.film = film;
        Ok(())
    }

    pub fn scout_for(&self, film: &Film) -> Scout {
        if !film.has_camera() {
            return Scout::default();
        }
        Scout::new(&self.playback, &film.list.followed_names(), self.tick_rate)
    }

    /// Finds where each followed node that the scene does not start with appears, by running the same ticks unseen. It
    /// fails if one has not appeared by the film's end. The sources must be ones that can run again.
    pub fn rehearse(&self, director: &mut Director, sources: &Sources) -> Result<()> {
        let film = &mut director.film;
        let missing = unseen_names(film, &self.scout);
        if missing.is_empty() {
            return Ok(());
        }
        let stats = &mut Stats::default();
        let mut rehearsal = Self::start(&sources.for_repeat(), None, Ending::Never, 0)?;
        rehearsal.seek(Duration::ZERO, stats)?;
        rehearsal.scout = rehearsal.scout_for(film);
        let latest = director.time_map.latest();
        let mut time = Duration::ZERO;
        for name in missing {
            while rehearsal.scout.first_sighting(&name).is_none() && time < latest && !rehearsal.ended {
                time = latest.min(time + self.time_of(TICKS_BETWEEN_LOOKS));
                rehearsal.seek(time, stats)?;
            }
            let Some(entrance) = rehearsal.scout.first_sighting(&name) else {
                return Err(film.unknown_target(&name, &rehearsal.playback));
            };
            film.entrances.insert(name, entrance);
        }
        Ok(())
    }

    /// Fails if the shot at a playhead follows a node that has not appeared. Call it as that shot ends, in a run that
    /// could not be rehearsed.
    pub fn check_followed(&self, director: &Director, playhead: f64) -> Result<()> {
        let film = &director.film;
        match film.followed_name(&director.time_map, playhead) {
            Some(name) if unseen_names(film, &self.scout).iter().any(|unseen| unseen == name) => {
                Err(film.unknown_target(name, &self.playback))
            }
            _ => Ok(()),
        }
    }
}

/// Returns the names that shots follow, and that no node is known to have.
fn unseen_names(film: &Film, scout: &Scout) -> Vec<String> {
    let is_unseen = |name: &&str| scout.first_sighting(name).is_none() && !film.entrances.contains_key(*name);
    film.list.followed_names().into_iter().filter(is_unseen).map(str::to_owned).collect()
}

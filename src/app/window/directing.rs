//! Plays a film's shots in a window, reads their file again when it is saved, and adds shots to it.
//!
//! While the shots play, the timeline is the film's. The clock's pause and speed then apply to the playhead, and the world
//! goes wherever the time map sends it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::session::Session;
use super::watch::Watch;
use crate::files::{FileVersion, Files};
use crate::load::ShotList;
use crate::output::{Draft, Guard, free_name};
use crate::view::{PointedView, next_shot};
use crate::{Error, ErrorKind, Result, limits};

/// The file that shots are added to if `--shots` names none.
const NEW_FILE: &str = "shots.toml";

#[derive(Default)]
pub struct Directing {
    /// The place in the film, while the shots play.
    pub playhead: Option<f64>,
    /// The clock's speed before the shots began to play.
    free_speed: f64,
    watch: Option<Watch>,
}

impl Session {
    /// Reads the shots, and fits them to the run. A file that is not there yet has none.
    pub(super) fn load_shots(&mut self) -> Result<()> {
        if let Some(path) = &self.sources.shots {
            self.directing.watch.get_or_insert_with(Watch::new).add([(path.clone(), FileVersion::of(path))]);
        }
        let list = match self.sources.read_shots() {
            Err(error) if error.is_not_found() && self.sources.shots.is_some() => ShotList::default(),
            list => list?,
        };
        self.run.direct(&mut self.director, list, &self.sources)?;
        match (self.director.time_map.length(), self.directing.playhead) {
            (Some(length), Some(playhead)) => self.move_playhead(playhead.min(length)),
            (None, _) => self.play_shots(false),
            _ => {}
        }
        Ok(())
    }

    /// Loads the shots again. A fault in them is shown, and the last good ones stay.
    pub(super) fn reload_shots(&mut self) {
        self.refusal = self.load_shots().inspect_err(|error| log::warn!("{error}")).err();
    }

    /// Reloads the shots if their file has been saved, and returns whether it has. A film that had ended plays again. Any
    /// other keeps its place, so that a paused frame can be adjusted.
    pub(super) fn poll_shots(&mut self) -> bool {
        let is_saved = self.directing.watch.as_ref().is_some_and(Watch::has_changed);
        if is_saved {
            let had_none = self.director.time_map.length().is_none();
            let had_ended = self.directing.playhead.is_some() && self.position() >= self.end();
            self.reload_shots();
            if had_none {
                self.play_shots(true);
            } else if had_ended && self.refusal.is_none() {
                self.scrub_to(Duration::ZERO);
                self.play(false);
            }
            log::debug!(target: "inbetween::frames", "the shots are read again");
        }
        is_saved
    }

    /// Starts the shots from their beginning, or leaves them for the scene's own time and camera.
    pub fn play_shots(&mut self, plays: bool) {
        let plays = plays && self.director.time_map.length().is_some();
        match (plays, self.directing.playhead) {
            (true, None) => self.directing.free_speed = std::mem::replace(&mut self.clock.speed, 1.0),
            (false, Some(_)) => self.clock.speed = self.directing.free_speed,
            _ => {}
        }
        self.directing.playhead = None;
        if plays {
            self.move_playhead(0.0);
        }
    }

    pub(super) fn move_playhead(&mut self, playhead: f64) {
        self.directing.playhead = Some(playhead);
        self.go_to(self.director.time_map.world_time(playhead));
    }

    /// Moves the playhead on by some real time. It waits for late ticks, so slow logic slows the film.
    pub(super) fn advance_playhead(&mut self, playhead: f64, elapsed: Duration) {
        let length = self.director.time_map.length().unwrap_or(0.0);
        let next = playhead + self.clock.step_in(elapsed);
        let has_ended = !(0.0..=length).contains(&next);
        let next = if has_ended && self.is_looped { next.rem_euclid(length) } else { next.clamp(0.0, length) };
        let has_ticks = self.run.covers(self.ticks_needed(playhead));
        self.move_playhead(if has_ticks { next } else { playhead });
        self.clock.paused |= has_ticks && has_ended && !self.is_looped;

        let shot_of = |playhead| self.director.time_map.leg_at(playhead).0;
        if has_ticks
            && (has_ended || shot_of(next) > shot_of(playhead))
            && let Err(error) = self.run.check_followed(&self.director, playhead)
        {
            log::warn!("{error}");
            self.refusal = Some(error);
        }
    }

    pub(super) fn ticks_needed(&self, playhead: f64) -> Duration {
        self.director.film.ticks_needed(&self.director.time_map, &self.run.scout, playhead)
    }

    /// Describes the last picture.
    pub fn pointed_view(&self) -> Option<PointedView<'_>> {
        let playback = &self.run.playback;
        let pose = self.director.camera.last_pose()?;
        let of_shot =
            self.directing.playhead.and_then(|at| self.director.film.followed_name(&self.director.time_map, at));
        let chosen = self.director.camera.followed().or(playback.summary.camera.followed.map(|followed| followed.node));
        let node = playback.node(of_shot.and_then(|name| playback.find(name)).or(chosen).unwrap_or_default());
        // A view that has been panned off its node keeps its own point.
        let is_in_the_middle = |node: &&_| {
            let position = playback.world_from_node(node, playback.moment(), None).translation.into();
            pose.pivot.is_some_and(|pivot| pivot.distance(position) < 0.05 * pivot.distance(pose.position))
        };
        let name = node.filter(is_in_the_middle).and_then(|node| node.name.as_deref());
        let followed = of_shot.filter(|_| name.is_some()).or(name.filter(|name| playback.find(name) == chosen));
        Some(PointedView { pose, origin: playback.summary.origin, time: playback.time(), followed })
    }

    /// Adds the view and the time to the file of shots, after all that it has. Returns that file.
    pub fn add_shot(&mut self) -> Result<PathBuf> {
        let new_file = Path::new(NEW_FILE);
        let is_taken = || new_file.symlink_metadata().is_ok();
        let path = self.sources.shots.clone();
        let path = path.unwrap_or_else(|| if is_taken() { free_name(new_file, "-") } else { new_file.to_owned() });
        let mut text = match Files::disk().text(&path, limits::SCENE_BYTES) {
            Err(error) if error.is_not_found() => String::new(),
            text => text?,
        };
        // The new shot follows those of the file as it is now, which may have been saved a moment ago.
        let mut time_map = self.director.time_map.clone();
        time_map.play(&ShotList::parse(&path, text.clone())?, self.run.playback.summary.tables, None)?;
        let view = self.pointed_view().ok_or_else(|| Error::new(ErrorKind::Usage, "nothing has been drawn yet"))?;
        let speed = if self.directing.playhead.is_some() { self.directing.free_speed } else { self.clock.speed };
        let gap = match text.chars().last() {
            None => "",
            Some('\n') => "\n",
            Some(_) => "\n\n",
        };
        let added = gap.to_owned() + &next_shot(&view, &time_map, speed.abs());
        text += &if text.contains("\r\n") { added.replace('\n', "\r\n") } else { added };
        ShotList::parse(&path, text.clone())?;
        // The run's own guard would refuse a file that it has read.
        Draft::of(&path, text.as_bytes(), &Guard::default())?.commit()?;
        self.sources.shots = Some(path.clone());
        self.load_shots().map(|()| path)
    }
}

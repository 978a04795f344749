//! The cameras and the captions of a film's shots. Each is a function of the playhead and of what the scout knows.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::sync::Arc;
use std::time::Duration;

use super::course::Sighting;
use super::legs::smoothstep;
use super::rig::{Rig, nearest_angle};
use super::scout::{Scout, sighting_of};
use super::{Caption, TimeMap};
use crate::id::NodeId;
use crate::keys::{Align, Shot, ShotTarget, Value};
use crate::load::{ShotList, fallback_font};
use crate::playback::Playback;
use crate::scene::{CameraPose, Font, Fonts, Moment, Posed, Sphere, TextLayout};
use crate::time::nearest;
use crate::{Error, Result};

/// Smoothing reads this many seconds of film on each side of the moment.
const SMOOTHING_SECONDS: f64 = 0.75;
/// Smoothing leaves a followed node at most this share of the picture's height from its middle.
const LEEWAY: f64 = 0.25;
const CAPTION_FADE_SECONDS: f64 = 0.4;

/// The shots of a film. The default has none.
#[derive(Default)]
pub struct Film {
    pub list: ShotList,
    cues: Vec<Cue>,
    /// Where each followed node first appears, for those that the scene does not start with.
    pub entrances: BTreeMap<String, Sighting>,
}

/// One shot, with what it takes over from those before.
struct Cue {
    /// The camera keys so far. It has none while the scene's own camera shows.
    camera: Shot,
    caption: Option<Arc<TextLayout>>,
}

/// All that a picture of the film depends on.
#[derive(Clone, Copy)]
pub struct Stage<'a> {
    pub playback: &'a Playback,
    pub scout: &'a Scout,
    pub time_map: &'a TimeMap,
    pub playhead: f64,
}

impl Cue {
    fn followed(&self) -> Option<&str> {
        if let Some(ShotTarget::Node(name)) = self.camera.target.get() { Some(name) } else { None }
    }

    fn chased(&self) -> Option<&str> {
        self.followed().filter(|_| self.camera.or_default().chase())
    }
}

impl Film {
    /// Prepares shots for pictures of this aspect ratio.
    pub fn new(list: ShotList, aspect: f32) -> Result<Self> {
        let mut camera = Shot::new();
        let mut cues = Vec::new();
        for (index, shot) in list.shots.iter().enumerate() {
            camera.merge(&shot.camera_keys());
            let fonts = Fonts { own: &Font::built_in()?, fallback: &fallback_font };
            let text = shot.caption.get().filter(|text| !text.letters.is_empty());
            let caption = text.map(|text| TextLayout::new(fonts, text, Caption::most_width(aspect), Align::Center));
            let caption = caption.transpose().map_err(|error| list.locate(index, error.in_key("caption")))?;
            cues.push(Cue { camera: camera.clone(), caption: caption.map(Arc::new) });
        }
        Ok(Self { list, cues, entrances: BTreeMap::new() })
    }

    /// Returns whether any shot places the camera.
    pub fn has_camera(&self) -> bool {
        self.cues.last().is_some_and(|cue| cue.camera != Shot::new())
    }

    /// Returns the error for a followed node that does not exist, at the first shot that names it.
    pub fn unknown_target(&self, name: &str, playback: &Playback) -> Error {
        let names = || playback.nodes.iter().flatten().filter_map(|node| node.name.as_deref());
        let unknown = Error::unknown("node", name, names());
        // The user may have given an object's id without the name of its group.
        let unknown = match names().find(|full| full.split_once('/').is_some_and(|(_, own)| own == name)) {
            Some(full) => unknown.reworded(format!("unknown node `{name}`; did you mean `{full}`?")),
            None => unknown,
        };
        let index = self.cues.iter().position(|cue| cue.followed() == Some(name));
        self.list.locate(index.unwrap_or(0), unknown.in_key("target"))
    }

    /// Returns the name of the node that the shot at a playhead follows.
    pub fn followed_name(&self, time_map: &TimeMap, playhead: f64) -> Option<&str> {
        self.cues.get(time_map.leg_at(playhead).0)?.followed()
    }

    pub fn followed_node(&self, stage: Stage<'_>) -> Option<NodeId> {
        let name = self.followed_name(stage.time_map, stage.playhead)?;
        stage.scout.node(name, stage.playback.time().as_secs_f64(), stage.playback).map(|node| node.id)
    }

    /// Returns the world time that the ticks must reach before a playhead can be drawn.
    pub fn ticks_needed(&self, time_map: &TimeMap, scout: &Scout, playhead: f64) -> Duration {
        let (index, leg) = time_map.leg_at(playhead);
        let shown = time_map.world_time(playhead);
        let cues = self.cues.get(index.saturating_sub(1)..=index).unwrap_or_default();
        if cues.iter().all(|cue| cue.followed().is_none()) {
            return shown;
        }
        let reach = (SMOOTHING_SECONDS * leg.speed.abs().max(leg.first_speed.abs())).min(scout.most_reach);
        shown.max(nearest(leg.world_start)) + nearest(reach)
    }

    pub fn caption(&self, time_map: &TimeMap, playhead: f64) -> Option<Caption> {
        let (index, leg) = time_map.leg_at(playhead);
        let text = self.cues.get(index)?.caption.clone()?;
        let shots = &self.list.shots;
        let fade = CAPTION_FADE_SECONDS.min(shots[index].length() / 4.0);
        // A caption that the next shot has too stays up between them.
        let faded = |neighbour: Option<&Shot>, seconds: f64| {
            if neighbour.is_some_and(|other| other.caption == shots[index].caption) {
                1.0
            } else {
                smoothstep(seconds / fade)
            }
        };
        let fading_in = faded(shots[..index].last(), playhead - leg.start);
        let fading_out = faded(shots.get(index + 1), leg.start + shots[index].length() - playhead);
        Some(Caption { text, opacity: fading_in.min(fading_out) as f32 })
    }

    /// Returns the camera of the shot that is playing, unless that leaves it to the scene's `own`.
    pub fn camera(&self, stage: Stage<'_>, moment: Moment, own: &CameraPose, aspect: f32) -> Option<CameraPose> {
        let (index, leg) = stage.time_map.leg_at(stage.playhead);
        let rig_of = |index: usize| self.rig(&self.cues[index], stage, moment, own, aspect);
        let mut rig = rig_of(Some(index).filter(|&index| index < self.cues.len())?)?;
        let ease = self.list.shots[index].ease_seconds();
        let seconds = stage.playhead - leg.start;
        if index > 0 && seconds < ease && ease > 0.0 && self.cues[index - 1].camera != self.cues[index].camera {
            let before = rig_of(index - 1).unwrap_or_else(|| Rig::of(own));
            rig.heading = before.heading + self.turn_into(index, rig.heading - before.heading, stage, moment);
            rig = before.towards(&rig, smoothstep(seconds / ease));
        }
        Some(rig.pose(own))
    }

    /// Returns the angle that the camera turns through as it eases into a shot, given the `difference` of the headings.
    /// It goes the short way, unless the shots' own headings are whole turns apart.
    fn turn_into(&self, index: usize, difference: f64, stage: Stage<'_>, moment: Moment) -> f64 {
        let cues = [&self.cues[index - 1], &self.cues[index]];
        let [before, after] = cues.map(|cue| cue.camera.heading.get().map(|&degrees| f64::from(degrees).to_radians()));
        let written = before.zip(after).map(|(before, after)| after - before);
        let long_way = written.filter(|turn| turn.abs() > TAU - 1e-4);
        // The way round is settled at the shot's start, so that it holds while a chased node turns.
        let (_, leg) = stage.time_map.leg_at(stage.playhead);
        let turned_since = |cue: &Cue| {
            let now = self.facing(cue, stage, moment.time.as_secs_f64(), leg.speed_at(stage.playhead));
            nearest_angle(now - self.facing(cue, stage, leg.world_start, leg.speed_at(leg.start)), 0.0)
        };
        let drift = turned_since(cues[1]) - turned_since(cues[0]);
        nearest_angle(difference - drift, long_way.unwrap_or(0.0)) + drift
    }

    /// Returns the heading of the node that a shot chases, or 0 if it chases none.
    fn facing(&self, cue: &Cue, stage: Stage<'_>, time: f64, speed: f64) -> f64 {
        let Some(name) = cue.chased() else { return 0.0 };
        match stage.scout.course(name, time, SMOOTHING_SECONDS * speed.abs(), stage.playback) {
            Some(course) => course.steady_heading(),
            None => self.entrances.get(name).map_or(0.0, |entrance| entrance.heading),
        }
    }

    fn rig(&self, cue: &Cue, stage: Stage<'_>, moment: Moment, own: &CameraPose, aspect: f32) -> Option<Rig> {
        let keys = Some(&cue.camera).filter(|&keys| *keys != Shot::new())?;
        let scene = stage.playback.at(moment, None);
        let framing = scene.summary().framing;
        let origin = scene.summary().origin.as_dvec3();
        let subject =
            scene.widened_subject().or(framing.subject).or(stage.scout.subject().filter(|_| framing.has_drawn));
        let subject = subject.unwrap_or(Sphere { radius: 1.0, ..Sphere::default() });
        let fov = keys.or_default().fov();
        // The camera that a table is given has been framed already.
        let framed = match (framing.has_ground, own.is_map) {
            (true, true) => Rig::of(own),
            (true, false) => Rig::of(&CameraPose::over(subject, fov, aspect)),
            (false, _) => Rig::of(&CameraPose::framing(subject, fov, aspect)),
        };
        let time = moment.time.as_secs_f64();
        let speed = stage.time_map.leg_at(stage.playhead).1.speed_at(stage.playhead);
        let radians = |degrees: &f32| f64::from(*degrees).to_radians();
        let by_default = if cue.chased().is_some() { 0.0 } else { framed.heading };
        let heading = keys.heading.get().map_or(by_default, radians) + self.facing(cue, stage, time, speed);
        let pitch = keys.pitch.get().map_or(framed.pitch, radians);
        let middle = subject.center.as_dvec3();
        let aimed_at = |target: glam::DVec3| {
            let all = Sphere { radius: subject.radius + target.distance(middle) as f32, ..subject };
            let distance = keys.distance.get().copied();
            let distance = distance.map_or_else(|| Rig::of(&CameraPose::framing(all, fov, aspect)).distance, f64::from);
            Rig { target, distance, heading, pitch, roll: 0.0, fov }
        };
        let name = match keys.target.get() {
            None => return Some(aimed_at(middle)),
            Some(ShotTarget::Point(point)) => return Some(aimed_at(point - origin)),
            Some(ShotTarget::Node(name)) => name,
        };
        let Some(course) = stage.scout.course(name, time, SMOOTHING_SECONDS * speed.abs(), stage.playback) else {
            return Some(aimed_at(self.entrances.get(name).map_or(middle, |entrance| entrance.position - origin)));
        };
        let displayed = stage.scout.node(name, time, stage.playback).map(|node| sighting_of(&scene, node));
        let actual = displayed.unwrap_or_else(|| (course.sight)(course.time)).position;
        let leeway = LEEWAY * aimed_at(actual - origin).picture_height();
        Some(aimed_at(course.steady_point(actual, leeway) - origin))
    }
}

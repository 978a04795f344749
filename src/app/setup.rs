//! From files and flags to a simulation that is ready for tick 0.

use std::path::Path;

use super::{Look, Sources, has_extension};
use crate::load::{Files, Library, SceneFile};
use crate::logic::{Arrivals, Feed, Script, Simulation, demo};
use crate::scene::keys::{Environment, Patch, Render};
use crate::scene::{Quality, Settings, World};
use crate::{Error, ErrorKind, Result};

const DEFAULT_TICK_RATE: f64 = 10.0;

/// What the drawing side needs to know of a scene, beyond its ticks.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub tick_rate: f64,
    /// Of a live feed.
    pub arrivals: Option<Arrivals>,
    render_in_file: Render,
    render_assigned: Render,
}

impl Setup {
    /// Each layer overrides those before it.
    pub fn settings(&self, preset: Quality, look: &Look) -> Settings {
        let settings = Settings::default().with_quality(preset).with_keys(&self.render_in_file);
        let settings = look.quality.map_or(settings, |quality| settings.with_quality(quality));
        let settings = settings.with_keys(&self.render_assigned);
        let tonemap = look.tonemap.unwrap_or(settings.tonemap);
        Settings { tonemap, exposure: look.exposure.unwrap_or(settings.exposure), ..settings }
    }
}

/// The demo runs when nothing else would.
pub fn with_demo(sources: &Sources, has_logic: bool) -> (Sources, Files) {
    if has_logic || sources.file.is_some() || sources.script.is_some() || sources.feed.is_some() {
        return (sources.clone(), Files::disk());
    }
    (Sources { file: Some(demo::SCENE.into()), ..sources.clone() }, Files::built_in(demo::FILES))
}

pub fn load(sources: &Sources, files: &Files) -> Result<(Simulation, Setup)> {
    let mut assigned = SceneFile::default();
    sources.assignments.iter().try_for_each(|assignment| assigned.set(assignment))?;

    let mut library = Library::new(files.clone());
    let mut scene = match &sources.file {
        None => SceneFile::default(),
        Some(path) if sources.is_model() => SceneFile::for_model(&mut library, path, sources.animation.as_deref())?,
        Some(path) if has_extension(path, "toml") => SceneFile::read(files, path)?,
        Some(path) => {
            let cause = "expected a scene (.toml) or a model (.gltf, .glb); a script takes --script, a feed --feed";
            return Err(Error::new(ErrorKind::File, cause).at(path.display()));
        }
    };
    let render_in_file = scene.render();
    sources.assignments.iter().try_for_each(|assignment| scene.set(assignment))?;
    let hdr = sources.environment.clone().map_or(Patch::Keep, Patch::Set);
    let background = sources.background.map_or(Patch::Keep, Patch::Set);
    scene.set_environment(Environment { hdr, background, ..Environment::new() })?;

    let tick_rate = sources.tick_rate.or(scene.tick_rate()).unwrap_or(DEFAULT_TICK_RATE);
    let script = sources.script.clone().or(scene.script());
    let script = script.map(|path| Script::new(files, &path, sources.seed)).transpose()?;
    let (feed, arrivals) = sources.feed.as_deref().map(|path| open_feed(path, sources.live)).transpose()?.unzip();
    let mut world = World::new(Box::new(library));
    world.set_dt(tick_rate.recip());
    scene.populate(&mut world)?;
    let setup = Setup { tick_rate, arrivals: arrivals.flatten(), render_in_file, render_assigned: assigned.render() };
    Ok((Simulation::new(world, feed, script), setup))
}

fn open_feed(path: &Path, live: bool) -> Result<(Feed, Option<Arrivals>)> {
    let feed = Feed::open(path)?;
    if live { feed.live().map(|(feed, arrivals)| (feed, Some(arrivals))) } else { Ok((feed, None)) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::Interpolation;
    use crate::render::Show;

    #[test]
    fn settings_rise_from_preset_to_file_to_quality_to_set_to_flags() {
        let setup = Setup {
            render_in_file: Render::new().bloom(true).antialias(true).exposure(1.0),
            render_assigned: Render::new().antialias(true).exposure(2.0),
            ..Setup::default()
        };
        let layered = |quality, exposure| {
            let look = Look { interpolation: Interpolation::On, show: Show::Final, quality, tonemap: None, exposure };
            let settings = setup.settings(Quality::Low, &look);
            (settings.ambient_occlusion, settings.bloom, settings.antialias, settings.exposure)
        };
        assert_eq!(layered(None, None), (false, true, true, 2.0));
        assert_eq!(layered(Some(Quality::Low), Some(3.0)), (false, false, true, 3.0));
        assert_eq!(layered(Some(Quality::High), None), (true, true, true, 2.0));
    }
}

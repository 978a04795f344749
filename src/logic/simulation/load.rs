//! Makes a simulation from its sources.

use std::time::Duration;

use super::{Simulation, State, TextReaders};
use crate::files::Files;
use crate::load::TITLE_NAME;
use crate::logic::input::{InputWriter, Replay, TickCamera};
use crate::logic::{Feed, Script, Sources};
use crate::time::Cadence;
use crate::world::World;
use crate::{Error, ErrorKind, Result};

impl Simulation {
    /// Reads the sources and populates the world. No logic runs until the first tick.
    pub(crate) fn load(sources: &Sources, files: &Files) -> Result<Self> {
        let mut library = sources.library(files)?;
        let mut scene = sources.read_scene(files, &mut library)?;
        let render = Some(scene.render());
        sources.override_keys(&mut scene)?;

        let cadence = Cadence::new(sources.tick_rate.unwrap_or(scene.tick_rate()));
        let script = sources.script.clone().or(scene.script());
        let script = script.map(|path| Script::new(files, &path, sources.seed)).transpose()?;
        let mut replay = sources.input.as_deref().map(Replay::open).transpose()?;
        let writer = sources.input_out.as_ref().map(InputWriter::new);
        let feed = sources.open_feed()?;
        let feed = if sources.live { feed.map(Feed::live).transpose()? } else { feed };
        if let Some(script) = &script
            && sources.is_repeat
        {
            script.mute();
        }
        let tick_camera = TickCamera::new(sources.camera_override, sources.aspect());
        let mut world = World::new(Box::new(library));
        let replayed_saves = replay.as_mut().map(|replay| std::mem::take(&mut replay.saves));
        world.log_saves(replayed_saves.unwrap_or_default(), writer.is_some());
        world.set_dt(cadence.dt());
        world.follow(sources.follow.clone());
        world.logic_state().has_feed_or_script = script.is_some() || feed.is_some();
        if sources.frames_feed() {
            world.keep_in_sight();
        }
        world.set_is_model(sources.is_model());
        let window = scene.window(files)?;
        scene.populate(&mut world)?;
        if let Some(keys) = sources.title_keys() {
            let title = keys.try_into().map_err(|error| Error::caused_by(ErrorKind::Usage, error));
            let earlier = world.find(TITLE_NAME).filter(|&node| world.has_hud(node));
            let show = |title| match earlier {
                Some(node) => world.set(node, &title),
                None => world.spawn(&title).map(drop),
            };
            title.and_then(show).map_err(|error| error.at("--title"))?;
        }
        Ok(Self {
            world,
            cadence,
            state: State::Loaded,
            last_busy_tick: 0,
            is_still: false,
            feed,
            script,
            render,
            chosen_settings: Some(sources.chosen_settings.clone()),
            window,
            tick_camera,
            replay,
            writer,
            input: None,
            rust_responds: false,
            last_answer: Duration::ZERO,
            text_readers: TextReaders::default(),
            camera: sources.camera.clone(),
            survey: sources.surveys_feed().then(|| (sources.clone(), files.clone())),
        })
    }
}

//! The `sound` key.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Component;
use crate::id::NodeId;
use crate::keys::{Node, Patch, Sound, Value};
use crate::scene::{Lease, SoundClip, SoundState};
use crate::world::World;
use crate::world::request::Request;
use crate::{Error, Result};

#[derive(Default)]
pub struct Sounds {
    sources: BTreeMap<NodeId, SoundSource>,
}

/// A sound's keys so far. It holds a lease on their file, so that this counts against the memory limit.
#[derive(Clone)]
pub struct SoundSource {
    keys: Sound,
    clip: Option<Lease<SoundClip>>,
}

impl Component for Sounds {
    /// The sound's new keys and file, or `None` if the key is removed.
    type Change = Option<SoundSource>;

    fn is_named_in(keys: &Node) -> bool {
        !keys.sound.is_keep()
    }

    fn prepare(world: &mut World, request: &mut Request<'_>) -> Result<Self::Change> {
        request.keys.sound.try_map("sound", |keys| {
            let before = request.node.and_then(|id| world.components.sounds.sources.get(&id));
            let mut source = before.cloned().unwrap_or(SoundSource { keys: Sound::new(), clip: None });
            source.keys.merge(keys);
            if !keys.file.is_keep() {
                source.clip = keys.file.try_map("file", |path| world.assets.sound(path).map_err(Error::flattened))?;
            }
            Ok(source)
        })
    }

    fn commit(world: &mut World, id: NodeId, keys: &Node, change: &Self::Change) {
        let Some(source) = change else {
            Self::remove(world, id);
            world.edit_extras(id).sound = None;
            return;
        };
        let goes_on = keys.sound.get().is_some_and(|sound| sound.file == Patch::Keep);
        let playing = world.nodes[id].state.sound().filter(|_| goes_on).map(|sound| (**sound).clone());
        let time = world.time();
        let speed = source.keys.or_default().speed();
        let sound = source.clip.as_ref().map(|clip| {
            let mut sound = playing.unwrap_or_else(|| SoundState::new(Arc::clone(&clip.0), time, speed));
            sound.is_of_pause |= !goes_on && world.summary.logic.is_paused;
            sound.change(time, speed, source.keys.or_default().looped());
            sound.volume = source.keys.or_default().volume();
            sound.range = source.keys.range.get().copied();
            Arc::new(sound)
        });
        world.summary.logic.has_sounds |= sound.is_some();
        world.edit_extras(id).sound = sound;
        world.components.sounds.sources.insert(id, source.clone());
    }

    fn remove(world: &mut World, id: NodeId) {
        world.components.sounds.sources.remove(&id);
    }
}

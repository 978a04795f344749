//! The keys for what a node shows besides a mesh: loaded and checked first, and then set.

use super::World;
use super::emitters::LoadedEmitter;
use super::panels::PanelChanges;
use super::set::{Change, look_up};
use super::strokes::LoadedLine;
use crate::Result;
use crate::id::NodeId;
use crate::keys::Node;
use crate::scene::Style;

pub(super) struct Effects {
    panels: PanelChanges,
    line: Change<Box<LoadedLine>>,
    emitter: Change<Box<LoadedEmitter>>,
}

impl World {
    pub(super) fn load_effects(&mut self, id: NodeId, keys: &Node) -> Result<Effects> {
        self.check_path(id, keys)?;
        if keys.lifetime.get().is_some() {
            self.check_outside_model(id, "despawned").map_err(|error| error.in_key("lifetime"))?;
        }
        if keys.hover.get().is_some() {
            let action = "pointed at, since the pointer gives the model's root";
            self.check_outside_model(id, action).map_err(|error| error.in_key("hover"))?;
        }
        let Node { line, particles, .. } = keys;
        Ok(Effects {
            panels: self.load_panels(id, keys)?,
            line: look_up(line, "line", |keys| keys.map(|keys| self.load_line(id, keys)).transpose())?,
            emitter: look_up(particles, "particles", |keys| keys.map(|keys| self.load_emitter(id, keys)).transpose())?,
        })
    }

    pub(super) fn set_effects(&mut self, id: NodeId, keys: &Node, Effects { panels, line, emitter }: Effects) {
        if Style::is_in(keys) {
            let time = self.clock.time;
            self.restyle(id, |style| style.merge(keys, time));
        }
        if !keys.hover.is_keep() {
            self.set_hover(id, keys);
        }
        self.set_panels(id, panels);
        if let Some(line) = line {
            self.set_line(id, line);
        }
        self.paths -= usize::from(self.has_path(id));
        self.set_trail(id, keys);
        if let Some(emitter) = emitter {
            self.set_emitter(id, emitter);
        }
        self.paths += usize::from(self.has_path(id));
        if !keys.lifetime.is_keep() {
            self.set_lifetime(id, keys.lifetime.get().copied());
        }
    }

    /// Gives back what a despawned node took of each limit. Its state stays, to be drawn on the way to the tick.
    pub(super) fn forget_effects(&mut self, id: NodeId) {
        self.paths -= usize::from(self.has_path(id));
        self.forget_panels(id);
        self.forget_line(id);
        self.forget_emitter(id);
    }
}

//! Labels and HUD boxes: their keys so far, and the files that those name.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::World;
use super::set::{Change, look_up};
use crate::id::NodeId;
use crate::keys::{Node, Panel, Value};
use crate::scene::{Font, Fonts, Image, Lease, PanelState};
use crate::{Error, Result, limits};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Label,
    Hud,
}

#[derive(Default)]
pub(super) struct Panels {
    loaded: BTreeMap<(NodeId, Role), LoadedPanel>,
    text_bytes: usize,
    next_order: u64,
}

impl Panels {
    pub fn huds(&self) -> impl Iterator<Item = NodeId> {
        self.loaded.keys().filter(|(_, role)| *role == Role::Hud).map(|&(id, _)| id)
    }
}

pub(super) struct LoadedPanel {
    keys: Panel,
    state: Arc<PanelState>,
    _leases: (Option<Lease<Font>>, Option<Lease<Image>>),
}

/// The label and the HUD box.
pub(super) type PanelChanges = [Change<Box<LoadedPanel>>; 2];

impl World {
    pub(super) fn load_panels(&mut self, id: NodeId, keys: &Node) -> Result<PanelChanges> {
        Ok([
            look_up(&keys.label, "label", |keys| keys.map(|keys| self.load_panel(id, Role::Label, keys)).transpose())?,
            look_up(&keys.hud, "hud", |keys| keys.map(|keys| self.load_panel(id, Role::Hud, keys)).transpose())?,
        ])
    }

    fn load_panel(&mut self, id: NodeId, role: Role, keys: &Panel) -> Result<Box<LoadedPanel>> {
        match role {
            Role::Label if keys.anchor.get().is_some() => {
                return Err(Error::bad_value("a label is centred on its node; move it by `offset`").in_key("anchor"));
            }
            Role::Hud if keys.or_default().declutter() => {
                return Err(Error::bad_value("only a `label` can give way to others").in_key("declutter"));
            }
            _ => {}
        }
        let before = self.panels.loaded.get(&(id, role));
        limits::check(
            self.panels.loaded.len() + usize::from(before.is_none()),
            limits::PANELS,
            "labels and HUD boxes",
        )?;
        let mut merged = before.map(|before| before.keys.clone()).unwrap_or_default();
        merged.merge(&Panel { font: self.in_folder(&keys.font), image: self.in_folder(&keys.image), ..keys.clone() });
        let before = before.map(|before| &*before.state);
        let others = self.panels.text_bytes - before.map_or(0, PanelState::text_bytes);
        let bytes = others + merged.text.get().map_or(0, |text| text.0.len());
        limits::check(bytes, limits::WORLD_TEXT_BYTES, "bytes of text").map_err(|error| error.in_key("text"))?;

        let font = merged.font.get().map(|path| self.assets.font(path));
        let font = font.transpose().map_err(|error| error.flattened().in_key("font"))?;
        let image = merged.image.get().map(|path| self.assets.image(path));
        let image = image.transpose().map_err(|error| error.flattened().in_key("image"))?;
        self.panels.next_order += 1;
        let own = font.as_ref().map_or_else(Font::built_in, |lease| Ok(Arc::clone(&lease.0)))?;
        let state = PanelState::new(
            &merged,
            Fonts { own: &own, fallback: &|letter| self.assets.fallback_font(letter) },
            image.as_ref().map(|lease| Arc::clone(&lease.0)),
            before.map_or(self.panels.next_order, |before| before.order),
            before,
        )?;
        Ok(Box::new(LoadedPanel { keys: merged, state: Arc::new(state), _leases: (font, image) }))
    }

    pub(super) fn set_panels(&mut self, id: NodeId, [label, hud]: PanelChanges) {
        if let Some(label) = label {
            self.extras(id).label = self.replace_panel(id, Role::Label, label);
        }
        if let Some(hud) = hud {
            self.extras(id).hud = self.replace_panel(id, Role::Hud, hud);
        }
    }

    pub(super) fn forget_panels(&mut self, id: NodeId) {
        self.replace_panel(id, Role::Label, None);
        self.replace_panel(id, Role::Hud, None);
    }

    fn replace_panel(&mut self, id: NodeId, role: Role, new: Option<Box<LoadedPanel>>) -> Option<Arc<PanelState>> {
        let Panels { loaded, text_bytes, .. } = &mut self.panels;
        *text_bytes -= loaded.remove(&(id, role)).map_or(0, |old| old.state.text_bytes());
        let new = new?;
        let state = Arc::clone(&new.state);
        loaded.insert((id, role), *new);
        *text_bytes += state.text_bytes();
        Some(state)
    }
}

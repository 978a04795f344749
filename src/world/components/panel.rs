//! The `label` and `hud` keys. Each is a panel: a box on the picture with a text, an image or a bar.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Component;
use crate::id::NodeId;
use crate::keys::{Node, Panel, Patch, Value};
use crate::scene::{Extras, Font, Fonts, Image, Lease, NodeState, PanelState, Scrolls};
use crate::world::World;
use crate::world::quota::{Quota, Usage};
use crate::world::request::Request;
use crate::{Error, Result};

/// Which of a node's two panels is meant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Label,
    Hud,
}

impl Role {
    const BOTH: [Self; 2] = [Self::Label, Self::Hud];

    fn key(self, keys: &Node) -> &Patch<Box<Panel>> {
        match self {
            Self::Label => &keys.label,
            Self::Hud => &keys.hud,
        }
    }

    fn panel(self, state: &NodeState) -> Option<&PanelState> {
        match self {
            Self::Label => state.label(),
            Self::Hud => state.hud(),
        }
    }

    fn panel_mut(self, extras: &mut Extras) -> &mut Option<Arc<PanelState>> {
        match self {
            Self::Label => &mut extras.label,
            Self::Hud => &mut extras.hud,
        }
    }
}

#[derive(Default)]
pub struct Panels {
    sources: BTreeMap<(NodeId, Role), PanelSource>,
    /// A counter that rises whenever a panel is set. A new panel takes it as its `order`, and so sorts after all
    /// earlier ones.
    last_order: u64,
    /// What the wheel of an input file has done.
    pub scrolls: Scrolls,
}

impl Panels {
    /// Returns the nodes that have a `hud`.
    pub fn huds(&self) -> impl Iterator<Item = NodeId> {
        self.sources.keys().filter(|(_, role)| *role == Role::Hud).map(|&(id, _)| id)
    }
}

/// A panel's keys so far. It holds leases on the files that they name, so that those count against the memory limit.
#[derive(Clone)]
struct PanelSource {
    keys: Panel,
    _font: Option<Lease<Font>>,
    _image: Option<Lease<Image>>,
}

/// A panel whose files are loaded and whose text is laid out.
pub struct PreparedPanel {
    source: PanelSource,
    state: PanelState,
}

impl Component for Panels {
    /// The label and the HUD box, each of which is `None` unless its key is set.
    type Change = [Option<Box<PreparedPanel>>; 2];

    fn is_named_in(keys: &Node) -> bool {
        !(keys.label.is_keep() && keys.hud.is_keep())
    }

    fn prepare(world: &mut World, request: &mut Request<'_>) -> Result<Self::Change> {
        let label = request.keys.label.try_map("label", |keys| prepare_panel(world, request, Role::Label, keys))?;
        let hud = request.keys.hud.try_map("hud", |keys| prepare_panel(world, request, Role::Hud, keys))?;
        Ok([label, hud])
    }

    fn commit(world: &mut World, id: NodeId, keys: &Node, change: &Self::Change) {
        for (role, prepared) in Role::BOTH.into_iter().zip(change) {
            if !role.key(keys).is_keep() {
                commit_panel(world, id, role, prepared.as_deref());
            }
        }
        world.summary.logic.has_typing_boxes |= keys.hud.get().is_some_and(|hud| hud.typing.get().is_some());
        // A table's object stops showing its rows' labels once its label is removed or given a text.
        let keeps_text = keys.label.is_keep() || keys.label.get().is_some_and(|label| label.text.is_keep());
        if !keeps_text && let Some(tracked) = &mut world.edit_extras(id).tracked {
            tracked.label_fonts = None;
        }
    }

    fn remove(world: &mut World, id: NodeId) {
        for role in Role::BOTH {
            if role.panel(&world.nodes[id].state).is_some() {
                world.components.panels.sources.remove(&(id, role));
            }
        }
    }

    fn measure(state: &NodeState, usage: &mut Usage) {
        for panel in Role::BOTH.into_iter().filter_map(|role| role.panel(state)) {
            usage[Quota::Panels] += 1;
            usage[Quota::TextBytes] += panel.text_bytes();
        }
    }
}

fn prepare_panel(world: &mut World, request: &mut Request<'_>, role: Role, keys: &Panel) -> Result<Box<PreparedPanel>> {
    if role == Role::Label && keys.anchor.get().is_some() {
        return Err(Error::bad_value("a label is centred on its node; move it by `offset`").in_key("anchor"));
    }
    let of_hud = [
        ("flow", keys.flow.get().is_some()),
        ("gap", keys.gap.get().is_some()),
        ("clip", keys.or_default().clip()),
        ("scroll", keys.scroll.get().is_some()),
        ("on_screen", keys.or_default().on_screen()),
        ("typing", keys.or_default().typing()),
    ];
    if let Some((key, _)) = of_hud.into_iter().find(|&(_, is_set)| is_set && role == Role::Label) {
        return Err(Error::bad_value("only a `hud` can have it").in_key(key));
    }
    if role == Role::Hud && keys.or_default().declutter() {
        return Err(Error::bad_value("only a `label` can give way to others").in_key("declutter"));
    }
    if role == Role::Hud && keys.or_default().occlude() {
        return Err(Error::bad_value("only a `label` can be hidden by the scene").in_key("occlude"));
    }
    let source_before = request.node.and_then(|id| world.components.panels.sources.get(&(id, role)));
    let mut merged = source_before.map(|before| before.keys.clone()).unwrap_or_default();
    merged.merge(keys);

    let before = request.node.and_then(|id| role.panel(&world.nodes[id].state));
    request.reserve(world, Quota::Panels, before.is_some().into(), 1)?;
    let bytes_before = before.map_or(0, PanelState::text_bytes);
    let bytes_after = merged.text.get().map_or(0, |text| text.letters.len());
    request.reserve(world, Quota::TextBytes, bytes_before, bytes_after).map_err(|error| error.in_key("text"))?;

    let font = merged.font.try_map("font", |path| world.assets.font(path).map_err(Error::flattened))?;
    let image = merged.image.try_map("image", |path| world.assets.image(path).map_err(Error::flattened))?;
    let own_font = font.as_ref().map_or_else(Font::built_in, |lease| Ok(Arc::clone(&lease.0)))?;
    let fonts = Fonts { own: &own_font, fallback: &|letter| world.assets.fallback_font(letter) };
    let picture = image.as_ref().map(|lease| Arc::clone(&lease.0));
    // The order is settled when the panel is committed.
    let mut state = PanelState::new(&merged, fonts, picture, 0, before)?;
    state.scroll_serial += u64::from(!keys.scroll.is_keep());
    Ok(Box::new(PreparedPanel { source: PanelSource { keys: merged, _font: font, _image: image }, state }))
}

/// Gives a node a panel, or takes it away. A panel that is changed keeps its order.
fn commit_panel(world: &mut World, id: NodeId, role: Role, prepared: Option<&PreparedPanel>) {
    let panels = &mut world.components.panels;
    let Some(PreparedPanel { source, state }) = prepared else {
        panels.sources.remove(&(id, role));
        *role.panel_mut(world.edit_extras(id)) = None;
        return;
    };
    panels.sources.insert((id, role), source.clone());
    panels.last_order += 1;
    let order = role.panel(&world.nodes[id].state).map_or(panels.last_order, |before| before.order);
    *role.panel_mut(world.edit_extras(id)) = Some(Arc::new(PanelState { order, ..state.clone() }));
}

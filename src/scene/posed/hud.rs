//! Lays out the HUD's boxes on the picture. Sizes are measured from the innermost boxes outwards, and then positions are
//! given from the outermost inwards.

use std::collections::HashMap;

use glam::{Vec2, Vec4};

use super::Posed;
use super::flow::flow;
use super::scroll::Scroll;
use crate::scene::{NodeState, PanelLook, PanelState, Rect};

/// A label or a HUD box that has been given its rectangle on the picture.
#[derive(Clone, Copy)]
pub struct PlacedPanel<'a> {
    pub node: &'a NodeState,
    pub state: &'a PanelState,
    pub look: PanelLook,
    /// The panel's rectangle, in points.
    pub rect: Rect,
    /// The sort key that draws a panel over those that it is nested in. It is the highest `order` of the panel and
    /// those around it, and then its depth of nesting.
    pub rank: (u64, u32),
}

impl PlacedPanel<'_> {
    /// Returns the key that sorts panels into drawing order, so that each covers those before it.
    pub fn drawing_order(&self) -> (u64, u32, u64) {
        (self.rank.0, self.rank.1, self.state.order)
    }
}

/// A HUD box, with what the boxes around it do to it.
#[derive(Clone, Copy)]
pub struct PlacedHud<'a> {
    pub panel: PlacedPanel<'a>,
    /// The part of the picture that the boxes around it leave it to show in.
    pub clip: Rect,
    /// The product of the tints of the boxes around it.
    pub outer_tint: Vec4,
    pub scroll: Scroll,
}

impl PlacedHud<'_> {
    /// Returns whether the box shows at a point of the picture.
    fn covers(&self, point: Vec2) -> bool {
        self.panel.rect.contains(point) && self.clip.contains(point) && self.panel.look.tint.w > 0.0
    }
}

/// A box that is shown, and the indices of its children in the order spawned.
struct Item<'a> {
    node: &'a NodeState,
    state: &'a PanelState,
    look: PanelLook,
    children: Vec<usize>,
    /// The box's top left corner, from that of its parent before any scrolling.
    corner: Vec2,
}

/// What a box, or the picture, gives to the boxes within it.
#[derive(Clone, Copy)]
struct Surroundings {
    /// The point that the corners of those boxes are measured from.
    origin: Vec2,
    picture: Rect,
    clip: Rect,
    tint: Vec4,
    rank: (u64, u32),
    /// Whether the boxes within are drawn along with it, however late they were spawned. This is so under `flow` or
    /// `clip`, so that a new line of a log does not cover a menu that lies over the log.
    is_one_layer: bool,
}

/// Returns the visible HUD boxes in drawing order.
pub fn place(scene: &impl Posed, aspect: f32) -> Vec<PlacedHud<'_>> {
    let picture = Rect::picture(aspect);
    let (mut items, roots) = gather(scene);
    let mut placed = Vec::with_capacity(items.len());
    let surroundings =
        Surroundings { origin: Vec2::ZERO, picture, clip: picture, tint: Vec4::ONE, rank: (0, 0), is_one_layer: false };
    for root in roots {
        measure(&mut items, root);
        items[root].corner = anchored(&items[root], picture);
        place_one(scene, &items, root, surroundings, &mut placed);
    }
    placed.sort_by_key(|hud| hud.panel.drawing_order());
    placed
}

/// Returns the topmost pickable box at a point of the picture. `huds` must be in drawing order.
pub fn topmost_at<'a, 'b>(scene: &impl Posed, huds: &'b [PlacedHud<'a>], point: Vec2) -> Option<&'b PlacedHud<'a>> {
    huds.iter().rfind(|hud| hud.covers(point) && scene.is_pickable(hud.panel.node))
}

/// Returns the boxes that are shown, and the indices of those that lie in no other box.
fn gather(scene: &impl Posed) -> (Vec<Item<'_>>, Vec<usize>) {
    let item = |node| {
        let look = scene.hud_look(node)?;
        Some(Item { node, state: node.hud()?, look, children: Vec::new(), corner: Vec2::ZERO })
    };
    // An answer may despawn a box's parent before the picture reaches the tick that takes the box away from it.
    let is_orphan = |node| scene.lineage(node).last().is_some_and(|top| top.parent.is_some());
    let shown = scene.huds().filter(|&node| scene.is_shown(node) && !is_orphan(node));
    let mut items = Vec::from_iter(shown.filter_map(item));
    items.sort_by_key(|item| item.state.order);
    let indices: HashMap<_, _> = items.iter().enumerate().map(|(index, item)| (item.node.id, index)).collect();
    let mut roots = Vec::new();
    for index in 0..items.len() {
        match items[index].node.parent.and_then(|parent| indices.get(&parent)) {
            Some(&parent) => items[parent].children.push(index),
            None => roots.push(index),
        }
    }
    (items, roots)
}

/// Settles the size of a box and of all within it, and the corners of its children.
fn measure(items: &mut [Item<'_>], index: usize) {
    let children = std::mem::take(&mut items[index].children);
    for &child in &children {
        measure(items, child);
    }
    let Item { state, look, .. } = items[index];
    let inner = Rect::at(Vec2::ZERO, look.size).inset(state.padding);
    match state.flow {
        Some(direction) => {
            let sizes = Vec::from_iter(children.iter().map(|&child| items[child].look.size));
            let width = if look.fits.x { f32::INFINITY } else { inner.size().x };
            let layout = flow(direction, &sizes, state.gap, width);
            let size = Vec2::select(look.fits, look.size.max(layout.size + 2.0 * state.padding), look.size);
            items[index].look.size = size;
            for (&child, cell) in children.iter().zip(layout.cells_within(size - 2.0 * state.padding)) {
                items[child].corner = state.padding + anchored(&items[child], cell);
            }
        }
        None => {
            for &child in &children {
                items[child].corner = anchored(&items[child], inner);
            }
        }
    }
    items[index].children = children;
}

/// Returns the top left corner that a box's `anchor` and `offset` give it within a rectangle.
fn anchored(item: &Item<'_>, within: Rect) -> Vec2 {
    within.min + (within.size() - item.look.size) * item.state.anchor + item.look.offset
}

/// Adds a box and all within it to `placed`.
fn place_one<'a>(
    scene: &impl Posed,
    items: &[Item<'a>],
    index: usize,
    around: Surroundings,
    placed: &mut Vec<PlacedHud<'a>>,
) {
    let Item { node, state, look, ref children, corner } = items[index];
    let mut corner = around.origin + corner;
    if state.on_screen {
        corner = corner.min(around.picture.max - look.size).max(around.picture.min);
    }
    let rect = Rect::at(corner, look.size);
    let tint = around.tint * scene.own_tint(node);
    let order = if around.is_one_layer { around.rank.0 } else { around.rank.0.max(state.order) };
    let rank = (order, around.rank.1 + 1);
    let scroll = if state.clip {
        scene.scrolls().of(node.id, state, look.size, contents(items, index))
    } else {
        Scroll::default()
    };
    let panel = PlacedPanel { node, state, look: PanelLook { tint, ..look }, rect, rank };
    placed.push(PlacedHud { panel, clip: around.clip, outer_tint: around.tint, scroll });

    let clip = if state.clip { around.clip.intersection(&rect) } else { around.clip };
    let is_one_layer = around.is_one_layer || state.clip || state.flow.is_some();
    let within = Surroundings { origin: rect.min - scroll.offset(), clip, tint, rank, is_one_layer, ..around };
    for &child in children {
        place_one(scene, items, child, within, placed);
    }
}

/// Returns the bounds of a box's text and children with its padding round them, from its top left corner.
fn contents(items: &[Item<'_>], index: usize) -> Rect {
    let item = &items[index];
    let of_text = Rect::at(Vec2::ZERO, item.state.text_size().with_x(0.0));
    let padded = |child: &Item<'_>| Rect::at(child.corner, child.look.size).inset(-item.state.padding);
    item.children.iter().fold(of_text, |bounds, &child| bounds.union(&padded(&items[child])))
}

//! The inspector's tree of nodes. Its rows are made again only when the nodes, the search or the open branches change,
//! and only the rows in view are laid out.

use std::collections::{HashMap, HashSet};

use egui::{ScrollArea, TextEdit, Ui};

use crate::id::{AssetId, NodeId};
use crate::playback::Playback;
use crate::scene::{NodeState, Posed};

const HEIGHT: f32 = 110.0;
const INDENT: f32 = 12.0;
/// Deeper rows are indented no further, so that their names stay in view.
const DEEPEST: u32 = 12;

#[derive(Default)]
pub struct Tree {
    rows: Vec<Row>,
    /// The playback and the version of its nodes that `rows` were listed from.
    listed: Option<(Option<AssetId>, u64)>,
    expanded: HashSet<NodeId>,
    search: String,
    selected: Option<NodeId>,
    /// Whether the selected node has yet to be brought into view.
    reveal: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Row {
    id: NodeId,
    depth: u32,
    has_children: bool,
}

impl Tree {
    pub fn select(&mut self, node: Option<NodeId>) {
        self.selected = node;
        self.reveal = true;
    }

    pub fn selected(&self) -> Option<NodeId> {
        self.selected
    }

    pub fn show(&mut self, ui: &mut Ui, playback: &Playback) {
        let hint = format!("search {} nodes", playback.node_count());
        if ui.add(TextEdit::singleline(&mut self.search).hint_text(hint).desired_width(f32::INFINITY)).changed() {
            self.listed = None;
        }
        let must_reveal = std::mem::take(&mut self.reveal);
        let revealed = if must_reveal { self.selected.and_then(|id| playback.node(id)) } else { None };
        if let Some(node) = revealed {
            self.expanded
                .extend(playback.at(playback.moment(), None).lineage(node).skip(1).map(|ancestor| ancestor.id));
            self.listed = None;
        }
        let version = Some((playback.id, playback.version().nodes));
        if self.listed != version {
            self.listed = version;
            self.expanded.retain(|&id| playback.node(id).is_some());
            self.rows =
                if self.search.is_empty() { unfolded(playback, &self.expanded) } else { found(playback, &self.search) };
        }

        let row_height = ui.spacing().interact_size.y;
        let mut area = ScrollArea::vertical().id_salt("tree").max_height(HEIGHT).auto_shrink([false, true]);
        if let Some(index) = revealed.and_then(|node| self.rows.iter().position(|row| row.id == node.id)) {
            let top = index as f32 * (row_height + ui.spacing().item_spacing.y);
            area = area.vertical_scroll_offset((top - HEIGHT / 2.0).max(0.0));
        }
        area.show_rows(ui, row_height, self.rows.len(), |ui, range| {
            for index in range {
                ui.horizontal(|ui| self.row(ui, playback, self.rows[index]));
            }
        });
    }

    fn row(&mut self, ui: &mut Ui, playback: &Playback, Row { id, depth, has_children }: Row) {
        ui.add_space(depth.min(DEEPEST) as f32 * INDENT);
        let fold = egui::Button::new(if self.expanded.contains(&id) { "▾" } else { "▸" }).frame(false);
        if ui.add_visible(has_children, fold).clicked() {
            if !self.expanded.remove(&id) {
                self.expanded.insert(id);
            }
            self.listed = None;
        }
        let name = playback.node(id).map(label).unwrap_or_default();
        if ui.add(egui::Button::selectable(self.selected == Some(id), name).truncate()).clicked() {
            self.selected = Some(id);
        }
    }
}

/// Returns the text that stands for a node: its name, or else its slot.
pub fn label(node: &NodeState) -> String {
    node.name.as_ref().map_or_else(|| format!("node {}", node.id.slot()), |name| name.replace(char::is_control, " "))
}

/// Lists the roots, each followed by its descendants as far as they are expanded.
fn unfolded(playback: &Playback, expanded: &HashSet<NodeId>) -> Vec<Row> {
    let mut is_parent = vec![false; playback.nodes.len()];
    let mut children = HashMap::<Option<NodeId>, Vec<NodeId>>::new();
    for node in playback.nodes.iter().flatten() {
        if let Some(parent) = node.parent {
            is_parent[parent.slot() as usize] = true;
        }
        if node.parent.is_none_or(|parent| expanded.contains(&parent)) {
            children.entry(node.parent).or_default().push(node.id);
        }
    }
    let below = |parent, depth| children.get(&parent).into_iter().flatten().rev().map(move |&id| (id, depth));
    let mut rows = Vec::new();
    let mut stack = Vec::from_iter(below(None, 0));
    while let Some((id, depth)) = stack.pop() {
        let has_children = is_parent[id.slot() as usize];
        rows.push(Row { id, depth, has_children });
        if has_children {
            stack.extend(below(Some(id), depth + 1));
        }
    }
    rows
}

/// Lists the nodes whose names or labels contain the search text, in any letter case.
fn found(playback: &Playback, search: &str) -> Vec<Row> {
    let search = search.to_lowercase();
    let has_it = |text: &str| text.to_lowercase().contains(&search);
    let matches = |node: &&NodeState| {
        let own_label = node.label().and_then(|label| label.text.as_ref()).map(|layout| layout.text());
        let mut row_labels = node.tracked().into_iter().flat_map(|tracked| tracked.trajectory().labels.texts());
        node.name.as_deref().into_iter().chain(own_label).any(has_it) || row_labels.any(has_it)
    };
    playback
        .nodes
        .iter()
        .flatten()
        .filter(matches)
        .map(|node| Row { id: node.id, depth: 0, has_children: false })
        .collect()
}

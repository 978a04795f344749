//! The selected node's values, at the displayed moment.

use egui::{Grid, Ui};
use glam::{EulerRot, Vec3};

use super::tree::label;
use super::widgets::row;
use crate::scene::{Lens, NodeId, Playback, Posed};

pub fn show(ui: &mut Ui, playback: &Playback, selected: Option<NodeId>) {
    let Some(node) = selected.and_then(|id| playback.node(id)) else {
        ui.weak("Click a node, here or in the picture.");
        return;
    };
    let moment = playback.moment();
    let (slot, pose) = (node.id.slot(), playback.at(moment, None).local_pose(node));
    let (y, x, z) = pose.rotation.to_euler(EulerRot::YXZ);
    ui.separator();
    Grid::new("values").num_columns(2).show(ui, |ui| {
        row(ui, "name", label(node));
        if let Some(parent) = node.parent.and_then(|parent| playback.node(parent)) {
            row(ui, "parent", label(parent));
            row(ui, "in the world", triple(playback.world_from_node(node, moment, None).translation.into()));
        }
        row(ui, "position", triple(pose.position));
        let movement = &playback.movements[slot as usize];
        if movement.tick == moment.approaching() {
            row(ui, "from", triple(movement.start.position));
            row(ui, "to", triple(movement.end.position));
            row(ui, "turn", format!("{:.1}°", movement.turn.length().to_degrees()));
        }
        row(ui, "rotation", triple(Vec3::new(x, y, z).map(f32::to_degrees)));
        row(ui, "scale", triple(pose.scale));
        row(ui, "visible", playback.is_shown(node).to_string());
        if !node.parts().is_empty() {
            row(ui, "vertices", node.parts().iter().map(|part| part.mesh.positions.len()).sum::<usize>().to_string());
        }
        if let Some(rig) = node.rig() {
            row(ui, "model", format!("{} nodes, {} clips", rig.nodes.len(), rig.model.clips.len()));
        }
        if let Some(light) = playback.lights.get(&slot).map(|light| light.at(moment)) {
            row(ui, "light", format!("{:?}, intensity {:.2}", light.kind, light.intensity).to_lowercase());
        }
        match playback.lenses.get(&slot).map(|lens| lens.at(moment)) {
            Some(Lens::Perspective { fov }) => row(ui, "fov", format!("{fov:.1}°")),
            Some(Lens::Orthographic { height }) => row(ui, "ortho_height", format!("{height:.2} m")),
            None => {}
        }
        if let Some(water) = playback.waters.get(&slot) {
            row(ui, "water", format!("{} by {} m", water.from.size.x, water.from.size.y));
        }
    });
}

fn triple(vector: Vec3) -> String {
    // Adding zero turns −0 into 0.
    let Vec3 { x, y, z } = vector + 0.0;
    format!("{x:.2}, {y:.2}, {z:.2}")
}

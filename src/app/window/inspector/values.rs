//! The selected node's values, at the displayed moment.

use egui::{Grid, Ui};
use glam::{EulerRot, Vec3};

use super::row;
use super::tree::label;
use crate::app::Playback;
use crate::scene::{Lens, NodeId};

pub fn show(ui: &mut Ui, Playback { stage, moment, .. }: &Playback, selected: Option<NodeId>) {
    let Some(node) = selected.and_then(|id| stage.node(id)) else {
        ui.weak("Click a node, here or in the picture.");
        return;
    };
    let (slot, pose) = (node.id.slot(), stage.local_pose(node, *moment));
    let (y, x, z) = pose.rotation.to_euler(EulerRot::YXZ);
    ui.separator();
    Grid::new("values").num_columns(2).show(ui, |ui| {
        row(ui, "name", label(node));
        if let Some(parent) = node.parent.and_then(|parent| stage.node(parent)) {
            row(ui, "parent", label(parent));
            row(ui, "in the world", triple(stage.world_from_node(node, *moment, None).translation.into()));
        }
        row(ui, "position", triple(pose.position));
        let movement = &stage.movements[slot as usize];
        if movement.tick == moment.approaching() {
            row(ui, "from", triple(movement.start.position));
            row(ui, "to", triple(movement.end.position));
            row(ui, "turn", format!("{:.1}°", movement.turn.length().to_degrees()));
        }
        row(ui, "rotation", triple(Vec3::new(x, y, z).map(f32::to_degrees)));
        row(ui, "scale", triple(pose.scale));
        row(ui, "visible", stage.is_shown(node).to_string());
        if !node.parts().is_empty() {
            row(ui, "vertices", node.parts().iter().map(|part| part.mesh.positions.len()).sum::<usize>().to_string());
        }
        if let Some(rig) = node.rig() {
            row(ui, "model", format!("{} nodes, {} clips", rig.nodes.len(), rig.model.clips.len()));
        }
        if let Some(lamp) = stage.lights.get(&slot).map(|lamp| lamp.at(*moment)) {
            row(ui, "light", format!("{:?}, intensity {:.2}", lamp.kind, lamp.intensity).to_lowercase());
        }
        match stage.lenses.get(&slot).map(|lens| lens.at(*moment)) {
            Some(Lens::Perspective { fov }) => row(ui, "fov", format!("{fov:.1}°")),
            Some(Lens::Orthographic { height }) => row(ui, "ortho_height", format!("{height:.2} m")),
            None => {}
        }
        if let Some(water) = stage.waters.get(&slot) {
            row(ui, "water", format!("{} by {} m", water.from.size.x, water.from.size.y));
        }
    });
}

fn triple(vector: Vec3) -> String {
    // Adding zero turns −0 into 0.
    let Vec3 { x, y, z } = vector + 0.0;
    format!("{x:.2}, {y:.2}, {z:.2}")
}

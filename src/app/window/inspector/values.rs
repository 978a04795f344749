//! The selected node's values, at the displayed moment.

use egui::{Grid, Ui};
use glam::{DVec3, EulerRot, Vec3};

use super::tree::label;
use super::widgets::row;
use crate::app::window::session::Session;
use crate::id::NodeId;
use crate::scene::{Lens, Posed};

pub fn show(ui: &mut Ui, session: &mut Session, selected: Option<NodeId>) {
    let playback = &session.run.playback;
    let camera = &mut session.director.camera;
    let Some(node) = selected.and_then(|id| playback.node(id)) else {
        ui.weak("Click a node, here or in the picture.");
        return;
    };
    let moment = playback.moment();
    let slot = node.id.slot();
    let pose = playback.at(moment, None).local_pose(node);
    let (y, x, z) = pose.rotation.to_euler(EulerRot::YXZ);
    ui.separator();
    let mut is_followed = camera.followed() == Some(node.id);
    if ui.toggle_value(&mut is_followed, "follow").changed() {
        if is_followed { camera.follow(node.id, playback) } else { camera.stop_following() }
    }
    let origin = playback.summary.origin.as_dvec3();
    let own_origin = if node.parent.is_none() { origin } else { DVec3::ZERO };
    Grid::new("values").num_columns(2).show(ui, |ui| {
        row(ui, "name", label(node));
        if let Some(tracked) = node.tracked() {
            let source = tracked.trajectory().rows[tracked.interval(moment.time, None).row].source;
            row(ui, "row", (source + 1).to_string());
            let records = &tracked.table.records;
            for (name, cell) in records.names().iter().zip(records.texts(source).unwrap_or_default()) {
                row(ui, &format!("{name:.24}"), format!("{cell:.60}"));
            }
        }
        if let Some(parent) = node.parent.and_then(|parent| playback.node(parent)) {
            row(ui, "parent", label(parent));
            row(
                ui,
                "in the world",
                triple(origin + playback.world_from_node(node, moment, None).translation.as_dvec3()),
            );
        }
        row(ui, "position", triple(own_origin + pose.position.as_dvec3()));
        let movement = &playback.movements[slot];
        if movement.is_playing(moment) {
            row(ui, "from", triple(own_origin + movement.start.position.as_dvec3()));
            row(ui, "to", triple(own_origin + movement.end.position.as_dvec3()));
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

/// Formats a vector as three numbers.
fn triple(vector: impl Into<DVec3>) -> String {
    // Adding zero turns −0 into 0.
    let DVec3 { x, y, z } = vector.into() + 0.0;
    format!("{x:.2}, {y:.2}, {z:.2}")
}

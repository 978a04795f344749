//! How a reader, such as a renderer or the spatial index, finds what has changed in a playback since it last looked.

use super::Playback;
use crate::scene::DirtySet;

/// How much of a playback's changes a reader has seen. The default has seen nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Version {
    pub movements: u64,
    pub tracks: u64,
    pub nodes: u64,
    pub materials: u64,
    pub styles: u64,
    pub path_points: u64,
    pub lights: u64,
    /// This counts changes to lines, to trails, and to the rings of points that trails follow.
    pub strokes: u64,
}

impl Playback {
    pub(crate) fn version(&self) -> Version {
        Version {
            movements: self.movement_log.version(),
            tracks: self.tracks.log.version(),
            nodes: self.node_log.version(),
            materials: self.material_log.version(),
            styles: self.styles.log.version(),
            path_points: self.paths.rings.log.version(),
            lights: self.light_version,
            strokes: self.line_version + self.paths.version,
        }
    }

    /// Returns the slots whose movements have changed.
    pub(crate) fn movements_since(&self, seen: Version) -> DirtySet {
        self.movement_log.since(seen.movements, self.nodes.len())
    }

    /// Returns the slots whose `TrackRow`s have changed.
    pub(crate) fn tracks_since(&self, seen: Version) -> DirtySet {
        self.tracks.log.since(seen.tracks, self.tracks.rows.len())
    }

    /// Returns the slots whose nodes have been spawned, changed or despawned, or have been shown or hidden by their
    /// tracks.
    pub(crate) fn nodes_since(&self, seen: Version) -> DirtySet {
        self.node_log.since(seen.nodes, self.nodes.len())
    }

    /// Returns the ids of the materials that have changed.
    pub(crate) fn materials_since(&self, seen: Version) -> DirtySet {
        self.material_log.since(seen.materials, self.materials.len())
    }

    /// Returns the slots whose styles have changed.
    pub(crate) fn styles_since(&self, seen: Version) -> DirtySet {
        self.styles.log.since(seen.styles, self.styles.rows.len())
    }

    /// Returns the slots whose nodes, movements, `TrackRow`s or styles have changed.
    pub(crate) fn poses_and_styles_since(&self, seen: Version) -> DirtySet {
        let mut slots = self.nodes_since(seen);
        for changed in [self.movements_since(seen), self.tracks_since(seen), self.styles_since(seen)] {
            slots.insert_all(&changed);
        }
        slots
    }

    /// Returns the indices of the path points that have changed.
    pub(crate) fn path_points_since(&self, seen: Version) -> DirtySet {
        self.paths.rings.log.since(seen.path_points, self.paths.rings.points.len())
    }

    /// Ends a round of changes, after which readers may look. `show_hover` seals the log of styles.
    pub(super) fn seal_logs(&mut self) {
        self.movement_log.seal(self.nodes.len());
        self.tracks.log.seal(self.tracks.rows.len());
        self.node_log.seal(self.nodes.len());
        self.material_log.seal(self.materials.len());
        self.paths.rings.log.seal(self.paths.rings.points.len());
    }
}

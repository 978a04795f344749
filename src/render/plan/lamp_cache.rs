//! Remembers what the lamps' tiles of the shadow atlas hold, so that a face is drawn only if it would come out
//! differently.
//!
//! A tile is kept if the last vantage had the same face in it, and no caster that the face sees has changed since or
//! changes with time. Nothing about the camera goes into a face, not even its casters' levels of detail.

use std::collections::HashMap;

use glam::UVec2;

use super::caster_changes::{CasterChanges, Changed};
use super::index::SceneIndex;
use super::lamp_shadows::LampFace;
use crate::playback::Playback;
use crate::scene::Features;

/// Everything besides a face and its casters that a tile's texels depend on.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Conditions {
    /// An atlas of another size is another texture.
    pub atlas_size: UVec2,
    pub lod_error: f32,
    /// The features choose the pipelines that draw casters.
    pub features: Features,
}

struct DrawnTile {
    face: LampFace,
    /// Whether the face sees a restless caster, or `None` if that has not been tested since its casters last changed.
    sees_restless: Option<bool>,
}

#[derive(Default)]
pub struct LampCache {
    conditions: Conditions,
    /// The lamps' tiles of the last vantage, by their corners.
    tiles: HashMap<UVec2, DrawnTile>,
    casters: CasterChanges,
}

impl LampCache {
    /// Returns those of a vantage's faces that must be drawn, and takes it that they will be. Call it for every vantage that
    /// draws the scene, even one with no faces.
    pub fn stale_faces(
        &mut self,
        faces: &[LampFace],
        conditions: Conditions,
        playback: &Playback,
        index: &SceneIndex,
    ) -> Vec<LampFace> {
        if std::mem::replace(&mut self.conditions, conditions) != conditions {
            self.forget_tiles();
        }
        let last_tiles = std::mem::take(&mut self.tiles);
        let last_tile = |face: &LampFace| last_tiles.get(&face.tile.corner).filter(|last| last.face == *face);

        // Following the casters would gain nothing while every lamp moves.
        let are_all_moving = !last_tiles.is_empty() && faces.iter().all(|face| last_tile(face).is_none());
        let changed =
            if faces.is_empty() || are_all_moving { self.casters.skip() } else { self.casters.update(playback, index) };

        let mut stale = Vec::new();
        for &face in faces {
            let sees_restless = match (last_tile(&face), &changed) {
                (Some(last), Changed::Within(boxes)) if !face.sees_any(boxes) => {
                    last.sees_restless.or_else(|| Some(face.sees_any(self.casters.restless())))
                }
                _ => None,
            };
            if sees_restless != Some(false) {
                stale.push(face);
            }
            self.tiles.insert(face.tile.corner, DrawnTile { face, sees_restless });
        }
        stale
    }

    /// Makes the next vantage draw every face.
    pub fn forget_tiles(&mut self) {
        self.tiles.clear();
    }
}

//! Applies a line's poses to the world, and skips those that are not finite.
//!
//! A simulation that has gone wrong writes `NaN` for a few positions, and the rest of its run is still worth seeing.

use crate::Result;
use crate::keys::{Arrays, Node, Patch};
use crate::world::World;

/// The world that a line is being applied to.
pub struct Target<'a> {
    pub world: &'a mut World,
    /// Whether a pose that is not finite is an error. If not, it is skipped.
    pub is_strict: bool,
    /// Whether any part of a pose has been skipped.
    pub has_skipped: bool,
}

impl Target<'_> {
    /// Spawns the nodes up to the first error. A node whose position was skipped is hidden until it is given one.
    pub fn spawn(&mut self, nodes: impl Iterator<Item = Result<Node>>) -> Result<()> {
        let mut parse_error = None;
        let mut is_unplaced = Vec::new();
        let usable_nodes = nodes.map_while(|node| match node {
            Ok(mut keys) => {
                is_unplaced.push(lacks_position(&keys));
                self.has_skipped |= !self.is_strict && remove_not_finite(&mut keys);
                Some(keys)
            }
            Err(error) => {
                parse_error = Some(error);
                None
            }
        });
        let spawned = self.world.spawn_all(usable_nodes);
        // A node that failed to parse may be the parent that an earlier one lacks, so its error comes first.
        if let Some(error) = parse_error {
            return Err(error);
        }
        for (index, node) in spawned? {
            if is_unplaced[index] {
                self.world.hide_until_placed(node);
            }
        }
        Ok(())
    }

    pub fn put(&mut self, name: &str, mut keys: Node) -> Result<()> {
        let is_unplaced = lacks_position(&keys);
        self.skip_not_finite(&mut keys);
        if let Some(spawned) = self.world.put(name, keys)?
            && is_unplaced
        {
            self.world.hide_until_placed(spawned);
        }
        Ok(())
    }

    pub fn set(&mut self, name: &str, mut keys: Node) -> Result<()> {
        self.skip_not_finite(&mut keys);
        self.world.set(name, &keys)
    }

    pub fn teleport(&mut self, name: &str, mut keys: Node) -> Result<()> {
        self.skip_not_finite(&mut keys);
        self.world.teleport(name, &keys)
    }

    pub fn set_arrays(&mut self, name: &str, arrays: &Arrays) -> Result<()> {
        self.has_skipped |= self.world.apply_arrays(&name.into(), arrays, self.is_strict)?;
        Ok(())
    }

    fn skip_not_finite(&mut self, keys: &mut Node) {
        self.has_skipped |= !self.is_strict && remove_not_finite(keys);
    }
}

/// Returns whether the keys give a position that is not finite.
fn lacks_position(keys: &Node) -> bool {
    keys.position.get().is_some_and(|position| !position.as_vec3().is_finite())
}

/// Leaves the parts of a pose that are not finite out of the keys, and returns whether there were any.
fn remove_not_finite(keys: &mut Node) -> bool {
    let position = remove_unless(&mut keys.position, |position| position.as_vec3().is_finite());
    let look_at = remove_unless(&mut keys.look_at, |point| point.as_vec3().is_finite());
    let rotation = remove_unless(&mut keys.rotation, |rotation| rotation.is_finite());
    let scale = remove_unless(&mut keys.scale, |scale| scale.0.is_finite());
    if position {
        // Waypoints are an error without a position to end at.
        keys.via = Patch::Keep;
    }
    position || look_at || rotation || scale
}

/// Turns a key whose value is not finite into `Patch::Keep`, and returns whether it did.
fn remove_unless<T>(key: &mut Patch<T>, is_finite: impl Fn(&T) -> bool) -> bool {
    let is_removed = key.get().is_some_and(|value| !is_finite(value));
    if is_removed {
        *key = Patch::Keep;
    }
    is_removed
}

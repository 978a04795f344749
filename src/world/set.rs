//! Spawning nodes and setting their keys. The work on each key is done by its component.

use std::borrow::{Borrow, Cow};

use super::World;
use super::request::{Request, Reserved};
use crate::id::NodeId;
use crate::keys::{Node, NodeRef, Patch, Value};
use crate::{Error, Result};

impl World {
    /// Changes a node's keys. Continuous values blend on the way to this tick, and nested keys merge with those that
    /// the node has. If any key is refused, nothing changes.
    pub fn set(&mut self, node: impl Into<NodeRef>, keys: &Node) -> Result<()> {
        let id = self.resolve(&node.into())?;
        keys.check()?;
        self.check_answer(Some(id), keys)?;
        // Most sets give only a pose. No component can refuse a pose that has passed `check`, so these skip the two
        // phases.
        if has_only_pose(keys) {
            self.set_pose(id, keys, &[]);
            return Ok(());
        }
        let keys = self.with_paths_in_folder(keys);
        let prepared = self.prepare(&mut Request::to_change(self, id, &keys, &mut Reserved::default()))?;
        self.commit(id, &keys, &prepared);
        self.note_answered(id, &keys);
        Ok(())
    }

    /// Adds a node. It appears at this tick's time, wherever the tick leaves it. If the `name` has a `/`, no node is
    /// added, and the keys are set on the existing node of that name, such as a part of a model.
    pub fn spawn(&mut self, keys: &Node) -> Result<NodeId> {
        if let Some(name) = name_inside_model(keys) {
            return self.set_inside_model(name, keys);
        }
        keys.check()?;
        self.check_answer(None, keys)?;
        for (key, is_absent) in [("via", keys.via.is_keep()), ("over", keys.over.is_keep())] {
            if !is_absent {
                return Err(Error::bad_value("it belongs in a `set`; spawn the node, and then set it").in_key(key));
            }
        }
        let keys = self.with_paths_in_folder(keys);
        let mut reserved = Reserved::default();
        reserved.reserve_nodes(self, 1)?;
        let prepared = self.prepare(&mut Request::to_spawn(1, 0, &keys, &mut reserved))?;
        let id = self.insert_at_zero();
        self.commit(id, &keys, &prepared);
        self.note_answered(id, &keys);
        Ok(id)
    }

    /// Sets the node with this name, or spawns it if there is none and the name has no `/`. Returns the node only if it
    /// is new.
    pub(crate) fn put(&mut self, name: &str, keys: Node) -> Result<Option<NodeId>> {
        if name.contains('/') || self.components.names.get(name).is_some() {
            return self.set(name, &keys).map(|()| None);
        }
        let name = if keys.name.is_keep() { Patch::Set(name.to_owned()) } else { keys.name };
        // A new node has nowhere to travel from, so it appears where the `set` would have taken it.
        self.spawn(&Node { name, via: Patch::Keep, over: Patch::Keep, ..keys }).map(Some)
    }

    /// Adds nodes that may name each other as parents in any order. Returns each new node with its index in the list.
    /// An error's key starts with that index.
    pub(crate) fn spawn_all(
        &mut self,
        nodes: impl IntoIterator<Item = impl Borrow<Node>>,
    ) -> Result<Vec<(usize, NodeId)>> {
        let mut spawned = Vec::new();
        let mut awaiting_parents = Vec::new();
        let mut inside_models = Vec::new();
        for (index, keys) in nodes.into_iter().enumerate() {
            let keys = keys.borrow();
            if name_inside_model(keys).is_some() {
                inside_models.push((index, keys.clone()));
                continue;
            }
            let id = self.spawn(&without_parent(keys)).map_err(|error| error.in_key(index))?;
            spawned.push((index, id));
            if let Some(parent) = keys.parent.get() {
                awaiting_parents.push((index, id, parent.clone(), self.far_pose(keys)));
            }
        }
        for (index, id, parent, pose) in awaiting_parents {
            let parent = self.checked_parent(id, Some(&parent));
            self.set_parent(id, parent.map_err(|error| error.in_key("parent").in_key(index))?);
            if let Some(pose) = pose {
                self.change_pose(id, self.pose_change(id, &pose));
            }
        }
        for (index, keys) in inside_models {
            self.spawn(&keys).map_err(|error| error.in_key(index))?;
        }
        Ok(spawned)
    }

    /// Handles a spawn whose name has a `/`, such as `MODEL/PART`. That node came with its model or its group, so the
    /// keys are set on it.
    fn set_inside_model(&mut self, name: &str, keys: &Node) -> Result<NodeId> {
        let id = self.resolve(&name.into()).map_err(|error| {
            let cause = format!("{error} (a name with `/` stands for a node inside a model)");
            Error::new(error.kind(), cause).in_key("name")
        })?;
        self.set(id, &Node { name: Patch::Keep, ..keys.clone() })?;
        Ok(id)
    }

    /// Returns the keys with every path in them joined to the current folder. This is done once, as keys come in.
    pub(super) fn with_paths_in_folder<'k, T: Value>(&self, keys: &'k T) -> Cow<'k, T> {
        let mut keys = Cow::Borrowed(keys);
        if keys.has_path() {
            keys.to_mut().visit_paths(&mut |path| *path = self.folder.join(&path));
        }
        keys
    }
}

fn has_only_pose(keys: &Node) -> bool {
    let is_kept = [keys.position.is_keep(), keys.rotation.is_keep(), keys.scale.is_keep(), keys.look_at.is_keep()];
    keys.changed_key_count() == is_kept.iter().filter(|is_kept| !**is_kept).count()
}

fn without_parent(keys: &Node) -> Cow<'_, Node> {
    if keys.parent.is_keep() { Cow::Borrowed(keys) } else { Cow::Owned(Node { parent: Patch::Keep, ..keys.clone() }) }
}

fn name_inside_model(keys: &Node) -> Option<&str> {
    keys.name.get().map(String::as_str).filter(|name| name.contains('/'))
}

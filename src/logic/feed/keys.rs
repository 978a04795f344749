//! The keys of a feed's line. This one list gives their names, their order, their schema and what each does.

use std::collections::BTreeMap;

use glam::Vec3;

use super::entries::{Entries, Layout, Section};
use super::target::Target;
use crate::keys::{Arrays, Environment, Material, Node, NodeRef, Patch, key_set};
use crate::{Error, Result, limits};

/// One key of a line.
pub struct LineKey {
    pub name: &'static str,
    pub layout: Layout,
    /// Parses the key's entries, and applies each to the world.
    pub apply: fn(&mut Target<'_>, Entries<'_, ()>) -> Result<()>,
}

/// Declares `LINE_KEYS` and `FeedLine`. After a key's type, and its range if it has one, comes the code that applies it.
macro_rules! line_keys {
    ($(
        #[doc = $doc:literal]
        $name:ident: $type:ident $(<$($parameter:ty),*>)? $(=> $range:expr)?, $apply:expr;
    )*) => {
        key_set! {
            /// One line of a feed, which says what changed in one tick. Its keys apply in the order listed.
            pub struct FeedLine {
                $(#[doc = $doc] $name: $type $(<$($parameter),*>)? $(=> $range)?,)*
            }
        }

        /// The keys of a line, in the order that they apply.
        pub const LINE_KEYS: &[LineKey] = &[$({
            type Declared = $type $(<$($parameter),*>)?;
            const APPLY: fn(&mut Target<'_>, Entries<'_, <Declared as Section>::Entry>) -> Result<()> = $apply;
            LineKey {
                name: stringify!($name),
                layout: Declared::LAYOUT,
                apply: |target, entries| APPLY(target, entries.of_type()),
            }
        }),*];
    };
}

line_keys! {
    /// The tick that the line makes, if not the next. Ticks between are empty.
    tick: u32 => 0..=limits::LINE_TICKS,
        // The feed has used this key already, to hold the line back until its tick.
        |_, _| Ok(());
    /// Materials to add or change, by name.
    materials: BTreeMap<String, Patch<Material>>,
        |target, entries| entries.each_named(|name, keys| target.world.patch_material(name, &keys));
    /// Keys of the environment to change.
    environment: Environment,
        |target, entries| entries.each(|keys| target.world.set_environment(&keys));
    /// Nodes that appear at the tick's time.
    spawn: Vec<Node>,
        |target, entries| target.spawn(entries.values());
    /// Keys to change on the way to the tick, by the node's name. A node with a new name is spawned.
    put: BTreeMap<String, Node>,
        |target, entries| entries.each_named(|name, keys| target.put(name, keys));
    /// Keys to change on the way to the tick, by the node's name.
    set: BTreeMap<String, Node>,
        |target, entries| entries.each_named(|name, keys| target.set(name, keys));
    /// A value for each copy, by the name of a node with `copies`.
    arrays: BTreeMap<String, Arrays>,
        |target, entries| entries.each_named(|name, arrays| target.set_arrays(name, &arrays));
    /// Turns that are drawn the whole way round, by the node's name.
    turn: BTreeMap<String, Turn>,
        |target, entries| entries.each_named(|name, turn| turn.apply(target, name));
    /// New parents, or null for none, by the node's name. The pose in the world is kept.
    reparent: BTreeMap<String, Patch<NodeRef>>,
        |target, entries| entries.each_named(|name, parent| target.world.move_under(name, parent.get().cloned()));
    /// Poses to jump to at the tick's time, by the node's name.
    teleport: BTreeMap<String, Node>,
        |target, entries| entries.each_named(|name, keys| target.teleport(name, keys));
    /// Nodes that go at the tick's time, with their children.
    despawn: Vec<NodeRef>,
        |target, entries| entries.each(|node| target.world.despawn(node));
    /// The camera to cut to.
    camera: NodeRef,
        |target, entries| entries.each(|camera| target.world.cut_to(camera));
    /// True makes all of the tick happen at its time, with nothing blending.
    cut: bool,
        |target, entries| entries.each(|is_cut| if is_cut { target.world.cut() } else { Ok(()) });
}

/// Returns the index in `LINE_KEYS` of the key with this name. For any other name, the error suggests the nearest.
pub fn index_of(name: &str) -> Result<usize> {
    let name = FeedLine::KEYS.find(name)?;
    Ok(LINE_KEYS.iter().take_while(|key| key.name != name).count())
}

key_set! {
    /// A turn of any size.
    pub struct Turn {
        /// The axis, in the node's own space.
        axis: Vec3 = Vec3::Y,
        /// The angle, counter-clockwise as seen from the tip of the axis.
        degrees: f32,
    }
}

impl Turn {
    fn apply(&self, target: &mut Target<'_>, node: &str) -> Result<()> {
        let degrees = self.degrees.get().ok_or_else(|| Error::bad_value("a turn needs `degrees`"))?;
        target.world.turn(node, self.or_default().axis(), *degrees)
    }
}

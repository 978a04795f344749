//! What one line says, and applying it.
//!
//! A line's keys apply in a fixed order whatever the order written, so the line is first cut into
//! entries that borrow its text. Each is then parsed and applied in turn, and none pile up.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::PathBuf;

use glam::Vec3;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::not_finite;
use crate::keys::{Arrays, Environment, Material, Node, NodeRef, Patch, check_range, table};
use crate::logic::json::parse;
use crate::scene::AssetKind;
use crate::world::World;
use crate::{Error, Result, limits};

table! {
    /// One line of a feed, which says what changed in one tick. Its keys apply in the order listed.
    pub struct FeedLine {
        /// The tick that the line makes, if not the next. Ticks between are empty.
        tick: u32 => 0..=limits::LINE_TICKS,
        /// Materials to add or change, by name.
        materials: BTreeMap<String, Patch<Material>>,
        /// Keys of the environment to change.
        environment: Environment,
        /// Nodes that appear at the tick's time.
        spawn: Vec<Node>,
        /// As `set`, but a name that is new is spawned.
        put: BTreeMap<String, Node>,
        /// Keys to change on the way to the tick, by the node's name.
        set: BTreeMap<String, Node>,
        /// A value for each copy, by the name of a node with `copies`.
        arrays: BTreeMap<String, Arrays>,
        /// Turns that are drawn the whole way round, by the node's name.
        turn: BTreeMap<String, Turn>,
        /// New parents, or null for none, by the node's name. The pose in the world is kept.
        reparent: BTreeMap<String, Patch<NodeRef>>,
        /// Poses to jump to at the tick's time, by the node's name.
        teleport: BTreeMap<String, Node>,
        /// Nodes that go at the tick's time, with their children.
        despawn: Vec<NodeRef>,
        /// The camera to cut to.
        camera: NodeRef,
    }
}

table! {
    /// A turn of any size.
    pub struct Turn {
        /// In the node's own space.
        axis: Vec3 = Vec3::Y,
        /// Counter-clockwise, seen from the tip of the axis.
        degrees: f32,
    }
}

/// A `FeedLine` whose entries are not yet parsed.
#[derive(Default)]
struct Sections<'a> {
    tick: Option<&'a RawValue>,
    materials: ByName<'a>,
    environment: Option<&'a RawValue>,
    spawn: Vec<&'a RawValue>,
    put: ByName<'a>,
    set: ByName<'a>,
    /// Parsed at once, since a second pass over megabytes would cost more than keeping them does.
    arrays: BTreeMap<String, Arrays>,
    turn: ByName<'a>,
    reparent: ByName<'a>,
    teleport: ByName<'a>,
    despawn: Vec<&'a RawValue>,
    camera: Option<&'a RawValue>,
}

/// In the order written.
type ByName<'a> = Vec<(Name<'a>, &'a RawValue)>;

#[derive(Deserialize)]
#[serde(transparent)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

/// The line's `tick`, if it has one. Any other fault is left for when it is applied.
pub fn stated_tick(text: &str) -> Result<Option<u64>> {
    // Few lines have one, and others are not worth reading twice.
    if !text.contains("\"tick\"") {
        return Ok(None);
    }
    let tick_in = |text: &str| serde_json::from_str::<Sections>(text).map(|line| line.tick.map(RawValue::to_owned));
    let Ok(Some(tick)) = tick_in(text).or_else(|_| tick_in(&not_finite::as_numbers(text))) else { return Ok(None) };
    let tick = parse::<Patch<u32>>(tick.get())?.get().copied();
    tick.map(|tick| check_range(tick, 0..=limits::LINE_TICKS).map(|()| tick.into())).transpose()
}

/// Says whether it skipped a pose that is not finite, which it does unless it `is_strict`.
pub fn apply(text: &str, world: &mut World, is_strict: bool) -> Result<bool> {
    let skipped = Cell::new(false);
    let apply = |sections: Sections<'_>, world: &mut World| apply_sections(&sections, world, is_strict, &skipped);
    match parse(text) {
        Ok(sections) => apply(sections, world)?,
        Err(fault) if is_strict => return Err(fault),
        Err(_) => {
            let finite = not_finite::as_numbers(text);
            let applied = parse(&finite).and_then(|sections| apply(sections, world));
            applied.map_err(|error| not_finite::as_written(error, &finite))?;
        }
    }
    Ok(skipped.get())
}

fn apply_sections(sections: &Sections<'_>, world: &mut World, is_strict: bool, skipped: &Cell<bool>) -> Result<()> {
    let note = |has_skipped: bool| skipped.set(skipped.get() || has_skipped);
    let usable = |mut keys: Node| {
        note(!is_strict && not_finite::skip_pose(&mut keys));
        keys
    };
    world.check_room(files_of(sections))?;
    each("materials", &sections.materials, |name, keys| world.patch_material(name, &keys))?;
    one("environment", sections.environment, |keys| world.set_environment(&keys))?;
    spawn(&sections.spawn, world, usable).map_err(|error| error.in_key("spawn"))?;
    each("put", &sections.put, |name, keys| {
        let is_unplaced = not_finite::lacks_position(&keys);
        if let Some(new) = world.put(name, usable(keys))?.filter(|_| is_unplaced) {
            world.hide_until_placed(new);
        }
        Ok(())
    })?;
    each("set", &sections.set, |name, keys| world.set(name, &usable(keys)))?;
    for (name, arrays) in &sections.arrays {
        let applied = world.apply_arrays(&name.as_str().into(), arrays, is_strict);
        note(applied.map_err(|error| error.in_key(format_args!("{name:.80}")).in_key("arrays"))?);
    }
    each("turn", &sections.turn, |name, turn: Turn| {
        let degrees = turn.degrees.get().ok_or_else(|| Error::bad_value("a turn needs `degrees`"))?;
        world.turn(name, turn.or_default().axis(), *degrees)
    })?;
    each("reparent", &sections.reparent, |name, parent: Option<NodeRef>| world.move_under(name, parent))?;
    each("teleport", &sections.teleport, |name, keys| world.teleport(name, &usable(keys)))?;
    for (index, name) in sections.despawn.iter().enumerate() {
        let despawned = parse::<NodeRef>(name.get()).and_then(|name| world.despawn(name));
        despawned.map_err(|error| error.in_key(index).in_key("despawn"))?;
    }
    one("camera", sections.camera, |camera: NodeRef| world.cut_to(camera))
}

/// The textures and models that a line's materials and new nodes name.
fn files_of(sections: &Sections<'_>) -> impl Iterator<Item = (AssetKind, PathBuf)> {
    let path = |keys: &RawValue, key: &str| {
        // Most have none, and are not worth reading twice.
        let text = Some(keys.get()).filter(|text| text.contains(key))?;
        serde_json::from_str(serde_json::from_str::<HashMap<&str, &RawValue>>(text).ok()?.get(key)?.get()).ok()
    };
    let textures =
        sections.materials.iter().filter_map(move |(_, keys)| Some((AssetKind::Image, path(keys, "texture")?)));
    let nodes = sections.spawn.iter().chain(sections.put.iter().map(|(_, keys)| keys));
    textures.chain(nodes.filter_map(move |keys| Some((AssetKind::Model, path(keys, "model")?))))
}

fn one<'a, T: Deserialize<'a>>(
    key: &str,
    value: Option<&'a RawValue>,
    apply: impl FnOnce(T) -> Result<()>,
) -> Result<()> {
    value.map_or(Ok(()), |value| parse(value.get()).and_then(apply)).map_err(|error| error.in_key(key))
}

fn each<'a, T: Deserialize<'a>>(
    key: &str,
    entries: &ByName<'a>,
    mut apply: impl FnMut(&str, T) -> Result<()>,
) -> Result<()> {
    entries.iter().try_for_each(|(Name(name), value)| {
        let applied = parse(value.get()).and_then(|value| apply(name, value));
        applied.map_err(|error| error.in_key(format_args!("{name:.80}")).in_key(key))
    })
}

fn spawn(nodes: &[&RawValue], world: &mut World, usable: impl Fn(Node) -> Node) -> Result<()> {
    let mut parsed = Ok(());
    let mut is_unplaced = Vec::new();
    let nodes = nodes
        .iter()
        .enumerate()
        .map_while(|(index, node)| parse::<Node>(node.get()).map_err(|error| parsed = Err(error.in_key(index))).ok())
        .inspect(|keys| is_unplaced.push(not_finite::lacks_position(keys)));
    let spawned = world.spawn_all(nodes.map(usable));
    for (_, new) in parsed.and(spawned)?.into_iter().filter(|&(index, _)| is_unplaced[index]) {
        world.hide_until_placed(new);
    }
    Ok(())
}

impl<'de> Deserialize<'de> for Sections<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Sections<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object such as {\"set\": {…}}")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key_seed(FeedLine::KEYS)? {
            match key {
                "tick" => self.tick = map.next_value()?,
                "materials" => map.next_value_seed(Entries::Named(&mut self.materials))?,
                "environment" => self.environment = map.next_value()?,
                "spawn" => map.next_value_seed(Entries::Listed(&mut self.spawn))?,
                "set" => map.next_value_seed(Entries::Named(&mut self.set))?,
                "put" => map.next_value_seed(Entries::Named(&mut self.put))?,
                "arrays" => self.arrays.extend(map.next_value::<Option<BTreeMap<_, _>>>()?.unwrap_or_default()),
                "turn" => map.next_value_seed(Entries::Named(&mut self.turn))?,
                "reparent" => map.next_value_seed(Entries::Named(&mut self.reparent))?,
                "teleport" => map.next_value_seed(Entries::Named(&mut self.teleport))?,
                "despawn" => map.next_value_seed(Entries::Listed(&mut self.despawn))?,
                _ => self.camera = map.next_value()?,
            }
        }
        Ok(self)
    }
}

/// Adds an object's or a list's entries to those so far. `null`, which many languages write for an
/// empty one, adds none.
enum Entries<'to, 'de> {
    Named(&'to mut ByName<'de>),
    Listed(&'to mut Vec<&'de RawValue>),
}

impl<'de> DeserializeSeed<'de> for Entries<'_, 'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Entries<'_, 'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if matches!(self, Self::Named(_)) { "an object with names for keys" } else { "a list" })
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self::Named(entries) = self else { return Err(de::Error::invalid_type(de::Unexpected::Map, &self)) };
        gather(entries, || map.next_entry())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let Self::Listed(entries) = self else { return Err(de::Error::invalid_type(de::Unexpected::Seq, &self)) };
        gather(entries, || list.next_element())
    }
}

fn gather<T, E: de::Error>(entries: &mut Vec<T>, mut next: impl FnMut() -> Result<Option<T>, E>) -> Result<(), E> {
    while let Some(entry) = next()? {
        if entries.len() == limits::NODES {
            return Err(E::custom(format_args!("a key may have {} entries at most", limits::NODES)));
        }
        entries.push(entry);
    }
    Ok(())
}

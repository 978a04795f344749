//! The `tracks` key, which makes a node a group with one member for each object of a table.
//!
//! `group.rs` spawns and sets the members. This file decides what they look like, and ties each to its object.

use std::sync::Arc;
use std::time::Duration;

use glam::Vec3;

use super::Prepared;
use super::group::{GroupSettings, prepare_member};
use super::trail::has_path;
use crate::color::Color;
use crate::id::NodeId;
use crate::keys::{Line, MapSource, Node, NodeRef, Panel, Patch, Tracks, Trail, Value};
use crate::scene::{
    BACKDROP_ALPHA, Calendar, CellValue, Font, LabelFonts, Lease, MapSheet, Markers, Nanos, Table, TableReport,
    TableTimes, Tracked, Trajectory,
};
use crate::world::quota::Quota;
use crate::world::request::Request;
use crate::world::{Author, World};
use crate::{Error, Result};

/// A node's `tracks` keys so far, and what was read by them.
#[derive(Clone)]
pub struct LoadedTracks {
    pub keys: Tracks,
    pub table: Lease<Table>,
    pub map: Option<Arc<dyn MapSheet>>,
    pub font: Option<Lease<Font>>,
    /// Whether the node's `markers` key asks for a size that suits the data.
    pub fits_markers: bool,
}

impl LoadedTracks {
    /// Merges `keys` over the earlier ones and gets the table. `each` is what the same `set` gives the members.
    pub fn load(world: &mut World, before: Option<&Self>, keys: &Tracks, each: Option<&Node>) -> Result<Self> {
        if world.author == Author::Logic && keys.map_sources().any(MapSource::is_url) {
            return Err(Error::bad_value(
                "a script or a feed cannot name a URL; give it in the scene file or in a flag",
            ));
        }
        let mut merged = before.map(|before| before.keys.clone()).unwrap_or_default();
        merged.merge(keys);
        // A `tint` in `each` turns the default colouring by id off, since that colouring would replace the tint.
        if merged.color_by.is_keep() && each.is_some_and(|each| each.tint.get().is_some()) {
            merged = merged.color_by("none");
        }
        let table = world.assets.table(&merged).map_err(Error::flattened)?;
        let has_map = merged.map_sources().next().is_some();
        let map = has_map.then(|| world.assets.map(&merged, &table.0)).transpose()?;
        let font = merged.font.try_map("font", |path| world.assets.font(path).map_err(Error::flattened))?;
        Ok(Self { keys: merged, table, map, font, fits_markers: false })
    }

    /// Returns the width that the group gives its members, if it gives one.
    fn size(&self) -> Option<f32> {
        let Table { bounds: [low, high], objects, .. } = &*self.table.0;
        let extent = Some((high - low).max_element()).filter(|&extent| extent > 1e-6).unwrap_or(1.0);
        let fitted = self.fits_markers.then(|| Markers { count: objects.len() }.width_in_table(extent));
        self.keys.size.get().copied().or(fitted)
    }

    /// Returns whether the table has the same objects as before and is read by the same keys, so that the members can
    /// stay. Colours and labels may differ.
    pub fn has_same_objects(&self, before: &Self) -> bool {
        self.has_same_table(before)
            || (self.keys.for_motion() == before.keys.for_motion() && self.ids().eq(before.ids()))
    }

    fn ids(&self) -> impl Iterator<Item = &String> {
        self.table.0.objects.iter().map(|object| &object.id)
    }

    fn has_same_table(&self, before: &Self) -> bool {
        Arc::ptr_eq(&self.table, &before.table)
    }

    /// Returns whether a column labels the objects. Each member's label is then prepared apart from its other keys.
    fn has_labels(&self) -> bool {
        self.table.0.objects.iter().any(|object| !object.labels.is_empty())
    }

    /// Returns the keys that every new member is spawned with.
    pub fn member_keys(&self, each: &Node) -> Node {
        let mut keys = if has_own_mesh(each) { Node::new() } else { marker(&self.table.0) };
        if let Some(size) = self.size() {
            keys = keys.scale(size);
        }
        if let Some(&seconds) = self.keys.trail.get().filter(|&&seconds| seconds > 0.0) {
            keys = keys.trail(Trail::new().seconds(seconds));
        }
        keys.merge(each);
        if self.has_labels() {
            keys.label = Patch::Keep;
        }
        keys
    }

    /// Returns the keys that bring the members that stay up to date. `each` is the group's merged `each`, and `given`
    /// is the part of it that this `set` gives.
    pub fn keys_for_kept_members(&self, each: &Node, before: &GroupSettings, given: &Node) -> Node {
        let Some(tracks_before) = &before.tracks else { return given.clone() };
        let fresh = self.member_keys(each);
        let mut keys = Node::new();
        if has_own_mesh(given) && !has_own_mesh(&before.each) {
            keys.mesh = Patch::Remove;
            keys.geometry = Patch::Remove;
            keys.line = if each.line.is_keep() { Patch::Remove } else { Patch::Keep };
        }
        if self.size() != tracks_before.size() {
            keys.scale = fresh.scale.or_removed();
        }
        if self.keys.trail != tracks_before.keys.trail {
            keys.trail = fresh.trail.or_removed();
        }
        keys.merge(given);
        if self.relabels(Some(tracks_before)) {
            keys.label = Patch::Keep;
        }
        keys
    }

    /// Returns whether the members' labels must be set from this table. `before` is the table of members that stay.
    fn relabels(&self, before: Option<&Self>) -> bool {
        match before {
            Some(before) if self.keys.font != before.keys.font => self.has_labels() || before.has_labels(),
            Some(before) => !self.has_same_table(before) && (self.has_labels() || before.has_labels()),
            None => self.has_labels(),
        }
    }
}

/// What a `set` or `spawn` does to a table's members besides the keys that they all share.
pub(super) struct TracksChange {
    /// Whether the members' tints are to be set from the table.
    recolors: bool,
    /// The keys of each object's label and their prepared change, by the object's index.
    labels: Vec<(usize, Node, Prepared)>,
}

impl TracksChange {
    /// Prepares the members' labels, and decides whether their tints are set. `kept` is the members that stay, which is
    /// all of them or none.
    pub fn prepare(
        world: &mut World,
        request: &mut Request<'_>,
        tracks: &LoadedTracks,
        each: &Node,
        before: Option<&LoadedTracks>,
        kept: &[NodeId],
    ) -> Result<Self> {
        let before = before.filter(|_| !kept.is_empty());
        let recolors = before.is_none_or(|before| before.keys.for_colors() != tracks.keys.for_colors());
        let mut labels = Vec::new();
        if tracks.relabels(before) {
            for (index, object) in tracks.table.0.objects.iter().enumerate() {
                let member = kept.get(index).copied();
                if member.is_none_or(|member| world.contains(member)) {
                    let keys = Node { label: label_of(object, each, &tracks.keys), ..Node::new() };
                    let prepared = prepare_member(world, request, member, 1, &keys);
                    labels.push((index, keys, prepared.map_err(|error| error.in_key("each"))?));
                }
            }
        }
        Ok(Self { recolors, labels })
    }

    /// Ties the members, which are in place by now, to the objects of the group's table.
    pub fn commit(
        &self,
        world: &mut World,
        id: NodeId,
        settings: &GroupSettings,
        members: &[NodeId],
        before: Option<&LoadedTracks>,
    ) {
        let Some(tracks) = &settings.tracks else { return };
        if before.is_some_and(|before| tracks.has_same_table(before)) && self.labels.is_empty() {
            return;
        }
        let table = &tracks.table.0;
        world.carry_offset(id, table.offset - before.map_or(Vec3::ZERO, |before| before.table.0.offset));
        let delay = world.add_table_times(table);
        for ((index, object), &member) in (0..).zip(&table.objects).zip(members) {
            if !world.contains(member) {
                continue;
            }
            world.edit_extras(member).tracked =
                Some(Box::new(Tracked { table: Arc::clone(table), index, delay, label_fonts: None }));
            let tint = object.color.or(settings.each.tint.get().copied());
            if self.recolors && tint.map(Color::packed) != world.components.styles.own_tint(member) {
                world.set_tint(member, tint);
            }
        }
        let mut label_fonts = None;
        for (index, keys, prepared) in &self.labels {
            let member = members[*index];
            if !world.contains(member) {
                continue;
            }
            world.commit(member, keys, prepared);
            if table.objects[*index].labels.varies()
                && let Some(text) = world.nodes[member].state.label().and_then(|label| label.text.as_ref())
            {
                let find_fonts = || LabelFonts::new(table, &text.font, |letter| world.assets.fallback_font(letter));
                let fonts = Arc::clone(label_fonts.get_or_insert_with(|| Arc::new(find_fonts())));
                if let Some(tracked) = &mut world.edit_extras(member).tracked {
                    tracked.label_fonts = Some(fonts);
                }
            }
        }
    }
}

pub(in crate::world) fn has_own_mesh(each: &Node) -> bool {
    !(each.mesh.is_keep() && each.model.is_keep() && each.geometry.is_keep() && each.terrain.is_keep())
}

/// Returns the keys that draw an object that has no mesh of its own. They are a shape and a line of one point, which is
/// a dot of a fixed size on the screen and so shows from any distance.
fn marker(table: &Table) -> Node {
    let markers = Markers { count: table.objects.len() };
    let dot = Line::new().points([0.0; 3]).width(if markers.are_few() { 9.0 } else { 3.0 });
    markers.keys(table.has_rotations).line(dot)
}

/// Returns an object's `label` key. Its look is that of any label in `each`, and its text is the object's longest. The
/// playback shows the current row's text in place of that.
fn label_of(object: &Trajectory, each: &Node, keys: &Tracks) -> Patch<Box<Panel>> {
    let mut label = match each.label.get() {
        Some(label) => (**label).clone(),
        None if !object.labels.is_empty() => default_label(),
        None => return Patch::Remove,
    };
    if label.font.is_keep() {
        label.font = keys.font.clone();
    }
    label.text = match object.labels.longest() {
        Some(text) => Patch::Set(text.into()),
        None => label.text.or_removed(),
    };
    Patch::Set(Box::new(label))
}

fn default_label() -> Panel {
    let background = Color::BLACK.with_alpha(BACKDROP_ALPHA);
    Panel::new().font_size(14.0).offset([0.0, -24.0]).background(background).declutter(true)
}

impl World {
    /// Returns how each table in the world was read: what was guessed, what was found and what was left out.
    pub fn table_reports(&self) -> impl Iterator<Item = &TableReport> {
        self.loaded_tracks().map(|tracks| &tracks.table.0.report)
    }

    /// Returns the cells of the row that a table's object is at in this tick, each with its column's name. It is `None`
    /// for any other node. Before its first row an object is at that row, and after its last at that one.
    pub fn row(&self, node: impl Into<NodeRef>) -> Result<Option<Vec<(String, CellValue)>>> {
        let Some(tracked) = self.nodes[self.resolve(&node.into())?].state.tracked() else { return Ok(None) };
        let row = &tracked.trajectory().rows[tracked.interval(self.clock.time, None).row];
        let records = &tracked.table.records;
        Ok(Some(records.names().into_iter().zip(records.cells(row.source)?).collect()))
    }

    /// Returns whether some table is in degrees, and none has a map.
    pub(crate) fn lacks_a_map(&self) -> bool {
        self.loaded_tracks().any(|tracks| tracks.table.0.place.is_some())
            && self.loaded_tracks().all(|tracks| tracks.map.is_none())
    }

    fn loaded_tracks(&self) -> impl Iterator<Item = &LoadedTracks> {
        // This is asked after every tick, and a world that has never had a table may still have many groups of copies.
        let groups = self.summary.tables.iter().flat_map(|_| self.components.groups.0.values());
        groups.filter_map(|group| group.settings.tracks.as_ref())
    }

    /// Returns the living members of all tables.
    fn tracked_nodes(&self) -> Vec<NodeId> {
        let groups = self.components.groups.0.values().filter(|group| group.settings.tracks.is_some());
        groups.flat_map(|group| &group.members).copied().filter(|&member| self.contains(member)).collect()
    }

    /// Puts a table on the world's calendar, and returns the world time of its earliest row.
    ///
    /// Tables with the same kind of time share one calendar. It starts at the earliest row of the tables that the scene
    /// opens with. A table with another kind of time starts at world time zero.
    fn add_table_times(&mut self, table: &Table) -> Nanos {
        let own = TableTimes { calendar: table.calendar, end: Duration::ZERO, step: table.step };
        let mut times = self.summary.tables.unwrap_or(own);
        let longest_delay = Calendar::nanos(Duration::MAX) / 2;
        let mut delay = 0;
        if std::mem::discriminant(&times.calendar.kind) == std::mem::discriminant(&table.calendar.kind) {
            delay = table.calendar.start.saturating_sub(times.calendar.start).clamp(-longest_delay, longest_delay);
        }
        if delay < 0 && self.clock.tick == 0 {
            // This table is the earliest so far, so the calendar starts with it and the others are delayed.
            for member in self.tracked_nodes() {
                if let Some(tracked) = &mut self.edit_extras(member).tracked {
                    tracked.delay = (tracked.delay - delay).min(longest_delay);
                }
            }
            times.calendar.start = table.calendar.start;
            times.end += Duration::from_nanos(delay.unsigned_abs());
            delay = 0;
        }
        times.end = times.end.max(Duration::from_nanos((delay + table.length).max(0) as u64));
        self.summary.tables = Some(times);
        delay
    }

    /// Tells the spatial index that a new tick's time has moved the tables' objects.
    pub(in crate::world) fn invalidate_tracked_bounds(&mut self) {
        if self.spatial_index.get_mut().is_some() {
            for member in self.tracked_nodes() {
                self.invalidate_bounds(member);
            }
        }
    }

    /// Returns whether the world has had a table, and has no behaviour, glide or lifetime for a tick to run. A trail or
    /// particles also need ticks, unless their node is a table's object.
    pub(crate) fn needs_no_ticks(&self) -> bool {
        let components = &self.components;
        let is_still =
            components.behaviours.is_empty() && components.pose.glides.is_empty() && components.lifetimes.is_empty();
        let tracked_paths = || self.tracked_nodes().into_iter().filter(|&id| has_path(&self.nodes[id].state)).count();
        self.summary.tables.is_some() && is_still && self.usage[Quota::Paths] == tracked_paths()
    }
}

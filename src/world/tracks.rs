//! A child for each object of a table.

use std::sync::Arc;
use std::time::Duration;

use glam::Vec3;

use super::World;
use super::groups::{Group, LoadedTracks};
use crate::Result;
use crate::color::Color;
use crate::id::NodeId;
use crate::keys::{Geometry, Line, Node, Panel, Patch, Shape, Tracks, Trail, Value};
use crate::scene::{Calendar, Nanos, Table, TableReport, TableTimes, Tracked};

/// With more objects than this, each is too small to be worth a ball's triangles.
const MOST_BALLS: usize = 1000;

impl World {
    pub(super) fn load_tracks(&mut self, id: NodeId, keys: &Tracks, node: &Node) -> Result<LoadedTracks> {
        let before = self.groups.get(&id).and_then(|group| group.tracks.as_ref());
        let mut merged = before.map(|before| before.keys.clone()).unwrap_or_default();
        merged.merge(&Tracks { file: self.in_folder(&keys.file), ..keys.clone() });
        if merged.color_by.is_keep() && node.each.get().is_some_and(|each| each.tint.get().is_some()) {
            merged = merged.color_by("none");
        }
        let table = self.assets.table(&merged)?;
        self.check_node_count(table.0.objects.len())?;
        Ok(LoadedTracks { keys: merged, table, legend: None })
    }

    pub(super) fn spawn_tracks(&mut self, id: NodeId, group: &mut Group, tracks: LoadedTracks) -> Result<()> {
        let table = Arc::clone(&tracks.table.0);
        let carried = group.tracks.as_ref().map_or(Vec3::ZERO, |before| before.table.0.offset);
        self.carry_offset(id, table.offset - carried);
        let delay = self.add_times(&table, tracks.keys.or_default().clock());
        let mut keys = member_keys(&tracks.keys, &table, &group.each);
        let (label, has_legend) = (keys.label.get().cloned(), tracks.keys.or_default().legend());
        group.tracks = Some(tracks);
        for (index, object) in (0..).zip(&table.objects) {
            keys.tint = object.color.map_or(group.each.tint.clone(), Patch::Set);
            keys.label = object.label.as_ref().map_or(group.each.label.clone(), |text| {
                let plain = || {
                    Panel::new()
                        .font_size(14.0)
                        .offset([0.0, -20.0])
                        .background(Color::BLACK.with_alpha(0.5))
                        .declutter(true)
                };
                Patch::Set(label.as_deref().cloned().unwrap_or_else(plain).text(text.as_str()).into())
            });
            let member = self.spawn_member(id, group, &keys)?;
            self.extras(member).tracked = Some(Box::new(Tracked { table: Arc::clone(&table), index, delay }));
        }
        if let (Some(tracks), Some(legend), true) = (&mut group.tracks, &table.legend, has_legend) {
            tracks.legend = Some(self.spawn_legend(id, legend)?);
        }
        Ok(())
    }

    /// Moves a node by what its table's positions have had taken off.
    fn carry_offset(&mut self, id: NodeId, offset: Vec3) {
        if offset != Vec3::ZERO {
            let pose = self.nodes[id].pose;
            let position = pose.position.as_dvec3()
                + self.origin_of(id).as_dvec3()
                + pose.matrix().transform_vector3(offset).as_dvec3();
            let keys = Node { position: Patch::Set(position), ..Node::new() };
            self.jump(id, [true, false, false]);
            self.set_or_glide(id, &keys, Vec::new());
        }
    }

    /// Gives the world time of the table's earliest row. Tables of one kind of time share a clock, which starts at the
    /// earliest row of those that the scene opens with.
    fn add_times(&mut self, table: &Table, shows_clock: bool) -> Nanos {
        let own = TableTimes { calendar: table.calendar, end: Duration::ZERO, step: table.step, shows_clock };
        let mut times = self.summary.tables.unwrap_or(own);
        let is_alike = std::mem::discriminant(&times.calendar.kind) == std::mem::discriminant(&table.calendar.kind);
        let furthest = Calendar::nanos(Duration::MAX) / 2;
        let mut delay = if is_alike {
            table.calendar.start.saturating_sub(times.calendar.start).clamp(-furthest, furthest)
        } else {
            0
        };
        if delay < 0 && self.clock.tick == 0 {
            for member in self.tracked_nodes() {
                if let Some(tracked) = &mut self.extras(member).tracked {
                    tracked.delay = (tracked.delay - delay).min(furthest);
                }
            }
            (times.calendar.start, times.end) =
                (table.calendar.start, times.end + Duration::from_nanos(delay.unsigned_abs()));
            delay = 0;
        }
        let end = times.end.max(Duration::from_nanos((delay + table.length).max(0) as u64));
        self.summary.tables = Some(TableTimes { end, shows_clock: times.shows_clock || shows_clock, ..times });
        delay
    }

    /// How each table in the world was read: what was guessed, what was found and what was left out.
    pub fn table_reports(&self) -> impl Iterator<Item = &TableReport> {
        // This is asked after every tick, and a world with no table may still have many groups of copies.
        let groups = self.summary.tables.iter().flat_map(|_| self.groups.values());
        groups.filter_map(|group| Some(&group.tracks.as_ref()?.table.0.report))
    }

    fn tracked_nodes(&self) -> Vec<NodeId> {
        let groups = self.groups.values().filter(|group| group.tracks.is_some());
        groups.flat_map(|group| &group.members).copied().filter(|&member| self.contains(member)).collect()
    }

    /// Tells rays that time has moved them.
    pub(super) fn touch_tracked(&mut self) {
        if self.index.get_mut().is_some() {
            self.tracked_nodes().into_iter().for_each(|member| self.touch(member));
        }
    }

    /// Whether it has tables, and nothing else that a tick would move. Other trails are sampled tick by tick.
    pub(crate) fn needs_no_ticks(&self) -> bool {
        let tracked_paths = || self.tracked_nodes().into_iter().filter(|&member| self.has_path(member)).count();
        let is_still = self.behaviours.is_empty() && self.glides.is_empty() && self.lifetimes.is_empty();
        self.summary.tables.is_some() && is_still && self.paths == tracked_paths()
    }
}

/// An object with nothing else to show is a marker, with a dot that stays visible from any distance.
fn member_keys(tracks: &Tracks, table: &Table, each: &Node) -> Node {
    let mut keys = Node::new();
    if [each.mesh.is_keep(), each.model.is_keep(), each.geometry.is_keep(), each.terrain.is_keep()] == [true; 4] {
        let is_few = table.objects.len() <= MOST_BALLS;
        keys = match (table.has_rotations, is_few) {
            (true, _) => keys.geometry(dart()),
            (false, true) => keys.mesh(Shape::Sphere),
            (false, false) => keys.mesh(Shape::Cube),
        };
        keys = keys.line(Line::new().points([0.0; 3]).width(if is_few { 9.0 } else { 3.0 }));
    }
    if let Some(&size) = tracks.size.get() {
        keys = keys.scale(size);
    }
    if let Some(&seconds) = tracks.trail.get().filter(|&&seconds| seconds > 0.0) {
        keys = keys.trail(Trail::new().seconds(seconds));
    }
    keys.merge(each);
    keys
}

/// It points along +Z, and has a ridge on top.
fn dart() -> Geometry {
    let corners = [0.0, 0.0, 0.9, 0.55, -0.1, -0.6, -0.55, -0.1, -0.6, 0.0, 0.35, -0.35];
    Geometry::new().positions(corners).indices([0.0, 1.0, 3.0, 0.0, 3.0, 2.0, 0.0, 2.0, 1.0, 1.0, 2.0, 3.0])
}

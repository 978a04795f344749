//! Makes each group's figure from its keys, at the end of a tick that has changed them.
//!
//! Groups with one parent are shown together. They share one ground, which belongs to the first that asks for one, and
//! tables of one colour each share a legend of their names.

use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec3Swizzles};

use super::World;
use super::components::{Group, has_own_mesh};
use super::routes::routes;
use crate::Result;
use crate::color::Color;
use crate::id::NodeId;
use crate::keys::Scheme;
use crate::scene::{Figure, Floor, Font, Fonts, Grid, Legend, LineKind, LineState, ShownLegend, Table, shaped};

/// The sRGB colour behind a ground, in a scene that chooses no background.
const BACKGROUND: u32 = 0x14181e;
/// A group with more members than this has no drop lines, which would be a thicket.
const MOST_DROP_LINES: usize = 2000;
/// The most objects that a chart shows.
const PLOTTED_OBJECTS: usize = 4;
/// A ground stays under the rows that `where` leaves out, unless that is lower than the rest by this share of their
/// width. So it seldom moves when the filter changes.
const KEPT_DEPTH: f32 = 0.05;
/// The sRGB colours of the x, y and z axes.
const AXIS_COLORS: [u32; 3] = [0xf0403a, 0x40d050, 0x4080ff];

/// The ground that the groups with one parent share.
#[derive(Clone, Copy)]
struct SharedGround {
    owner: NodeId,
    /// The box around all of those groups' positions, in the owner's space. The ground is at its foot.
    bounds: [Vec3; 2],
}

impl Group {
    fn table(&self) -> Option<&Table> {
        self.settings.tracks.as_ref().map(|tracks| &*tracks.table.0)
    }

    fn has_map(&self) -> bool {
        self.settings.tracks.as_ref().is_some_and(|tracks| tracks.map.is_some())
    }

    /// Returns the box that a ground must lie under, if the group asks for one.
    fn ground_bounds(&self) -> Option<[Vec3; 2]> {
        let Some(tracks) = &self.settings.tracks else {
            return self.fit.ground_bounds.filter(|_| self.settings.ground == Some(true));
        };
        let Table { bounds: [low, high], file_bounds: [lowest, _], .. } = *tracks.table.0;
        let is_near = low.y - lowest.y <= KEPT_DEPTH * (high - low).xz().max_element();
        let level = if is_near { lowest.y.min(low.y) } else { low.y };
        (tracks.keys.or_default().ground() || self.has_map()).then_some([low.with_y(level), high])
    }

    /// Returns the legend that the group's keys ask for.
    fn legend(&self) -> Option<Legend> {
        if let Some(tracks) = &self.settings.tracks {
            return tracks.table.0.legend.clone().filter(|_| tracks.keys.or_default().legend());
        }
        let keys = self.settings.legend.as_ref()?;
        let scheme = keys.palette.get().and_then(|palette| palette.scheme().ok()).unwrap_or(Scheme::FOR_NUMBERS);
        let range = keys.range.get()?.as_slice().try_into().ok()?;
        Some(Legend::bar(keys.title.get().cloned().unwrap_or_default(), &scheme, range))
    }
}

impl World {
    pub(super) fn update_figures(&mut self) {
        if !std::mem::take(&mut self.has_stale_figures) {
            return;
        }
        let groups = self.components.groups.0.iter();
        let is_due =
            |&(&id, group): &(&NodeId, &Group)| group.settings.has_figure() || self.nodes[id].state.figure().is_some();
        let mut ids = Vec::from_iter(groups.filter(is_due).map(|(&id, _)| (self.nodes[id].state.parent, id)));
        ids.sort();
        for siblings in ids.chunk_by(|a, b| a.0 == b.0) {
            self.update_sibling_figures(&Vec::from_iter(siblings.iter().map(|&(_, id)| id)));
        }
    }

    fn update_sibling_figures(&mut self, ids: &[NodeId]) {
        let ground = self.shared_ground(ids);
        for (&id, legend) in ids.iter().zip(self.shared_legends(ids)) {
            let figure = self.group(id).settings.has_figure().then(|| self.figure_of(id, ground, legend));
            // The members are shown without their figure if its text cannot be shaped, as when a system font is damaged.
            let figure = figure.transpose().inspect_err(|error| log::warn!("cannot show a legend or a grid: {error}"));
            self.set_figure(id, figure.ok().flatten());
            self.fit_markers_to_screen(id);
        }
        if ground.is_some() {
            self.summary.framing.has_ground = true;
            self.suggest_background(Color::hex(BACKGROUND));
        }
    }

    pub(super) fn set_figure(&mut self, id: NodeId, figure: Option<Figure>) {
        if figure.is_some() || self.nodes[id].state.figure().is_some() {
            let has_strokes = figure.as_ref().is_some_and(|figure| figure.lines.len() + figure.guides.len() > 0);
            self.summary.drawing.features.strokes |= has_strokes;
            self.edit_extras(id).figure = figure.map(Arc::new);
        }
    }

    pub(crate) fn has_hud(&self, id: NodeId) -> bool {
        self.nodes[id].state.hud().is_some()
    }

    fn group(&self, id: NodeId) -> &Group {
        &self.components.groups.0[&id]
    }

    /// Returns the transform from one node's space to its sibling's.
    fn sibling_transform(&self, from: NodeId, to: NodeId) -> Affine3A {
        let [from, to] = [from, to].map(|id| self.nodes[id].pose.matrix().as_daffine3());
        let between = (to.inverse() * from).to_cols_array().map(|number| number as f32);
        Some(Affine3A::from_cols_array(&between)).filter(Affine3A::is_finite).unwrap_or_default()
    }

    fn shared_ground(&self, ids: &[NodeId]) -> Option<SharedGround> {
        let grounded = Vec::from_iter(ids.iter().filter_map(|&id| Some((id, self.group(id).ground_bounds()?))));
        let &(owner, _) = grounded.iter().find(|&&(id, _)| self.group(id).has_map()).or(grounded.first())?;
        let corners = grounded
            .iter()
            .flat_map(|&(id, bounds)| bounds.map(|corner| self.sibling_transform(id, owner).transform_point3(corner)));
        Some(SharedGround { owner, bounds: [corners.clone().reduce(Vec3::min)?, corners.reduce(Vec3::max)?] })
    }

    /// Returns the legend that each group shows. One that an earlier group shows is not repeated.
    fn shared_legends(&self, ids: &[NodeId]) -> Vec<Option<Legend>> {
        let mut legends = Vec::from_iter(ids.iter().map(|&id| self.group(id).legend()));
        let named_color = |(&id, legend): (&NodeId, &Option<Legend>)| match legend {
            Some(Legend::OneColor(color)) => Some((*color, self.nodes[id].state.name.as_deref()?.to_owned())),
            _ => None,
        };
        let entries = Vec::from_iter(ids.iter().zip(&legends).filter_map(named_color));
        let are_told_apart = entries.iter().any(|(color, _)| *color != entries[0].0);
        for index in 0..legends.len() {
            if are_told_apart && matches!(legends[index], Some(Legend::OneColor(_))) {
                legends[index] = Some(Legend::Swatches { title: String::new(), entries: entries.clone() });
            }
            if legends[..index].contains(&legends[index]) {
                legends[index] = None;
            }
        }
        legends
    }

    fn figure_of(&self, id: NodeId, ground: Option<SharedGround>, legend: Option<Legend>) -> Result<Figure> {
        let group = self.group(id);
        let tracks = group.settings.tracks.as_ref();
        let own_font = tracks.and_then(|tracks| tracks.font.as_ref());
        let font = own_font.map_or_else(Font::built_in, |font| Ok(Arc::clone(&font.0)))?;
        let fonts = Fonts { own: &font, fallback: &|letter| self.assets.fallback_font(letter) };
        let credit = tracks.and_then(|tracks| tracks.keys.map_credit.get());
        let titles = group.table().into_iter().flat_map(|table| &table.plots);
        let mut figure = Figure {
            ground: None,
            grid: Vec::new(),
            lines: Vec::new(),
            guides: Vec::new(),
            guided: Vec::new(),
            legend: legend.map(|legend| ShownLegend::new(&legend, fonts)).transpose()?.flatten(),
            shows_clock: tracks.is_some_and(|tracks| tracks.keys.or_default().clock()),
            caption: None,
            credit: credit.map(|credit| shaped(fonts, credit)).transpose()?,
            plots: titles.map(|title| shaped(fonts, &format!("{title:.40}"))).collect::<Result<_>>()?,
            plotted: group.members.iter().copied().take(PLOTTED_OBJECTS).collect(),
            font: Arc::clone(&font),
        };
        if let Some(ground) = ground.filter(|ground| ground.owner == id) {
            add_ground(&mut figure, group, ground.bounds, fonts)?;
        }
        if let Some(ground) = ground {
            let level = self.sibling_transform(ground.owner, id).transform_point3(ground.bounds[0]).y;
            figure.guides.extend(drop_line(group, level));
        }
        if let Some(tracks) = tracks {
            let table = &tracks.table.0;
            figure.guides.extend(tracks.keys.axes.get().into_iter().flat_map(|&length| axes(table, length)));
            if tracks.keys.or_default().routes() {
                let is_on_map = ground.is_some_and(|ground| self.group(ground.owner).has_map());
                figure.lines.extend(routes(table, is_on_map));
            }
        }
        if !figure.guides.is_empty() {
            figure.guided.clone_from(&group.members);
        }
        Ok(figure)
    }

    /// Keeps a table's markers small on the screen, if nobody has chosen their shape or their size.
    fn fit_markers_to_screen(&mut self, id: NodeId) {
        let Group { settings, members, .. } = self.group(id);
        let Some(tracks) = &settings.tracks else { return };
        let has_size = tracks.keys.size.get().is_some() || settings.each.scale.get().is_some();
        let fits = tracks.fits_markers && !has_size && !has_own_mesh(&settings.each);
        let differs = |member: &NodeId| self.contains(*member) && self.nodes[*member].state.fits_screen != fits;
        for member in Vec::from_iter(members.iter().copied().filter(differs)) {
            self.edit(member).fits_screen = fits;
        }
    }
}

/// Gives a figure its group's map, or else bare ground with a grid.
fn add_ground(figure: &mut Figure, group: &Group, [low, high]: [Vec3; 2], fonts: Fonts<'_>) -> Result<()> {
    if let Some(map) = group.settings.tracks.as_ref().and_then(|tracks| tracks.map.as_ref()) {
        figure.ground = Some(map.laid_on(Floor { corners: [low.xz(), high.xz()], level: low.y }));
        return Ok(());
    }
    let table = group.table();
    let offset = table.map(|table| table.offset).or(group.fit.offset).unwrap_or_default();
    let grid = Grid::under([low, high], low.y, offset);
    figure.ground = Some(grid.floor().bare());
    figure.grid = grid.lines(fonts, table.is_some_and(|table| table.is_y_up))?;
    let color = Some(Color::WHITE.with_alpha(0.05));
    figure
        .lines
        .extend(figure.grid.iter().map(|line| LineState::through(line.ends.into(), LineKind::Local, color, 1.0)));
    if let Some(place) = table.and_then(|table| table.place) {
        let [north, east] = [(place.x, ["S", "N"]), (place.y, ["W", "E"])]
            .map(|(degrees, sides)| format!("{:.4}° {}", degrees.abs(), sides[usize::from(degrees >= 0.0)]));
        figure.caption = Some(shaped(fonts, &format!("east and north of {north}, {east}"))?);
    }
    Ok(())
}

/// Returns the line that ties each of a group's members to the ground at `level`, if any of them is in the air.
fn drop_line(group: &Group, level: f32) -> Option<LineState> {
    let [_, high] = group.ground_bounds()?;
    let tracks = group.settings.tracks.as_ref();
    let has_relief = tracks.is_some_and(|tracks| tracks.keys.relief.get().is_some());
    let is_in_the_air = if has_relief { group.table()?.has_heights } else { high.y > level };
    // Relief hides the part of the line that is under it.
    let foot = Vec3::Y * if has_relief { level.min(0.0) } else { level };
    let has_line = is_in_the_air && group.members.len() <= MOST_DROP_LINES;
    has_line.then(|| LineState::through(vec![foot], LineKind::Drop, None, 1.0))
}

fn axes(table: &Table, length: f32) -> impl Iterator<Item = LineState> {
    let line = move |(axis, color): (Vec3, u32)| {
        LineState::through(vec![Vec3::ZERO, axis * length], LineKind::Unscaled, Some(Color::hex(color)), 3.0)
    };
    table.body_axes.into_iter().zip(AXIS_COLORS).filter(move |_| length > 0.0).map(line)
}

//! The shape of a patch: its mesh, and the boxes by which a view judges its four quarters.

use glam::{DVec2, Vec2, Vec3};

use super::chart::{Chart, Extent, Quad, SIDE};
use super::relief::HeightBlock;
use crate::scene::Mesh;

/// The cells along the side of a patch with relief. Each is one texel of the heights that the patch reads.
pub const RELIEF_CELLS: usize = 32;
/// The world ends this many metres from the origin. Beyond that, the far side of the Earth is stretched round the rim.
const RIM: f64 = 19_000_000.0;
/// A skirt hangs from each edge, to fill any crack beside a patch of another level. These are its depths as shares of the
/// patch's side.
const RELIEF_SKIRT: f32 = 0.08;
const LEVEL_SKIRT: f32 = 0.005;
/// Finer heights may leave the range of these by this share of the patch's side, up to `MOST_HIDDEN_RELIEF` metres.
const HIDDEN_RELIEF: f32 = 0.05;
const MOST_HIDDEN_RELIEF: f32 = 2500.0;

/// A box that holds a part of a quad.
#[derive(Clone, Copy)]
pub struct Piece {
    pub corners: [Vec3; 2],
    /// The metres across one of the quad's texels there.
    pub texel: f32,
}

/// The ground within one quad.
pub struct Terrain<'a> {
    pub chart: &'a Chart,
    pub quad: Quad,
    pub heights: Option<HeightBlock>,
    /// The height of the ground where it has no relief, and otherwise that of the data's lowest point.
    pub level: f32,
}

impl Terrain<'_> {
    /// Returns the point of the ground at shares of the quad's side, unless it is beyond the world's rim.
    fn point(&self, share: DVec2) -> Option<Vec3> {
        let uv = self.quad.uv(share);
        let ground = self.chart.on_ground(uv);
        let height = self.heights.as_ref().map_or(self.level, |heights| heights.at(uv));
        let is_drawn = self.chart.extent != Extent::World || ground.length() < RIM;
        is_drawn.then(|| Vec3::new(ground.x as f32, height, ground.y as f32))
    }

    /// Returns the shares of the quad's side at which the chart ends, or else 1.
    fn end(&self) -> DVec2 {
        self.quad.share_of(self.chart.end()).min(DVec2::ONE)
    }

    /// Returns the number of cells along a side, which keeps the projection's curves within a fraction of a texel.
    fn cell_count(&self) -> usize {
        match self.quad.level {
            _ if self.heights.is_some() => RELIEF_CELLS,
            _ if self.chart.extent != Extent::World => 2,
            0..=5 => 32,
            6..=11 => 8,
            _ => 2,
        }
    }

    pub fn mesh(&self) -> Mesh {
        let cells = self.cell_count();
        let step = 1.0 / cells as f64;
        let grid = (0..=cells).flat_map(|y| (0..=cells).map(move |x| DVec2::new(x as f64, y as f64) * step));
        let shares = Vec::from_iter(grid.map(|share| share.min(self.end())));
        let points = Vec::from_iter(shares.iter().map(|&share| self.point(share)));
        let known = points.iter().flatten().next().copied().unwrap_or_default();
        let mut mesh = Mesh {
            positions: points.iter().map(|point| point.unwrap_or(known)).collect(),
            normals: shares.iter().map(|&share| self.normal(share, step).unwrap_or(Vec3::Y)).collect(),
            uvs: [shares.iter().map(|share| share.as_vec2()).collect(), Vec::new()],
            is_ground: true,
            ..Mesh::empty()
        };
        let vertex = |x: usize, y: usize| (y * (cells + 1) + x) as u32;
        for (x, y) in (0..cells).flat_map(|y| (0..cells).map(move |x| (x, y))) {
            let [a, b, c, d] = [vertex(x, y), vertex(x, y + 1), vertex(x + 1, y + 1), vertex(x + 1, y)];
            if [a, b, c, d].iter().all(|&corner| points[corner as usize].is_some()) {
                mesh.indices.extend([a, b, d, d, b, c]);
            }
        }

        let width = mesh.positions[0].distance(mesh.positions[cells]);
        let depth = width * if self.heights.is_some() { RELIEF_SKIRT } else { LEVEL_SKIRT };
        for (along, next) in (0..cells).zip(1..) {
            // Each edge runs clockwise as seen from above, so that its skirt faces outwards.
            let north = [vertex(along, 0), vertex(next, 0)];
            let east = [vertex(cells, along), vertex(cells, next)];
            let south = [vertex(next, cells), vertex(along, cells)];
            let west = [vertex(0, next), vertex(0, along)];
            for edge in [north, east, south, west] {
                let is_whole = edge.iter().all(|&end| points[end as usize].is_some());
                if is_whole && !self.is_outermost(edge.map(|end| shares[end as usize])) {
                    add_skirt(&mut mesh, edge, depth);
                }
            }
        }
        mesh.finished()
    }

    /// Returns whether an edge is at the end of a chart's rectangle, where a skirt would show.
    fn is_outermost(&self, [from, to]: [DVec2; 2]) -> bool {
        let middle = self.quad.uv(from.midpoint(to));
        let is_at_end = middle.min_element() <= 0.0 || (self.chart.end() - middle).min_element() <= 1e-12;
        self.chart.extent != Extent::World && is_at_end
    }

    fn normal(&self, share: DVec2, step: f64) -> Option<Vec3> {
        self.heights.as_ref()?;
        let slope = |axis: DVec2| Some(self.point(share + axis * step)? - self.point(share - axis * step)?);
        slope(DVec2::Y)?.cross(slope(DVec2::X)?).try_normalize()
    }

    /// Returns the boxes that hold one quarter of the quad. A coarse quad is far from a rectangle, so it has many.
    pub fn pieces_of_quarter(&self, quarter: usize) -> Vec<Piece> {
        let count = if self.chart.extent == Extent::World && self.quad.level < 4 { 4 } else { 1 };
        let side = 0.5 / f64::from(count);
        let start = DVec2::new((quarter % 2) as f64, (quarter / 2) as f64) / 2.0;
        let corners =
            (0..count * count).map(|index| start + DVec2::new((index % count).into(), (index / count).into()) * side);
        corners.filter(|corner| corner.cmplt(self.end()).all()).filter_map(|corner| self.piece(corner, side)).collect()
    }

    fn piece(&self, corner: DVec2, side: f64) -> Option<Piece> {
        let steps = if self.heights.is_some() { 8 } else { 2 };
        let shares =
            (0..=steps).flat_map(|y| (0..=steps).map(move |x| DVec2::new(x.into(), y.into()) / f64::from(steps)));
        let points = Vec::from_iter(shares.filter_map(|share| self.point((corner + share * side).min(self.end()))));
        let mut low = points.iter().copied().reduce(Vec3::min)?;
        let mut high = points.iter().copied().reduce(Vec3::max)?;
        let middle = corner + side / 2.0;
        let metres = |axis: DVec2| {
            let [from, to] = [-0.5, 0.5].map(|way| self.chart.on_ground(self.quad.uv(middle + axis * side * way)));
            from.distance(to) as f32
        };
        let width = metres(DVec2::X).max(metres(DVec2::Y));
        if self.heights.is_some() {
            let hidden = (HIDDEN_RELIEF * width).min(MOST_HIDDEN_RELIEF);
            low.y -= hidden;
            high.y += hidden;
        }
        // Where the tiles have no heights this coarse, the finer ones are likely near the data.
        if self.heights.as_ref().is_some_and(HeightBlock::is_empty) {
            low.y = low.y.min(self.level);
            high.y = high.y.max(self.level);
        }
        Some(Piece { corners: [low, high], texel: width / (2.0 * side * SIDE as f64) as f32 })
    }
}

fn add_skirt(mesh: &mut Mesh, [from, to]: [u32; 2], depth: f32) {
    let [below_from, below_to] = [from, to].map(|top| {
        let top = top as usize;
        mesh.positions.push(mesh.positions[top] - Vec3::Y * depth);
        mesh.normals.push(mesh.normals[top]);
        let uv: Vec2 = mesh.uvs[0][top];
        mesh.uvs[0].push(uv);
        mesh.positions.len() as u32 - 1
    });
    mesh.indices.extend([from, to, below_to, from, below_to, below_from]);
}

/// Returns the part of a patch's mesh that is in one of its quarters.
pub fn quarter_of(mesh: &Mesh, quarter: usize) -> Mesh {
    let is_inside = |triangle: &&[u32; 3]| {
        let middle = triangle.iter().map(|&vertex| mesh.uvs[0][vertex as usize]).sum::<Vec2>() / 3.0;
        usize::from(middle.x > 0.5) + 2 * usize::from(middle.y > 0.5) == quarter
    };
    let indices = mesh.indices.as_chunks().0.iter().filter(is_inside).flatten().copied().collect();
    Mesh { id: Mesh::empty().id, indices, ..mesh.clone() }
}

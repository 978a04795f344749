//! Builds one patch of a map: its picture from every layer, and its mesh.
//!
//! A patch's mipmaps are its part of the pictures of its ancestors. So a pixel gets the same colour from a patch as from
//! its parent, and each pixel fades from level to level by itself, with no seam and no pop.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, Vec2};
use image::{RgbaImage, imageops};

use super::chart::{Chart, Quad, SIDE};
use super::patch_mesh::{Piece, RELIEF_CELLS, Terrain, quarter_of};
use super::raster::{Ink, Raster, over};
use super::relief::HeightBlock;
use super::shapes::ChartedShapes;
use super::tiles::FINEST_LEVEL;
use super::{Layer, Layers};
use crate::Result;
use crate::scene::{GroundKind, Image, MaterialInstance, Patch};

/// The sRGB colour of ground that no layer covers. It is pale, as the paper of a plan is.
const PAPER: Ink = [0xdc, 0xde, 0xe1, 0xff];
/// Tiles are enlarged by this many levels past their finest. A patch cannot read its neighbours, so after that its edges
/// may show.
const ENLARGED_LEVELS: usize = 4;
/// A patch reads heights that are this many levels coarser than itself.
const COARSER_HEIGHTS: u8 = (SIDE / RELIEF_CELLS).ilog2() as u8;

/// All that patches are built from.
pub struct Builder {
    layers: Arc<Layers>,
    chart: Chart,
    level: f32,
    /// The shapes of each layer that has any, in order.
    shapes: Vec<ChartedShapes>,
}

/// A patch, and what a view needs to know to divide it.
pub struct BuiltPatch {
    pub quad: Quad,
    pub patch: Arc<Patch>,
    /// The boxes that hold each quarter. One with none is not drawn.
    pub quarters: [Vec<Piece>; 4],
    /// Whether finer patches would show more.
    pub has_more: bool,
    stand_ins: [OnceLock<Arc<Patch>>; 4],
}

impl BuiltPatch {
    /// Returns a quarter of this patch, which a window shows until that quarter's own patch has come.
    pub fn stand_in(&self, quarter: usize) -> Arc<Patch> {
        let Patch { mesh, material } = &*self.patch;
        let make = || Arc::new(Patch { mesh: Arc::new(quarter_of(mesh, quarter)), material: material.clone() });
        Arc::clone(self.stand_ins[quarter].get_or_init(make))
    }
}

impl Builder {
    pub fn new(layers: Arc<Layers>, chart: Chart, level: f32) -> Self {
        let charted = |layer: &Layer| {
            if let Layer::Shapes(shapes) = layer { Some(ChartedShapes::new(shapes, &chart)) } else { None }
        };
        Self { shapes: layers.list.iter().filter_map(charted).collect(), layers, chart, level }
    }

    pub fn layers(&self) -> &Layers {
        &self.layers
    }

    pub fn uv_of(&self, point: Vec2) -> DVec2 {
        self.chart.uv_of(self.chart.coordinates.at(point.as_dvec2()))
    }

    /// Returns the height of the ground at a point, and waits for any tile that it needs.
    pub fn height(&self, point: Vec2) -> f32 {
        let Some((tiles, finest)) = &self.layers.relief else { return self.level };
        let uv = self.uv_of(point);
        // A tile that cannot be had is reported when its patch is drawn.
        HeightBlock::under(tiles, Quad::holding(uv, FINEST_LEVEL), *finest, 0.0).map_or(f32::MIN, |block| block.at(uv))
    }

    /// Returns whether a patch depends on the size of a point, as the width of a line does.
    pub fn has_strokes(&self) -> bool {
        !self.shapes.is_empty()
    }

    pub fn build(&self, quad: Quad, parent: Option<&BuiltPatch>, texels_per_point: f32) -> Result<BuiltPatch> {
        let (pixels, mut has_more) = self.paint(quad, texels_per_point)?;
        let parent_image = parent.and_then(|parent| parent.patch.material.maps.first()).map(|map| &*map.image);
        let image = Image { mipmaps: mipmaps(&pixels, quad, parent_image), ..Image::from_rgba(pixels) };

        let mut terrain = Terrain { chart: &self.chart, quad, heights: None, level: self.level };
        if let Some((tiles, finest)) = &self.layers.relief {
            let level = quad.level.saturating_sub(COARSER_HEIGHTS).min(*finest);
            terrain.heights = Some(HeightBlock::under(tiles, quad, level, 1.0 / RELIEF_CELLS as f64)?);
            has_more |= quad.level <= finest + COARSER_HEIGHTS;
        }
        let kind = if terrain.heights.is_some() { GroundKind::Relief } else { GroundKind::Level };
        let material = MaterialInstance::for_ground(kind, Some(Arc::new(image)));
        Ok(BuiltPatch {
            quad,
            patch: Arc::new(Patch { mesh: Arc::new(terrain.mesh()), material }),
            quarters: [0, 1, 2, 3].map(|quarter| terrain.pieces_of_quarter(quarter)),
            has_more: has_more && quad.level < FINEST_LEVEL,
            stand_ins: Default::default(),
        })
    }

    /// Paints every layer. Also returns whether any of them has more to show in finer patches.
    fn paint(&self, quad: Quad, texels_per_point: f32) -> Result<(RgbaImage, bool)> {
        let mut canvas = Raster { width: SIDE, texels: vec![PAPER; SIDE * SIDE] };
        let mut shapes = self.shapes.iter();
        let mut has_more = false;
        for layer in &self.layers.list {
            has_more |= match layer {
                Layer::Picture(picture) => picture.paint(&mut canvas, &self.chart, quad),
                Layer::Shapes(_) => {
                    shapes.next().is_some_and(|shapes| shapes.paint(&mut canvas, quad, texels_per_point))
                }
                Layer::Tiles(tiles) => {
                    if let Some(tile) = tiles.tile(quad)? {
                        canvas.texels.iter_mut().zip(&tile.texels).for_each(|(texel, &ink)| *texel = over(*texel, ink));
                    }
                    let may_start_later = quad.level < tiles.finest_level();
                    tiles.levels_to_own(quad)?.map_or(may_start_later, |missing| missing < ENLARGED_LEVELS)
                }
            };
        }
        let pixels = RgbaImage::from_raw(SIDE as u32, SIDE as u32, canvas.texels.into_flattened());
        Ok((pixels.unwrap_or_default(), has_more))
    }
}

/// Returns a patch's mipmaps, each of which is a quarter of one level of its parent's picture.
fn mipmaps(pixels: &RgbaImage, quad: Quad, parent: Option<&Image>) -> Vec<RgbaImage> {
    let sides = (0..SIDE.ilog2()).rev().map(|power| 1 << power);
    let Some(parent) = parent else { return sides.map(|side| imageops::thumbnail(pixels, side, side)).collect() };
    let quarter = |(level, side): (&RgbaImage, u32)| {
        let rows = level.chunks(8 * side as usize).skip((quad.y % 2 * side) as usize).take(side as usize);
        let halves = Vec::from_iter(rows.map(|row| &row[(4 * (quad.x % 2) * side) as usize..][..4 * side as usize]));
        RgbaImage::from_raw(side, side, halves.concat()).unwrap_or_default()
    };
    [&parent.pixels].into_iter().chain(&parent.mipmaps).zip(sides).map(quarter).collect()
}

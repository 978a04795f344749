//! Lays a map under a table: tiles, pictures and GeoJSON, on level ground or on relief.
//!
//! | file | job |
//! |---|---|
//! | `chart` | the square that the quadtree divides, and where it lies on the ground |
//! | `quadtree`, `sight` | choose the patches that a view needs |
//! | `patches`, `patch_mesh` | build a patch's picture from every layer, and its mesh |
//! | `tiles`, `server`, `tile_cache`, `relief` | get tiles of colours and of heights |
//! | `picture`, `georeference` | paint a picture in its place |
//! | `geojson`, `shapes` | read shapes, and paint them |

mod chart;
mod geojson;
mod georeference;
mod patch_mesh;
mod patches;
mod picture;
mod quadtree;
mod raster;
mod relief;
mod server;
mod shapes;
mod sight;
#[cfg(test)]
mod tests;
mod tile_cache;
mod tiles;

use std::path::Path;
use std::sync::{Arc, Mutex, Once, Weak};

use glam::{DVec2, Vec2, Vec3Swizzles};

use self::chart::{Chart, Coordinates, Extent, corners_of};
use self::geojson::Shape;
use self::patches::Builder;
use self::picture::Picture;
use self::quadtree::Quadtree;
use self::raster::Ink;
use self::relief::{FINEST_HEIGHTS, TableRelief};
use self::tiles::TileSet;
use super::memory::MemoryBudget;
use crate::files::{Files, text_of};
use crate::keys::{Location, MapSource, Tracks};
use crate::lock::lock;
use crate::scene::{Floor, MapSheet, Surface, Table};
use crate::terminal::warn_once;
use crate::tracks::Heights;
use crate::weight::{Weigh, Weigher};
use crate::{Error, ErrorKind, Result, limits};

/// Ground with shapes and no picture goes on past them and the data by this share of their width.
const MARGIN: f64 = 0.05;

enum Layer {
    Tiles(TileSet<Ink>),
    Picture(Picture),
    Shapes(Vec<Shape>),
}

struct Layers {
    /// The layers from bottom to top.
    list: Vec<Layer>,
    /// The tiles of heights, with the finest level of them that is drawn.
    relief: Option<(TileSet<f32>, u8)>,
    /// Whether a window has been told that a tile failed.
    failure_warning: Once,
}

/// A table's map, which has been loaded.
struct Sheet {
    layers: Arc<Layers>,
    coordinates: Coordinates,
    /// The ground that was made last, with its extent and its level. Laying the map there again keeps its patches.
    laid: Mutex<Option<(Extent, f32, Weak<Quadtree>)>>,
}

/// Loads the layers of a table's map. No tile is read until a view needs it.
pub fn load(files: &Files, keys: &Tracks, table: &Table, memory: &mut MemoryBudget) -> Result<Arc<dyn MapSheet>> {
    let coordinates = Coordinates::of(table);
    let layer = |source: &MapSource| match &source.0 {
        Location::Path(path) if !source.is_tiles() => read_layer(files, path, keys, coordinates.are_degrees()),
        _ => origin_for_tiles(table).and_then(|_| TileSet::open(files, source)).map(Layer::Tiles),
    };
    let list = keys.map.items().iter().map(layer).collect::<Result<_>>();
    let relief = keys.relief.try_map("relief", |source| {
        let tiles = open_relief(files, source)?;
        // Finer heights than those that objects were laid on would bury them.
        let finest = table.relief_level.unwrap_or(FINEST_HEIGHTS).min(tiles.finest_level());
        Ok((tiles, finest))
    })?;
    let list = list.map_err(|error| error.flattened().in_key("map"))?;
    let layers = Arc::new(Layers { list, relief, failure_warning: Once::new() });
    let sheet = Sheet { layers, coordinates, laid: Mutex::default() };
    let [low, high] = table.file_bounds.map(|corner| corner.xz());
    if sheet.picture_corners().is_some_and(|[first, last]| low.cmpgt(last).any() || high.cmplt(first).any()) {
        warn_once(format_args!("{}: no row lies on the map's picture; check where it is placed", table.report.file()));
    }
    let bytes = sheet.heap_bytes();
    memory.sweep();
    if bytes > memory.room() { Err(memory.refusal()) } else { Ok(memory.admit(sheet, bytes)) }
}

/// Opens the heights that a table's rows are laid on.
pub fn heights_under(files: &Files, source: &MapSource, table: &Table) -> Result<Box<dyn Heights>> {
    Ok(Box::new(TableRelief::open(files, source, table)?))
}

fn origin_for_tiles(table: &Table) -> Result<DVec2> {
    let cause = "tiles need a table of latitudes and longitudes; for one of x and y, give a picture or GeoJSON";
    table.place.ok_or_else(|| Error::bad_value(cause))
}

fn open_relief(files: &Files, source: &MapSource) -> Result<TileSet<f32>> {
    if !source.is_tiles() {
        return Err(Error::bad_value("it is a template of Terrarium tiles, with `{z}`, `{x}` and `{y}`"));
    }
    TileSet::open(files, source)
}

fn read_layer(files: &Files, path: &Path, keys: &Tracks, is_geographic: bool) -> Result<Layer> {
    if path.is_dir() {
        let cause = "this is a folder; name its tiles with a template, such as FOLDER/{z}/{x}/{y}.png";
        return Err(Error::new(ErrorKind::File, cause).at(path.display()));
    }
    let bytes = files.bytes(path, limits::IMAGE_BYTES)?;
    let layer = if image::guess_format(&bytes).is_ok() {
        Picture::read(files, path, &bytes, keys.map_bounds.get().map(Vec::as_slice), is_geographic).map(Layer::Picture)
    } else {
        let text =
            Error::check_count(bytes.len(), limits::GEOJSON_BYTES, "bytes of GeoJSON").and_then(|()| text_of(&bytes));
        text.and_then(|text| geojson::read(&text, is_geographic)).map(Layer::Shapes)
    };
    layer.map_err(|error| error.at(path.display()))
}

impl Layers {
    fn shapes(&self) -> impl Iterator<Item = &Shape> {
        self.list.iter().flat_map(|layer| if let Layer::Shapes(shapes) = layer { &shapes[..] } else { &[] })
    }

    fn pictures(&self) -> impl Iterator<Item = &Picture> {
        self.list.iter().filter_map(|layer| if let Layer::Picture(picture) = layer { Some(picture) } else { None })
    }

    fn tile_sets(&self) -> impl Iterator<Item = &TileSet<Ink>> {
        self.list.iter().filter_map(|layer| if let Layer::Tiles(tiles) = layer { Some(tiles) } else { None })
    }

    fn sources_with_no_tile(&self) -> impl Iterator<Item = &MapSource> {
        let of_relief = self.relief.iter().filter(|(tiles, _)| !tiles.has_any()).map(|(tiles, _)| tiles.source());
        self.tile_sets().filter(|tiles| !tiles.has_any()).map(TileSet::source).chain(of_relief)
    }

    fn warn_of_failure(&self, error: &Error) {
        self.failure_warning.call_once(|| log::warn!("{error}; a coarser map shows meanwhile"));
    }
}

impl Sheet {
    /// Returns how far the ground goes. Tiles cover the world, and a picture by itself ends at its edges.
    fn extent(&self, floor: Floor) -> Extent {
        let layers = &self.layers;
        if layers.relief.is_some() || layers.tile_sets().next().is_some() {
            return Extent::World;
        }
        let of_shapes = layers.shapes().flat_map(|shape| shape.paths.iter().flatten());
        let of_shapes = of_shapes.map(|&point| self.coordinates.on_ground(point));
        let corners = match self.picture_corners() {
            Some(corners) => corners_of(of_shapes.chain(corners.map(|corner| corner.as_dvec2()))),
            None => corners_of(of_shapes.chain(floor.corners.map(|corner| corner.as_dvec2()))).map(|[low, high]| {
                let margin = (MARGIN * (high - low).max_element()).max(1e-3);
                [low - margin, high + margin]
            }),
        };
        Extent::Rectangle(corners.unwrap_or([DVec2::ZERO, DVec2::ONE]))
    }
}

impl MapSheet for Sheet {
    fn laid_on(&self, floor: Floor) -> Arc<dyn Surface> {
        let extent = self.extent(floor);
        let mut laid = lock(&self.laid);
        let same = laid.as_ref().filter(|(known, level, _)| *known == extent && *level == floor.level);
        same.and_then(|(.., ground)| ground.upgrade()).unwrap_or_else(|| {
            let chart = Chart { coordinates: self.coordinates, extent };
            let ground = Arc::new(Quadtree::new(Builder::new(Arc::clone(&self.layers), chart, floor.level)));
            *laid = Some((extent, floor.level, Arc::downgrade(&ground)));
            ground
        })
    }

    fn picture_corners(&self) -> Option<[Vec2; 2]> {
        let corners = self.layers.pictures().filter_map(|picture| picture.corners(&self.coordinates)).flatten();
        corners_of(corners).map(|corners| corners.map(|corner| corner.as_vec2()))
    }
}

impl Weigh for Layers {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        let paths = self.shapes().flat_map(|shape| &shape.paths);
        // A shape's points are kept in its own coordinates and as uvs.
        weigher.add(paths.map(|path| 2 * size_of_val(&path[..])).sum());
        weigher.add(self.pictures().map(Picture::bytes).sum());
    }
}

impl Weigh for Sheet {
    fn weigh(&self, weigher: &mut Weigher<'_>) {
        self.layers.weigh(weigher);
    }
}

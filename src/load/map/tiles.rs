//! A set of tiles, from a server or a folder. A tile that it lacks is made from its parent, or from its children.

use std::collections::{HashMap, VecDeque};
use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use glam::{DVec2, I64Vec2};

use super::chart::{Quad, SIDE};
use super::raster::{Raster, Texel};
use super::server::Client;
use crate::files::Files;
use crate::keys::{Location, MapSource};
use crate::load::images;
use crate::lock::lock;
use crate::{Error, ErrorKind, Result, limits};

/// The finest level of any tiles, at which a texel is under 4 cm.
pub const FINEST_LEVEL: u8 = 22;
/// The number of decoded tiles that are kept.
const KEPT_TILES: usize = 32;
/// The most tiles whose presence is remembered.
const KNOWN_TILES: usize = 100_000;
/// A server is taken to have nothing finer under a tile that it has, once this many levels in a row are missing.
const MISSING_LEVELS: usize = 2;
/// A folder's coarsest level is made smaller by up to this many levels, for a view from further off.
const MOST_MERGED_LEVELS: u8 = 4;

/// A tile of `SIDE` texels a side, or `None` where there is nothing to show.
type Tile<T> = Option<Arc<Raster<T>>>;
/// The place for a tile, which one thread fills while the others that want it wait.
type TileCell<T> = Mutex<Option<Tile<T>>>;

pub struct TileSet<T> {
    source: MapSource,
    /// The levels that there may be tiles of.
    levels: RangeInclusive<u8>,
    /// Whether the source has each tile that it has been asked for.
    presence: Mutex<HashMap<Quad, bool>>,
    /// The tiles that were used last, latest first.
    recent: Mutex<VecDeque<(Quad, Arc<TileCell<T>>)>>,
}

impl<T: Texel> TileSet<T> {
    /// Opens the tiles of a template. It asks no server for anything.
    pub fn open(files: &Files, source: &MapSource) -> Result<Self> {
        let at_source = |error: Error| error.at(format_args!("{source}"));
        let mut source = source.clone();
        let levels = match &mut source.0 {
            Location::Url(template) => Client::check_url(&address(template, Quad::ROOT)).map(|()| 0..=FINEST_LEVEL),
            Location::Path(template) => {
                let on_disk = files.home.on_disk(template).map_err(|error| Error::caused_by(ErrorKind::File, error));
                *template = on_disk.map_err(at_source)?;
                levels_in_folder(template)
            }
        };
        Ok(Self { source, levels: levels.map_err(at_source)?, presence: Mutex::default(), recent: Mutex::default() })
    }

    pub fn source(&self) -> &MapSource {
        &self.source
    }

    pub fn finest_level(&self) -> u8 {
        *self.levels.end()
    }

    /// Returns whether the source has had any tile so far.
    pub fn has_any(&self) -> bool {
        lock(&self.presence).values().any(|&is_present| is_present)
    }

    /// Returns how many levels above a quad the nearest tile of the source's own is, if there is one.
    pub fn levels_to_own(&self, quad: Quad) -> Result<Option<usize>> {
        for (count, ancestor) in std::iter::successors(Some(quad), |quad| quad.parent()).enumerate() {
            let known = lock(&self.presence).get(&ancestor).copied();
            if known.map_or_else(|| self.own_tile(ancestor).map(|tile| tile.is_some()), Ok)? {
                return Ok(Some(count));
            }
        }
        Ok(None)
    }

    pub fn tile(&self, quad: Quad) -> Result<Tile<T>> {
        let cell = {
            let mut recent = lock(&self.recent);
            let known = recent.iter().position(|(known, _)| *known == quad).and_then(|index| recent.remove(index));
            let entry = known.unwrap_or((quad, Arc::default()));
            recent.truncate(KEPT_TILES - 1);
            recent.push_front(entry.clone());
            entry.1
        };
        // A tile waits only for coarser ones, or with no coarser ones for finer, so no two threads wait for each other.
        let mut cell = lock(&cell);
        if cell.is_none() {
            *cell = Some(self.make_tile(quad)?);
        }
        Ok(cell.clone().flatten())
    }

    /// Returns a rectangle of a level's texels, which may lie across several tiles. `own` is one of those tiles, and
    /// stands in for any that there is nothing of.
    pub fn block(&self, own: Quad, corner: I64Vec2, size: [usize; 2]) -> Result<Option<Raster<T>>> {
        let Some(own_tile) = self.tile(own)? else { return Ok(None) };
        let side = SIDE as i64;
        let count = 1 << own.level;
        let first = corner.div_euclid(I64Vec2::splat(side));
        let last = (corner + I64Vec2::from(size.map(|side| side as i64 - 1))).div_euclid(I64Vec2::splat(side));
        let mut tiles = Vec::new();
        for (x, y) in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| (x, y))) {
            let quad = Quad { level: own.level, x: x.rem_euclid(count) as u32, y: y as u32 };
            tiles.push(if (0..count).contains(&y) { self.tile(quad)? } else { None });
        }
        let own_corner = I64Vec2::new(own.x.into(), own.y.into()) * side;
        Ok(Some(Raster::from_fn(size, |x, y| {
            let texel = corner + I64Vec2::new(x as i64, y as i64);
            let place = texel.div_euclid(I64Vec2::splat(side)) - first;
            let (tile, within) = match &tiles[(place.y * (last.x - first.x + 1) + place.x) as usize] {
                Some(tile) => (tile, texel.rem_euclid(I64Vec2::splat(side))),
                None => (&own_tile, (texel - own_corner).clamp(I64Vec2::ZERO, I64Vec2::splat(side - 1))),
            };
            tile.get(within.x as usize, within.y as usize)
        })))
    }

    fn make_tile(&self, quad: Quad) -> Result<Tile<T>> {
        let coarsest = *self.levels.start();
        let made = match self.own_tile(quad)? {
            Some(own) => Some(own),
            None if quad.level > coarsest => self.enlarged_parent(quad)?,
            None if quad.level < coarsest && coarsest - quad.level <= MOST_MERGED_LEVELS => {
                self.merged_children(quad)?
            }
            None => None,
        };
        Ok(made.map(Arc::new))
    }

    /// Makes a tile from a quarter of its parent. That reads a texel of the parent's neighbours, so no seam shows.
    fn enlarged_parent(&self, quad: Quad) -> Result<Option<Raster<T>>> {
        let Some(parent) = quad.parent() else { return Ok(None) };
        let corner = I64Vec2::new(quad.x.into(), quad.y.into()) * (SIDE as i64 / 2) - 1;
        let Some(block) = self.block(parent, corner, [SIDE / 2 + 2; 2])? else { return Ok(None) };
        let sample = |x: usize, y: usize| block.sample((DVec2::new(x as f64, y as f64) + 0.5) / 2.0 + 1.0);
        Ok(Some(Raster::from_fn([SIDE; 2], |x, y| T::from_vector(sample(x, y)))))
    }

    fn merged_children(&self, quad: Quad) -> Result<Option<Raster<T>>> {
        let children = quad.children().into_iter().map(|child| self.tile(child)).collect::<Result<Vec<_>>>()?;
        let texel = |x: usize, y: usize| {
            children[y / SIDE * 2 + x / SIDE].as_ref().map_or_else(T::default, |child| child.get(x % SIDE, y % SIDE))
        };
        Ok(children.iter().any(Option::is_some).then(|| Raster::from_fn([2 * SIDE; 2], texel).resized([SIDE; 2])))
    }

    /// Reads and decodes a tile, if the source has it.
    fn own_tile(&self, quad: Quad) -> Result<Option<Raster<T>>> {
        if !self.levels.contains(&quad.level) || lock(&self.presence).get(&quad) == Some(&false) {
            return Ok(None);
        }
        let in_tile = |error: Error| {
            let Quad { level, x, y } = quad;
            Error::new(error.kind(), format!("tile {level}/{x}/{y}: {error}")).at(format_args!("{}", self.source))
        };
        let tile = match &self.source.0 {
            Location::Url(_) if self.is_past_finest(quad)? => Ok(None),
            Location::Url(template) => Client::shared().get(&address(template, quad), decode),
            Location::Path(template) => read_file(&address(&template.to_string_lossy(), quad)),
        };
        let tile = tile.map_err(in_tile)?;
        let mut presence = lock(&self.presence);
        if presence.len() >= KNOWN_TILES {
            presence.retain(|quad, _| quad.level < 8);
        }
        presence.insert(quad, tile.is_some());
        Ok(tile)
    }

    /// Returns whether a server's levels have ended above this quad, so that it need not be asked.
    fn is_past_finest(&self, quad: Quad) -> Result<bool> {
        let above = quad.parent().map(|parent| self.levels_to_own(parent)).transpose()?;
        Ok(above.flatten().is_some_and(|missing| missing >= MISSING_LEVELS))
    }
}

/// Fills in a template. `{s}` and `{r}` are Leaflet's, for one of a server's names and for a sharper tile.
fn address(template: &str, Quad { level, x, y }: Quad) -> String {
    let from_south = (1_u32 << level) - 1 - y;
    let numbers = [("{z}", level.into()), ("{x}", x), ("{y}", y), ("{-y}", from_south)];
    let plain = template.replace("{s}", "a").replace("{r}", "");
    numbers.into_iter().fold(plain, |text, (name, number)| text.replace(name, &number.to_string()))
}

/// Finds the levels that a folder has, from the names in the part of the template that first has `{z}`.
fn levels_in_folder(template: &Path) -> Result<RangeInclusive<u8>> {
    let has_level = |part: &std::ffi::OsStr| part.to_string_lossy().contains("{z}");
    let folder = PathBuf::from_iter(template.iter().take_while(|part| !has_level(part)));
    if folder.to_string_lossy().contains(['{', '}']) {
        return Ok(0..=FINEST_LEVEL);
    }
    let pattern = template.iter().find(|part| has_level(part)).unwrap_or_default().to_string_lossy();
    let prefix = pattern.split("{z}").next().unwrap_or_default();
    let entries =
        std::fs::read_dir(Path::new(".").join(&folder)).map_err(|error| Error::caused_by(ErrorKind::File, error))?;
    let level_of = |entry: std::fs::DirEntry| {
        let name = entry.file_name();
        let digits = name.to_str()?.strip_prefix(prefix)?.split(|letter: char| !letter.is_ascii_digit()).next()?;
        digits.parse::<u8>().ok().filter(|&level| level <= FINEST_LEVEL)
    };
    let levels = Vec::from_iter(entries.flatten().filter_map(level_of));
    match (levels.iter().min(), levels.iter().max()) {
        _ if prefix.contains('{') => Ok(0..=FINEST_LEVEL),
        (Some(&coarsest), Some(&finest)) => Ok(coarsest..=finest),
        _ => Err(Error::new(ErrorKind::File, "the folder has no level of tiles")),
    }
}

fn read_file<T: Texel>(path: &str) -> Result<Option<Raster<T>>> {
    if !Path::new(path).is_file() {
        return Ok(None);
    }
    let read = std::fs::File::open(path).and_then(read_within_limit);
    decode(&read.map_err(|error| Error::caused_by(ErrorKind::File, error))?).map(Some)
}

/// Reads a tile's bytes, and stops at their limit.
pub fn read_within_limit(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(limits::TILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limits::TILE_BYTES {
        let cause = format!("a tile may have {} MiB at most", limits::TILE_BYTES >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
    }
    Ok(bytes)
}

fn decode<T: Texel>(bytes: &[u8]) -> Result<Raster<T>> {
    Ok(Raster::decoded(&images::picture(bytes, [limits::TILE_SIDE; 2])?).resized([SIDE; 2]))
}

//! Says where a picture lies: by `map_bounds`, by a world file beside it, or by its GeoTIFF tags.

use std::f64::consts::TAU;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use glam::{DAffine2, DMat2, DVec2};
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use super::chart::{from_mercator, nearest_turn, to_mercator};
use crate::files::Files;
use crate::scene::EARTH_RADIUS;
use crate::{Error, ErrorKind, Result};

const WORLD_FILE_BYTES: u64 = 4096;
/// These are keys of a GeoTIFF's directory.
const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const PROJECTED_SYSTEM: u16 = 3072;
/// These are values of those keys.
const GEOGRAPHIC: u16 = 2;
const PIXEL_IS_POINT: u16 = 2;
const WEB_MERCATOR: [u16; 2] = [3857, 3785];

/// The place of a picture. Its *shares* go from 0 at its top left corner to 1 at its bottom right.
#[derive(Clone, Copy)]
pub struct Placement {
    /// The transform from shares to the units that the picture is placed in.
    from_shares: DAffine2,
    to_shares: DAffine2,
    units: Units,
}

#[derive(Clone, Copy, PartialEq)]
enum Units {
    Own,
    Degrees,
    MercatorMetres,
}

impl Placement {
    /// Finds the place of a picture of this size. What its own files say comes before `bounds`, so that `map_bounds`
    /// can serve another picture of the map.
    pub fn find(
        files: &Files,
        path: &Path,
        bytes: &[u8],
        size: DVec2,
        bounds: Option<&[f64]>,
        is_geographic: bool,
    ) -> Result<Self> {
        let plain = if is_geographic { Units::Degrees } else { Units::Own };
        let from_pixels = match world_files(path).find(|path| files.exists(path)) {
            Some(world_file) => {
                let transform = read_world_file(&files.text(&world_file, WORLD_FILE_BYTES)?);
                let transform = transform.map_err(|error| error.at(world_file.display()))?;
                // A world file names no units, but no degrees are this large.
                let corners = [DVec2::ZERO, size].map(|corner| transform.transform_point2(corner).abs());
                let are_metres = is_geographic && corners[0].max(corners[1]).max_element() > 361.0;
                Some((transform, if are_metres { Units::MercatorMetres } else { plain }))
            }
            None => read_geotiff(bytes, is_geographic)?,
        };
        let (from_shares, units) = match (from_pixels, bounds) {
            (Some((transform, units)), _) => (transform * DAffine2::from_scale(size), units),
            (None, Some(&[west, south, east, north])) => {
                let east = if is_geographic && east < west { east + 360.0 } else { east };
                let scale = DAffine2::from_scale(DVec2::new(east - west, south - north));
                (DAffine2::from_translation(DVec2::new(west, north)) * scale, plain)
            }
            (None, Some(_)) => {
                return Err(Error::bad_value("`map_bounds` is four numbers: west, south, east and north"));
            }
            (None, None) => {
                let cause = "nothing says where this picture lies; give --track map_bounds=WEST,SOUTH,EAST,NORTH";
                return Err(Error::bad_value(cause));
            }
        };
        let placement = Self { from_shares, to_shares: from_shares.inverse(), units };
        if !placement.to_shares.is_finite() || !from_shares.is_finite() {
            return Err(Error::bad_value(
                "the picture has no width or no height; its bounds are west, south, east, north",
            ));
        }
        if is_geographic && placement.coordinates_at(DVec2::splat(0.5)).y.abs() > 90.0 {
            return Err(Error::bad_value("the picture lies beyond a pole; its longitudes come first, in degrees"));
        }
        Ok(placement)
    }

    pub fn coordinates_at(&self, shares: DVec2) -> DVec2 {
        let placed = self.from_shares.transform_point2(shares);
        match self.units {
            Units::MercatorMetres => from_mercator(placed / DVec2::new(1.0, -1.0) / (TAU * EARTH_RADIUS) + 0.5),
            Units::Own | Units::Degrees => placed,
        }
    }

    pub fn shares_at(&self, coordinates: DVec2) -> DVec2 {
        let unwrapped = || coordinates.with_x(nearest_turn(coordinates.x, self.coordinates_at(DVec2::splat(0.5)).x));
        self.to_shares.transform_point2(match self.units {
            Units::Own => coordinates,
            Units::Degrees => unwrapped(),
            Units::MercatorMetres => (to_mercator(unwrapped()) - 0.5) * DVec2::new(1.0, -1.0) * TAU * EARTH_RADIUS,
        })
    }
}

/// Returns the names that a picture's world file may have, such as `a.pgw`, `a.pngw` and `a.wld` for `a.png`.
fn world_files(picture: &Path) -> impl Iterator<Item = PathBuf> {
    let extension = picture.extension().unwrap_or_default().to_string_lossy();
    let ends = String::from_iter(extension.chars().next().into_iter().chain(extension.chars().last()));
    let extensions = [format!("{ends}w"), format!("{extension}w"), "wld".to_owned()];
    let in_both_cases = extensions.into_iter().flat_map(|text| [text.to_lowercase(), text.to_uppercase()]);
    in_both_cases.map(|extension| picture.with_extension(extension))
}

/// Returns a world file's transform from pixels, which count from the picture's corner.
fn read_world_file(text: &str) -> Result<DAffine2> {
    let numbers: Option<Vec<f64>> = text.split_whitespace().map(|word| word.replace(',', ".").parse().ok()).collect();
    let numbers = numbers.and_then(|numbers| <[f64; 6]>::try_from(numbers).ok());
    let numbers = numbers.ok_or_else(|| Error::new(ErrorKind::File, "a world file is six numbers, one to a line"))?;
    // The file's last two numbers are those of the middle of the first pixel.
    Ok(DAffine2::from_cols_array(&numbers) * DAffine2::from_translation(DVec2::splat(-0.5)))
}

/// Returns a GeoTIFF's transform from pixels, or `None` for any other picture.
fn read_geotiff(bytes: &[u8], is_geographic: bool) -> Result<Option<(DAffine2, Units)>> {
    let Ok(mut tiff) = Decoder::new(Cursor::new(bytes)) else { return Ok(None) };
    let [matrix, tie, scale] = [Tag::ModelTransformationTag, Tag::ModelTiepointTag, Tag::ModelPixelScaleTag]
        .map(|tag| tiff.get_tag_f64_vec(tag).unwrap_or_default());
    let transform = match (&matrix[..], &tie[..], &scale[..]) {
        (&[a, b, _, x, c, d, _, y, ..], _, _) => DAffine2::from_cols_array(&[a, c, b, d, x, y]),
        (_, &[column, row, _, x, y, ..], &[width, height, ..]) => {
            let axes = DMat2::from_diagonal(DVec2::new(width, -height));
            DAffine2::from_mat2_translation(axes, DVec2::new(x, y) - axes * DVec2::new(column, row))
        }
        _ => return Ok(None),
    };
    let directory = tiff.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default();
    let key = |id: u16| directory.as_chunks::<4>().0.iter().skip(1).find(|entry| entry[0] == id).map(|entry| entry[3]);
    let units = match key(PROJECTED_SYSTEM) {
        _ if !is_geographic => Units::Own,
        Some(code) if WEB_MERCATOR.contains(&code) => Units::MercatorMetres,
        None if key(MODEL_TYPE).is_none_or(|model| model == GEOGRAPHIC) => Units::Degrees,
        _ => {
            let cause =
                "the GeoTIFF is in neither degrees nor Web Mercator; convert it with `gdalwarp -t_srs EPSG:3857`";
            return Err(Error::new(ErrorKind::File, cause));
        }
    };
    let shift = if key(RASTER_TYPE) == Some(PIXEL_IS_POINT) { -0.5 } else { 0.0 };
    Ok(Some((transform * DAffine2::from_translation(DVec2::splat(shift)), units)))
}

//! Reads OpenEXR images. The header says which channels hold the colour, in which primaries, and in which window.

use std::io::Cursor;

use exr::block::lines::LineRef;
use exr::block::reader::ChunksReader;
use exr::meta::attribute::{Chromaticities, SampleType};
use exr::meta::header::Header;
use exr::prelude::MetaData;
use glam::{I64Vec2, Mat3, Vec2, Vec3};
use half::f16;
use image::Rgb32FImage;

use super::box_filter::{BoxFilter, finite};
use super::{check_size, fitted, malformed, unreadable};
use crate::Result;
use crate::limits::PANORAMA_SIZE;

pub const MAGIC: &[u8] = &[0x76, 0x2f, 0x31, 0x01];
/// The most bytes that one strip or tile may take once decompressed.
const BLOCK_BYTES: usize = 256 << 20;
/// The chromaticities of the renderer's red, green, blue and white. They are also the default for a file.
const REC_709: [Vec2; 4] =
    [Vec2::new(0.64, 0.33), Vec2::new(0.3, 0.6), Vec2::new(0.15, 0.06), Vec2::new(0.3127, 0.329)];
/// The matrix from XYZ to the cone responses in which Bradford's method adapts one white point to another.
const BRADFORD: Mat3 =
    Mat3::from_cols_array(&[0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367, 1.0296]);

/// The part and channels of a file that hold its picture.
struct Layer {
    part: usize,
    /// The channel indices of red, green and blue. In a grey picture all three are the same.
    channels: [usize; 3],
}

/// Returns the size of the display window, after checking the file against the limits.
pub fn size(file: &[u8]) -> Result<(u32, u32)> {
    let headers = MetaData::read_from_buffered(file, false).map_err(unreadable)?.headers;
    let header = &headers[choose_layer(&headers)?.part];
    let narrowed =
        |size: exr::math::Vec2<usize>| [size.0, size.1].map(|side| side.try_into().unwrap_or(u32::MAX)).into();
    let shown = narrowed(header.shared_attributes.display_window.size);
    check_size(shown, PANORAMA_SIZE)?;
    // The data window may pass the limit by an eighth, to allow for overscan.
    check_size(narrowed(header.layer_size), PANORAMA_SIZE.map(|side| side + side / 8))?;
    let block = header.max_block_pixel_size();
    if block.0.saturating_mul(block.1).saturating_mul(header.channels.bytes_per_pixel) > BLOCK_BYTES {
        return Err(malformed(format_args!("a tile of an OpenEXR file may take {} MiB at most", BLOCK_BYTES >> 20)));
    }
    Ok(shown)
}

/// Decodes the display window to Rec. 709, averaged down to at most `most_side` pixels a side. Pixels outside the data
/// window are black.
pub fn read(file: &[u8], most_side: u32) -> Result<Rgb32FImage> {
    let size = size(file)?;
    let reader = exr::block::read(Cursor::new(file), false).map_err(unreadable)?;
    let layer = choose_layer(reader.headers())?;
    let header = reader.headers()[layer.part].clone();
    let is_grey = layer.channels[0] == layer.channels[1];
    let rec_709_from_file = match header.shared_attributes.chromaticities {
        Some(primaries) if !is_grey => rec_709_from(primaries)?,
        _ => Mat3::IDENTITY,
    };
    let [data_corner, display_corner] = [header.data_window(), header.shared_attributes.display_window]
        .map(|window| I64Vec2::new(window.position.0.into(), window.position.1.into()));

    let mut filter = BoxFilter::new(size, fitted(size, most_side));
    let mut row = Vec::new();
    let chunks =
        reader.filter_chunks(false, |_, tile, block| block.layer == layer.part && tile.is_largest_resolution_level());
    for block in chunks.map_err(unreadable)?.sequential_decompressor(false) {
        for line in block.map_err(unreadable)?.lines(&header.channels) {
            let channel = line.location.channel;
            row.resize(line.location.sample_count, Vec3::ZERO);
            for component in (0..3).filter(|&component| layer.channels[component] == channel) {
                let samples = samples_of(&line, header.channels.list[channel].sample_type).map_err(unreadable)?;
                row.iter_mut().zip(samples).for_each(|(color, sample)| color[component] = sample);
            }
            // A row's channels come one after another, so the row is complete after the last channel.
            if channel + 1 == header.channels.list.len() {
                let position = I64Vec2::new(line.location.position.0 as i64, line.location.position.1 as i64);
                let start = data_corner - display_corner + position;
                let is_shown = |x: i64| (0..size.0.into()).contains(&x) && (0..size.1.into()).contains(&start.y);
                for (x, &color) in (start.x..).zip(&row).filter(|&(x, _)| is_shown(x)) {
                    filter.add(x as u32, start.y as u32, rec_709_from_file * finite(color));
                }
            }
        }
    }
    Ok(filter.sums)
}

fn samples_of(line: &LineRef<'_>, sample_type: SampleType) -> exr::error::Result<Vec<f32>> {
    match sample_type {
        SampleType::F16 => line.read_samples::<f16>().map(|sample| sample.map(f32::from)).collect(),
        SampleType::F32 => line.read_samples().collect(),
        SampleType::U32 => line.read_samples::<u32>().map(|sample| sample.map(|sample| sample as f32)).collect(),
    }
}

/// Chooses the layer to show. Colour is preferred to grey, and the finished picture to a render's other passes.
fn choose_layer(headers: &[Header]) -> Result<Layer> {
    let mut candidates = Vec::new();
    for (part, header) in headers.iter().enumerate().filter(|(_, header)| !header.deep) {
        let names = Vec::from_iter(header.channels.list.iter().map(|channel| channel.name.to_string().to_lowercase()));
        let part_name = header.own_attributes.layer_name.as_ref().map(|name| name.to_string().to_lowercase());
        for name in &names {
            let (prefix, last) = name.split_at(name.rfind('.').map_or(0, |dot| dot + 1));
            let find = |component: &str| names.iter().position(|name| name.strip_prefix(prefix) == Some(component));
            let channels = match last {
                "r" => ["r", "g", "b"].map(find),
                // A channel Y beside a channel X is part of a vector, and not luminance.
                "y" if find("x").is_none() => [find("y"); 3],
                _ => continue,
            };
            let [Some(red), Some(green), Some(blue)] = channels else { continue };
            let title = format!("{}{prefix}", part_name.as_deref().unwrap_or_default());
            let is_finished =
                title.is_empty() || ["combined", "beauty", "rgba"].iter().any(|word| title.contains(word));
            let rank = (last == "y", !is_finished, !prefix.is_empty());
            candidates.push((rank, Layer { part, channels: [red, green, blue] }));
        }
    }
    let best = candidates.into_iter().min_by_key(|(rank, _)| *rank);
    best.map(|(_, layer)| layer).ok_or_else(|| malformed("no layer has the channels R, G and B, or Y"))
}

/// Returns the matrix from RGB with these chromaticities to Rec. 709.
fn rec_709_from(Chromaticities { red, green, blue, white }: Chromaticities) -> Result<Mat3> {
    let own = [red, green, blue, white].map(|point| Vec2::new(point.0, point.1));
    let cones = |white: Vec2| BRADFORD * xyz(white) / white.y;
    let adaptation = BRADFORD.inverse() * Mat3::from_diagonal(cones(REC_709[3]) / cones(own[3])) * BRADFORD;
    let matrix = xyz_from_rgb(REC_709).inverse() * adaptation * xyz_from_rgb(own);
    if matrix.is_finite() { Ok(matrix) } else { Err(malformed("its chromaticities make no colour space")) }
}

/// Returns the matrix from RGB to XYZ. Each primary is scaled so that the three add up to the white point.
fn xyz_from_rgb([red, green, blue, white]: [Vec2; 4]) -> Mat3 {
    let primaries = Mat3::from_cols(xyz(red), xyz(green), xyz(blue));
    primaries * Mat3::from_diagonal(primaries.inverse() * xyz(white) / white.y)
}

fn xyz(chromaticity: Vec2) -> Vec3 {
    chromaticity.extend(1.0 - chromaticity.x - chromaticity.y)
}

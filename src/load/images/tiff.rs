//! Reads heights from a TIFF, which may be an elevation model with holes in it.

use std::io::Cursor;
use std::ops::Range;

use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

use super::holes::Grid;
use super::{Heightmap, check_size, malformed, unreadable};
use crate::Result;
use crate::limits::IMAGE_SIZE;

/// The valid elevations in a file with no no-data tag. Such files represent a hole by −9999 or less, or by the largest
/// float.
const UNTAGGED_ELEVATIONS: Range<f32> = -9998.0..1e10;
/// The valid elevations in a file with a no-data tag, where even the deepest sea is an elevation.
const TAGGED_ELEVATIONS: Range<f32> = -1e10..1e10;

type Reader<'a> = Decoder<Cursor<&'a [u8]>>;

pub fn heightmap(file: &[u8]) -> Result<Heightmap> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = 1 << 30;
    limits.intermediate_buffer_size = file.len().max(1 << 20);
    let mut reader = Decoder::new(Cursor::new(file)).map_err(unreadable)?.with_limits(limits);
    let (width, height) = reader.dimensions().map_err(unreadable)?;
    check_size((width, height), IMAGE_SIZE)?;
    let no_data = no_data_value(&mut reader)?;
    if reader.colortype().map_err(unreadable)?.bit_depth() % 8 != 0 {
        return Err(malformed("a TIFF's heights must have 8, 16, 32 or 64 bits"));
    }
    let (mut grid, full_scale) = read_grid(&mut reader, [width as usize, height as usize])?;

    let elevations = if no_data.is_some() { TAGGED_ELEVATIONS } else { UNTAGGED_ELEVATIONS };
    for cell in grid.cells.iter_mut().filter(|cell| Some(**cell) == no_data || !elevations.contains(cell)) {
        *cell = f32::NAN;
    }
    // `min` and `max` ignore a NaN.
    let lowest = grid.cells.iter().copied().fold(f32::NAN, f32::min);
    let highest = grid.cells.iter().copied().fold(f32::NAN, f32::max);
    if lowest.is_nan() {
        return Err(malformed("every cell is marked as having no data"));
    }
    grid.fill_holes();

    // Unsigned 8- and 16-bit samples with no no-data tag keep their own scale, and so do samples that all lie from 0 to
    // 1. Anything else is an elevation model, which is stretched from its lowest cell to its highest.
    let range = match full_scale {
        Some(full_scale) if no_data.is_none() => 0.0..full_scale,
        _ if lowest >= 0.0 && highest <= 1.0 => 0.0..1.0,
        _ => lowest..highest,
    };
    let level = |cell: &f32| ((cell - range.start) / (range.end - range.start) * f32::from(u16::MAX)).round() as u16;
    Ok(Heightmap::from_raw(width, height, grid.cells.iter().map(level).collect()).unwrap_or_default())
}

/// Returns the value that represents a hole, which GDAL writes as text.
fn no_data_value(reader: &mut Reader<'_>) -> Result<Option<f32>> {
    let Some(value) = reader.find_tag(Tag::GdalNodata).map_err(unreadable)? else { return Ok(None) };
    let text = value.into_string().map_err(unreadable)?;
    text.trim().parse().map(Some).map_err(|_| malformed(format_args!("its no-data value {text:.40?} is not a number")))
}

/// Reads the first channel, with NaN where a strip or a tile is absent. Also returns the value of white, if the samples
/// are unsigned 8- or 16-bit integers.
fn read_grid(reader: &mut Reader<'_>, [width, height]: [usize; 2]) -> Result<(Grid, Option<f32>)> {
    let sizes_tag = if reader.get_chunk_type() == ChunkType::Tile { Tag::TileByteCounts } else { Tag::StripByteCounts };
    let stored_bytes = reader.get_tag_u64_vec(sizes_tag).map_err(unreadable)?;
    let (chunk_width, chunk_height) = reader.chunk_dimensions();
    let [chunk_width, chunk_height] = [chunk_width, chunk_height].map(|side| side.max(1) as usize);
    let tops = (0..height).step_by(chunk_height);
    let corners = tops.flat_map(|top| (0..width).step_by(chunk_width).map(move |left| (left, top)));

    let mut grid = Grid { width, cells: vec![f32::NAN; width * height] };
    let mut full_scale = None;
    for (index, (left, top)) in corners.enumerate().filter(|&(index, _)| stored_bytes.get(index) != Some(&0)) {
        let columns = chunk_width.min(width - left);
        let rows = chunk_height.min(height - top);
        let chunk = reader.read_chunk(index as u32).map_err(unreadable)?;
        full_scale = full_scale_of(&chunk);
        for (row, samples) in first_channel(chunk, columns * rows).chunks(columns).take(rows).enumerate() {
            grid.cells[(top + row) * width + left..][..samples.len()].copy_from_slice(samples);
        }
    }
    Ok((grid, full_scale))
}

fn full_scale_of(chunk: &DecodingResult) -> Option<f32> {
    match chunk {
        DecodingResult::U8(_) => Some(u8::MAX.into()),
        DecodingResult::U16(_) => Some(u16::MAX.into()),
        _ => None,
    }
}

fn first_channel(chunk: DecodingResult, pixels: usize) -> Vec<f32> {
    fn first<T>(samples: Vec<T>, pixels: usize, convert: fn(T) -> f32) -> Vec<f32> {
        let channels = (samples.len() / pixels).max(1);
        samples.into_iter().step_by(channels).map(convert).collect()
    }
    match chunk {
        DecodingResult::U8(samples) => first(samples, pixels, f32::from),
        DecodingResult::U16(samples) => first(samples, pixels, f32::from),
        DecodingResult::U32(samples) => first(samples, pixels, |sample| sample as f32),
        DecodingResult::U64(samples) => first(samples, pixels, |sample| sample as f32),
        DecodingResult::I8(samples) => first(samples, pixels, f32::from),
        DecodingResult::I16(samples) => first(samples, pixels, f32::from),
        DecodingResult::I32(samples) => first(samples, pixels, |sample| sample as f32),
        DecodingResult::I64(samples) => first(samples, pixels, |sample| sample as f32),
        DecodingResult::F16(samples) => first(samples, pixels, f32::from),
        DecodingResult::F32(samples) => first(samples, pixels, f32::from),
        DecodingResult::F64(samples) => first(samples, pixels, |sample| sample as f32),
    }
}

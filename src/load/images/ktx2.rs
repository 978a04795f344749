//! Reads KTX2 textures in Basis Universal's ETC1S and UASTC formats.

use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};
use image::RgbaImage;

use super::{check_size, malformed};
use crate::Result;
use crate::limits::{IMAGE_SIZE, TEXTURE_SIDE};
use crate::scene::{Blocks, Image};

pub const MAGIC: &[u8] = b"\xabKTX 20\xbb\r\n\x1a\n";

/// Returns the texture's size, after checking the header's counts and ranges, which the transcoder trusts.
pub fn size(file: &[u8]) -> Result<(u32, u32)> {
    let cut_short = || malformed("the KTX2 file is cut short");
    let header = ktx2::Header::from_bytes(file.first_chunk().ok_or_else(cut_short)?).map_err(malformed)?;
    let width = header.pixel_width;
    let height = header.pixel_height;
    check_size((width, height), IMAGE_SIZE)?;
    if header.pixel_depth > 0 || header.layer_count > 1 || header.face_count != 1 {
        return Err(malformed("a KTX2 texture must be one flat picture, not an array, a cube or a volume"));
    }
    let within = |start: u64, length: u64| start.checked_add(length).is_some_and(|end| end <= file.len() as u64);
    let levels = file[ktx2::Header::LENGTH..].as_chunks().0.get(..header.level_count as usize).ok_or_else(cut_short)?;
    let mut levels = levels.iter().map(ktx2::LevelIndex::from_bytes);
    let whole = levels.clone().all(|level| within(level.byte_offset, level.byte_length));
    if !whole || !within(header.index.sgd_byte_offset, header.index.sgd_byte_length) {
        return Err(cut_short());
    }
    let block_bytes = 16 * u64::from(width.div_ceil(4) * height.div_ceil(4));
    if header.level_count > width.max(height).ilog2() + 1
        || levels.any(|level| level.uncompressed_byte_length > block_bytes)
    {
        return Err(malformed("the KTX2 file's levels do not fit its size"));
    }
    Ok((width, height))
}

/// Transcodes a texture to BC7 blocks if it has mipmaps, and its sides are multiples of 4 and within `TEXTURE_SIDE`.
/// Otherwise it is decoded to RGBA, since blocks cannot be resized or given mipmaps.
pub fn texture(file: Vec<u8>) -> Result<Image> {
    let is_basis =
        |basis: &Transcoder<'_>| matches!(basis.source_format(), SourceFormat::Etc1s | SourceFormat::UastcLdr);
    let basis = Transcoder::new(&file).ok().filter(is_basis);
    let basis =
        basis.ok_or_else(|| malformed("the KTX2 file is damaged, or is not Basis Universal's ETC1S or UASTC"))?;
    let damaged = || malformed("the KTX2 file is damaged");
    let transcode = |level, format| basis.transcode(level, format, DecodeFlags::NONE).map_err(|_| damaged());
    let (width, height) = basis.base_dimensions();
    if basis.level_count() == 1 || width % 4 != 0 || height % 4 != 0 || width.max(height) > TEXTURE_SIDE {
        let pixels = RgbaImage::from_raw(width, height, transcode(0, TargetFormat::Rgba32)?).ok_or_else(damaged)?;
        return Ok(super::texture(pixels.into()));
    }
    let levels =
        (0..basis.level_count()).map(|level| transcode(level, TargetFormat::Bc7Rgba)).collect::<Result<_>>()?;
    Ok(Image::from_blocks(Blocks { size: [width, height], levels, has_alpha: basis.has_alpha(), file }))
}

//! Radiance and OpenEXR panoramas.

use std::io::Cursor;

use exr::prelude::{MetaData, ReadChannels, ReadLayers};
use glam::{UVec2, Vec2, Vec3};
use half::f16;
use image::codecs::hdr::HdrDecoder;
use image::{DynamicImage, ImageDecoder, Rgb, Rgb32FImage};

use super::{check_size, fitted, malformed, suns, unreadable};
use crate::limits::{BRIGHTEST, MAGNITUDE, PANORAMA_SIZE};
use crate::load::memory::Measured;
use crate::scene::{AssetId, HalfImage, Importance, Panorama};
use crate::{Error, ErrorKind, Result};

const EXR_MAGIC: &[u8] = &[0x76, 0x2f, 0x31, 0x01];
/// A larger panorama is averaged down to this.
const SHOWN_SIDE: u32 = 4096;
/// No reflection shows more than this.
const LIGHTING_SIDE: u32 = 2048;
const IMPORTANCE_SIDE: u32 = 128;
/// Of one strip or tile of an OpenEXR file, unpacked.
const EXR_BLOCK_BYTES: usize = 256 << 20;

pub fn measure_panorama(file: Vec<u8>) -> Result<Measured<Panorama>> {
    let is_exr = file.starts_with(EXR_MAGIC);
    let size = if is_exr { exr_size(&file)? } else { open_radiance(&file)?.dimensions() };
    let texels = [fitted(size, SHOWN_SIDE), lighting_size(size)].map(|[width, height]| (width * height) as usize);
    let decode = move || if is_exr { exr(&file) } else { radiance(&file) }.map(panorama);
    Ok(Measured { bytes: size_of::<[f16; 4]>() * (texels[0] + texels[1]), decode: Box::new(decode) })
}

fn open_radiance(file: &[u8]) -> Result<impl ImageDecoder> {
    if !file.starts_with(b"#?") {
        return Err(Error::new(ErrorKind::File, "not a Radiance `.hdr` or an OpenEXR panorama"));
    }
    // Writers differ in their signature and header, and only the lenient reader takes them all.
    let decoder = HdrDecoder::new_nonstrict(file).map_err(unreadable)?;
    check_size(decoder.dimensions(), PANORAMA_SIZE)?;
    Ok(decoder)
}

fn radiance(file: &[u8]) -> Result<Rgb32FImage> {
    let full = DynamicImage::from_decoder(open_radiance(file)?).map_err(unreadable)?.into_rgb32f();
    Ok(BoxFilter::shrink(&full, fitted(full.dimensions(), SHOWN_SIDE)))
}

/// Of its largest layer.
fn exr_size(file: &[u8]) -> Result<(u32, u32)> {
    let mut largest = (0, 0);
    for header in MetaData::read_from_buffered(file, false).map_err(unreadable)?.headers {
        let [width, height] =
            [header.layer_size.0, header.layer_size.1].map(|side| side.try_into().unwrap_or(u32::MAX));
        check_size((width, height), PANORAMA_SIZE)?;
        let block = header.max_block_pixel_size();
        if block.0.saturating_mul(block.1).saturating_mul(header.channels.bytes_per_pixel) > EXR_BLOCK_BYTES {
            return Err(malformed(format_args!(
                "a tile of an OpenEXR file may take {} MiB at most",
                EXR_BLOCK_BYTES >> 20
            )));
        }
        largest = (largest.0.max(width), largest.1.max(height));
    }
    check_size(largest, PANORAMA_SIZE).map(|()| largest)
}

fn exr(file: &[u8]) -> Result<Rgb32FImage> {
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().rgb_channels(
        |size, _| {
            let size = (size.0 as u32, size.1 as u32);
            BoxFilter::new(size, fitted(size, SHOWN_SIDE))
        },
        |filter, at, color: (f32, f32, f32)| filter.add(at.0 as u32, at.1 as u32, color.into()),
    );
    let image = reader.first_valid_layer().all_attributes().from_buffered(Cursor::new(file)).map_err(unreadable)?;
    Ok(image.layer_data.channel_data.pixels.sums)
}

fn panorama(mut pixels: Rgb32FImage) -> Panorama {
    let shown = halves(&pixels, 1.0);
    let suns = suns::take_out(&mut pixels);
    let rest = BoxFilter::shrink(&pixels, lighting_size(pixels.dimensions()));
    let lighting_scale = (rest.iter().copied().fold(0.0, f32::max) / BRIGHTEST).max(1.0);
    let cells = [rest.width().min(IMPORTANCE_SIDE), rest.height().min(IMPORTANCE_SIDE / 2)];
    let importance =
        Importance::new(cells, BoxFilter::shrink(&rest, cells).pixels().map(|cell| cell.0.into()).collect());
    Panorama { id: AssetId::unique(), importance, shown, lighting: halves(&rest, lighting_scale), lighting_scale, suns }
}

/// Powers of two, so that no mipmap passes over a small lamp.
fn lighting_size((width, height): (u32, u32)) -> [u32; 2] {
    [width.min(LIGHTING_SIDE), height.min(LIGHTING_SIDE / 2)].map(|side| 1 << side.ilog2())
}

fn halves(pixels: &Rgb32FImage, scale: f32) -> HalfImage {
    let half = |light: f32| f16::from_f32((light / scale).min(BRIGHTEST));
    let texels = pixels.pixels().map(|&Rgb([r, g, b])| [half(r), half(g), half(b), f16::ONE]).collect();
    HalfImage { size: pixels.dimensions().into(), texels }
}

/// Shrinks a picture whose pixels come in any order, and keeps its energy. The `image` crate's filters clamp to 1.
struct BoxFilter {
    /// The size of a pixel that comes, in those that are kept.
    ratio: glam::DVec2,
    sums: Rgb32FImage,
}

impl BoxFilter {
    fn new(from: (u32, u32), to: [u32; 2]) -> Self {
        Self { ratio: UVec2::from(to).as_dvec2() / UVec2::from(from).as_dvec2(), sums: Rgb32FImage::new(to[0], to[1]) }
    }

    fn shrink(full: &Rgb32FImage, size: [u32; 2]) -> Rgb32FImage {
        let mut filter = Self::new(full.dimensions(), size);
        full.enumerate_pixels().for_each(|(x, y, pixel)| filter.add(x, y, pixel.0.into()));
        filter.sums
    }

    fn add(&mut self, x: u32, y: u32, color: Vec3) {
        // A sun that overflowed a half float was at least the largest one.
        let finite = |light: f32| if light == f32::INFINITY { f16::MAX.into() } else { light.min(MAGNITUDE) };
        let color = color.map(|light| if light > 0.0 { finite(light) } else { 0.0 });
        let start = UVec2::new(x, y).as_dvec2() * self.ratio;
        let within = (start.floor() + 1.0 - start).min(self.ratio);
        let (corner, shares): (_, [Vec2; 2]) = (start.as_uvec2(), [within.as_vec2(), (self.ratio - within).as_vec2()]);
        for (right, down) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            let share = shares[right as usize].x * shares[down as usize].y;
            if share > 0.0
                && let Some(sum) = self.sums.get_pixel_mut_checked(corner.x + right, corner.y + down)
            {
                sum.0 = (Vec3::from(sum.0) + color * share).into();
            }
        }
    }
}

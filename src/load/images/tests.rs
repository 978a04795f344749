//! Tests each reader on small generated files: whole, cut short, oversized and changed at random.

use std::f32::consts::PI;

use ::tiff::encoder::{Compression, DeflateLevel, TiffEncoder, TiffValue, colortype};
use glam::Vec3;
use half::f16;
use image::{Rgb, Rgb32FImage};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::limits::BRIGHTEST;
use crate::scene::Panorama;

const ETC1S: &[u8] = include_bytes!("../../../tests/files/quarters.ktx2");

fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn read_texture(file: &[u8]) -> Result<Image> {
    (measure_texture(file.to_vec())?.0.decode)()
}

fn read_panorama(file: &[u8]) -> Result<Panorama> {
    (measure_panorama(file.to_vec())?.decode)()
}

fn exr<T: exr::prelude::IntoSample>(size: (usize, usize), light: impl Fn(usize, usize) -> T + Sync) -> Vec<u8> {
    use exr::prelude::{Encoding, SpecificChannels, Vec2, WritableImage};
    let channels = SpecificChannels::rgb(|Vec2(x, y)| (light(x, y), light(x, y), light(x, y)));
    let mut bytes = Cursor::new(Vec::new());
    let image = exr::prelude::Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, channels);
    image.write().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

fn tiff<C: colortype::ColorType>(width: u32, samples: &[C::Inner], compression: Compression) -> Vec<u8>
where
    [C::Inner]: TiffValue,
{
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap().with_compression(compression);
    encoder.write_image::<C>(width, samples.len() as u32 / width, samples).unwrap();
    bytes.into_inner()
}

/// Returns a square KTX2 file of one colour. Each UASTC block is in mode 8, which is five bits of mode and then four
/// bytes of colour.
fn uastc(side: u32, levels: u32, color: [u8; 4]) -> Vec<u8> {
    let block = (0x17 | u128::from(u32::from_le_bytes(color)) << 5).to_le_bytes();
    let descriptor_at = 80 + 24 * levels;
    let mut words = vec![0, 1, side, side, 0, 0, 1, levels, 0, descriptor_at, 44, 0, 0, 0, 0, 0, 0];
    let mut blocks = Vec::new();
    for level in 0..levels {
        let bytes = block.repeat((side >> level).div_ceil(4).pow(2) as usize);
        words.extend([descriptor_at + 44 + blocks.len() as u32, 0, bytes.len() as u32, 0, bytes.len() as u32, 0]);
        blocks.extend(bytes);
    }
    words.extend([44, 0, 2 | 40 << 16, 166 | 1 << 8 | 2 << 16, 3 | 3 << 8, 16, 0, 127 << 16 | 3 << 24, 0, 0, u32::MAX]);
    [ktx2::MAGIC, bytemuck::cast_slice(&words), &blocks].concat()
}

#[test]
fn each_format_is_known_by_its_contents() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
        let bytes = encoded(image::RgbImage::from_pixel(3, 2, Rgb([128; 3])), format);
        let pixels = read_texture(&bytes).unwrap().pixels;
        assert_eq!((pixels.dimensions(), pixels[(2, 1)].0), ((3, 2), [128, 128, 128, 255]));
        assert!(read_texture(&bytes[..20]).is_err());
    }
    assert!(read_texture(b"GIF89a").unwrap_err().to_string().contains("not a PNG"));
}

#[test]
fn a_wide_texture_is_averaged_down_with_a_warning() {
    let stripes = image::GrayImage::from_fn(16_384, 4, |x, _| image::Luma([100 + 50 * (x % 2) as u8]));
    let (measured, warning) = measure_texture(encoded(stripes, ImageFormat::Png)).unwrap();
    assert!(warning.unwrap().contains("16384x4"));
    let image = (measured.decode)().unwrap();
    assert_eq!((image.size(), image.pixels[(4000, 1)].0), ([8192, 2], [125, 125, 125, 255]));
}

#[test]
fn oversized_images_are_refused_from_the_header() {
    let mut ktx2 = uastc(4, 1, [0; 4]);
    ktx2[20..28].copy_from_slice(bytemuck::cast_slice(&[60_000_u32; 2]));
    let refusals = [
        measure_texture(encoded(image::GrayImage::new(16_385, 1), ImageFormat::Png)).err(),
        measure_texture(ktx2).err(),
        measure_panorama(b"#?RADIANCE\n\n-Y 40000 +X 80000\n".to_vec()).err(),
        measure_panorama(exr((16_385, 1), |_, _| 0.0_f32)).err(),
        heightmap(tiff::<colortype::Gray8>(16_385, &[0; 16_385], Compression::Lzw)).err(),
    ];
    assert_eq!(refusals.map(|refusal| refusal.map(|error| error.kind())), [Some(ErrorKind::Limit); 5]);
}

#[test]
fn basis_stays_in_blocks_if_it_has_mipmaps() {
    let color = [200, 100, 50, 128];
    assert_eq!(read_texture(&uastc(8, 1, color)).unwrap().pixels(), color.repeat(64));
    let blocks = read_texture(&uastc(8, 4, color)).unwrap().blocks.unwrap();
    assert_eq!(Vec::from_iter(blocks.levels.iter().map(Vec::len)), [64, 16, 16, 16]);
    assert_eq!(blocks.unpacked(), color.repeat(64));
}

#[test]
fn heights_keep_sixteen_bits_in_every_format() {
    let heights = [0, 1, 0x1234, u16::MAX];
    for compression in
        [Compression::Uncompressed, Compression::Lzw, Compression::Deflate(DeflateLevel::Best), Compression::Packbits]
    {
        assert_eq!(*heightmap(tiff::<colortype::Gray16>(2, &heights, compression)).unwrap(), heights);
    }
    assert_eq!(*raw_heightmap(vec![0, 0, 1, 0, 0x34, 0x12, 255, 255]).unwrap(), heights);
    assert!(raw_heightmap(vec![0; 12]).unwrap_err().to_string().contains("not a square"));
    let metres = tiff::<colortype::Gray32Float>(4, &[300.0, 400.0, -9999.0, 800.0], Compression::Lzw);
    assert_eq!(*heightmap(metres).unwrap(), [0, 1, 3, 5].map(|fifths| u16::MAX / 5 * fifths));
    let whole_metres = tiff::<colortype::Gray32>(3, &[300, 400, 800], Compression::Lzw);
    assert_eq!(*heightmap(whole_metres).unwrap(), [0, u16::MAX / 5, u16::MAX]);
}

/// Returns a TIFF of a slope with a square hole. It rises by one a column from 100 to 151, and each strip has two rows.
fn slope_with_hole<C: colortype::ColorType>(no_data: &str, sample: fn(Option<u16>) -> C::Inner) -> Vec<u8>
where
    [C::Inner]: TiffValue,
{
    let is_hole = |x: u16, y: u16| (10..30).contains(&x) && (10..30).contains(&y);
    let cells = (0..40).flat_map(|y| (0..52).map(move |x| sample((!is_hole(x, y)).then_some(100 + x))));
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    let mut image = encoder.new_image::<C>(52, 40).unwrap();
    image.encoder().write_tag(::tiff::tags::Tag::GdalNodata, no_data).unwrap();
    image.rows_per_strip(2).unwrap();
    image.write_data(&Vec::from_iter(cells)).unwrap();
    bytes.into_inner()
}

#[test]
fn holes_in_an_elevation_model_are_filled_from_their_edges() {
    let floats = slope_with_hole::<colortype::Gray32Float>("-999", |height| height.map_or(-999.0, f32::from));
    let strip_sizes = (2 * 52 * 4_u32).to_ne_bytes().repeat(20);
    let sizes_at = floats.windows(strip_sizes.len()).position(|bytes| bytes == strip_sizes).unwrap();
    let mut sparse = floats.clone();
    sparse[sizes_at + 4 * 17..][..4].fill(0);
    let others = [
        slope_with_hole::<colortype::Gray16>("65535", |height| height.unwrap_or(65535)),
        slope_with_hole::<colortype::Gray32Float>("nan", |height| height.map_or(f32::NAN, f32::from)),
    ];
    for file in others.into_iter().chain([floats, sparse]) {
        // A plane is the one smooth surface with these edges. At the grid's border a hole has no edge, and levels off.
        for (x, y, level) in heightmap(file).unwrap().enumerate_pixels().filter(|(x, ..)| (3..49).contains(x)) {
            assert!((f32::from(level[0]) / 65535.0 * 51.0 - x as f32).abs() < 0.25, "{x}, {y} is {level:?}");
        }
    }
}

#[test]
fn a_tiff_may_be_compressed_with_zstandard() {
    // A Zstandard frame with one raw block of eight bytes (RFC 8878) replaces a strip of the same length.
    let frame = [&[0x28, 0xb5, 0x2f, 0xfd, 0x20, 8, 8 << 3 | 1, 0, 0][..], &[1, 2, 3, 4, 5, 6, 7, 8]].concat();
    let mut file = tiff::<colortype::Gray8>(17, &frame, Compression::Uncompressed);
    for (tag, kind, old, new) in [(256_u16, 4_u16, 17_u16, 8_u16), (259, 3, 1, 50_000)] {
        let entry = [tag, kind, 1, 0, old].map(u16::to_le_bytes).concat();
        let at = file.windows(entry.len()).position(|bytes| bytes == entry).unwrap();
        file[at + 8..][..2].copy_from_slice(&new.to_le_bytes());
    }
    assert_eq!(*heightmap(file).unwrap(), [1, 2, 3, 4, 5, 6, 7, 8].map(|level| level * 257));
}

/// Writes and reads back an 8 by 4 OpenEXR picture. Each named channel holds its number times one more than the column.
fn exr_of(channels: &[(&str, f32)], edit: impl FnOnce(&mut exr::prelude::ImageAttributes)) -> Vec<[f32; 3]> {
    use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, WritableImage};
    let samples = |number: f32| FlatSamples::F32((0..32).map(|index| number * (index % 8 + 1) as f32).collect());
    let channels =
        AnyChannels::sort(channels.iter().map(|&(name, number)| AnyChannel::new(name, samples(number))).collect());
    let mut image = exr::prelude::Image::from_channels((8, 4), channels);
    edit(&mut image.attributes);
    let mut bytes = Cursor::new(Vec::new());
    image.write().to_buffered(&mut bytes).unwrap();
    let texels = read_panorama(bytes.get_ref()).unwrap().shown.texels;
    texels.iter().map(|&[red, green, blue, _]| [red, green, blue].map(f32::from)).collect()
}

#[test]
fn openexr_is_read_as_its_header_says() {
    use exr::prelude::{IntegerBounds, Vec2};
    const RGB: &[(&str, f32)] = &[("R", 1.0), ("G", 0.5), ("B", 0.25)];

    assert_eq!(exr_of(&[("Y", 0.5)], |_| {})[1], [1.0; 3]);
    let passes = [
        ("V.AO.R", 9.0),
        ("V.AO.G", 9.0),
        ("V.AO.B", 9.0),
        ("V.Combined.R", 1.0),
        ("V.Combined.G", 2.0),
        ("V.Combined.B", 3.0),
    ];
    assert_eq!(exr_of(&passes, |_| {})[0], [1.0, 2.0, 3.0]);

    let cropped = exr_of(RGB, |attributes| attributes.display_window = IntegerBounds::new((6, 1), (4, 2)));
    assert_eq!(Vec::from_iter(cropped.iter().map(|color| color[0])), [7.0, 8.0, 0.0, 0.0, 7.0, 8.0, 0.0, 0.0]);

    let ap0 = exr::meta::attribute::Chromaticities {
        red: Vec2(0.7347, 0.2653),
        green: Vec2(0.0, 1.0),
        blue: Vec2(0.0001, -0.077),
        white: Vec2(0.32168, 0.33767),
    };
    // These are the rows of the ACES matrix from AP0 to linear sRGB.
    let rows = [[2.52169, -1.13413, -0.38756], [-0.27648, 1.37272, -0.09624], [-0.01538, -0.15298, 1.16835]];
    let expected = rows.map(|row| Vec3::from(row).dot(Vec3::new(1.0, 0.5, 0.25)));
    let converted = exr_of(RGB, |attributes| attributes.chromaticities = Some(ap0))[0];
    assert!(Vec3::from(converted).abs_diff_eq(expected.into(), 2e-3), "{converted:?}");
}

#[test]
fn openexr_reads_in_half_and_full_floats() {
    let light = |x: usize, y: usize| if x == 7 { f32::NAN } else { x as f32 + 0.25 * y as f32 };
    for file in [exr((8, 4), light), exr((8, 4), |x, y| f16::from_f32(light(x, y)))] {
        let shown = read_panorama(&file).unwrap().shown;
        assert_eq!((shown.size, shown.texels[8 * 3 + 2][1].to_f32(), shown.texels[7][0].to_f32()), ([8, 4], 2.75, 0.0));
    }
}

#[test]
fn a_wide_panorama_keeps_its_mean_and_fits_half_floats() {
    let stripes = Rgb32FImage::from_fn(8192, 2, |x, y| Rgb([if x < 2 { 1e9 } else { (x % 2 * y * 8) as f32 }; 3]));
    let Panorama { shown, lighting, lighting_scale, .. } = read_panorama(&encoded(stripes, ImageFormat::Hdr)).unwrap();
    assert_eq!(shown.size, [4096, 1]);
    assert_eq!(shown.texels[..2], [BRIGHTEST, 2.0].map(|light| [light, light, light, 1.0].map(f16::from_f32)));
    assert!((lighting.texels[0][0].to_f32() * lighting_scale / 0.5e9 - 1.0).abs() < 0.01);
}

#[test]
fn a_small_bright_source_is_a_sun_and_a_wide_or_faint_one_is_not() {
    // The square is on the horizon and across the seam, where a texel is π / 100 on a side.
    let with_square = |side: usize, light: f32| {
        let inside = move |x: usize, y: usize| (x + side / 2) % 200 < side && (y + side / 2).wrapping_sub(50) < side;
        read_panorama(&exr((200, 100), |x, y| if inside(x, y) { 1.0 + light } else { 1.0 })).unwrap()
    };
    let Panorama { suns, lighting, .. } = with_square(2, 1e6);
    assert!(suns.len() == 1 && suns[0].toward.abs_diff_eq(Vec3::NEG_X, 1e-3));
    assert!((suns[0].lux.y / (4e6 * (PI / 100.0).powi(2)) - 1.0).abs() < 1e-3);
    assert!(lighting.texels.iter().all(|texel| (texel[0].to_f32() - 1.0).abs() < 1e-2));
    assert!(with_square(4, 1000.0).suns.is_empty() && with_square(20, 1000.0).suns.is_empty());
    assert!(with_square(2, 100.0).suns.is_empty());
}

#[test]
fn files_that_are_cut_short_are_refused_and_changed_ones_never_panic() {
    type Reader = fn(&[u8]) -> bool;
    let [texture, panorama, heights]: [Reader; 3] = [
        |file| read_texture(file).is_ok(),
        |file| read_panorama(file).is_ok(),
        |file| heightmap(file.to_vec()).is_ok(),
    ];
    let ramp = Vec::from_iter(0..64);
    let files = [
        (uastc(8, 4, [1, 2, 3, 4]), texture),
        (ETC1S.to_vec(), texture),
        (exr((8, 4), |x, y| (x * y) as f32), panorama),
        (tiff::<colortype::Gray16>(8, &ramp, Compression::Lzw), heights),
        (tiff::<colortype::Gray16>(8, &ramp, Compression::Deflate(DeflateLevel::Best)), heights),
    ];
    for (file, read) in &files {
        assert!(read(file) && (0..file.len() - 8).step_by(5).all(|length| !read(&file[..length])));
    }
    let config = Config { cases: 1500, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..Config::default() };
    proptest!(config, |(which: Index, changes in prop::collection::vec(any::<(Index, u8)>(), 1..4))| {
        let (mut file, read) = which.get(&files).clone();
        changes.iter().for_each(|(at, byte)| *at.get_mut(&mut file) = *byte);
        read(&file);
    });
}

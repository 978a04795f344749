//! Extracts the sun from a panorama, so that a directional light with the same energy can cast its shadows.

use glam::Vec3;
use image::Rgb32FImage;

use crate::scene::{PanoramaGrid, PanoramaSun, luminance};

/// The most suns that are extracted. The second may be a moon, or the sun's reflection in a window.
const MOST_SUNS: usize = 2;
/// The angle from the brightest texel within which light can belong to a sun, in radians (6°).
const REACH: f32 = 0.105;
/// The greatest root mean square angle of a sun's light from its middle, in radians (2.5°). A studio's lamps are wider.
const WIDEST: f32 = 0.044;
/// The least share of all the panorama's light that a sun has.
const LEAST_SHARE: f32 = 0.1;
/// The least height of a panorama in which suns are looked for, in texels. Below it, even one texel covers too wide an
/// angle to be a sun.
const FEWEST_ROWS: u32 = 32;

/// Removes the suns from a panorama's pixels, and returns them.
pub fn take_out(pixels: &mut Rgb32FImage) -> Vec<PanoramaSun> {
    if pixels.height() < FEWEST_ROWS {
        return Vec::new();
    }
    let grid = PanoramaGrid::new(pixels.dimensions().into());
    let flux = |(y, row): (u32, image::buffer::Pixels<'_, _>)| {
        grid.solid_angle(y) * row.map(|pixel: &image::Rgb<f32>| luminance(pixel.0.into())).sum::<f32>()
    };
    let total: f32 = (0..).zip(pixels.rows()).map(flux).sum();
    (0..MOST_SUNS).map_while(|_| take_brightest(pixels, &grid, LEAST_SHARE * total)).collect()
}

/// Removes the light around the brightest texel and returns it as a sun, if it is small and bright enough.
fn take_brightest(pixels: &mut Rgb32FImage, grid: &PanoramaGrid, least_lux: f32) -> Option<PanoramaSun> {
    let lit = pixels.enumerate_pixels().map(|(x, y, pixel)| (luminance(pixel.0.into()), x, y));
    let (_, peak_x, peak_y) = lit.max_by(|a, b| a.0.total_cmp(&b.0))?;
    let peak = grid.direction(peak_x, peak_y);
    let row_angle = std::f32::consts::PI / pixels.height() as f32;
    let reach = REACH.max(2.5 * row_angle);
    let rows = (1.5 * reach / row_angle).ceil() as u32;
    let mut disc = Vec::new();
    let mut ring = Vec::new();
    for y in peak_y.saturating_sub(rows)..(peak_y + rows + 1).min(pixels.height()) {
        for x in 0..pixels.width() {
            match grid.direction(x, y).distance(peak) / reach {
                ..1.0 => disc.push((x, y)),
                ..1.5 => ring.push(Vec3::from(pixels[(x, y)].0)),
                _ => {}
            }
        }
    }
    // The sky behind the sun is taken as the ring's upper quartile, since half of the ring may be dark ground.
    ring.sort_by(|a, b| luminance(*a).total_cmp(&luminance(*b)));
    let sky = *ring.get(ring.len() * 3 / 4)?;

    let excess = |&(x, y): &(u32, u32)| {
        ((Vec3::from(pixels[(x, y)].0) - sky).max(Vec3::ZERO) * grid.solid_angle(y), grid.direction(x, y))
    };
    let lux: Vec3 = disc.iter().map(excess).map(|(lux, _)| lux).sum();
    let shares = || disc.iter().map(excess).map(|(own, toward)| (luminance(own) / luminance(lux), toward));
    let toward = shares().map(|(share, toward)| share * toward).sum::<Vec3>().try_normalize()?;
    let spread = shares().map(|(share, own)| share * own.distance_squared(toward)).sum::<f32>().sqrt();
    if luminance(lux) < least_lux || spread > WIDEST {
        return None;
    }
    for (x, y) in disc {
        pixels[(x, y)].0 = Vec3::from(pixels[(x, y)].0).min(sky).into();
    }
    // The diameter is that of a uniform disc with the same spread.
    Some(PanoramaSun { toward, lux, angular_diameter: 2.0 * std::f32::consts::SQRT_2 * spread })
}

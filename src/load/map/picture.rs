//! A picture on the ground, such as a floor plan or a pitch.

use std::path::Path;

use glam::{DVec2, Vec4};

use super::chart::{Chart, Coordinates, Quad, SIDE, corners_of};
use super::georeference::Placement;
use super::raster::{Ink, Raster, Texel, over};
use crate::files::Files;
use crate::load::images;
use crate::{Result, limits};

/// A patch finds its place in the picture at the corners of cells of this many texels, and interpolates between them.
const CELL: usize = 8;
/// A patch is divided until a pixel of the picture spans this many of its texels.
const MOST_ENLARGEMENT: f64 = 2.0;
/// The number of steps along each side at which the picture's outline is measured.
const OUTLINE_STEPS: u32 = 16;

pub struct Picture {
    /// The picture, and then its mipmaps.
    levels: Vec<Raster<Ink>>,
    placement: Placement,
}

impl Picture {
    pub fn read(files: &Files, path: &Path, bytes: &[u8], bounds: Option<&[f64]>, is_geographic: bool) -> Result<Self> {
        let mut levels = vec![Raster::decoded(&images::picture(bytes, limits::IMAGE_SIZE)?)];
        let size = DVec2::from(levels[0].size().map(|side| side as f64));
        let placement = Placement::find(files, path, bytes, size, bounds, is_geographic)?;
        while let Some(last) = levels.last().filter(|last| last.texels.len() > 1) {
            levels.push(last.resampled(last.size().map(|side| side.div_ceil(2))));
        }
        Ok(Self { levels, placement })
    }

    pub fn bytes(&self) -> usize {
        self.levels.iter().map(|level| size_of_val(&level.texels[..])).sum()
    }

    /// Returns the corners of the rectangle of ground that holds the picture.
    pub fn corners(&self, coordinates: &Coordinates) -> Option<[DVec2; 2]> {
        let steps = (0..=OUTLINE_STEPS).map(|step| f64::from(step) / f64::from(OUTLINE_STEPS));
        let shares = steps.clone().flat_map(|across| steps.clone().map(move |down| DVec2::new(across, down)));
        corners_of(shares.map(|shares| coordinates.on_ground(self.placement.coordinates_at(shares))))
    }

    /// Paints the picture's part of a quad. Returns whether a finer quad would show more of it.
    pub fn paint(&self, canvas: &mut Raster<Ink>, chart: &Chart, quad: Quad) -> bool {
        let shares_at = |texel: DVec2| self.placement.shares_at(chart.coordinates_at(quad.uv(texel / SIDE as f64)));
        let size = DVec2::from(self.levels[0].size().map(|side| side as f64));
        let mut has_more = false;
        for (left, top) in (0..SIDE).step_by(CELL).flat_map(|top| (0..SIDE).step_by(CELL).map(move |left| (left, top)))
        {
            let corner = DVec2::new(left as f64, top as f64);
            let corners =
                [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|step| shares_at(corner + step * CELL as f64));
            let Some([low, high]) = corners_of(corners) else { continue };
            if low.max_element() > 1.0 || high.min_element() < 0.0 {
                continue;
            }
            // Longitudes jump by a turn on the far side of the Earth, where a cell cannot be interpolated.
            let middle = shares_at(corner + CELL as f64 / 2.0);
            let is_even = middle.distance(corners.iter().sum::<DVec2>() / 4.0) < 0.01 * (high - low).length();
            let steps = [1, 2].map(|index| (corners[index] - corners[0]) / CELL as f64);
            let steps =
                if is_even { steps } else { [DVec2::X, DVec2::Y].map(|step| shares_at(corner + step) - corners[0]) };
            let footprint = (steps[0] * size).length().max((steps[1] * size).length());
            let edge_width = (steps[0].abs() + steps[1].abs()).max(DVec2::splat(1e-12));
            for (x, y) in (0..CELL).flat_map(|y| (0..CELL).map(move |x| (x, y))) {
                let within = DVec2::new(x as f64, y as f64) + 0.5;
                let across = |first: usize| corners[first].lerp(corners[first + 1], within.x / CELL as f64);
                let shares = if is_even {
                    across(0).lerp(across(2), within.y / CELL as f64)
                } else {
                    shares_at(corner + within)
                };
                let inside = |edge: DVec2| ((shares - edge) / edge_width + 0.5).clamp(DVec2::ZERO, DVec2::ONE);
                let cover = (inside(DVec2::ZERO) - inside(DVec2::ONE)).element_product() as f32;
                if cover > 0.0 {
                    let texel = &mut canvas.texels[(top + y) * SIDE + left + x];
                    *texel = over(*texel, Ink::from_vector(self.sample(shares, footprint) * cover));
                }
            }
            has_more |= footprint * MOST_ENLARGEMENT > 1.0;
        }
        has_more
    }

    /// Reads the picture trilinearly. `footprint` is the number of its pixels across one texel of the patch.
    fn sample(&self, shares: DVec2, footprint: f64) -> Vec4 {
        // The patch is filtered again as it is drawn, so this read is a little sharper than its footprint.
        let level = (footprint.log2() - 0.5).max(0.0).min((self.levels.len() - 1) as f64);
        let read = |level: &Raster<Ink>| level.sample(shares * DVec2::from(level.size().map(|side| side as f64)));
        let finer = read(&self.levels[level as usize]);
        if level.fract() == 0.0 {
            finer
        } else {
            finer.lerp(read(&self.levels[level as usize + 1]), level.fract() as f32)
        }
    }
}

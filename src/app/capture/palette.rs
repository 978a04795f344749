//! Chooses a few colours to stand for many.

use std::collections::HashMap;

use glam::DVec3;

type Rgb = [u8; 3];

pub struct Palette {
    pub colors: Vec<Rgb>,
    indices: HashMap<Rgb, u8>,
}

impl Palette {
    /// Keeps splitting the group of colours with the most squared error at its mean, after Wan,
    /// Prusinkiewicz and Wong, "Variance-based color image quantization", 1990. Unlike a palette
    /// learned from samples, it is exact where there is room and keeps small bright things.
    pub fn fit(pixels: impl Iterator<Item = Rgb>, most: u8) -> Self {
        let mut pixels: Vec<Rgb> = pixels.collect();
        pixels.sort_unstable();
        let counted = pixels.chunk_by(Rgb::eq).map(|run| (run[0], run.len() as f64));
        let mut groups = vec![Group::new(counted.collect())];
        while groups.len() < most.into() {
            let divisible = groups.iter().enumerate().filter(|(_, group)| group.members.len() > 1);
            let worst = divisible.max_by(|a, b| a.1.error.max_element().total_cmp(&b.1.error.max_element()));
            let Some((worst, _)) = worst else { break };
            let halves = groups.swap_remove(worst).split();
            groups.extend(halves);
        }
        let members = groups
            .iter()
            .zip(0..most)
            .flat_map(|(group, index)| group.members.iter().map(move |(color, _)| (*color, index)));
        let colors = groups.iter().map(|group| group.mean.round().as_u8vec3().to_array());
        Self { colors: colors.collect(), indices: members.collect() }
    }

    /// Returns the palette entry for a colour, which must be one of those that the palette was fitted to.
    pub fn index(&self, color: Rgb) -> u8 {
        self.indices[&color]
    }
}

/// The colours that one entry of the palette stands for.
struct Group {
    /// The distinct colours, each with the number of pixels that have it.
    members: Vec<(Rgb, f64)>,
    mean: DVec3,
    /// Each channel's squared distance from the mean, summed over the pixels.
    error: DVec3,
}

impl Group {
    fn new(members: Vec<(Rgb, f64)>) -> Self {
        let points = members.iter().map(|(color, count)| (DVec3::from(color.map(f64::from)), *count));
        let pixels: f64 = points.clone().map(|(_, count)| count).sum();
        let mean = points.clone().map(|(point, count)| point * count).sum::<DVec3>() / pixels;
        let error = points.map(|(point, count)| (point - mean) * (point - mean) * count).sum();
        Self { members, mean, error }
    }

    /// Splits the group at its mean, along the channel with the most error.
    fn split(self) -> [Self; 2] {
        let channel = self.error.max_position();
        let halves = self.members.into_iter().partition(|(color, _)| f64::from(color[channel]) <= self.mean[channel]);
        <[_; 2]>::from(halves).map(Self::new)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn worst_error(pixels: &[Rgb]) -> u8 {
        let palette = Palette::fit(pixels.iter().copied(), 255);
        let shown = pixels.iter().flat_map(|&pixel| palette.colors[usize::from(palette.index(pixel))]);
        shown.zip(pixels.as_flattened()).map(|(shown, &wanted)| shown.abs_diff(wanted)).max().unwrap()
    }

    #[test]
    fn few_colours_are_kept_exactly() {
        assert_eq!(worst_error(&(0..255).map(|value| [value, 255 - value, value / 2]).collect::<Vec<_>>()), 0);
    }

    #[test]
    fn one_red_pixel_survives_in_a_sky() {
        let sky = (0..64).flat_map(|red| (0..64).map(move |green| [100 + red, 150 + green, 240]));
        // 256 squares of side 4 would tile this sky, and none here needs to be more than twice that.
        assert!(worst_error(&sky.chain([[255, 0, 0]]).collect::<Vec<_>>()) <= 4);
    }
}

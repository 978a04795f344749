//! The scenes that `--doctor` draws, each with the picture that it should give.

use std::fmt;
use std::time::{Duration, Instant};

use crate::files::Files;
use crate::logic::{Input, Simulation, Sources};
use crate::playback::Playback;
use crate::render::Renderer;
use crate::{Error, ErrorKind, Result};

/// The world time that every picture shows, which is between two ticks.
const MOMENT: Duration = Duration::from_millis(250);
/// A pixel is far off if one of its channels differs by more than this many levels.
const FAR_OFF: u8 = 16;

pub struct Reference {
    pub name: &'static str,
    scene: &'static [u8],
    png: &'static [u8],
}

macro_rules! references {
    ($($name:literal),*) => {
        [$(Reference {
            name: $name,
            scene: include_bytes!(concat!("../../../assets/references/", $name, ".toml")),
            png: include_bytes!(concat!("../../../assets/references/", $name, ".png")),
        }),*]
    };
}

pub const REFERENCES: [Reference; 4] = references!["materials", "shore", "night", "effects"];

/// How a drawn picture differs from its reference, and what it cost.
pub struct Comparison {
    /// The mean difference of the colour channels, in levels of 255.
    mean: f64,
    /// The share of the pixels that are far off.
    far_off: f64,
    /// The time of the first picture, which compiles the shaders, and of a second.
    times: [Duration; 2],
}

impl Reference {
    pub fn compare(&self, renderer: &mut Renderer) -> Result<Comparison> {
        let expected = image::load_from_memory(self.png).map_err(|error| Error::caused_by(ErrorKind::File, error))?;
        let expected = expected.into_rgba8();
        let playback = self.play()?;
        let mut draw = || {
            let start = Instant::now();
            renderer.render(&playback, expected.dimensions().into()).map(|image| (image, start.elapsed()))
        };
        let (_, first) = draw()?;
        let (drawn, second) = draw()?;
        Ok(Comparison::new(drawn.pixels(), &expected, [first, second]))
    }

    fn play(&self) -> Result<Playback> {
        let path = format!("{}.toml", self.name);
        let mut files = Files::disk();
        files.add(path.as_ref(), self.scene.to_vec());
        let mut simulation = Simulation::load(&Sources { file: Some(path.into()), ..Sources::default() }, &files)?;
        let mut playback = Playback::new();
        while playback.horizon() < MOMENT {
            playback.push(simulation.tick(&Input::new())?)?;
        }
        playback.advance_to(MOMENT);
        Ok(playback)
    }
}

impl Comparison {
    /// Compares two pictures of one size, as RGBA.
    fn new(drawn: &[u8], expected: &[u8], times: [Duration; 2]) -> Self {
        let pairs = drawn.chunks(4).zip(expected.chunks(4));
        let differences =
            Vec::from_iter(pairs.map(|(drawn, expected)| [0, 1, 2].map(|c| drawn[c].abs_diff(expected[c]))));
        let sum: f64 = differences.iter().flatten().copied().map(f64::from).sum();
        let far_off = differences.iter().filter(|pixel| pixel.iter().any(|&difference| difference > FAR_OFF)).count();
        let count = differences.len() as f64;
        Self { mean: sum / (3.0 * count), far_off: far_off as f64 / count, times }
    }

    /// Returns whether the picture is right. Adapters round differently everywhere, and disagree outright on a few
    /// pixels along edges.
    pub fn is_match(&self) -> bool {
        self.mean <= 1.0 && self.far_off <= 0.01
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = if self.is_match() { "matches" } else { "DIFFERS" };
        let [first, second] = self.times;
        write!(f, "{verdict}: {:.2} levels apart, {:.1}% of pixels far off; ", self.mean, 100.0 * self.far_off)?;
        write!(f, "{:.1} s at first, then {:.1} ms", first.as_secs_f64(), 1e3 * second.as_secs_f64())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_matches_but_a_tint_or_a_missing_object_does_not() {
        let expected = [100; 400];
        let is_match = |drawn: &[u8]| Comparison::new(drawn, &expected, [Duration::ZERO; 2]).is_match();
        let with_dark_pixels = |count: usize| [vec![80; 4 * count], vec![100; 400 - 4 * count]].concat();
        assert!(is_match(&[101; 400]) && is_match(&with_dark_pixels(1)));
        assert!(!is_match(&[102; 400]) && !is_match(&with_dark_pixels(2)));
    }
}

//! What the user asked for, checked and grouped by who needs it.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use super::{Player, Stats};
use crate::Result;
use crate::files::has_extension;
use crate::keys::{Quality, Render, Tonemap};
use crate::logic::{InputOut, Sources};
use crate::render::Show;
use crate::scene::Settings;
use crate::view::{Interpolation, Pace};

#[derive(Clone, Debug)]
pub struct Options {
    pub mode: Mode,
    pub sources: Sources,
    pub pace: Pace,
    /// The memory for going back in time, in bytes.
    pub history: usize,
    pub picture: PictureOptions,
    /// The picture's width and height, in pixels.
    pub size: [u32; 2],
    pub is_muted: bool,
    /// The path that `--stats` writes to.
    pub stats: Option<PathBuf>,
    /// The player, if this program is a packed game.
    pub player: Option<Player>,
}

impl Options {
    /// Refuses, before any work is done, an output that would replace something that it must not.
    pub fn check_outputs(&self) -> Result<()> {
        let Sources { file, more_tables, script, feed, input, environment, shots, input_out, guard, .. } =
            &self.sources;
        for path in [file, script, feed, input, environment, shots].into_iter().flatten().chain(more_tables) {
            guard.note_input(path);
        }
        if let Mode::Capture(Capture { target, length, .. }) = &self.mode {
            if let Length::Listed(frame_times) = length {
                guard.note_input(frame_times);
            }
            if let Some(target) = target {
                guard.check_is_no_input(&target.path)?;
            }
        }
        input_out.as_ref().map_or(Ok(()), InputOut::check)?;
        self.stats.as_ref().map_or(Ok(()), |path| Stats::check_path(path, guard))
    }
}

#[derive(Clone, Debug)]
pub enum Mode {
    Window(WindowOptions),
    Capture(Capture),
    /// A check runs a tick for each line of an input file or a feed, or else this many with no input.
    Check {
        idle_ticks: u64,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct WindowOptions {
    pub fullscreen: bool,
    pub vsync: bool,
    pub paused: bool,
    pub fps_cap: Option<f64>,
    /// The real time after which the window closes.
    pub duration: Option<Duration>,
    /// Whether `--size` was left out.
    pub has_default_size: bool,
}

impl WindowOptions {
    /// Returns the window's first size in pixels, for a screen's scale factor. Only the default size is scaled. The
    /// factor is rounded down, so that the window still fits a small screen at 150%.
    pub fn first_size(self, size: [u32; 2], scale: f64) -> [u32; 2] {
        let factor = if self.has_default_size { (scale as u32).clamp(1, 4) } else { 1 };
        size.map(|side| side * factor)
    }
}

/// The options of a screenshot, a recording or a headless run.
#[derive(Clone, Debug)]
pub struct Capture {
    /// Where the frames are written. Without a target they are drawn and not kept.
    pub target: Option<Target>,
    pub fps: f64,
    pub length: Length,
    /// The only frames to write, for a recording to a folder that is made in parts.
    pub part: Option<Range<u64>>,
}

#[derive(Clone, Debug)]
pub struct Target {
    pub format: Format,
    pub path: PathBuf,
}

impl Target {
    /// Makes the target of `--record`, whose format follows from the path's extension.
    pub fn recording(path: PathBuf) -> Self {
        let known = [("gif", Format::Gif), ("mp4", Format::Mp4)];
        let format = known.into_iter().find(|(extension, _)| has_extension(&path, extension));
        Self { format: format.map_or(Format::Folder, |(_, format)| format), path }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png,
    Folder,
    Gif,
    Mp4,
}

/// How many frames a capture has.
#[derive(Clone, Debug)]
pub enum Length {
    Frames(u64),
    /// The file of `--frame-times` at this path lists the frames.
    Listed(PathBuf),
    /// The capture goes on to the run's end, or back to its start, or once round a turntable.
    Whole,
}

/// The picture settings that the flags give, and that the inspector may change later.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PictureOptions {
    pub interpolation: Interpolation,
    pub show: Show,
    pub quality: Option<Quality>,
    pub tonemap: Option<Tonemap>,
    pub exposure: Option<f32>,
    pub samples: Option<u32>,
}

impl PictureOptions {
    /// Merges the settings. Each of these overrides those before it: the preset, the scene file, `--quality`, `--set`,
    /// and other flags.
    pub fn settings(&self, preset: Quality, in_file: &Render, assigned: &Render) -> Settings {
        let settings = Settings::default().with_quality(preset).with_keys(in_file);
        let settings = self.quality.map_or(settings, |quality| settings.with_quality(quality)).with_keys(assigned);
        let tonemap = self.tonemap.unwrap_or(settings.tonemap);
        Settings {
            tonemap,
            exposure: self.exposure.unwrap_or(settings.exposure),
            samples: self.samples.or(settings.samples),
            ..settings
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_rise_from_preset_to_file_to_quality_to_set_to_flags() {
        let in_file = Render::new().bloom(true).antialias(true).exposure(1.0);
        let assigned = Render::new().antialias(true).exposure(2.0);
        let layered = |quality, exposure| {
            let picture = PictureOptions {
                interpolation: Interpolation::On,
                show: Show::Final,
                quality,
                tonemap: None,
                exposure,
                samples: None,
            };
            let settings = picture.settings(Quality::Low, &in_file, &assigned);
            (settings.ambient_occlusion, settings.bloom, settings.antialias, settings.exposure)
        };
        assert_eq!(layered(None, None), (false, true, true, 2.0));
        assert_eq!(layered(Some(Quality::Low), Some(3.0)), (false, false, true, 3.0));
        assert_eq!(layered(Some(Quality::High), None), (true, true, true, 2.0));
    }
}

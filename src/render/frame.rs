//! What a renderer is asked to draw.

use super::sample::Sample;
use crate::keys::words;
use crate::limits::TEXTURE_SIDE;
use crate::scene::{Moment, Rect, Settings, Viewpoint};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub size: [u32; 2],
    pub shot: Shot,
    /// Replaces the left half of the picture, and has the halves labelled "off" and "on".
    pub left: Option<Shot>,
    /// A selection box, in points.
    pub selection: Option<Rect>,
    pub settings: Settings,
    pub show: Show,
    pub kind: FrameKind,
}

impl Frame {
    /// Makes a frame that shows the finished picture of one shot.
    pub fn new(size: [u32; 2], shot: Shot, settings: Settings) -> Self {
        Self { size, shot, left: None, selection: None, settings, show: Show::Final, kind: FrameKind::Single }
    }

    /// How many samples make a picture that is not being played.
    pub fn sample_count(settings: &Settings, show: Show) -> u32 {
        if show == Show::Final { settings.sample_count() } else { 1 }
    }

    /// A window can be dragged to any size, and had better lose samples than its picture.
    pub fn within_limits(mut self) -> Self {
        let most = TEXTURE_SIDE / self.size[0].max(self.size[1]).max(1);
        self.settings.supersample = self.settings.supersample.min(most);
        self
    }
}

/// Whether a frame is a picture by itself, or one step towards a picture of many samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameKind {
    /// Draws the scene once, and shows it.
    Single,
    /// Draws one sample and adds it to the renderer's sums. It shows nothing. Sample 0 starts the sums again.
    Sample(Sample),
    /// Draws no scene, and shows the mean of the samples so far.
    Mean,
    /// Adds one sample and then shows the mean, as a paused window does.
    SampleAndMean(Sample),
}

impl FrameKind {
    /// Returns the sample that the frame adds, if it adds one.
    pub fn sample(self) -> Option<Sample> {
        match self {
            Self::Sample(sample) | Self::SampleAndMean(sample) => Some(sample),
            Self::Single | Self::Mean => None,
        }
    }

    pub fn draws_scene(self) -> bool {
        self != Self::Mean
    }

    pub fn shows_mean(self) -> bool {
        matches!(self, Self::Mean | Self::SampleAndMean(_))
    }

    /// Returns the kind of frame that shows a picture of this many samples, once all of them are added.
    pub fn showing(sample_count: u32) -> Self {
        if sample_count > 1 { Self::Mean } else { Self::Single }
    }
}

/// One moment from one place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    pub moment: Moment,
    pub viewpoint: Viewpoint,
}

/// The finished picture, or one stage's own output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Show {
    #[default]
    Final,
    Albedo,
    Normal,
    Depth,
    Shadow,
    Reflection,
}

words!(Show {
    Final = "final",
    Albedo = "albedo",
    Normal = "normal",
    Depth = "depth",
    Shadow = "shadow",
    Reflection = "reflection",
});

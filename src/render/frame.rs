//! The description of a frame that a renderer is asked to draw.

use std::ops::Range;

use glam::Vec2;

use super::constants::MULTISAMPLES;
use super::sample::Sample;
use crate::id::NodeId;
use crate::keys::words;
use crate::limits::TEXTURE_SIDE;
use crate::scene::{Features, Moment, Rect, Settings, Viewpoint};

/// The most pixels of a multisampled picture, which is a little more than 7680 by 4320. Its colour target then takes a
/// gibibyte, and some drivers make no larger texture.
const MOST_MULTISAMPLED_PIXELS: u64 = 1 << 25;

/// Everything that a frame depends on, besides the playback and the view's annotations.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// The width and height of the target, in pixels.
    pub size: [u32; 2],
    pub vantage: Vantage,
    /// A second vantage for a comparison. It replaces the left half of the picture, and the halves are labelled "off" and
    /// "on".
    pub left: Option<Vantage>,
    /// The selection box that the mouse is dragging, in points. Every picture is `PICTURE_POINTS` points high.
    pub selection: Option<Rect>,
    /// The node that the camera follows, which charts show.
    pub followed: Option<NodeId>,
    /// The points along the right edge and along the bottom that a window's own panels cover.
    pub covered: Vec2,
    pub settings: Settings,
    pub show: Show,
    pub kind: FrameKind,
}

impl Frame {
    /// Makes a frame that shows the finished picture of one vantage.
    pub fn new(size: [u32; 2], vantage: Vantage, settings: Settings) -> Self {
        Self {
            size,
            vantage,
            left: None,
            selection: None,
            followed: None,
            covered: Vec2::ZERO,
            settings,
            show: Show::Final,
            kind: FrameKind::Single,
        }
    }

    /// Returns each vantage from left to right, with the columns of pixels that it fills.
    pub fn vantages(&self) -> impl Iterator<Item = (&Vantage, Range<u32>)> {
        let [width, _] = self.size;
        let seam = if self.left.is_some() { width / 2 } else { 0 };
        let left = self.left.as_ref().map(|left| (left, 0..seam));
        left.into_iter().chain([(&self.vantage, seam..width)])
    }

    /// Returns the number of samples in a capture's or a paused window's picture. It is 1 unless `show` is `Final`.
    pub fn sample_count(settings: &Settings, show: Show) -> u32 {
        if show == Show::Final { settings.sample_count() } else { 1 }
    }

    /// Returns whether the settings ask for multisampling, and the picture is small enough for it.
    pub fn asks_for_multisampling(&self) -> bool {
        let Settings { antialias, multisample, supersample, .. } = self.settings;
        let pixels = u64::from(self.size[0]) * u64::from(self.size[1]);
        antialias && multisample && supersample == 1 && pixels <= MOST_MULTISAMPLED_PIXELS
    }

    /// Returns the number of samples in a pixel of the scene's targets, given the features that can be drawn.
    pub fn multisample_count(&self, features: Features) -> u32 {
        let is_multisampled = features.multisampling && self.kind == FrameKind::Single && self.show == Show::Final;
        if is_multisampled { MULTISAMPLES } else { 1 }
    }

    /// Lowers `supersample` until the frame fits a texture. A window can be dragged to any size, and must keep its
    /// picture.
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

    /// Whether the frame needs nothing from the frames before it.
    pub fn starts_picture(self) -> bool {
        self == Self::Single || self.sample().is_some_and(|sample| sample.index == 0)
    }

    pub fn draws_scene(self) -> bool {
        self != Self::Mean
    }

    pub fn shows_picture(self) -> bool {
        !matches!(self, Self::Sample(_))
    }

    pub fn shows_mean(self) -> bool {
        matches!(self, Self::Mean | Self::SampleAndMean(_))
    }

    /// Returns the kind of frame that shows a picture of this many samples, once all of them are added.
    pub fn showing(sample_count: u32) -> Self {
        if sample_count > 1 { Self::Mean } else { Self::Single }
    }
}

/// One moment of the scene, seen from one viewpoint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vantage {
    pub moment: Moment,
    pub viewpoint: Viewpoint,
}

/// What a frame shows: the finished picture, or the output of one stage.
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

//! What a renderer is asked to draw.

use super::sample::Sample;
use crate::keys::words;
use crate::limits::TEXTURE_SIDE;
use crate::playback::Playback;
use crate::scene::{Moment, Quality, Rect, Settings, Viewpoint};
use crate::view::CameraControl;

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
    /// Adds this sample to those before it. Then nothing is shown, unless it is their mean.
    pub sample: Option<Sample>,
    pub shows_mean: bool,
}

impl Frame {
    /// The displayed moment, through the scene's own camera or one that frames it, with its own `[render]` keys.
    pub fn of(playback: &Playback, size: [u32; 2], quality: Quality) -> Self {
        let moment = playback.moment();
        let shot = Shot { moment, viewpoint: CameraControl::default().viewpoint(playback, moment, size) };
        let settings = Settings::default().with_quality(quality).with_keys(&playback.render);
        Self { size, shot, left: None, selection: None, settings, show: Show::Final, sample: None, shows_mean: false }
    }

    /// How many samples make a picture that is not being played.
    pub fn sample_count(settings: &Settings, show: Show) -> u32 {
        if show == Show::Final { settings.sample_count() } else { 1 }
    }

    /// Or else it only shows the mean of the samples so far.
    pub fn draws_scene(&self) -> bool {
        self.sample.is_some() || !self.shows_mean
    }

    /// A window can be dragged to any size, and had better lose samples than its picture.
    pub fn within_limits(mut self) -> Self {
        let most = TEXTURE_SIDE / self.size[0].max(self.size[1]).max(1);
        self.settings.supersample = self.settings.supersample.min(most);
        self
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

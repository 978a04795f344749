//! The public methods of [`Renderer`] that look through the scene's own camera.

use super::annotate;
use super::picking::own_viewpoint;
use crate::Result;
use crate::keys::Render;
use crate::playback::Playback;
use crate::render::{Frame, FrameKind, FrameRenderer, Missing, Renderer, Sample, Shot};
use crate::scene::{Image, Quality, Settings, check_size};

impl Renderer {
    /// Draws an image of this width and height, each from 1 to 8,192. It waits for all that the picture needs.
    /// Its `samples` are all of the displayed moment, whatever the `shutter`.
    pub fn render(&mut self, playback: &Playback, size: [u32; 2]) -> Result<Image> {
        check_size(size)?;
        let frame = Frame::of(playback, size, self.quality()).with_keys(self.overrides());
        let annotations = annotate(playback, &frame)?;
        let count = frame.settings.sample_count();
        if count > 1 {
            for sample in Sample::all(count) {
                self.draw_image(playback, &Frame { kind: FrameKind::Sample(sample), ..frame }, &annotations)?;
                self.frames()?.gpu().wait()?;
            }
        }
        self.draw_image(playback, &Frame { kind: FrameKind::showing(count), ..frame }, &annotations)?;
        self.read_image()
    }

    /// Draws to the window, whose inside is this many pixels wide and high. It never waits for a shader to
    /// compile: the window is black at the start until [`progress`](Self::progress) is 1, and later an object of a
    /// new kind is left out for a few frames. It draws nothing to a hidden window, and gets over a lost device.
    pub fn present(&mut self, playback: &Playback, size: [u32; 2]) -> Result<()> {
        let quality = self.quality();
        let overrides = self.overrides().clone();
        let draw = |frames: &mut FrameRenderer, target: &wgpu::TextureView| {
            let size = [target.texture().width(), target.texture().height()];
            let frame = Frame::of(playback, size, quality).with_keys(&overrides).within_limits();
            frames.draw(playback, &frame, &annotate(playback, &frame)?, target, Missing::Skip)
        };
        self.present_with(size, draw).map(drop)
    }
}

impl Frame {
    /// Makes the frame of the displayed moment, with the scene's own camera and `[render]` keys.
    pub fn of(playback: &Playback, size: [u32; 2], quality: Quality) -> Self {
        let shot = Shot { moment: playback.moment(), viewpoint: own_viewpoint(playback, size) };
        Self::new(size, shot, Settings::default().with_quality(quality).with_keys(&playback.render))
    }

    /// Returns the frame with these `[render]` keys on top of its settings.
    fn with_keys(self, keys: &Render) -> Self {
        Self { settings: self.settings.with_keys(keys), ..self }
    }
}

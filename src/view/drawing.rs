//! The public methods of [`Renderer`] that look through the scene's own camera.

use super::annotate;
use super::picking::own_viewpoint;
use crate::Result;
use crate::keys::{Quality, Render};
use crate::playback::Playback;
use crate::render::{Frame, FrameKind, Renderer, Sample, Vantage};
use crate::scene::{Image, Settings, check_size};

impl Renderer {
    /// Draws an image of this width and height, each from 1 to 8,192. It waits for all that the picture needs. Every
    /// one of its `samples` shows the displayed moment, so `shutter` has no effect.
    pub fn render(&mut self, playback: &Playback, size: [u32; 2]) -> Result<Image> {
        check_size(size)?;
        let frame = Frame::of(playback, size, self.quality()).with_keys(self.overrides());
        let annotations = annotate(playback, &frame, None)?;
        let count = frame.settings.sample_count();
        if count > 1 {
            for sample in Sample::all(count) {
                self.draw_image(playback, &Frame { kind: FrameKind::Sample(sample), ..frame }, &annotations)?;
            }
        }
        self.draw_image(playback, &Frame { kind: FrameKind::showing(count), ..frame }, &annotations)?;
        self.read_image()
    }

    /// Draws to the window, whose inside is this many pixels wide and high. It never waits for a shader to compile: the
    /// window is black at the start until [`progress`](Self::progress) is 1, and later an object of a new kind is left
    /// out for a few frames. It draws nothing to a hidden window, and recovers from a lost device.
    pub fn present(&mut self, playback: &Playback, size: [u32; 2]) -> Result<()> {
        let quality = self.quality();
        let overrides = self.overrides().clone();
        self.present_frame(playback, size, |size| {
            let frame = Frame::of(playback, size, quality).with_keys(&overrides).within_limits();
            Ok((frame, annotate(playback, &frame, None)?))
        })
    }
}

impl Frame {
    /// Makes the frame of the displayed moment, with the scene's own camera and `[render]` keys.
    pub fn of(playback: &Playback, size: [u32; 2], quality: Quality) -> Self {
        let vantage = Vantage { moment: playback.moment(), viewpoint: own_viewpoint(playback, size) };
        Self::new(size, vantage, Settings::default().with_quality(quality).with_keys(&playback.settings.render))
    }

    /// Returns the frame with these `[render]` keys on top of its settings.
    fn with_keys(self, keys: &Render) -> Self {
        Self { settings: self.settings.with_keys(keys), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Color, Environment, Input, Node, Simulation, Tracks, World};

    #[test]
    fn the_public_renderer_draws_a_legend_and_a_clock() -> Result<()> {
        let mut logic = |world: &mut World, _: &Input| {
            world.add_file("log.csv", "time,id,x,y\n0,a,0,0\n0,b,1,0\n9,a,0,1\n9,b,1,1\n");
            world.set_environment(&Environment::new().background(Color::WHITE))?;
            let tracks = Tracks::new().file("log.csv").color_by("id").legend(true).clock(true).size(0.01);
            world.spawn(&Node::new().tracks(tracks)).map(drop)
        };
        let mut simulation = Simulation::new(1.0)?;
        let mut playback = Playback::new();
        for _ in 0..2 {
            playback.push(simulation.tick_with(&Input::new(), &mut logic)?)?;
        }
        playback.advance_to(playback.horizon());
        let mut renderer = Renderer::new()?;
        renderer.set_quality(Quality::Low);
        let image = renderer.render(&playback, [320, 180])?;
        // A pixel is four points wide, so each dark box starts four pixels from its corner.
        let is_dark = |x: usize| image.pixels()[4 * (4 * 320 + x)] < 200;
        assert_eq!([3, 4, 160, 315, 316].map(is_dark), [false, true, false, true, false]);
        Ok(())
    }
}

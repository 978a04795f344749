//! The public renderer: a device, the window or image that it draws to, and starting again after a loss.

use std::fmt;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::frame::Frame;
use super::frame_renderer::{Drawn, FrameRenderer, Missing};
use super::gpu::{Canvas, Gpu, Swapchain, Window};
use super::plan::Annotations;
use crate::playback::Playback;
use crate::scene::{Image, Quality};
use crate::{Error, ErrorKind, Result};

/// Devices or surfaces lost in a row, with no frame between them, before giving up.
const MOST_LOSSES: u32 = 5;

/// Draws a [`Playback`] at its displayed moment, to an image or to a window of yours. It has no clock and
/// no event loop.
///
/// It looks through the scene's camera, or frames the scene if that has none, and follows the scene
/// file's `[render]` keys.
///
/// ```
/// use inbetween::{Input, Playback, Renderer, Simulation};
///
/// let (mut simulation, mut playback) = (Simulation::open("assets/cube.toml")?, Playback::new());
/// playback.push(simulation.tick(&Input::new())?)?;
/// let image = Renderer::new()?.render(&playback, [64, 36])?;
/// assert_eq!(image.pixels().len(), 64 * 36 * 4);
/// # Ok::<(), inbetween::Error>(())
/// ```
pub struct Renderer {
    /// `None` between a loss and the next frame. The playback has all that a new one needs.
    device: Option<Device>,
    window: Option<Window>,
    quality: Quality,
    losses: u32,
}

/// All that is lost together.
struct Device {
    frames: FrameRenderer,
    swapchain: Option<Swapchain>,
    /// What the last image was drawn to.
    canvas: Option<Canvas>,
}

impl Renderer {
    /// A renderer for images, on the best adapter that there is.
    pub fn new() -> Result<Self> {
        Ok(Self { device: Some(Device::open(None)?), window: None, quality: Quality::High, losses: 0 })
    }

    /// A renderer that can also [`present`](Self::present) to a window, in step with the screen's refresh.
    ///
    /// The window is any with handles of `raw-window-handle` 0.6, such as winit's in an `Arc`. Call this on the
    /// main thread, and drop the renderer before the event loop ends.
    pub fn for_window(window: impl HasWindowHandle + HasDisplayHandle + Send + Sync + 'static) -> Result<Self> {
        Self::with_vsync(window, true)
    }

    pub(crate) fn with_vsync(
        window: impl HasWindowHandle + HasDisplayHandle + Send + Sync + 'static,
        vsync: bool,
    ) -> Result<Self> {
        let window = Window::new(window, vsync);
        let device = Device::open(Some(&window))?;
        let quality = if device.frames.gpu().is_software() { Quality::Low } else { Quality::High };
        Ok(Self { device: Some(device), window: Some(window), quality, losses: 0 })
    }

    /// Sets the preset that a scene file's `[render]` keys start from. It is `High` at first, or `Low` for a
    /// window on a software adapter.
    pub fn set_quality(&mut self, quality: Quality) {
        self.quality = quality;
    }

    /// The share of the pipelines asked for so far that are built, from 0 to 1. While it is under 1, presenting
    /// again may show more, even of a still scene.
    pub fn progress(&self) -> f32 {
        let pipelines = self.device.as_ref().map(|device| device.frames.pipelines());
        pipelines.map_or(0.0, |pipelines| pipelines.built() as f32 / pipelines.requested().max(1) as f32)
    }

    pub(crate) fn quality(&self) -> Quality {
        self.quality
    }

    pub(crate) fn frames(&mut self) -> Result<&mut FrameRenderer> {
        Ok(&mut self.device()?.frames)
    }

    /// Submits a frame to the canvas.
    pub(crate) fn draw_image(
        &mut self,
        playback: &Playback,
        frame: &Frame,
        annotations: &Annotations,
    ) -> Result<Drawn> {
        let Device { frames, canvas, .. } = self.device()?;
        let kept = canvas.take().filter(|canvas| canvas.size() == frame.size);
        let canvas = canvas.insert(kept.unwrap_or_else(|| Canvas::new(frames.gpu(), frame.size, frames.format())));
        frames.draw(playback, frame, annotations, &canvas.view, Missing::Wait)
    }

    /// Waits for the last frame that `draw_image` submitted.
    pub(crate) fn read_image(&mut self) -> Result<Image> {
        let canvas = self.device.as_ref().and_then(|device| device.canvas.as_ref());
        canvas.ok_or_else(|| Error::new(ErrorKind::Gpu, "no image has been drawn"))?.read()
    }

    /// As `present`, with the hook that `App` needs: `draw` fills the window's next texture, so that it
    /// can read the clock once that has come, and lay its inspector over the picture. It is not called, or its
    /// frame is not shown, if this gives `None`.
    pub(crate) fn present_with<T>(
        &mut self,
        size: [u32; 2],
        draw: impl FnOnce(&mut FrameRenderer, &wgpu::TextureView) -> Result<T>,
    ) -> Result<Option<T>> {
        let device = self.device()?;
        let outcome = device.present(size, draw);
        if !device.is_lost() {
            self.losses = if matches!(outcome, Ok(Some(_))) { 0 } else { self.losses };
            return outcome;
        }
        (self.device, self.losses) = (None, self.losses + 1);
        if self.losses >= MOST_LOSSES {
            return Err(Error::new(ErrorKind::Gpu, "the graphics device or the window's surface keeps being lost"));
        }
        log::warn!("the graphics device or the window's surface was lost; starting them again");
        Ok(None)
    }

    #[cfg(all(test, target_os = "linux"))]
    pub(crate) fn provoke(&mut self, fault: wgpu::CurrentSurfaceTexture) {
        self.device().unwrap().swapchain.as_mut().unwrap().fault = Some(fault);
    }

    #[cfg(all(test, target_os = "linux"))]
    pub(crate) fn fail_to_configure(&mut self) -> bool {
        let device = self.device().unwrap();
        device.swapchain.as_mut().unwrap().fail_to_configure(device.frames.gpu())
    }

    fn device(&mut self) -> Result<&mut Device> {
        // The old one goes first, for a window can have only one surface.
        let kept = self.device.take().filter(|device| !device.is_lost());
        Ok(self.device.insert(kept.map_or_else(|| Device::open(self.window.as_ref()), Ok)?))
    }
}

impl Device {
    fn open(window: Option<&Window>) -> Result<Self> {
        let (swapchain, gpu) = match window {
            Some(window) => Swapchain::open(window).map(|(swapchain, gpu)| (Some(swapchain), gpu))?,
            None => (None, Gpu::headless()?),
        };
        let format = swapchain.as_ref().map_or(Canvas::FORMAT, Swapchain::format);
        Ok(Self { frames: FrameRenderer::new(&gpu, format), swapchain, canvas: None })
    }

    fn is_lost(&self) -> bool {
        self.frames.gpu().is_lost() || self.swapchain.as_ref().is_some_and(Swapchain::is_lost)
    }

    fn present<T>(
        &mut self,
        size: [u32; 2],
        draw: impl FnOnce(&mut FrameRenderer, &wgpu::TextureView) -> Result<T>,
    ) -> Result<Option<T>> {
        let Some(swapchain) = &mut self.swapchain else {
            return Err(Error::new(
                ErrorKind::Window,
                "this renderer has no window; make it with `Renderer::for_window`",
            ));
        };
        self.canvas = None;
        let Some(texture) = swapchain.acquire(self.frames.gpu(), size) else {
            return self.frames.gpu().check().map(|()| None);
        };
        let drawn = draw(&mut self.frames, &texture.texture.create_view(&Default::default()))?;
        self.frames.gpu().queue.present(texture);
        self.frames.pipelines().build_between_frames();
        self.frames.gpu().check().map(|()| Some(drawn))
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renderer").field("quality", &self.quality).finish_non_exhaustive()
    }
}

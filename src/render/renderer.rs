//! The public renderer, which owns a device and the window or image that it draws to, and recovers from their loss.
//! When a device fails, it goes on with the next adapter.

use std::fmt;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::frame::Frame;
use super::frame_renderer::{Drawn, FrameRenderer, Missing};
use super::gpu::{Adapters, Canvas, CanvasCopy, Swapchain, Window};
use super::plan::Annotations;
use crate::keys::{Quality, Render, Value};
use crate::playback::Playback;
use crate::scene::Image;
use crate::{Error, ErrorKind, Result};

/// The renderer gives up on an adapter after losing its device or surface this many times with no frame in between.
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
/// let mut simulation = Simulation::open("assets/cube.toml")?;
/// let mut playback = Playback::new();
/// playback.push(simulation.tick(&Input::new())?)?;
/// let image = Renderer::new()?.render(&playback, [64, 36])?;
/// assert_eq!(image.pixels().len(), 64 * 36 * 4);
/// # Ok::<(), inbetween::Error>(())
/// ```
pub struct Renderer {
    /// The device is `None` between its loss and the next frame. The playback has everything that a new one needs.
    device: Option<Device>,
    window: Option<Window>,
    adapters: Adapters,
    /// The preset that the caller chose. Without one, it depends on the device.
    quality: Option<Quality>,
    /// Whether the stages of an image are timed.
    is_timed: bool,
    /// The `[render]` keys that override the preset and the scene file's.
    overrides: Render,
    /// The number of losses since a frame was last presented.
    losses: u32,
}

/// Everything that is lost together with the graphics device.
struct Device {
    frames: FrameRenderer,
    swapchain: Option<Swapchain>,
    /// The texture that the last image was drawn to.
    canvas: Option<Canvas>,
}

impl Renderer {
    /// Creates a renderer for images, on the best adapter that there is. If that one's driver fails, the renderer logs
    /// a warning and draws with the next.
    pub fn new() -> Result<Self> {
        Self::open(None, Adapters::default())
    }

    pub(crate) fn open(window: Option<Window>, mut adapters: Adapters) -> Result<Self> {
        let device = Some(Device::open(window.as_ref(), &mut adapters)?);
        Ok(Self { device, window, adapters, quality: None, is_timed: false, overrides: Render::new(), losses: 0 })
    }

    /// Creates a renderer that can also [`present`](Self::present) to a window, in step with the screen's refresh.
    ///
    /// The window is any that has the handles of `raw-window-handle` 0.6, such as winit's in an `Arc`. Call this on the
    /// main thread, and drop the renderer before the event loop ends.
    pub fn for_window(window: impl HasWindowHandle + HasDisplayHandle + Send + Sync + 'static) -> Result<Self> {
        Self::with_vsync(window, true)
    }

    pub(crate) fn with_vsync(
        window: impl HasWindowHandle + HasDisplayHandle + Send + Sync + 'static,
        vsync: bool,
    ) -> Result<Self> {
        Self::open(Some(Window::new(window, vsync)), Adapters::default())
    }

    /// Sets the preset that a scene file's `[render]` keys start from. It is `High` at first, or `Low` for a
    /// window on a software adapter.
    pub fn set_quality(&mut self, quality: Quality) {
        self.quality = Some(quality);
    }

    /// Sets `[render]` keys that override both the preset and the scene file's, as the program's `--set` does. They
    /// replace those of any earlier call. If a key is out of range, it fails and changes nothing.
    pub fn set_render(&mut self, keys: &Render) -> Result<()> {
        keys.check()?;
        self.overrides.clone_from(keys);
        Ok(())
    }

    pub(crate) fn overrides(&self) -> &Render {
        &self.overrides
    }

    /// Returns the share of the pipelines requested so far that are built, from 0 to 1. While it is under 1, presenting
    /// again may show more, even of a still scene.
    pub fn progress(&self) -> f32 {
        let pipelines = self.device.as_ref().map(|device| device.frames.pipelines());
        pipelines.map_or(0.0, |pipelines| pipelines.built() as f32 / pipelines.requested().max(1) as f32)
    }

    pub(crate) fn quality(&self) -> Quality {
        let is_software = self.device.as_ref().is_some_and(|device| device.frames.gpu().is_software());
        self.quality.unwrap_or(if is_software && self.window.is_some() { Quality::Low } else { Quality::High })
    }

    pub(crate) fn set_timing(&mut self, is_timed: bool) {
        self.is_timed = is_timed;
    }

    pub(crate) fn frames(&mut self) -> Result<&mut FrameRenderer> {
        Ok(&mut self.device()?.frames)
    }

    /// Submits a frame to the canvas, after waiting for every pipeline that it needs. It then waits for the frame before
    /// this one, so that the GPU always has work and is never more than two frames behind.
    pub(crate) fn draw_image(
        &mut self,
        playback: &Playback,
        frame: &Frame,
        annotations: &Annotations,
    ) -> Result<Drawn> {
        self.draw_to_canvas(playback, frame, annotations, false).map(|(drawn, _)| drawn)
    }

    /// Does as `draw_image` does. With `copies`, the same submission starts to read the picture back.
    pub(crate) fn draw_to_canvas(
        &mut self,
        playback: &Playback,
        frame: &Frame,
        annotations: &Annotations,
        copies: bool,
    ) -> Result<(Drawn, Option<CanvasCopy>)> {
        loop {
            let is_timed = self.is_timed;
            let Device { frames, canvas, .. } = self.device()?;
            frames.set_timing(is_timed);
            let kept = canvas.take().filter(|canvas| canvas.size() == frame.size);
            let canvas = canvas.insert(kept.unwrap_or_else(|| Canvas::new(frames.gpu(), frame.size, frames.format())));
            let previous = frames.last_submission();
            let mut copy = None;
            let start_copy = |encoder: &mut _| copy = copies.then(|| canvas.copy(encoder));
            let mut drawn = frames.draw_then(playback, frame, annotations, &canvas.view, Missing::Wait, start_copy);
            if previous.is_some() {
                drawn = drawn.and_then(|drawn| frames.gpu().wait_for(previous).map(|()| drawn));
            }
            // Another adapter can take over only at a picture's start, since the earlier samples go with the device.
            if !(frame.kind.starts_picture() && self.reject_failed_adapter()) {
                return Ok((drawn?, copy));
            }
        }
    }

    /// Waits for the last frame that `draw_image` submitted, and returns its image.
    pub(crate) fn read_image(&mut self) -> Result<Image> {
        let canvas = self.device.as_ref().and_then(|device| device.canvas.as_ref());
        canvas.ok_or_else(|| Error::new(ErrorKind::Gpu, "no image has been drawn"))?.read()
    }

    /// Presents one frame to the window. `describe` makes the frame and its annotations for the size of the window's
    /// texture, which may differ from the `size` that was asked for.
    pub(crate) fn present_frame(
        &mut self,
        playback: &Playback,
        size: [u32; 2],
        describe: impl FnOnce([u32; 2]) -> Result<(Frame, Annotations)>,
    ) -> Result<()> {
        let draw = |frames: &mut FrameRenderer, target: &wgpu::TextureView| {
            let (frame, annotations) = describe([target.texture().width(), target.texture().height()])?;
            frames.draw(playback, &frame, &annotations, target, Missing::Skip)
        };
        self.present_with(size, draw).map(drop)
    }

    /// Acquires the window's next texture, has `draw` fill it, and presents it. `App` uses this to read its clock after
    /// the wait for the texture, and to lay its inspector over the picture.
    ///
    /// Returns `None` if no frame was shown, because there was no texture to draw to or the device was lost or
    /// has failed.
    pub(crate) fn present_with<T>(
        &mut self,
        size: [u32; 2],
        draw: impl FnOnce(&mut FrameRenderer, &wgpu::TextureView) -> Result<T>,
    ) -> Result<Option<T>> {
        let device = self.device()?;
        let outcome = device.present(size, draw);
        if !device.is_lost() {
            if matches!(outcome, Ok(Some(_))) {
                self.losses = 0;
            }
            return if self.reject_failed_adapter() { Ok(None) } else { outcome };
        }
        let adapter = device.frames.gpu().adapter.get_info();
        self.device = None;
        self.losses += 1;
        if self.losses < MOST_LOSSES {
            log::warn!("the graphics device or the window's surface was lost; starting them again");
        } else {
            let error = Error::new(ErrorKind::Gpu, "the graphics device or the window's surface keeps being lost");
            self.adapters.reject(adapter, error);
            self.losses = 0;
        }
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

    /// Drops the device if it has failed, so that the next frame opens another adapter. Returns whether it did.
    fn reject_failed_adapter(&mut self) -> bool {
        let Some(Device { frames, .. }) = &self.device else { return false };
        let Err(error) = frames.check() else {
            if frames.pipelines().built() == frames.pipelines().requested() {
                self.adapters.report_failures(frames.gpu());
            }
            return false;
        };
        self.adapters.reject(frames.gpu().adapter.get_info(), error);
        self.device = None;
        true
    }

    /// Returns the device, after opening a new one if it was lost or has failed.
    fn device(&mut self) -> Result<&mut Device> {
        // A lost device is dropped first, because a window can have only one surface.
        let kept = self.device.take().filter(|device| !device.is_lost());
        let device = match kept {
            Some(device) => device,
            None => Device::open(self.window.as_ref(), &mut self.adapters)?,
        };
        Ok(self.device.insert(device))
    }
}

impl Device {
    fn open(window: Option<&Window>, adapters: &mut Adapters) -> Result<Self> {
        let (swapchain, gpu) = match window {
            Some(window) => Swapchain::open(window, adapters).map(|(swapchain, gpu)| (Some(swapchain), gpu))?,
            None => (None, adapters.open_headless()?),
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
        f.debug_struct("Renderer").field("quality", &self.quality()).finish_non_exhaustive()
    }
}
